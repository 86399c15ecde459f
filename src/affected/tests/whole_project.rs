//! Changes that make everything run, and their harmless neighbours.

use super::*;

fn game() -> Game {
    Game::new()
        .with("Assets/Game/Sword.cs", "class Sword {}")
        .with("Assets/Tests/SwordTests.cs", fixture("SwordTests", "new Sword();"))
        .lone_test("Other", "")
}

#[test]
fn these_files_affect_every_test_and_no_advice_hides_them() {
    let paths = [
        "Assets/Plugins/Json.dll",
        "Assets/Plugins/Json.dll.meta",
        "Assets/Plugins/Steam.bundle/Contents/Info.plist",
        "Assets/csc.rsp",
        "ProjectSettings/TagManager.asset",
        "ProjectSettings/ProjectVersion.txt",
        "Packages/packages-lock.json",
        "Assets/Resources/TMP Settings.asset",
    ];
    for path in paths {
        let plan = game().plan(path);
        assert!(plan.run_all && plan.compile && plan.fallbacks[0].avoid.is_none(), "{path}");
        assert_eq!(
            (&plan.unmapped[..], &plan.assemblies),
            (&[path.to_owned()][..], &plan.all_tests)
        );
    }
}

#[test]
fn a_file_that_nothing_uses_runs_everything_until_the_advised_rule_claims_it() {
    for path in ["Tools/bake[1].py", "Design/plan.json", "Images/list.json", "Assets/Doc/ai.lua"] {
        let plan = game().plan(path);
        let rules = plan.fallbacks[0].avoid.as_ref().unwrap().split('`').nth(1).unwrap();
        let narrowed =
            game().configured(&format!("affected:\n  {}", rules.replace("ASSEMBLY", "Other")));
        assert_eq!((plan.run_all, narrowed.selects(path).as_str()), (true, "Other"), "{rules}");
    }
}

#[test]
fn what_only_a_player_has_reaches_the_game_and_no_test() {
    for path in [
        "Assets/Plugins/Web.jslib",
        "Assets/Plugins/iOS/Haptics.mm",
        "Assets/Plugins/Android/libads.so",
        "Assets/Doc/Hero.prefab",
    ] {
        let plan = game().plan(path);
        assert_eq!((plan.runs_tests(), plan.reaches_game), (false, true), "{path}");
    }
}

