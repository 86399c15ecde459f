//! The words for each [`Problem`]: what is wrong, and how to repair it.

use std::fmt;

use super::problem::{Doubt, Fate, LostAsset, MetaHolder, Problem, Role, Usage};
use crate::unity::paths::name;

/// What is wrong. It follows the damaged file's name and a colon.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeadReference { usage, target } => {
                write!(f, "{}, {target}", usage.of(name(&target.path)))?;
                f.write_str(if usage.may_be_unused { ". The game may not need it" } else { "" })
            }
            Self::UnknownGuid { usage, only_on_disk: Some(path), .. } => {
                write!(f, "{}, which is on this disk but is not committed", usage.of(name(path)))
            }
            Self::UnknownGuid { usage, guid, .. } => {
                let usage = usage.of(&format!("GUID {guid}"));
                write!(f, "{usage}, which is neither in the repository nor in a package")
            }
            Self::MissingObject { usage, target } => {
                let usage = usage.of(&format!("an object of {}", name(target)));
                write!(f, "{usage}, and that object is not in the file")
            }
            Self::MissingMeta { holder: MetaHolder::IgnoredMeta, .. } => {
                f.write_str("git ignores its .meta, so each machine gives it a different GUID")
            }
            Self::MissingMeta { lost_guid: Some(_), .. } => {
                f.write_str("it has lost its .meta, so Unity will give it a new GUID")
            }
            Self::MissingMeta { .. } => {
                f.write_str("it has no .meta, so each machine gives it a different GUID")
            }
            Self::OrphanMeta => f.write_str("the file that it describes is not in the repository"),
            Self::MetaCase { meta, .. } => {
                write!(f, "its .meta is {meta}, in another case, so Unity on Linux does not find it")
            }
            Self::MetaWithoutGuid => f.write_str("it has no `guid:` line with 32 hex digits"),
            Self::DuplicateGuid { other } => {
                write!(f, "it has the same GUID as {other}, so Unity will give one of them a new one")
            }
            Self::CaseCollision { other } => {
                write!(f, "it differs from {other} only in case, so Windows and macOS keep only one")
            }
            Self::ConflictMarkers => f.write_str("it holds conflict markers from an unfinished merge"),
            Self::MissingFileId { object, field, file_id } => {
                let object = or_else(object, "an object");
                write!(f, "{field} of {object} points at fileID {file_id}, which is not in the file")
            }
            Self::DuplicateFileId { file_id } => write!(f, "two objects have the fileID {file_id}"),
            Self::AssemblyCycle(names) => {
                write!(f, "the references {} form a cycle, so Unity compiles nothing", names.join(" → "))
            }
            Self::DuplicateAssembly { name, other } => {
                let other = other.as_deref().unwrap_or("one of Unity's own assemblies");
                write!(f, "{other} has the assembly name {name} too, so Unity compiles nothing")
            }
            Self::LostAssemblyReference { name } => {
                write!(f, "it refers to the assembly {name} by a name or GUID that this change removes")
            }
            Self::InvalidDefinition(why) => write!(f, "it {why}, so Unity cannot load it"),
            Self::EditorInPlayer { api, assembly, is_certain } => {
                let outcome = if *is_certain { "will fail" } else { "may fail" };
                write!(f, "it uses {api}, but players include {assembly}, so their builds {outcome}")
            }
            Self::RenamedField { object, class, old, new } => {
                let object = or_else(object, "an object");
                write!(f, "{object} loses its value of {class}.{old}, which this change renames to {new}")
            }
            Self::MissingEventMethod { object, event, class, method } => {
                let object = or_else(object, "an object");
                write!(f, "the event {event} of {object} calls {class}.{method}, which this change removes")
            }
            Self::MissingBuildScene { scene, .. } => {
                write!(f, "the build list enables {scene}, which is not in the repository")
            }
            Self::LfsPointer => f.write_str(
                "it is a Git LFS pointer with no rule in .gitattributes, so a checkout gets the pointer instead of the file",
            ),
        }
    }
}

