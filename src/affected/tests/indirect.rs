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
