//! Ties that pass through reflection, load hooks, set-up classes and names made at run time.

use super::*;

/// A test that uses the game's class `Db`, which has `members`, and a test that uses nothing.
fn game(members: &str) -> Game {
    Game::new()
        .with("Assets/Game/Db.cs", format!("class Db : MonoBehaviour {{ {members} }}"))
        .with("Assets/Tests/DbTests.cs", fixture("DbTests", "Db db = new();"))
        .lone_test("Other", "")
}

#[test]
fn a_scan_in_game_code_finds_heirs_in_other_assemblies() {
    let scan = "void All() { foreach (var a in AppDomain.CurrentDomain.GetAssemblies()) foreach (var t in a.GetTypes()) typeof(IMod).IsAssignableFrom(t); }";
    let game = game(scan)
        .with("Assets/Game/IMod.cs", "interface IMod {}")
        .assembly("Mods", &["Game"])
        .with("Assets/Mods/Mod.cs", "class Mod : IMod {}");
    assert_eq!(game.selects("Assets/Mods/Mod.cs"), "Tests");

    let game = (game.assembly("Mods", &["Game", "Lib"]).assembly("Lib", &[]))
        .with("Assets/Mods/Mod.cs", "class Mod : IMod { Used used; }")
        .with("Assets/Mods/Near.cs", "class Near {}")
        .with("Assets/Lib/Used.cs", "class Used {}")
        .with("Assets/Lib/Unused.cs", "class Unused {}");
    let changes = ["Assets/Mods/Near.cs", "Assets/Lib/Used.cs", "Assets/Lib/Unused.cs"];
    assert_eq!(changes.map(|path| game.selects(path)), ["Tests"; 3]);
    let game = game.with("Assets/Tests/DbTests.cs", fixture("DbTests", "Call(new Db(), \"All\");"));
    assert_eq!(changes.map(|path| game.fixtures(path)), ["", "DbTests", ""]);
}

