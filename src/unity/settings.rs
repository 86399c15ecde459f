//! Which changes to a project's settings the editor, and so a test, can notice. Start at [`effect`].

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::paths;
use super::project::{MANIFEST, Package};

const PLAYER_SETTINGS: &str = "ProjectSettings/ProjectSettings.asset";
const BUILD_SETTINGS: &str = "ProjectSettings/EditorBuildSettings.asset";
const LOCK_FILE: &str = "Packages/packages-lock.json";

/// How the files in `ProjectSettings` start that only configure the editor's windows and services.
const EDITOR_TOOL_FILES: [&str; 8] = [
    "VersionControlSettings",
    "SceneTemplateSettings",
    "TimelineSettings",
    "RiderScriptEditorPersistedState",
    "PackageManagerSettings",
    "Packages/com.unity.testtools.codecoverage/",
    "Packages/com.unity.probuilder/",
    "ProjectAuditorSettings",
];
/// The same for files that are only used when a player is built.
const PLAYER_FILES: [&str; 4] = [
    "BurstAotSettings",
    "CommonBurstAotSettings",
    "AndroidResolverDependencies",
    "GvhProjectSettings",
];
/// How the keys of the player settings start, in lower case, that are only used when a player is built.
const PLAYER_KEYS: [&str; 30] = [
    "bundleversion",
    "buildnumber",
    "applicationidentifier",
    "overridedefaultapplicationidentifier",
    "android",
    "ios",
    "iphone",
    "ipad",
    "apple",
    "tvos",
    "visionos",
    "macos",
    "switch",
    "ps4",
    "ps5",
    "xbox",
    "metro",
    "wsa",
    "webgl",
    "m_splash",
    "m_showunitysplash",
    "splashscreen",
    "m_buildtargeticons",
    "m_buildtargetplatformicons",
    "cloudprojectid",
    "organizationid",
    "projectname",
    "stripenginecode",
    "managedstrippinglevel",
    "il2cpp",
];
/// How the names of packages start that connect the editor to an IDE, version control or a compiler.
const TOOL_PACKAGES: [&str; 4] =
    ["com.unity.ide.", "com.unity.collab-proxy", "com.unity.toolchain.", "com.unity.sysroot"];

/// Fields of a `package.json` that only the Package Manager's window shows.
const DESCRIPTIVE_FIELDS: [&str; 15] = [
    "version",
    "displayName",
    "description",
    "author",
    "keywords",
    "category",
    "license",
    "licensesUrl",
    "changelogUrl",
    "documentationUrl",
    "homepage",
    "repository",
    "samples",
    "unity",
    "unityRelease",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// No test and no player can tell.
    None,
    /// The project may fail to compile, but what compiles behaves the same.
    Compile,
    /// It changes built players. In the editor, only code that asks for the setting can tell.
    Players,
    /// Only the list of scenes in the build changed.
    SceneList,
    /// It may change anything, or the file is no setting.
    Unknown,
}

/// Whether [`effect`] needs the text of the file at `path`, which starts at the project's folder.
pub fn is_compared_as_text(path: &str) -> bool {
    [PLAYER_SETTINGS, BUILD_SETTINGS, MANIFEST, LOCK_FILE].contains(&path) || path.ends_with(".rsp")
}

/// What a change to the file at `path` does. `texts` are its contents before and after, if both are known.
/// `own` are the packages that the repository holds.
pub fn effect(path: &str, texts: Option<(&str, &str)>, own: &[Package]) -> Effect {
    let is_among = |starts: &[&str]| {
        paths::below(path, "ProjectSettings")
            .is_some_and(|name| starts.iter().any(|it| name.starts_with(it)))
    };
    let is_player_key =
        |key: &&str| PLAYER_KEYS.iter().any(|it| key.to_ascii_lowercase().starts_with(it));
    match texts {
        _ if is_among(&EDITOR_TOOL_FILES) => Effect::None,
        _ if is_among(&PLAYER_FILES) => Effect::Players,
        // A rule set says which of the analyzers' findings are errors.
        _ if path.ends_with(".ruleset") || path.ends_with(".ruleset.meta") => Effect::Compile,
        Some((before, now)) => match path {
            PLAYER_SETTINGS if changed_keys(before, now).iter().all(is_player_key) => {
                Effect::Players
            }
            BUILD_SETTINGS if changed_keys(before, now).iter().all(|&it| it == "m_Scenes") => {
                Effect::SceneList
            }
            MANIFEST | LOCK_FILE
                if packages_that_matter(before, own)
                    .is_some_and(|it| Some(it) == packages_that_matter(now, own)) =>
            {
                Effect::Compile
            }
            _ if path.ends_with(".rsp") && behaviour_options(before).eq(behaviour_options(now)) => {
                Effect::Compile
            }
            _ => Effect::Unknown,
        },
        None => Effect::Unknown,
    }
}

