//! `.asmdef` and `.asmref` files.

use serde::Deserialize;

use super::assets::Guid;

const RUNNERS: [&str; 5] = [
    "UnityEngine.TestRunner",
    "UnityEditor.TestRunner",
    "Unity.PerformanceTesting",
    "GUID:27619889b8ba8c24980f49ee34dbb44a",
    "GUID:0acc523941302664db1f4e527237feb3",
];
pub const INCLUDE_TESTS: &str = "UNITY_INCLUDE_TESTS";

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    /// In an asmdef.
    pub name: String,
    /// In an asmref: the assembly that the folder joins.
    pub reference: String,
    pub references: Vec<String>,
    pub define_constraints: Vec<String>,
    pub version_defines: Vec<VersionDefine>,
    pub no_engine_references: bool,
    include_platforms: Vec<String>,
    exclude_platforms: Vec<String>,
    optional_unity_references: Vec<String>,
    precompiled_references: Vec<String>,
    auto_referenced: Option<bool>,
    override_references: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct VersionDefine {
    /// The package whose version is tested.
    pub name: String,
    pub expression: String,
}

impl Definition {
    pub fn read(text: &str) -> Result<Self, String> {
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_str(text).map_err(|error| format!("is not valid JSON ({error})"))?;
        fields.retain(|_, value| !value.is_null());
        let definition: Self = serde_json::from_value(fields.into())
            .map_err(|error| format!("has a field of the wrong type ({error})"))?;
        if !definition.include_platforms.is_empty() && !definition.exclude_platforms.is_empty() {
            return Err("has both includePlatforms and excludePlatforms".to_owned());
        }
        Ok(definition)
    }

    /// The GUID in a reference that is written `GUID:...` instead of as a name.
    pub fn guid_in(reference: &str) -> Option<Guid> {
        let (prefix, digits) = reference.split_at_checked("GUID:".len())?;
        Guid::parse(digits.as_bytes()).filter(|_| prefix.eq_ignore_ascii_case("GUID:"))
    }

    /// Whether some player build is sure to compile it. A define constraint may keep it out of all.
    pub fn is_always_in_players(&self) -> bool {
        const COMMON_PLAYERS: [&str; 3] = ["WindowsStandalone64", "Android", "iOS"];
        let is_excluded =
            |player: &&str| self.exclude_platforms.iter().any(|it| it.eq_ignore_ascii_case(player));
        !self.is_editor_only()
            && !COMMON_PLAYERS.iter().all(is_excluded)
            && self.define_constraints.iter().all(|it| it.is_empty() || it == "!UNITY_EDITOR")
    }

    pub fn differs_only_in_references(&self, other: &Self) -> bool {
        *self
            == Self {
                references: self.references.clone(),
                precompiled_references: self.precompiled_references.clone(),
                ..other.clone()
            }
    }

    fn is_legacy_test(&self) -> bool {
        !self.optional_unity_references.is_empty()
    }

    pub fn is_auto_referenced(&self) -> bool {
        self.auto_referenced.unwrap_or(true) && !self.is_legacy_test()
    }

    pub fn is_editor_only(&self) -> bool {
        matches!(&self.include_platforms[..], [only] if only.eq_ignore_ascii_case("Editor"))
    }

    pub fn compiles_in_editor(&self) -> bool {
        let has_editor = |list: &[String]| list.iter().any(|it| it.eq_ignore_ascii_case("Editor"));
        (self.include_platforms.is_empty() || has_editor(&self.include_platforms))
            && !has_editor(&self.exclude_platforms)
    }

    /// Whether it exists only where its package is testable.
    pub fn needs_testable(&self) -> bool {
        self.is_legacy_test() || self.define_constraints.iter().any(|it| it == INCLUDE_TESTS)
    }

    /// Whether it asks for NUnit or a test runner.
    pub fn references_tests(&self) -> bool {
        let is_runner = |it: &String| RUNNERS.iter().any(|runner| it.eq_ignore_ascii_case(runner));
        let is_nunit = |it: &String| it.eq_ignore_ascii_case("nunit.framework.dll");
        self.is_legacy_test()
            || self.references.iter().any(is_runner)
            || self.precompiled_references.iter().any(is_nunit)
    }
}
