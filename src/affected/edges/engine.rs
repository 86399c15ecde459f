//! What Unity finds and runs by itself.
//!
//! Load hooks and the assets of the project's settings act before every test. Inspectors, menu items
//! and Entities systems run only for a test whose code asks for them, which is an [`Ability`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node, NodeId};
use crate::project::{FileId, MemberId, Symbols, TypeId, TypeSymbol};
use crate::unity::csharp::conventions;
use crate::unity::kind::{self, Kind};
use crate::unity::paths;

/// Attributes that make Unity run a method, or a class's static constructor, before any test.
const HOOK_ATTRIBUTES: [&str; 8] = [
    "InitializeOnLoad",
    "InitializeOnLoadMethod",
    "InitializeOnEnterPlayMode",
    "RuntimeInitializeOnLoadMethod",
    "DidReloadScripts",
    "PostProcessScene",
    "ModuleInitializer",
    "ScriptedImporter",
];
/// Base types whose subclasses Unity makes and calls before any test, or around each.
const HOOK_BASES: [&str; 7] = [
    "AssetPostprocessor",
    "AssetModificationProcessor",
    "ScriptedImporter",
    "IProcessSceneWithReport",
    "ICustomBootstrap",
    "ILPostProcessor",
    "ITestRunCallback",
];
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