impl Problem {
    /// What to do about it, as a sentence.
    pub fn repair(&self) -> String {
        let sentence = match self {
            Self::DeadReference { usage, target } => return target.repair(&usage.role),
            Self::MissingMeta { lost_guid: Some(guid), .. } => {
                return format!("Put its old .meta beside it. That has the GUID {guid}.");
            }
            Self::RenamedField { old, new, .. } => {
                return format!("Add [FormerlySerializedAs(\"{old}\")] to {new}.");
            }
            Self::UnknownGuid { .. } => "Commit the asset with its .meta, or assign another one.",
            Self::MissingObject { .. } => "Assign the field again in the Inspector.",
            Self::MissingMeta { holder: MetaHolder::IgnoredMeta, .. } => {
                "Take the rule out of .gitignore and commit the .meta."
            }
            Self::MissingMeta { .. } => "Commit the .meta that Unity wrote beside it.",
            Self::OrphanMeta => "Commit that file, or delete the .meta.",
            Self::MetaCase { .. } => "Rename the .meta with `git mv`, so that the two names match.",
            Self::MetaWithoutGuid => "Restore the .meta from git, or let Unity write a new one.",
            Self::DuplicateGuid { .. } => {
                "Delete the copy. To keep both, delete the copy's .meta and let Unity write a new one."
            }
            Self::CaseCollision { .. } => {
                "Rename one with `git mv`, or remove it with `git rm --cached`."
            }
            Self::ConflictMarkers => "Keep one side of each conflict, and delete the markers.",
            Self::MissingFileId { .. } | Self::DuplicateFileId { .. } => {
                "A merge usually does this. Restore the file, and make the edit again in Unity."
            }
            Self::AssemblyCycle(_) => {
                "Remove one reference, or move the shared code into a new assembly."
            }
            Self::DuplicateAssembly { .. } => "Give one of the two another `name`.",
            Self::LostAssemblyReference { .. } => {
                "Point the reference at the right assembly, or remove it."
            }
            Self::InvalidDefinition(_) => "Correct the file.",
            Self::EditorInPlayer { .. } => {
                "Put the code inside `#if UNITY_EDITOR`, or move the script into an editor-only assembly."
            }
            Self::MissingEventMethod { .. } => {
                "Choose another method in the Inspector, or remove the listener."
            }
            Self::MissingBuildScene { .. } => {
                "Restore the scene, or take it out of the build list."
            }
            Self::LfsPointer => "Add a rule with `git lfs track`, and commit .gitattributes.",
        };
        sentence.to_owned()
    }
}

impl Usage {
    /// "Spawners/Imp is an instance of TARGET", and the like.
    fn of(&self, target: &str) -> String {
        let object = or_else(&self.object, "it");
        match &self.role {
            Role::Script => format!("{object} has the script {target}"),
            Role::PrefabSource => format!("{object} is an instance of {target}"),
            Role::Field(field) if field.is_empty() => format!("{object} uses {target}"),
            Role::Field(field) => format!("{object} has {field} set to {target}"),
            Role::AddressableField(field) => {
                format!("{object} has {field} set to the Addressable {target}")
            }
            Role::AddressableEntry => format!("the Addressables group lists {target}"),
        }
    }
}

/// The clause after the asset's name, such as "which this change deletes".
impl fmt::Display for LostAsset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit = self.commit.as_deref().map(|id| &id[..id.len().min(9)]);
        match (&self.fate, commit) {
            (Fate::Deleted, None) => f.write_str("which this change deletes")?,
            (Fate::Deleted, Some(commit)) => write!(f, "which commit {commit} deleted")?,
            (Fate::GuidChanged(path), None) if *path != self.path => {
                write!(f, "which this change moves to {path} without its GUID")?;
            }
            (Fate::GuidChanged(_), None) => f.write_str("whose GUID this change does not keep")?,
            (Fate::GuidChanged(_), Some(commit)) => {
                write!(f, "whose GUID commit {commit} changed")?
            }
        }
        f.write_str(match self.doubt {
            None => "",
            Some(Doubt::MayBeInPackage) => ". It may have moved into a package",
            Some(Doubt::IgnoredByGit) => {
                ". Git ignores its path, so it may be installed another way"
            }
            Some(Doubt::WasNeverCommitted) => ". Only its .meta was in the repository",
        })
    }
}

impl LostAsset {
    fn repair(&self, role: &Role) -> String {
        let otherwise = match (&self.fate, role) {
            (Fate::GuidChanged(path), _) => {
                return format!("Put `guid: {}` back into {path}.meta.", self.guid);
            }
            (_, Role::Script) => "remove the component",
            (_, Role::PrefabSource) => "delete the instance",
            (_, Role::AddressableEntry) => "remove the entry",
            (_, Role::Field(_) | Role::AddressableField(_)) => "assign another asset",
        };
        format!("Restore {} with its .meta, or {otherwise}.", self.path)
    }
}

fn or_else<'a>(name: &'a str, nameless: &'a str) -> &'a str {
    if name.is_empty() { nameless } else { name }
}