/// Whether code that spells `qualifier.word` can read a setting of [`Effect::Players`].
pub fn reads_player_settings(qualifier: Option<&str>, word: &str) -> bool {
    matches!(word, "PlayerSettings" | "BuildPipeline" | "CloudProjectSettings")
        || (qualifier == Some("Application")
            && matches!(word, "version" | "identifier" | "cloudProjectId"))
}

/// Whether code that spells `word` can read the list of scenes in the build.
pub fn reads_scene_list(_qualifier: Option<&str>, word: &str) -> bool {
    matches!(
        word,
        "EditorBuildSettings"
            | "SceneUtility"
            | "sceneCountInBuildSettings"
            | "buildIndex"
            | "CanStreamedLevelBeLoaded"
            | "GetSceneByBuildIndex"
    )
}

/// The top-level keys of a settings file whose values differ. Lines outside any key count as the key "".
fn changed_keys<'t>(before: &'t str, now: &'t str) -> Vec<&'t str> {
    let blocks = |text: &'t str| {
        let (mut blocks, mut key) = (BTreeMap::<&str, Vec<&str>>::new(), "");
        for line in text.lines() {
            match line.strip_prefix("  ") {
                Some(inner) if inner.starts_with([' ', '-']) => {}
                Some(inner) => key = inner.split(':').next().unwrap_or(inner),
                None => key = "",
            }
            blocks.entry(key).or_default().push(line);
        }
        blocks
    };
    let (before, now) = (blocks(before), blocks(now));
    before.keys().chain(now.keys()).copied().filter(|key| before.get(key) != now.get(key)).collect()
}

/// The fields of a `package.json` that can change what is compiled.
///
/// A repository with several packages raises the versions that they ask of each other with every
/// release. Those versions have no effect, because Unity always takes the repository's `own` copy.
pub fn package_essentials(fields: &Map<String, Value>, own: &[Package]) -> Map<String, Value> {
    let mut fields = fields.clone();
    fields.retain(|key, _| !DESCRIPTIVE_FIELDS.contains(&key.as_str()));
    forget_own_versions(fields.get_mut("dependencies"), own);
    fields
}

fn forget_own_versions(dependencies: Option<&mut Value>, own: &[Package]) {
    for (name, version) in dependencies.and_then(Value::as_object_mut).into_iter().flatten() {
        if own.iter().any(|package| package.name == *name) {
            *version = Value::Null;
        }
    }
}

/// The manifest or the lock file, without what no test can notice.
fn packages_that_matter(manifest: &str, own: &[Package]) -> Option<Value> {
    let mut manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    let dependencies = manifest.get_mut("dependencies")?.as_object_mut()?;
    dependencies.retain(|name, _| !TOOL_PACKAGES.iter().any(|it| name.starts_with(it)));
    for entry in dependencies.values_mut() {
        forget_own_versions(entry.get_mut("dependencies"), own);
    }
    Some(manifest)
}

/// The options of a response file, without those that only say which warnings there are.
fn behaviour_options(text: &str) -> impl Iterator<Item = &str> {
    let options = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(str::split_whitespace);
    options.filter(|option| {
        let name = option.trim_start_matches(['-', '/']).to_ascii_lowercase();
        !["nowarn", "warn", "nullable"].iter().any(|it| name.starts_with(it))
    })
}
