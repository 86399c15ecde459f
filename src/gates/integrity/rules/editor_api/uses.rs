//! Finds where a script uses the editor's API, from its tokens alone. Start at [`uses_in`].
//!
//! There is no compiler here to resolve a name. So a word counts only where it cannot be anything else.

use rustc_hash::FxHashSet;

use crate::gates::integrity::lookup::Revision;
use crate::unity::csharp::{MemberKind, Script, Source, UsingKind};

pub const ROOT: &str = "UnityEditor";

/// Namespaces below `UnityEditor` that players do not have. They do have `UnityEditor` itself, and
/// packages add others to them, so a `using` of any other is only a warning.
#[rustfmt::skip]
const EDITOR_NAMESPACES: &[&str] = &[
    "AddressableAssets", "Animations", "AssetImporters", "Build", "Callbacks", "Compilation",
    "EditorTools", "Events", "Experimental.AssetImporters", "Experimental.GraphView",
    "Experimental.SceneManagement", "IMGUI", "Overlays", "PackageManager", "Presets",
    "ProjectWindowCallback", "SceneManagement", "Search", "ShortcutManagement", "UIElements",
    "VersionControl",
];

/// Types of `UnityEditor` that are recognised without their namespace.
#[rustfmt::skip]
const EDITOR_TYPES: &[&str] = &[
    "AssemblyReloadEvents", "AssetDatabase", "AssetImporter", "AssetModificationProcessor",
    "AssetPostprocessor", "AssetPreview", "BuildOptions", "BuildPipeline", "BuildTarget",
    "BuildTargetGroup", "CanEditMultipleObjects", "CustomEditor", "CustomPropertyDrawer",
    "DecoratorDrawer", "DragAndDrop", "DrawGizmo", "Editor", "EditorApplication",
    "EditorBuildSettings", "EditorGUI", "EditorGUILayout", "EditorGUIUtility",
    "EditorJsonUtility", "EditorPrefs", "EditorSettings", "EditorStyles",
    "EditorUserBuildSettings", "EditorUtility", "EditorWindow", "GameObjectUtility",
    "GenericMenu", "HandleUtility", "Handles", "InitializeOnEnterPlayMode", "InitializeOnLoad",
    "InitializeOnLoadMethod", "Lightmapping", "MaterialEditor", "MenuCommand", "MenuItem",
    "ModelImporter", "MonoScript", "ObjectNames", "PlayModeStateChange", "PlayerSettings",
    "PrefabUtility", "PropertyDrawer", "SceneAsset", "SceneView", "ScriptableWizard", "Selection",
    "SerializedObject", "SerializedProperty", "SessionState", "ShaderGUI", "ShaderUtil",
    "TextureImporter", "TypeCache", "Undo",
];

pub struct Use {
    /// The position of its first token.
    pub at: usize,
    /// Such as `UnityEditor.AssetDatabase`.
    pub api: String,
    /// Whether it is known that players lack it.
    pub is_certain: bool,
}

/// The names that the project's own player code declares, which then do not mean Unity's.
#[derive(Default)]
pub struct ProjectNames<'a> {
    /// Of types, fields and properties.
    names: FxHashSet<&'a str>,
    /// What follows `UnityEditor.` in the names of namespaces.
    namespaces: FxHashSet<&'a str>,
    /// Of the types that it puts into `UnityEditor` itself.
    in_root: FxHashSet<&'a str>,
}

impl<'a> ProjectNames<'a> {
    pub fn new(revision: &Revision<'a>) -> Self {
        let mut declared = Self::default();
        let assemblies = &revision.index.assemblies.all;
        let files = revision
            .files()
            .filter(|(_, it)| it.assembly.is_some_and(|id| !assemblies[id].editor_only));
        for Script { source, outline, .. } in files.filter_map(|(_, file)| file.script()) {
            for own in &outline.types {
                declared.names.insert(&own.name);
                declared.in_root.extend(own.namespace.ends_with(ROOT).then_some(own.name.as_str()));
                declared.namespaces.extend(
                    own.namespace.split_once("UnityEditor.").and_then(|it| it.1.split('.').next()),
                );
            }
            let values = outline
                .members
                .iter()
                .filter(|it| matches!(it.kind, MemberKind::Field | MemberKind::Property));
            declared.names.extend(
                values.map(|it| it.name(source)).filter(|it| is_editor_type(it) || *it == ROOT),
            );
        }
        declared
    }

    fn has(&self, name: &str) -> bool {
        self.names.contains(name) || self.namespaces.contains(name)
    }
}

fn is_editor_type(word: &str) -> bool {
    EDITOR_TYPES.binary_search(&word).is_ok()
}

