//! The questions that the rules ask of the project's index.
//!
//! A [`Revision`] answers those about one revision, and [`BothRevisions`] those about a change.

mod classes;
mod fields;
mod git_ignore;
mod lost;
mod naming;
mod origins;
mod prefabs;

use std::cell::OnceCell;
use std::hash::Hash;

use rustc_hash::FxHashSet;

pub use classes::{Classes, Declaration};
pub use fields::{GoneFields, SerializedField, property_names};
pub use lost::{LostAssets, packages_are_known};
pub use naming::object_name;
pub use origins::Origins;
pub use prefabs::{Prefabs, Resolved};

use super::damage::{Age, Cause};
use super::evidence::{Evidence, Inspected};
use super::report::{Note, Unchecked};
use crate::project::{Comparison, File, FileId, ProjectIndex};
use crate::unity::assets::{Asset, Guid};
use crate::unity::definition::Definition;
use crate::unity::facts::Facts;
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::Place;
use git_ignore::GitIgnore;

pub struct Revision<'a> {
    pub index: &'a ProjectIndex,
    /// What was read about this revision beyond the index.
    pub inspected: &'a Inspected,
    pub prefabs: Prefabs<'a>,
    pub git_ignore: GitIgnore<'a>,
    /// `None` if this is the base itself.
    earlier: Option<(&'a ProjectIndex, &'a Origins)>,
    classes: OnceCell<Classes<'a>>,
    knows_every_guid: OnceCell<bool>,
    used_guids: OnceCell<FxHashSet<Guid>>,
}

impl<'a> Revision<'a> {
    fn new(
        index: &'a ProjectIndex,
        inspected: &'a Inspected,
        evidence: &'a Evidence,
        earlier: Option<(&'a ProjectIndex, &'a Origins)>,
    ) -> Self {
        Self {
            index,
            inspected,
            prefabs: Prefabs::new(index),
            git_ignore: GitIgnore::new(&evidence.ignore_files),
            earlier,
            classes: OnceCell::new(),
            knows_every_guid: OnceCell::new(),
            used_guids: OnceCell::new(),
        }
    }

