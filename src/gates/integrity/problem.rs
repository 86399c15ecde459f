//! Everything that can be wrong with a project, with its kind and its level. `wording` has the words.

use crate::config::DamageKind;
use crate::unity::assets::Guid;

use super::report::Level;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    DeadReference {
        usage: Usage,
        target: LostAsset,
    },
    /// Neither the repository nor any package has the GUID.
    UnknownGuid {
        usage: Usage,
        guid: Guid,
        only_on_disk: Option<String>,
        may_ship_with_unity: bool,
    },
    /// The other file exists, but has no object with the fileID.
    MissingObject {
        usage: Usage,
        target: String,
    },
    MissingMeta {
        holder: MetaHolder,
        lost_guid: Option<Guid>,
    },
    OrphanMeta,
    MetaCase {
        meta: String,
        is_folder: bool,
    },
    MetaWithoutGuid,
    DuplicateGuid {
        other: String,
    },
    CaseCollision {
        other: String,
    },
    ConflictMarkers,
    MissingFileId {
        object: String,
        field: String,
        file_id: i64,
    },
    DuplicateFileId {
        file_id: i64,
    },
    /// The names along the cycle, with the first one again at the end.
    AssemblyCycle(Vec<String>),
    DuplicateAssembly {
        name: String,
        other: Option<String>,
    },
    LostAssemblyReference {
        name: String,
    },
    /// The rest of a sentence about the file, such as "has no name".
    InvalidDefinition(String),
    EditorInPlayer {
        api: String,
        assembly: String,
        is_certain: bool,
    },
    RenamedField {
        object: String,
        class: String,
        old: String,
        new: String,
    },
    MissingEventMethod {
        object: String,
        event: String,
        class: String,
        method: String,
    },
    MissingBuildScene {
        scene: String,
        is_ignored_by_git: bool,
    },
    LfsPointer,
}

/// How an object uses another asset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usage {
    /// As the Hierarchy window shows it, such as `Spawners/Imp`. Empty if it has no name.
    pub object: String,
    pub role: Role,
    /// Whether the game may well not need it, as with a texture slot of a material's former shader.
    pub may_be_unused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Script,
    PrefabSource,
    /// Such as `Spawner.prefab`. Empty in a file that has no fields.
    Field(String),
    AddressableField(String),
    AddressableEntry,
}

/// An asset whose GUID no file has any more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostAsset {
    pub path: String,
    pub guid: Guid,
    pub fate: Fate,
    /// The commit that lost it, unless this change did.
    pub commit: Option<String>,
    /// Why the GUID may still exist outside the repository.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Deleted,
    /// The file is at this path, with another GUID or with none.
    GuidChanged(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    MayBeInPackage,
    IgnoredByGit,
    /// Only the `.meta` was in the repository.
    WasNeverCommitted,
}

/// What lacks a `.meta`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetaHolder {
    Asset,
    Folder,
    /// A document or a file in `StreamingAssets`. Nothing refers to those by GUID.
    PlainFile,
    /// A file whose `.meta` git is told to ignore.
    IgnoredMeta,
}

impl Problem {
    pub fn kind(&self) -> DamageKind {
        use DamageKind as Kind;
        match self {
            Self::DeadReference { usage, target } => match (&usage.role, &target.fate) {
                _ if usage.may_be_unused => Kind::LeftoverReference,
                (_, Fate::GuidChanged(_)) => Kind::GuidChanged,
                (Role::Script, _) => Kind::MissingScript,
                (Role::PrefabSource, _) => Kind::MissingPrefab,
                (Role::AddressableField(_) | Role::AddressableEntry, _) => Kind::MissingAddressable,
                (Role::Field(_), _) => Kind::MissingAsset,
            },
            Self::UnknownGuid { .. } => Kind::UnknownGuid,
            Self::MissingObject { .. } => Kind::MissingObject,
            Self::MissingMeta { .. } => Kind::MissingMeta,
            Self::OrphanMeta => Kind::OrphanMeta,
            Self::MetaCase { .. } => Kind::MetaCase,
            Self::MetaWithoutGuid => Kind::MetaWithoutGuid,
            Self::DuplicateGuid { .. } => Kind::DuplicateGuid,
            Self::CaseCollision { .. } => Kind::CaseCollision,
            Self::ConflictMarkers => Kind::ConflictMarkers,
            Self::MissingFileId { .. } => Kind::MissingFileId,
            Self::DuplicateFileId { .. } => Kind::DuplicateFileId,
            Self::AssemblyCycle(_) => Kind::AssemblyCycle,
            Self::DuplicateAssembly { .. } => Kind::DuplicateAssembly,
            Self::LostAssemblyReference { .. } => Kind::LostAssemblyReference,
            Self::InvalidDefinition(_) => Kind::InvalidDefinition,
            Self::EditorInPlayer { .. } => Kind::EditorInPlayer,
            Self::RenamedField { .. } => Kind::RenamedField,
            Self::MissingEventMethod { .. } => Kind::MissingEventMethod,
            Self::MissingBuildScene { .. } => Kind::MissingBuildScene,
            Self::LfsPointer => Kind::LfsPointer,
        }
    }

    /// The level, unless the config sets one. Only damage that is certain and harmful is an error.
    pub fn level(&self) -> Level {
        let is_error = match self {
            Self::DeadReference { usage, target } => !usage.may_be_unused && target.doubt.is_none(),
            Self::UnknownGuid { usage, may_ship_with_unity, .. } => {
                !usage.may_be_unused && !may_ship_with_unity
            }
            Self::MissingMeta { holder, .. } => *holder == MetaHolder::Asset,
            Self::MetaCase { is_folder, .. } => !is_folder,
            Self::EditorInPlayer { is_certain, .. } => *is_certain,
            Self::MissingBuildScene { is_ignored_by_git, .. } => !is_ignored_by_git,
            Self::MissingObject { .. }
            | Self::OrphanMeta
            | Self::LostAssemblyReference { .. }
            | Self::RenamedField { .. }
            | Self::MissingEventMethod { .. } => false,
            Self::MetaWithoutGuid
            | Self::DuplicateGuid { .. }
            | Self::CaseCollision { .. }
            | Self::ConflictMarkers
            | Self::MissingFileId { .. }
            | Self::DuplicateFileId { .. }
            | Self::AssemblyCycle(_)
            | Self::DuplicateAssembly { .. }
            | Self::InvalidDefinition(_)
            | Self::LfsPointer => true,
        };
        if is_error { Level::Error } else { Level::Warning }
    }
}