pub fn uses_in(script: &Script, declared: &ProjectNames) -> Vec<Use> {
    let (source, outline) = (&script.source, &script.outline);
    let mut uses = Vec::new();
    let mut imports_root =
        outline.types.iter().any(|it| it.namespace.split('.').next() == Some(ROOT));
    let mut imports = FxHashSet::default();
    for using in outline.usings.iter().filter(|it| it.kind == UsingKind::Namespace) {
        let namespace = source.dotted(using.target.clone());
        imports.extend(using.target.clone());
        imports_root |= namespace == ROOT;
        uses.extend(import(&namespace, declared).map(|is_certain| Use {
            at: using.target.start,
            api: namespace,
            is_certain,
        }));
    }
    let qualified = source.positions(ROOT, 0..source.len()).filter(|at| !imports.contains(at));
    uses.extend(qualified.filter_map(|at| qualified_use(source, at, declared)));
    if imports_root {
        uses.extend(unqualified_uses(script, declared));
    }
    uses
}

/// Whether a `using` of the namespace is certain to fail in players. `None` if it is known to work.
fn import(namespace: &str, declared: &ProjectNames) -> Option<bool> {
    if namespace == "UnityEditorInternal" {
        return Some(false);
    }
    let below = namespace.strip_prefix("UnityEditor.")?;
    // The render pipelines declare `UnityEditor.Rendering` in their runtime assemblies.
    if below == "Rendering" || declared.namespaces.contains(below.split('.').next()?) {
        return None;
    }
    let is_within = |known: &&str| {
        below.strip_prefix(*known).is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    Some(EDITOR_NAMESPACES.iter().any(is_within))
}

/// `UnityEditor.Name` in code, in a `using static` or in an alias.
fn qualified_use(source: &Source, at: usize, declared: &ProjectNames) -> Option<Use> {
    let name = source.word(at + 2).filter(|_| source.punct(at + 1) == b'.')?;
    let is_own_name = source.qualifier(at).is_some_and(|it| it != "global")
        || source.word(at.wrapping_sub(1)) == Some("namespace")
        || declared.names.contains(ROOT)
        || declared.namespaces.contains(name)
        || declared.in_root.contains(name);
    let api = source.dotted(at..source.path_end(at).min(at + 4) + 1);
    (!is_own_name).then(|| Use { at, api, is_certain: name != "Rendering" })
}

/// The editor's types that a script names after `using UnityEditor;`.
fn unqualified_uses(script: &Script, declared: &ProjectNames) -> Vec<Use> {
    let source = &script.source;
    let candidates =
        source.select_words(|word| (is_editor_type(word) && !declared.has(word)).then_some(()));
    let candidates: Vec<(usize, &str)> =
        candidates.filter_map(|(at, ())| Some((at, source.word(at)?))).collect();
    let bases: FxHashSet<usize> =
        script.outline.types.iter().flat_map(|it| &it.bases).map(|it| it.at).collect();
    let variables: FxHashSet<&str> =
        candidates.iter().filter(|it| declares_variable(source, it.0)).map(|it| it.1).collect();
    let is_use = |&(at, name): &(usize, &str)| {
        // `Editor` is also a common name for a namespace or an enum's member.
        let names_type = bases.contains(&at) || (name != "Editor" && stands_as_type(source, at));
        names_type && source.punct(at.wrapping_sub(1)) != b'.' && !variables.contains(name)
    };
    let describe = |(at, name)| Use { at, api: format!("{ROOT}.{name}"), is_certain: true };
    candidates.iter().copied().filter(is_use).map(describe).collect()
}

/// Whether the word at `at` is the name in `Type Name = ...`, or in an alias or a namespace's name.
fn declares_variable(source: &Source, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    let follows_type = source.word(before).is_some_and(|it| !is_operator_word(it))
        || b">]".contains(&source.punct(before));
    let ends_name = b"=;,)".contains(&source.punct(at + 1)) || source.word(at + 1) == Some("in");
    follows_type && ends_name
        || source.word(source.path_start(at).wrapping_sub(1)) == Some("namespace")
}

/// Whether the word at `at` is used as only a type can be: `Name.Member`, `Name variable`,
/// `new Name` or `[Name(...)]`.
fn stands_as_type(source: &Source, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    source.punct(at + 1) == b'.'
        || source.word(at + 1).is_some_and(|it| !is_operator_word(it))
        || matches!(source.word(before), Some("new" | "as"))
        || (source.punct(before) == b'[' && source.word(before.wrapping_sub(1)).is_none())
}

fn is_operator_word(word: &str) -> bool {
    matches!(word, "new" | "as" | "is" | "in" | "return" | "switch" | "when" | "and" | "or")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_types_are_sorted_for_their_binary_search() {
        assert!(super::EDITOR_TYPES.is_sorted());
    }
}