    pub fn classes(&self) -> &Classes<'a> {
        self.classes.get_or_init(|| Classes::new(self.index))
    }

    /// The files that Unity imports, and the project's settings.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &'a File)> + use<'a> {
        let files = self.index.files.iter().enumerate();
        files.filter(|(_, file)| file.location.imported || file.location.place == Place::Settings)
    }

    /// The files that can refer to assets. A `.meta` counts, for the settings of its importer.
    pub fn assets(&self) -> impl Iterator<Item = (FileId, &'a File, &'a Asset)> {
        self.files().filter_map(|(id, file)| {
            let asset = file.asset().or_else(|| file.as_meta()?.importer.as_deref())?;
            (!self.is_copied_as_it_is(file)).then_some((id, file, asset))
        })
    }

    /// Whether Unity puts the file into a build without reading or compiling it.
    pub fn is_copied_as_it_is(&self, file: &File) -> bool {
        let in_project = paths::below(&file.path, &self.index.project.folder).unwrap_or_default();
        ["Assets/StreamingAssets/", "Assets/WebGLTemplates/"]
            .iter()
            .any(|it| in_project.starts_with(it))
    }

    /// Whether the project keeps `.meta` files in the repository at all.
    pub fn keeps_metas(&self) -> bool {
        keeps_metas(self.index)
    }

    /// Whether the base keeps `.meta` files. The base itself answers for its own files.
    pub fn base_keeps_metas(&self) -> bool {
        keeps_metas(self.earlier.map_or(self.index, |(base, _)| base))
    }

    /// The same file in the base, wherever it was there. `None` for a new file.
    pub fn in_base(&self, file: FileId) -> Option<FileId> {
        self.earlier.map_or(Some(file), |(_, origins)| origins.of(file))
    }

    /// Whether the base has this `.meta` at the same path and with the same GUID.
    pub fn is_unmoved_with_its_guid(&self, meta: FileId) -> bool {
        let file = &self.index.files[meta];
        let before = self.earlier.and_then(|(base, _)| Some(&base.files[base.find(&file.path)?]));
        before.and_then(|it| it.as_meta()?.guid) == file.as_meta().and_then(|it| it.guid)
    }

    /// Whether any file that could be read names `guid`.
    pub fn uses(&self, guid: Guid) -> bool {
        let all = || self.files().flat_map(|(_, file)| named_guids(file)).collect();
        self.used_guids.get_or_init(all).contains(&guid)
    }

    /// Whether every `.meta` could be read, so that a GUID is known not to be in the repository.
    pub fn knows_every_guid(&self) -> bool {
        *self.knows_every_guid.get_or_init(|| {
            self.keeps_metas() && !self.files().any(|(_, file)| has_unreadable_guid(file))
        })
    }

    /// The path that a folder has in the base. Git knows only files, so a folder is followed by those.
    pub fn folder_in_base(&self, folder: &'a str) -> Option<&'a str> {
        let Some((base, origins)) = self.earlier.filter(|(base, _)| base.below(folder).is_empty())
        else {
            return Some(folder);
        };
        self.index.below(folder).find_map(|file| {
            let below = paths::below(&self.index.files[file].path, folder)?;
            let former = base.files[origins.of(file)?].path.strip_suffix(below)?;
            // A folder that is still there did not move. Only a file moved out of it.
            former.strip_suffix('/').filter(|it| self.index.below(it).is_empty())
        })
    }

    /// The age of damage to a file's name or place. `detail` tells it apart from other damage of
    /// the same kind in that file.
    pub fn age(&self, file: FileId, detail: impl Hash) -> Age {
        self.in_base(file).map_or(Age::New, |base| Age::by_identity(Some(base), detail))
    }

    /// The age of damage inside a file. If the base's copy cannot be read, it may have had it too.
    pub fn age_of_content(&self, file: FileId, detail: impl Hash) -> Age {
        let before = self.earlier.and_then(|(base, origins)| Some(&base.files[origins.of(file)?]));
        if before.is_some_and(|it| it.obstacle().is_some()) {
            Age::Old
        } else {
            self.age(file, detail)
        }
    }

    /// The GUID that a file had in the base and does not have here, with the file as it was there.
    pub fn former_guid(&self, file: FileId) -> Option<(Guid, FileId)> {
        let (base, origins) = self.earlier?;
        let before = origins.of(file)?;
        let guid = base.files[before].guid?;
        let owner = self.index.with_guid(guid).map(|it| &self.index.files[it]);
        // A `.meta` that was left behind does not keep the GUID, because Unity deletes it.
        let is_kept =
            owner.is_some_and(|it| it.location.kind != Kind::Meta || self.index.is_folder_meta(it));
        (!is_kept).then_some((guid, before))
    }

    /// The cause of damage to a file or its `.meta`. If the file lost its GUID as well, that is the
    /// cause, so that the references which broke with it join the same finding.
    pub fn cause_in(&self, id: FileId) -> Cause {
        let file = &self.index.files[id];
        let lost = self.former_guid(file.subject.unwrap_or(id));
        lost.map_or_else(|| Cause::Named(file.path.clone()), |(guid, _)| Cause::Asset(guid))
    }
}

/// `Imp` for `Assets/Imp.prefab`.
pub fn file_stem(path: &str) -> &str {
    paths::split_extension(paths::name(path)).0
}

/// The path of the asset that a `.meta` describes. Any other path is returned as it is.
pub fn without_meta(path: &str) -> &str {
    path.strip_suffix(".meta").unwrap_or(path)
}