#[test]
fn a_setting_runs_only_the_tests_that_can_notice_it() {
    let player =
        "PlayerSettings:\n  bundleVersion: 1.0\n  colorSpace: 0\n  buildNumber:\n    iPhone: 7\n";
    let scenes = "EditorBuildSettings:\n  m_Scenes: []\n  m_configObjects: {}\n";
    let manifest = r#"{"dependencies": {"com.unity.ide.rider": "3.0", "com.unity.ugui": "1.0"}}"#;
    let asmdef = r#"{"name": "Game", "references": []}"#;
    let edits = [
        ("ProjectSettings/ProjectSettings.asset", player, "1.0", "1.1", "About"),
        ("ProjectSettings/ProjectSettings.asset", player, "7", "8", "About"),
        ("ProjectSettings/ProjectSettings.asset", player, "Space: 0", "Space: 1", "everything"),
        (
            "ProjectSettings/EditorBuildSettings.asset",
            scenes,
            "[]",
            "\n  - path: Assets/A.unity",
            "First",
        ),
        ("ProjectSettings/EditorBuildSettings.asset", scenes, "{}", "{a: 1}", "everything"),
        ("Packages/manifest.json", manifest, "3.0", "3.1", ""),
        ("Packages/manifest.json", manifest, "1.0", "2.0", "everything"),
        ("Assets/csc.rsp", "-nowarn:1", "1", "2", ""),
        ("Assets/csc.rsp", "-define:A", "A", "B", "everything"),
        ("Assets/Game/csc.rsp", "-define:A", "A", "B", "SwordTests"),
        ("Assets/Game/Game.asmdef", asmdef, "[]", r#"["Unity.Burst"]"#, ""),
        (
            "Assets/Game/Game.asmdef",
            asmdef,
            "[]",
            r#"[], "defineConstraints": ["A"]"#,
            "SwordTests",
        ),
    ];
    let game = game()
        .lone_test("About", "Use(Application.version);")
        .lone_test("First", "SceneManager.LoadScene(0);");
    for (path, text, old, new, expected) in edits {
        let (base, head) =
            (game.clone().with(path, text), game.clone().with(path, text.replace(old, new)));
        assert_eq!(
            selected_fixtures(&base.diff(&head, Granularity::Fixture)),
            expected,
            "{path} {new}"
        );
    }
}

#[test]
fn documentation_and_housekeeping_select_nothing() {
    let paths = [
        "README.md",
        "LICENSE",
        "docs/map.png",
        "logo.png",
        "Screenshots/map.png",
        "Images/Socials/Chat.png",
        ".gitignore",
        ".github/workflows/ci.yml",
        "Game.sln",
        "UserSettings/Layout.dwlt",
        "Assets/Game/Notes.md",
        "Assets/Game.meta",
        "Assets/Tests.meta",
        "Assets/Game/.editorconfig",
    ];
    for path in paths {
        let plan = game().plan(path);
        assert!(!plan.runs_tests() && !plan.compile && !plan.reaches_game, "{path}");
    }
}

#[test]
fn the_config_cannot_ignore_itself_and_run_all_beats_ignore() {
    let game = game().configured("affected: {ignore: ['**'], run_all: ['Design/Balance/**']}");
    assert_eq!(game.selects("playcal.yml"), "everything");
    assert_eq!(game.selects("Design/Balance/a.md"), "everything");
    assert_eq!(game.selects("Assets/Game/Sword.cs"), "");
}

#[test]
fn a_rule_claims_a_file_and_may_name_game_code() {
    let game = game().configured("affected: {rules: [{paths: ['Saves/**'], select: [Game]}]}");
    assert_eq!(game.plan("Saves/old.sav").reasons[0].chain, ["Saves/old.sav", "Game", "Tests"]);
    assert_eq!(game.selects("Saves/old.sav"), "Tests");
}

#[test]
fn a_changed_file_with_a_load_hook_runs_everything() {
    let hooks = [
        "[InitializeOnLoad] class Boot {}",
        "class Boot { [UnityEngine.RuntimeInitializeOnLoadMethodAttribute(Early)] static void Go() {} }",
        "class Boot : AssetPostprocessor {}",
        "class Boot : Importer {}",
    ];
    for hook in hooks {
        let game = game()
            .with("Assets/Game/Importer.cs", "abstract class Importer : AssetPostprocessor {}")
            .with("Assets/Game/Boot.cs", hook);
        assert_eq!(game.selects("Assets/Game/Boot.cs"), "everything", "{hook}");
        assert_eq!(game.selects("Assets/Game/Sword.cs"), "Tests", "{hook}");
        let removed = game.clone().with("Assets/Game/Boot.cs", "class Boot {}");
        assert!(game.diff(&removed, Granularity::Assembly).run_all, "{hook}");
    }
    let mention = "// [InitializeOnLoad]\nclass Boot { string a = \"[InitializeOnLoad]\"; void InitializeOnLoad() {} }";
    assert_eq!(game().with("Assets/Game/Boot.cs", mention).selects("Assets/Game/Boot.cs"), "Tests");
}

#[test]
fn a_post_processor_and_its_library_run_everything_but_its_runtime_does_not() {
    let game = game()
        .assembly("Unity.Net.Codegen", &["Cecil", "Game"])
        .assembly("Cecil", &[])
        .with("Assets/Unity.Net.Codegen/Rpc.cs", "class Rpc {}")
        .with("Assets/Cecil/Reader.cs", "class Reader {}");
    assert_eq!(game.selects("Assets/Unity.Net.Codegen/Rpc.cs"), "everything");
    assert_eq!(game.selects("Assets/Cecil/Reader.cs"), "everything");
    assert_eq!(game.selects("Assets/Game/Sword.cs"), "Tests");
}

#[test]
fn a_version_bump_is_harmless_unless_code_depends_on_the_version() {
    let path = "Packages/com.fx/package.json";
    let after = |base: &Game, fields: &str| {
        selected(&base.diff(&base.clone().with(path, fields), Granularity::Assembly))
    };
    let base = game().with(path, r#"{"name": "com.fx", "version": "1.0.0"}"#);
    let bumped = r#"{"version": "2.0.0", "name": "com.fx"}"#;
    assert_eq!(after(&base, bumped), "");
    assert_eq!(
        after(&base, r#"{"name": "com.fx", "dependencies": {"com.b": "1.0.0"}}"#),
        "everything"
    );
    assert_eq!(after(&base, "{"), "everything");
    let defines = r#"{"name": "Game", "versionDefines": [{"name": "com.fx", "expression": "2.0", "define": "FX2"}]}"#;
    assert_eq!(after(&base.with("Assets/Game/Game.asmdef", defines), bumped), "Tests");
}

#[test]
fn the_version_that_is_asked_of_a_package_in_the_repository_has_no_effect() {
    let package =
        r#"{"name": "com.a.ui", "dependencies": {"com.a.core": "1.0", "com.b.json": "2.0"}}"#;
    let lock = format!(r#"{{"dependencies": {{"com.a.ui": {package}}}}}"#);
    let files =
        [("Packages/com.a.ui/package.json", package), ("Packages/packages-lock.json", &lock)];
    let game = game().with("Packages/com.a.core/package.json", r#"{"name": "com.a.core"}"#);
    for (path, text) in files {
        let base = game.clone().with(path, text);
        let edits = [
            ("1.0", "1.1", ""),
            ("2.0", "2.1", "everything"),
            (r#""com.a.core": "1.0","#, "", "everything"),
        ];
        for (old, new, expected) in edits {
            let head = base.clone().with(path, text.replace(old, new));
            assert_eq!(
                selected(&base.diff(&head, Granularity::Assembly)),
                expected,
                "{path} {old}"
            );
        }
    }
}

#[test]
fn assets_in_the_settings_affect_everything_up_to_the_project_s_own_scripts() {
    let game = game()
        .with(
            "ProjectSettings/GraphicsSettings.asset",
            yaml(&["Assets/Pipeline.asset", "Assets/Items.asset", "Assets/Main.unity"]),
        )
        .with("Assets/Pipeline.asset", yaml(&["Assets/Renderer.asset"]))
        .with("Assets/Items.asset", yaml(&["Assets/Game/Sword.cs", "Assets/Axe.prefab"]));
    let game = ["Assets/Renderer.asset", "Assets/Axe.prefab", "Assets/Main.unity"]
        .iter()
        .fold(game, |game, path| game.with(path, ""));
    assert_eq!(game.selects("Assets/Renderer.asset"), "everything");
    assert_eq!(game.selects("Assets/Axe.prefab"), "Tests");
    assert_eq!(game.selects("Assets/Main.unity"), "");
}

#[test]
fn a_file_of_unknown_type_is_claimed_by_a_reference_or_a_name() {
    let game = game()
        .with("Assets/ai.lua", "")
        .lone_test("Lua", r#"Run("ai.lua"); Run("Data/table.tsv");"#);
    assert_eq!(game.selects("Assets/ai.lua"), "Lua");
    assert_eq!(game.selects("Data/table.tsv"), "Lua");
}
