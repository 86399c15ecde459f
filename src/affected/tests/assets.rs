//! The asset graph, and files that cannot be read.

use super::*;

const SWORD: &str = "Assets/Game/Sword.cs";
const KNIGHT: &str = "Assets/Art/Knight.prefab";
const ARENA: &str = "Assets/Scenes/Arena.unity";

/// `Play` loads a scene by name, and has no reference to the game's code.
fn arena() -> Game {
    Game::new()
        .with(SWORD, "class Sword : MonoBehaviour { Steel steel; }")
        .with("Assets/Tests/SwordTests.cs", fixture("SwordTests", "new Sword();"))
        .with(KNIGHT, yaml(&[SWORD]))
        .with(ARENA, yaml(&[KNIGHT]))
        .lone_test("Play", r#"SceneManager.LoadScene("Arena");"#)
        .lone_test("Other", "")
}

#[test]
fn a_script_reaches_the_test_that_loads_its_scene() {
    let plan = arena().plan(SWORD);
    assert_eq!(plan.assemblies, ["Play", "Tests"]);
    assert_eq!(plan.reasons[0].chain, [SWORD, KNIGHT, ARENA, "Assets/Play/Play.cs", "Play"]);
    assert_eq!(plan.reasons[1].chain, [SWORD, "Game", "Tests"]);
    assert!(plan.compile);
}

#[test]
fn so_does_code_that_the_script_calls() {
    let game = arena()
        .assembly("Metal", &[])
        .assembly("Game", &["Metal"])
        .with("Assets/Metal/Steel.cs", "class Steel {}");
    assert_eq!(game.selects("Assets/Metal/Steel.cs"), "Play Tests");
    assert_eq!(game.fixtures("Assets/Metal/Steel.cs"), "Play SwordTests");
}

#[test]
fn a_prefab_reaches_the_tests_that_load_it_and_no_others() {
    let game = arena().with("Assets/Art/Unused.prefab", yaml(&[SWORD]));
    let plan = game.plan(KNIGHT);
    assert_eq!((selected(&plan).as_str(), plan.compile), ("Play", false));
    let unused = game.plan("Assets/Art/Unused.prefab");
    assert_eq!((unused.runs_tests(), unused.reaches_game), (false, true));
}

#[test]
fn every_format_of_reference_is_followed() {
    let target = "Assets/Art/My Skin.png";
    let id = guid(target);
    let holders = [
        ("Graph.shadergraph", format!(r#"{{"m_Texture": "{{\"guid\":\"{id}\"}}"}}"#)),
        (
            "Hero.fbx.meta",
            format!("guid: {}\nexternalObjects: {{guid: {id}}}", guid("Assets/Art/Hero.fbx")),
        ),
        (
            "Menu.uxml",
            r#"<Style src="project://database/Assets/Art/My%20Skin.png?fileID=1#x" />"#.to_owned(),
        ),
        ("Menu.uss", ".a { background-image: url('My Skin.png'); }".to_owned()),
        ("Theme.tss", "@import url(\"/Assets/Art/My Skin.png\");".to_owned()),
        ("Lit.shader", "  #include \"../Art/My Skin.png\"".to_owned()),
        ("Table.asset", format!("m_AssetGUID: {}", id.to_uppercase())),
        ("Next.asset", format!("  offlineScene: {target}\r\n")),
        ("Levels.json", format!(r#"{{"skin": "{target}"}}"#)),
    ];
    for (name, content) in holders {
        let holder = format!("Assets/Art/{}", name.trim_end_matches(".meta"));
        let game =
            arena().with(target, "").with(&holder, "").with(&format!("Assets/Art/{name}"), content);
        assert_eq!(game.with(KNIGHT, yaml(&[&holder])).selects(target), "Play", "{name}");
    }
    assert_eq!(arena().with(target, "").selects(target), "");
}

#[test]
fn an_asset_may_hold_a_type_by_its_name() {
    let holders = [
        ("Brain.asset", "type: {class: Skill/Burn, ns: Spells, asm: Magic}"),
        ("Mode.asset", "reference: Spells.Skill, Magic,\n  Version=0.0.0.0, Culture=neutral"),
        ("Bar.uxml", "<ui:UXML><Spells.Skill name=\"a\" /></ui:UXML>"),
    ];
    for (name, content) in holders {
        let holder = format!("Assets/Art/{name}");
        let game = arena()
            .assembly("Magic", &[])
            .with("Assets/Magic/Skill.cs", "namespace Spells { class Skill {} }");
        assert_eq!(
            game.with(&holder, content)
                .with(KNIGHT, yaml(&[&holder]))
                .selects("Assets/Magic/Skill.cs"),
            "Play",
            "{name}"
        );
    }
}

#[test]
fn shaders_are_reached_by_include_and_by_name() {
    let game = Game::new()
        .with("Packages/com.fx/package.json", r#"{"name": "com.studio.effects"}"#)
        .with("Packages/com.fx/Noise.hlsl", "")
        .with(
            "Assets/Fx/Base.shader",
            "Shader \"Fx/Base\" {\n#include \"Packages/com.studio.effects/Noise.hlsl\"\n}",
        )
        .with("Assets/Fx/Glow.shader", "Shader \"Fx/Glow\" {\nUsePass \"Fx/Base/MAIN\"\n}")
        .lone_test("Glow", r#"Shader.Find("Fx/Glow");"#);
    assert_eq!(game.selects("Packages/com.fx/Noise.hlsl"), "Glow");
}

#[test]
fn a_deleted_moved_or_renumbered_asset_reaches_its_old_users() {
    let base = arena();
    let heads = [
        base.clone().without(KNIGHT),
        base.clone().without(KNIGHT).with("Assets/Moved/Knight.prefab", yaml(&[SWORD])),
        base.clone().with("Assets/Art/Knight.prefab.meta", format!("guid: {}", guid("new"))),
        base.clone().without("Assets/Art/Knight.prefab.meta"),
        base.clone().without(ARENA),
    ];
    for head in heads {
        assert_eq!(selected(&base.diff(&head, Granularity::Assembly)), "Play");
    }
}

fn group(entries: &[(&str, &str)]) -> String {
    let entry = |(path, address): &(&str, &str)| {
        format!(
            "  - m_GUID: {}\n    m_Address: {address}\n    m_SerializedLabels:\n    - {address}-label\n",
            guid(path)
        )
    };
    format!("  m_SerializeEntries:\n{}", entries.iter().map(entry).collect::<String>())
}

#[test]
fn addressables_are_reached_by_address_label_and_folder() {
    let path = "Assets/AddressableAssetsData/AssetGroups/Default.asset";
    let base = Game::new()
        .with(KNIGHT, "")
        .with("Assets/Music.meta", format!("guid: {}\nfolderAsset: yes", guid("Assets/Music")))
        .with("Assets/Music/Theme.ogg", "")
        .with(path, group(&[(KNIGHT, "hero"), ("Assets/Music", "songs")]))
        .lone_test("Address", r#"Addressables.InstantiateAsync("hero");"#)
        .lone_test("Label", r#"Addressables.LoadAssetsAsync<AudioClip>("songs-label", null);"#);
    assert_eq!(base.selects(KNIGHT), "Address");
    assert_eq!(base.selects("Assets/Music/Theme.ogg"), "Label");
    let renamed =
        base.clone().with(path, group(&[(KNIGHT, "champion"), ("Assets/Music", "songs")]));
    assert_eq!(selected(&base.diff(&renamed, Granularity::Assembly)), "Address");
    assert_eq!(base.with(path, LFS_POINTER).selects(KNIGHT), "Address Label");
}

#[test]
fn files_in_a_test_folder_belong_to_it_hidden_or_not() {
    let game = arena();
    for path in [
        "Assets/Other/Cases~/Broken.cs",
        "Assets/Other/Cases~/Expected.md",
        "Assets/Other/Data/save.bin",
    ] {
        assert_eq!(game.selects(path), "Other", "{path}");
    }
    assert_eq!(game.selects("Assets/Other/README.md"), "");
    assert_eq!(game.selects("Assets/Game/Samples~/Demo.cs"), "");
    assert_eq!(
        game.with("Assets/Other/Dummy.prefab", yaml(&[SWORD])).selects(SWORD),
        "Other Play Tests"
    );
}

#[test]
fn an_unreadable_scene_may_refer_to_any_asset_or_runtime_script() {
    for content in [LFS_POINTER, "\0\0binary"] {
        let game = arena()
            .with(ARENA, content)
            .with("Assets/Art/Rock.png", "")
            .with("Assets/Art/Notes.md", "");
        assert_eq!(game.selects(SWORD), "Play Tests");
        assert_eq!(game.selects("Assets/Art/Notes.md"), "");
        assert_eq!(game.selects("Assets/Tests/SwordTests.cs"), "Tests");
        let plan = game.plan("Assets/Art/Rock.png");
        assert_eq!(selected(&plan), "Play");
        assert_eq!(plan.fallbacks[0].file.as_deref(), Some(ARENA));
        assert!(plan.fallbacks[0].avoid.as_ref().is_some_and(|it| !it.contains("ignore")));
    }
}

#[test]
fn when_follows_the_same_walk() {
    let checks = "perf: {checks: [{name: a, samples: [a], when: [Game]}, {name: b, samples: [b]}]}";
    let game = arena()
        .configured(checks)
        .with("Assets/Resources/Loot.asset", "")
        .with("Assets/Game/Chest.cs", r#"class Chest { object a = Resources.Load("Loot"); }"#);
    let expected = |path| game.plan(path).checks.iter().map(|it| it.run).collect::<Vec<_>>();
    assert_eq!(expected(SWORD), [true, true]);
    assert_eq!(expected("Assets/Resources/Loot.asset"), [true, true]);
    assert_eq!(expected(KNIGHT), [false, true]);
    assert_eq!(expected("Assets/Tests/SwordTests.cs"), [false, false]);
    assert_eq!(expected("README.md"), [false, false]);
}