#[test]
fn game_code_reaches_what_it_lists_or_loads() {
    for (members, path) in [
        (
            r#"void Awake() { Directory.GetFiles(Application.dataPath + "/Levels"); }"#,
            "Assets/Levels/a.json",
        ),
        (
            r#"void Get(string n) { new UnityWebRequest(Application.streamingAssetsPath + "/" + n); }"#,
            "Assets/StreamingAssets/a.json",
        ),
        (r#"void Awake() { Shader.Find("Shader Graphs/Water"); }"#, "Assets/Art/Water.shadergraph"),
        (
            r#"[field: SerializeField] public string N { get; set; } = "A"; void Go() { Resources.Load(N); }"#,
            "Assets/Resources/B.prefab",
        ),
        ("", "Assets/Tests/Data/LicensePlates.txt"),
        ("", "Assets/Tests/Data~/.env"),
    ] {
        assert_eq!(game(members).with(path, "").selects(path), "Tests", "{path}");
    }
}

#[test]
fn a_load_hook_takes_in_its_other_parts_and_its_assets() {
    let game = game(
        r#"[RuntimeInitializeOnLoadMethod] static void Boot() { Resources.Load("Systems"); }"#,
    )
    .with("Assets/Game/Db.More.cs", "partial class Db {}")
    .with("Assets/Resources/Systems.prefab", yaml(&[]));
    assert_eq!(game.selects("Assets/Game/Db.More.cs"), "everything");
    assert_eq!(game.selects("Assets/Resources/Systems.prefab"), "everything");
}

#[test]
fn an_always_included_shader_takes_in_its_includes() {
    let game = game("")
        .with("Assets/Art/Lit.shader", "#include \"Light.hlsl\"")
        .with("Assets/Art/Light.hlsl", "")
        .with("ProjectSettings/GraphicsSettings.asset", yaml(&["Assets/Art/Lit.shader"]));
    assert_eq!(game.selects("Assets/Art/Light.hlsl"), "everything");
}

#[test]
fn a_removed_or_inherited_set_up_fixture_reaches_its_namespace() {
    let set_up = "Assets/Tests/Once.cs";
    let game = game("").with("Assets/Tests/Base.cs", "[SetUpFixture] abstract class Base {}");
    let before =
        game.clone().without("Assets/Tests/Base.cs").with(set_up, "[SetUpFixture] class Once {}");
    let removed = before.diff(&before.clone().without(set_up), Granularity::Fixture);
    assert_eq!(selected_fixtures(&removed), "DbTests");
    assert_eq!(game.with(set_up, "class Once : Base {}").fixtures(set_up), "DbTests");
}

#[test]
fn a_streamed_file_is_traced_whatever_takes_its_path() {
    let (intro, other) = ("Assets/StreamingAssets/Films/intro.mp4", "Assets/StreamingAssets/a.png");
    for (members, selected_by_other) in [
        (
            r#"void Go() { video.url = Path.Combine(Application.streamingAssetsPath, "Films", n); }"#,
            "",
        ),
        (
            r#"void Go() { Play(1, $"file://{Application.streamingAssetsPath}/Films/{n}.mp4", 2); }"#,
            "",
        ),
        (r#"string Films() { return Application.streamingAssetsPath + "/Films"; }"#, ""),
        ("void Go() { Plugin.Start(Application.streamingAssetsPath); }", "Tests"),
    ] {
        let game = game(members).with(intro, "").with(other, "");
        assert_eq!(game.selects(intro), "Tests", "{members}");
        assert_eq!(game.selects(other), selected_by_other, "{members}");
    }
}

#[test]
fn a_path_or_address_is_traced_however_yaml_wrote_it() {
    let scene = "Assets/Levels/Café of Bob's.unity";
    let game = game("").with(scene, yaml(&[]));
    for written in
        ["Assets/Levels/Café of\n    Bob's.unity", r#""Assets/Levels/Caf\xE9 of Bob's.unity""#]
    {
        let door = format!("%YAML 1.1\n  next: {written}\n  speed: 1\n");
        assert_eq!(game.clone().with("Assets/Other/Door.prefab", door).selects(scene), "Other");
    }
    let entry = format!("  - m_GUID: {}\n    m_Address: The long\n      way\n", guid(scene));
    let game = game
        .with("Assets/Groups/Main.asset", format!("%YAML 1.1\n  m_SerializeEntries:\n{entry}"))
        .lone_test("Loads", r#"Addressables.LoadSceneAsync("The long way");"#);
    assert_eq!(game.selects(scene), "Loads");
}

#[test]
fn a_shader_is_found_by_the_name_that_it_declares() {
    for (path, content) in [
        ("Assets/Art/A.shader", "// Shader for lakes\nShader\n  \"Lakes/Water\"\n{}"),
        ("Assets/Art/Water.shadergraph", "{\n    \"m_Path\": \"Lakes\",\n    \"m_Other\": 1\n}"),
    ] {
        let game = game(r#"void Awake() { Shader.Find("Lakes/Water"); }"#).with(path, content);
        assert_eq!(game.selects(path), "Tests", "{path}");
    }
}

#[test]
fn what_the_settings_of_a_package_refer_to_may_be_used_anywhere() {
    let (settings, font) = ("Assets/Text/Resources/Text Settings.asset", "Assets/Text/Font.asset");
    let with_font = |game: Game| game.with(font, yaml(&[])).with(settings, yaml(&[font]));
    assert_eq!(with_font(game("")).selects(font), "everything");
    let loader = game(r#"void Awake() { Resources.Load("Text Settings"); }"#);
    assert_eq!(with_font(loader).selects(font), "Tests");
}

#[test]
fn a_scan_is_followed_into_the_method_that_picks_the_types() {
    let scan =
        "void All(Assembly[] all) { foreach (var assembly in all) Add(assembly.GetTypes()); }
        void Add(Type[] types) { foreach (var t in types) typeof(IMod).IsAssignableFrom(t); }";
    let game =
        game(scan).with("Assets/Game/IMod.cs", "interface IMod {}").assembly("Mods", &["Game"]);
    assert_eq!(
        game.with("Assets/Mods/Mod.cs", "class Mod : IMod {}").selects("Assets/Mods/Mod.cs"),
        "Tests"
    );
}

#[test]
fn an_asset_that_generates_a_script_changes_that_scripts_assembly() {
    for (asset, target) in [
        ("Assets/Game/Keys.inputactions", ""),
        ("Assets/Input/Keys.inputactions", "../Game/Keys.cs"),
        ("Assets/Input/Keys.inputactions", "Assets/Game/Keys.cs"),
    ] {
        let importer = format!(
            "ScriptedImporter:\n  generateWrapperCode: 1\n  wrapperCodePath: {target}\n  a: b\n"
        );
        let meta = format!("guid: {}\n{importer}", guid(asset));
        let plan = game("").with(asset, "{}").with(&format!("{asset}.meta"), meta).plan(asset);
        assert_eq!((selected(&plan).as_str(), plan.compile), ("Tests", true), "{target}");
    }
}

#[test]
fn a_sweep_of_the_project_or_a_tools_mention_claims_no_unknown_file() {
    let unknown = "Assets/Data/boss.lua";
    let tool = r#"class Packer { string file = "boss.lua"; }"#;
    let game = game("").with(unknown, "").with("Assets/Editor/Packer.cs", tool);
    for (body, selected) in [
        (r#"Directory.GetFiles("Assets", "*", SearchOption.AllDirectories);"#, "everything"),
        (r#"File.ReadAllText(Path.Combine(Application.dataPath, "..", Name()));"#, "everything"),
        (r#"Directory.GetFiles("Assets", "*.lua", SearchOption.AllDirectories);"#, "Audit"),
    ] {
        assert_eq!(game.clone().lone_test("Audit", body).selects(unknown), selected, "{body}");
    }
}

#[test]
fn a_listing_of_folders_does_not_depend_on_what_documents_say() {
    let (notes, folder) = ("Assets/Art/Notes.md", "Assets/Art.meta");
    let audit =
        r#"Directory.GetDirectories(Application.dataPath, "*", SearchOption.AllDirectories);"#;
    let game = game("").with(notes, "").with(folder, "folderAsset: yes").lone_test("Audit", audit);
    assert_eq!([game.selects(notes), game.selects(folder)], ["", "Audit"]);
    assert_eq!(selected(&game.diff(&game.clone().without(notes), Granularity::Assembly)), "Audit");
}