/// Why something runs, or is loaded, before every test.
#[derive(Clone, Copy, Debug)]
pub enum StartupCause {
    /// A load hook of this sort, in this script.
    Hook(&'static str, FileId),
    /// This settings file refers to it.
    Settings(FileId),
}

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

/// Returns the node that leads to all that acts before every test, and what each of its targets stands for.
/// `named` tells for each file whether code or an asset names it.
pub fn add(
    sources: Sources,
    named: &[bool],
    edges: &mut Edges,
) -> (Node, FxHashMap<NodeId, StartupCause>) {
    let mut causes = hooks(sources.symbols, edges);
    causes.extend(settings(sources, named, edges));
    add_found_on_demand(sources, edges);
    keep_hooks_from_drawing(sources, edges);
    let startup = edges.group(causes.iter().map(|&(node, _)| node), EdgeKind::Discovery);
    (startup, causes.into_iter().map(|(node, cause)| (edges.numbering.id(node), cause)).collect())
}

/// A load hook may register a method that draws a toolbar or a window, but only a person makes it run.
fn keep_hooks_from_drawing(sources: Sources, edges: &mut Edges) {
    let (symbols, numbering) = (sources.symbols, edges.numbering);
    let draws = |&id: &MemberId| {
        symbols.names[symbols.members[id].name].text.ends_with("GUI") && sources.is_editor_code(id)
    };
    let mut is_drawing = vec![false; numbering.count()];
    (0..symbols.members.len())
        .filter(draws)
        .for_each(|id| is_drawing[numbering.id(Node::Member(id)).index()] = true);
    for edge in
        edges.list.iter_mut().filter(|it| it.kind == EdgeKind::Code && is_drawing[it.to.index()])
    {
        edge.kind = EdgeKind::EditorAction;
    }
}

/// The nodes for an object of the type on which Unity may call anything.
fn whole_type(symbols: &Symbols, id: TypeId) -> Vec<Node> {
    let members = symbols.lineage(id).flat_map(|it| &symbols.types[it].members);
    [Node::TypeMade(id)].into_iter().chain(members.map(|&it| Node::Member(it))).collect()
}

fn hooks(symbols: &Symbols, edges: &mut Edges) -> Vec<(Node, StartupCause)> {
    let mut found = Vec::new();
    let mut add = |hook, script: usize, targets: Vec<Node>| {
        found.push((
            edges.group(targets, EdgeKind::Discovery),
            StartupCause::Hook(hook, symbols.scripts[script].file),
        ));
    };
    for (id, symbol) in symbols.types.iter().enumerate() {
        let script = symbol.parts[0].0;
        if let Some(hook) = HOOK_BASES.into_iter().find(|it| symbol.derives_from(&[it])) {
            add(hook, script, whole_type(symbols, id));
        } else if let Some(hook) = HOOK_ATTRIBUTES.into_iter().find(|it| symbol.has(it)) {
            add(hook, script, vec![Node::TypeNamed(id)]);
        }
    }
    for (id, member) in
        symbols.members.iter().enumerate().filter(|(_, it)| !it.declaration.attributes.is_empty())
    {
        if let Some(hook) = HOOK_ATTRIBUTES.into_iter().find(|it| member.declaration.has(it)) {
            add(hook, member.script, vec![Node::Member(id)]);
        }
    }
    for (id, script) in symbols.scripts.iter().enumerate() {
        let outline = &script.script.outline;
        if outline.assembly_attributes.iter().any(|it| it.name == "TestRunCallback") {
            add("TestRunCallback", id, vec![Node::AssemblyUsed(script.assembly)]);
        }
        // Where the outline is in doubt, the word alone has to count.
        let mut hooks = HOOK_ATTRIBUTES.into_iter().chain(HOOK_BASES).filter(|_| outline.unclear);
        if let Some(hook) = hooks.find(|it| script.script.source.mentions(it)) {
            add(hook, id, vec![Node::FileLoaded(script.file)]);
        }
    }
    found
}

/// Whether the Entities package starts this system in play mode. Other libraries have an `ISystem` too.
fn is_entities_system(symbols: &Symbols, symbol: &TypeSymbol) -> bool {
    let uses_entities = || {
        symbol.parts.iter().any(|&(it, _)| symbols.scripts[it].script.source.mentions("Entities"))
    };
    symbol.derives_from(&SYSTEM_BASES) && (!symbol.derives_from(&["ISystem"]) || uses_entities())
}

fn add_found_on_demand(Sources { merged, symbols, .. }: Sources, edges: &mut Edges) {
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

/// The groups are no settings: each of their entries matters to whoever loads that address.
pub fn is_addressables_setting(file: &crate::project::File) -> bool {
    file.location.imported
        && file.path.contains("/AddressableAssetsData/")
        && file.asset().is_none_or(|it| it.addressables.is_empty())
}

/// Unity itself uses what the settings refer to: render pipelines, preloaded assets, fonts. So does
/// a package with its settings in `Resources`, which shows by no code here loading them.
fn settings(sources: Sources, named: &[bool], edges: &mut Edges) -> Vec<(Node, StartupCause)> {
    let head = sources.merged.head;
    let of_packages = head.files.iter().enumerate();
    let of_packages = of_packages.filter(|(id, it)| {
        it.location.imported && kind::is_package_settings(&it.path) && !named[*id]
    });
    let roots = head
        .below(&paths::join(&head.project.folder, "ProjectSettings"))
        .chain(of_packages.map(|(id, _)| id));
    let mut preloads =
        Preloads { sources, seen: FxHashSet::default(), held_by: FxHashMap::default() };
    let mut found = Vec::new();
    for root in roots {
        let mut targets = preloads.follow(root);
        targets.extend(head.files[root].location.imported.then_some(Node::FileRead(root)));
        found.push((edges.group(targets, EdgeKind::Discovery), StartupCause::Settings(root)));
    }
    preloads.add_held_assets(edges);
    found
}

struct Preloads<'s> {
    sources: Sources<'s>,
    seen: FxHashSet<FileId>,
    /// The preloaded assets that are objects of one of the project's own classes.
    held_by: FxHashMap<TypeId, Vec<FileId>>,
}

impl Preloads<'_> {
    /// What is loaded because of the settings file `root`. It stops at an asset with one of the
    /// project's scripts, because what such an asset holds is only used through that script.
    fn follow(&mut self, root: FileId) -> Vec<Node> {
        let Sources { merged, symbols, .. } = self.sources;
        let (mut targets, mut open) = (Vec::new(), vec![root]);
        while let Some(id) = open.pop() {
            let file = merged.file(id);
            let Some(asset) = file.asset() else {
                continue;
            };
            let includes = asset.links.iter().filter(|_| file.location.kind == Kind::Linked);
            let includes = includes.filter_map(|it| paths::resolve(paths::parent(&file.path), it));
            let used = asset
                .guids
                .iter()
                .flat_map(|&it| merged.with_guid(it))
                .chain(includes.flat_map(|it| merged.versions(&it)));
            let (scripts, assets): (Vec<FileId>, Vec<FileId>) =
                used.partition(|&it| merged.file(it).location.kind == Kind::Script);
            targets.extend(scripts.iter().map(|&it| Node::FileLoaded(it)));
            if id != root && !scripts.is_empty() {
                let classes = scripts
                    .iter()
                    .filter_map(|&it| symbols.script_of(it))
                    .flat_map(|it| &symbols.scripts[it].types);
                classes.for_each(|&class| self.held_by.entry(class).or_default().push(id));
                continue;
            }
            for used in assets {
                let file = merged.file(used);
                let is_on_demand = file.location.kind == Kind::Scene
                    || is_addressables_setting(file)
                    || file.asset().is_some_and(|it| !it.addressables.is_empty());
                if !is_on_demand && self.seen.insert(used) {
                    targets.push(Node::FileRead(used));
                    open.push(used);
                }
            }
        }
        targets
    }

    /// Code in other types that names the class of a preloaded asset can get at all that the asset holds.
    fn add_held_assets(&self, edges: &mut Edges) {
        let (symbols, numbering) = (self.sources.symbols, edges.numbering);
        if self.held_by.is_empty() {
            return;
        }
        let kinds = [Node::TypeNamed, Node::TypeMade, Node::TypeReflected];
        let classes: FxHashMap<NodeId, TypeId> = self
            .held_by
            .keys()
            .flat_map(|&class| kinds.map(|node| (numbering.id(node(class)), class)))
            .collect();
        let uses = edges
            .list
            .iter()
            .filter_map(|edge| Some((*classes.get(&edge.to)?, numbering.node(edge.from))));
        let is_outside = |&(class, user): &(TypeId, Node)| matches!(user, Node::Member(it) if symbols.types[symbols.members[it].owner].outermost != symbols.types[class].outermost);
        for (class, user) in uses.filter(is_outside).collect::<Vec<_>>() {
            self.held_by[&class]
                .iter()
                .for_each(|&asset| edges.add(user, Node::FileLoaded(asset), EdgeKind::Listing));
        }
    }
}
