//! The `integrity` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::Glob;

/// The check for damage to the project, such as dead references and missing `.meta` files.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Integrity {
    pub damage: OnDamage,
    /// Files whose damage is not reported.
    pub ignore: Vec<Glob>,
    /// Another level for a kind of damage.
    pub levels: BTreeMap<DamageKind, DamageLevel>,
}

/// What an error does in `ci`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnDamage {
    #[default]
    Warn,
    Fail,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DamageLevel {
    Error,
    Warning,
    Off,
}

// The order matters: when one cause does damage of several kinds, the first kind names the finding.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum DamageKind {
    ConflictMarkers,
    MetaWithoutGuid,
    MissingMeta,
    MetaCase,
    DuplicateGuid,
    CaseCollision,
    MissingBuildScene,
    GuidChanged,
    MissingPrefab,
    MissingScript,
    MissingAsset,
    MissingAddressable,
    UnknownGuid,
    LeftoverReference,
    OrphanMeta,
    MissingObject,
    MissingFileId,
    DuplicateFileId,
    AssemblyCycle,
    DuplicateAssembly,
    LostAssemblyReference,
    InvalidDefinition,
    EditorInPlayer,
    RenamedField,
    MissingEventMethod,
    LfsPointer,
}

impl DamageKind {
    /// As the config and the JSON spell it.
    pub fn name(self) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        name.as_str().unwrap_or_default().to_owned()
    }
}
