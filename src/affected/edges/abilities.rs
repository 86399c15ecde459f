//! Code that runs only for a test which asks Unity or a library for it.
//!
//! Nothing names an inspector, a menu item or an Entities system, and yet a test can make them run.
//! What the test has to do for that is an [`Ability`]. [`ability_of`] tells it from the words of
//! the code, and [`add`] links each ability to what it runs.

use super::Edges;
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{File, Symbols, TypeSymbol};
use crate::unity::csharp::conventions;

/// Base types whose subclasses the Entities package puts into its default world.
const SYSTEM_BASES: [&str; 6] = [
    "SystemBase",
    "ComponentSystem",
    "ComponentSystemGroup",
    "JobComponentSystem",
    "Baker",
    "ISystem",
];
const INSPECTOR_ATTRIBUTES: [&str; 4] =
    ["CustomEditor", "CustomPropertyDrawer", "CustomPreview", "CustomEditorForRenderPipeline"];

/// What code that spells `word` can make Unity or a library do.
pub fn ability_of(word: &str) -> Option<Ability> {
    Some(match word {
        "CreateInstance"
        | "GetConstructor"
        | "GetConstructors"
        | "DeclaredConstructors"
        | "GetUninitializedObject"
        | "FromJson"
        | "FromJsonOverwrite"
        | "Deserialize"
        | "DeserializeAsync"
        | "DeserializeObject"
        | "PopulateObject"
        | "ToObject"
        | "ReadObject"
        | "Resolve"
        | "GetService"
        | "GetRequiredService"
        | "Inject" => Ability::CreatesObjects,
        "JsonConvert"
        | "JsonSerializer"
        | "JsonSerialization"
        | "JsonMapper"
        | "FromObject"
        | "XmlSerializer"
        | "DataContractSerializer"
        | "DataContractJsonSerializer"
        | "MessagePackSerializer"
        | "MemoryPackSerializer"
        | "SerializerBuilder"
        | "DeserializerBuilder"
        | "BeEquivalentTo"
        | "ShouldBeEquivalentTo"
        | "UsingPropertiesComparer"
        | "PropertyContainer"
        | "TypeDescriptor"
        | "dataSource" => Ability::ReadsAnyProperty,
        "EnterPlayMode" | "EnterPlaymode" => Ability::EntersPlayMode,
        "RecompileScripts"
        | "WaitForDomainReload"
        | "RequestScriptCompilation"
        | "AssemblyBuilder" => Ability::CompilesScripts,
        "PrebuildSetup" | "PostBuildCleanup" => Ability::FindsTypesByName,
        "CreateEditor"
        | "CreateCachedEditor"
        | "CreateEditorWithContext"
        | "InspectorElement"
        | "PropertyField"
        | "ActiveEditorTracker"
        | "OpenPropertyEditor" => Ability::DrawsInspectors,
        "ExecuteMenuItem" | "ExecuteMenuItemWithTemporaryContext" | "SettingsService" => {
            Ability::RunsMenuItems
        }
        "DefaultGameObjectInjectionWorld" | "DefaultWorldInitialization" | "BakingUtility" => {
            Ability::RunsEntitySystems
        }
        "BuildPlayer" | "BuildPlayerContent" | "CompilePlayerScripts" => Ability::BuildsPlayer,
        "AssetBundle"
        | "BuildAssetBundles"
        | "GetAssetPathsFromAssetBundle"
        | "GetAllAssetBundleNames" => Ability::UsesAssetBundles,
        "Addressables"
        | "AddressableAssetSettings"
        | "AddressableAssetSettingsDefaultObject"
        | "LocalizationSettings"
        | "LocalizedString" => Ability::UsesAddressables,
        _ if word.starts_with("AssetReference") => Ability::UsesAddressables,
        _ => return None,
    })
}

/// What a test has to do for the editor to raise the event called `word`. Load hooks mostly just
/// subscribe to such events, and a handler that never runs breaks nothing.
pub fn raiser_of_event(word: &str) -> Option<Ability> {
    match word {
        "playModeStateChanged" | "playmodeStateChanged" => Some(Ability::EntersPlayMode),
        "assemblyCompilationStarted"
        | "assemblyCompilationFinished"
        | "compilationStarted"
        | "compilationFinished" => Some(Ability::CompilesScripts),
        "hierarchyWindowItemOnGUI"
        | "projectWindowItemOnGUI"
        | "finishedDefaultHeaderGUI"
        | "contextualPropertyMenu" => Some(Ability::DrawsInspectors),
        _ => None,
    }
}

/// The kind of edge from code to an `ability` that it has.
pub fn edge_kind(ability: Ability) -> EdgeKind {
    match ability {
        Ability::BuildsPlayer
        | Ability::DrawsInspectors
        | Ability::RunsMenuItems
        | Ability::EntersPlayMode
        | Ability::CompilesScripts => EdgeKind::EditorAction,
        _ => EdgeKind::Discovery,
    }
}

/// Whether the Entities package starts this system in play mode. Other libraries have an `ISystem` too.
fn is_entities_system(symbols: &Symbols, symbol: &TypeSymbol) -> bool {
    let uses_entities = || {
        symbol.parts.iter().any(|&(it, _)| symbols.scripts[it].script.source.mentions("Entities"))
    };
    symbol.derives_from(&SYSTEM_BASES) && (!symbol.derives_from(&["ISystem"]) || uses_entities())
}

/// Links each ability to the code and the settings that it makes Unity use.
pub fn add(Sources { merged, symbols, .. }: Sources, edges: &mut Edges) {
    let mut add = |ability, to| edges.add(Node::Ability(ability), to, EdgeKind::Discovery);
    add(Ability::BuildsPlayer, Node::Ability(Ability::CompilesScripts));
    for (id, symbol) in symbols.types.iter().enumerate() {
        if is_entities_system(symbols, symbol) {
            add(Ability::EntersPlayMode, Node::TypeMade(id));
        }
        if symbol.derives_from(&SYSTEM_BASES) {
            add(Ability::RunsEntitySystems, Node::TypeMade(id));
        }
        if INSPECTOR_ATTRIBUTES.iter().any(|it| symbol.has(it)) {
            add(Ability::DrawsInspectors, Node::TypeMade(id));
        }
    }
    for (id, member) in symbols.members.iter().enumerate() {
        if member.declaration.attributes.iter().any(|it| conventions::is_editor_command(&it.name)) {
            add(Ability::RunsMenuItems, Node::Member(id));
        }
    }
    for (id, _) in merged.files().filter(|(_, it)| is_addressables_setting(it)) {
        add(Ability::UsesAddressables, Node::FileRead(id));
    }
}

/// Whether `file` configures Addressables as a whole. A group does not: each of its entries matters
/// only to code that loads that address.
pub fn is_addressables_setting(file: &File) -> bool {
    file.location.imported
        && file.path.contains("/AddressableAssetsData/")
        && file.asset().is_none_or(|it| it.addressables.is_empty())
}