/// Every GUID that a file names, other than its own.
pub fn named_guids(file: &File) -> Vec<Guid> {
    match &file.facts {
        Facts::Asset(asset) => asset.guids.clone(),
        Facts::Script(script) => script.guids.clone(),
        Facts::Meta(meta) => meta.references.to_vec(),
        Facts::Definition(read) => {
            let references = read.iter().flat_map(|it| it.references.iter().chain([&it.reference]));
            references.filter_map(|it| Definition::guid_in(it)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether `file` is a `.meta` that may have a GUID which could not be read.
fn has_unreadable_guid(file: &File) -> bool {
    let is_encoded = file.as_meta().is_some_and(|it| it.has_encoded_guid);
    file.location.kind == Kind::Meta && (file.obstacle().is_some() || is_encoded)
}

fn keeps_metas(index: &ProjectIndex) -> bool {
    index.files.iter().any(|file| file.location.imported && file.location.kind == Kind::Meta)
}

pub struct BothRevisions<'a> {
    pub base: Revision<'a>,
    pub head: Revision<'a>,
    pub comparison: &'a Comparison,
    pub evidence: &'a Evidence,
    pub origins: &'a Origins,
    gone_fields: OnceCell<GoneFields<'a>>,
}

impl<'a> BothRevisions<'a> {
    pub fn new(comparison: &'a Comparison, evidence: &'a Evidence, origins: &'a Origins) -> Self {
        let earlier = Some((&comparison.base, origins));
        Self {
            base: Revision::new(&comparison.base, &evidence.base, evidence, None),
            head: Revision::new(&comparison.head, &evidence.head, evidence, earlier),
            comparison,
            evidence,
            origins,
            gone_fields: OnceCell::new(),
        }
    }

    /// Each file that the change edits or moves: as the base has it, and its id in the head.
    pub fn edited(&self) -> impl Iterator<Item = (FileId, FileId)> {
        let changed = self.comparison.changes.iter().filter_map(|change| change.head);
        changed.filter_map(|head| Some((self.origins.of(head)?, head)))
    }

    /// Whether the change moves the whole project. The base has nothing in the project's folder
    /// then, so none of its damage can be recognised.
    pub fn project_moved(&self) -> bool {
        let mut deleted = self.comparison.changes.iter().filter(|it| it.head.is_none());
        self.base.files().next().is_none()
            && deleted.any(|it| it.path.ends_with("ProjectSettings/ProjectVersion.txt"))
    }

    pub fn is_in_absent_submodule(&self, path: &str) -> bool {
        self.comparison.absent_submodules.iter().any(|it| paths::below(path, it).is_some())
    }

    pub fn gone_fields(&self) -> &GoneFields<'a> {
        self.gone_fields.get_or_init(|| GoneFields::new(self))
    }

    /// The files whose content the rules needed and did not have. Ask after the rules have run.
    pub fn unread_files(&self) -> Vec<(Unchecked, String)> {
        let mut unread = Vec::new();
        for (id, file) in self.head.files() {
            let before = self.origins.of(id).and_then(|it| self.base.index.files[it].obstacle());
            let reason = match file.obstacle() {
                // What a game reads itself is often binary, and holds nothing that Unity follows.
                _ if matches!(file.location.kind, Kind::Data | Kind::Unknown) => None,
                Some(obstacle) => Some(obstacle.into()),
                None if before.is_some() => Some(Unchecked::BaseUnreadable),
                None if self.head.prefabs.gave_up_on(id) => Some(Unchecked::NestedTooDeeply),
                None => {
                    file.as_meta().filter(|it| it.has_encoded_guid).map(|_| Unchecked::EncodedGuid)
                }
            };
            unread.extend(reason.map(|reason| (reason, file.path.to_string())));
        }
        let submodules = self.comparison.absent_submodules.iter();
        unread.extend(submodules.map(|path| (Unchecked::AbsentSubmodule, path.clone())));
        unread
    }

    pub fn notes(&self) -> Vec<Note> {
        let has_assets = self.head.files().any(|(_, file)| file.location.imported);
        let no_metas = (has_assets && !self.head.keeps_metas()).then_some(Note::NoMetas);
        let stale = self.evidence.installed.iter().filter(|it| !it.lacking.is_empty());
        let moved = self.project_moved().then_some(Note::ProjectMoved);
        no_metas
            .into_iter()
            .chain(moved)
            .chain(stale.map(|it| Note::StalePackageCache(it.lacking.clone())))
            .collect()
    }
}
