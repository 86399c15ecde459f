//! What code loads and lists.

use super::*;

const FILES: [&str; 12] = [
    "Assets/Art/Knight.prefab",
    "Assets/Art/Orcs/Chief.prefab",
    "Assets/Art/Skin.png",
    "Assets/Art/Guide.md",
    "Assets/Game/Sword.cs",
    "Assets/Props/Crate.prefab",
    "Assets/Resources/Loot/Gold.asset",
    "Assets/Resources/Hud.prefab",
    "Assets/Scenes/Arena.unity",
    "Assets/Scenes/Cut.unity",
    "Assets/StreamingAssets/Saves/one.json",
    "Docs/Manual.md",
];

fn game() -> Game {
    let game = FILES.iter().fold(Game::new(), |game, path| game.with(path, ""));
    game.with("Assets/Tests/Idle.cs", fixture("Idle", ""))
        .with("ProjectSettings/EditorBuildSettings.asset", yaml(&[FILES[8]]))
}

/// The bare names of the files whose change selects the assembly `T`.
fn reached(game: &Game) -> String {
    let selects = |path: &&str| game.plan(path).assemblies.iter().any(|it| it == "T");
    let names = FILES
        .into_iter()
        .filter(selects)
        .map(|path| path.rsplit('/').next().unwrap().split('.').next().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn literals_and_constants_name_files() {
    let by_guid = format!(r#"var id = "{}";"#, guid(FILES[0]));
    let cases = [
        (by_guid.as_str(), "Knight"),
        (r#"Use(@"Assets\Art\Knight.prefab");"#, "Knight"),
        (r#"Use(Folder + "crate.prefab");"#, "Crate"),
        (r#"Use("Assets/Art");"#, "Knight Chief Skin"),
        (r#"Use("Arena");"#, "Arena"),
        (r#"Use("Knight"); // "Arena" "#, ""),
        (r#"Use("Loot/Gold");"#, "Gold"),
        (r#"Resources.Load("Loot/" + name);"#, "Gold"),
        (r#"Resources.LoadAll<Item>("Loot");"#, "Gold"),
        (r#"Resources.LoadAll("");"#, "Gold Hud"),
        ("Resources.Load(Pick());", "Gold Hud"),
        ("SceneManager.LoadScene(0);", "Arena"),
        ("foreach (var scene in EditorBuildSettings.scenes) {}", "Arena"),
        (
            r#"const string Kind = "Props"; AssetDatabase.LoadAssetAtPath<GameObject>($"Assets/{Kind}/{Pick()}.prefab");"#,
            "Crate",
        ),
        (
            r#"File.ReadAllText(Path.Combine(Application.streamingAssetsPath, "Saves", slot + ".json"));"#,
            "one",
        ),
        (
            r#"File.ReadAllText(string.Format("{0}/../{1}/Manual.{2}", Application.dataPath, "Docs", "md"));"#,
            "Manual",
        ),
        (r#"File.ReadAllLines("Assets/Game/Sword.cs");"#, "Sword"),
    ];
    for (body, files) in cases {
        assert_eq!(reached(&game().lone_test("T", &format!("{body}\n"))), files, "{body}");
    }
}

#[test]
fn a_listing_depends_on_what_it_can_list() {
    let cases = [
        (r#"AssetDatabase.FindAssets("t:Prefab");"#, "Knight Chief Crate Hud"),
        (r#"AssetDatabase.FindAssets("t:Prefab", new[] { "Assets/Art" });"#, "Knight Chief"),
        (r#"AssetDatabase.FindAssets("chi t:GameObject t:Scene", null);"#, "Chief"),
        (r#"AssetDatabase.FindAssets($"t:{nameof(Item)}");"#, "Gold"),
        (
            r#"AssetDatabase.FindAssets(Filter(), new string[] { "Assets/Props", "Assets/Scenes" });"#,
            "Crate Arena Cut",
        ),
        (r#"Directory.GetFiles("Assets/Art");"#, "Knight Skin Guide"),
        (
            r#"Directory.EnumerateFiles(Application.dataPath, "*.cs", SearchOption.AllDirectories);"#,
            "Sword",
        ),
        (
            r#"var root = Directory.GetParent(Application.dataPath).FullName; Directory.GetFiles(root + "/Docs", "*.md");"#,
            "Manual",
        ),
        (
            r#"new DirectoryInfo("Assets/Art").GetFiles("*.prefab", SearchOption.AllDirectories);"#,
            "Knight Chief",
        ),
        (
            r#"foreach (var it in new[] { "Art", "Props" }) Directory.GetFiles($"Assets/{it}", "*.prefab");"#,
            "Knight Crate",
        ),
        ("Directory.GetFiles(Application.persistentDataPath);", ""),
    ];
    for (body, files) in cases {
        let game = game().lone_test("T", body);
        assert_eq!(reached(&game), files, "{body}");
        assert_eq!(game.plan(FILES[0]).blind_spots, [], "{body}");
    }
}

#[test]
fn a_scope_is_followed_through_parameters_defaults_and_other_files() {
    let helper = r#"public static class Audit {
        public static string[] Find(string filter, string folder = Folders.Props) =>
            AssetDatabase.FindAssets(filter, new[] { folder });
        public static string[] Scenes => Find("t:Scene", "Assets");
    }"#;
    let folders = r#"static class Folders { const string Root = "Assets"; public const string Props = Root + "/Props"; }"#;
    let cases = [
        (r#"Audit.Find("t:Prefab");"#, "Crate"),
        (r#"Audit.Find(folder: "Assets/Art", filter: "t:Texture2D");"#, "Skin"),
        ("Use(Audit.Scenes);", "Arena Cut"),
        ("Use(typeof(Audit));", ""),
    ];
    for (body, files) in cases {
        let tools = game()
            .assembly("Tools", &[])
            .with("Assets/Tools/Audit.cs", helper)
            .with("Assets/Tools/Folders.cs", folders);
        assert_eq!(reached(&tools.lone_test("T", body).tests("T", &["Tools"])), files, "{body}");
    }
}

#[test]
fn a_base_class_lists_the_folder_that_its_heir_gives() {
    let base = r#"abstract class Audit { protected abstract string Folder { get; }
        [Test] public void All() => Directory.GetFiles("Assets/" + Folder); }"#;
    let heir = r#"class PropsAudit : Audit { protected override string Folder => "Props"; }"#;
    let game =
        game().tests("T", &[]).with("Assets/T/Audit.cs", base).with("Assets/T/PropsAudit.cs", heir);
    assert_eq!(reached(&game), "Crate");
}

#[test]
fn a_scope_computed_at_run_time_is_a_blind_spot_until_a_rule_closes_it() {
    let game =
        game().lone_test("T", r#"Directory.GetFiles(Environment.GetEnvironmentVariable("DATA"));"#);
    let plan = game.plan(FILES[0]);
    let [spot] = &plan.blind_spots[..] else { panic!("{:?}", plan.blind_spots) };
    assert_eq!(
        (spot.file.as_str(), spot.line, spot.call.as_str()),
        ("Assets/T/T.cs", 3, "Directory.GetFiles")
    );
    let closed = game.configured(&format!(
        "affected: {{rules: [{}]}}",
        spot.rule.replace("FOLDER", "Assets/Props")
    ));
    assert_eq!(reached(&closed), "Crate");
    assert_eq!(closed.plan(FILES[0]).blind_spots, []);
}

#[test]
fn game_code_that_loads_an_asset_selects_the_tests_of_that_code() {
    let game = game().with(
        "Assets/Game/Ui.cs",
        r#"class Ui { void Show() { Resources.Load("Hud"); Open("Guide.md"); } }"#,
    );
    assert_eq!(game.selects("Assets/Resources/Hud.prefab"), "Tests");
    assert_eq!(game.selects("Assets/Resources/Loot/Gold.asset"), "");
    assert_eq!(game.selects("Assets/Art/Guide.md"), "");
}

#[test]
fn values_that_refer_to_themselves_or_explode_end_quickly() {
    let doubling: String =
        (1..60).map(|it| format!("var a{it} = c ? a{0} + a{0} : a{0} + \"x\";", it - 1)).collect();
    let nested = format!("{}\"Assets\"{}", "(".repeat(5000), ")".repeat(5000));
    let bodies = [
        format!("var a0 = \"Assets/\"; {doubling} Directory.GetFiles(a59);"),
        format!("Directory.GetFiles({nested});"),
        "string a = b, b = a + a; Directory.GetFiles(a); Works(); } void Walk(string a) { Directory.GetFiles(a); Walk(a + a);".to_owned(),
    ];
    for body in bodies {
        let plan = game().lone_test("T", &body).plan(FILES[0]);
        assert!(plan.assemblies == ["T"] || !plan.blind_spots.is_empty(), "{body:.80}");
    }
}

#[test]
fn a_script_with_too_many_loads_depends_on_everything() {
    let body = r#"File.Exists("a");"#.repeat(crate::affected::calls::MAX_CALLS + 1);
    assert_eq!(game().lone_test("T", &body).selects("Docs/Manual.md"), "T");
}

#[test]
fn documentation_that_the_game_loads_is_content() {
    let game =
        game().with("Assets/Game/Ui.cs", r#"class Ui { object a = Resources.Load("Credits"); }"#);
    let plan = game.plan("Assets/Resources/Credits.md");
    assert_eq!((selected(&plan).as_str(), plan.reaches_game), ("Tests", true));
}
