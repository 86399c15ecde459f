//! Unity's rules for which assembly a script is in.

use super::*;

#[test]
fn a_file_moved_between_assemblies_selects_both() {
    let game = committed_game();
    game.git(&["mv", SWORD, "Assets/Core/Sword.cs.meta", "Assets/Ui"]);
    let plan = game.commit_and_select();
    assert_selects(&plan, &["Core.Tests", "Ui.Tests"]);
    assert_eq!(plan["changed_assemblies"], json!(["Core", "Ui"]));
}

#[test]
fn a_deleted_renamed_or_renumbered_asmdef_selects_its_former_users() {
    type Edit = fn(&Sandbox) -> &Sandbox;
    let changes: [(Edit, &str); 3] = [
        (
            |game| {
                game.remove("Assets/Core/Definition.asmdef")
                    .remove("Assets/Core/Definition.asmdef.meta")
            },
            "Core.Tests",
        ),
        (|game| game.assembly("Assets/Ui", "Interface", &[], ""), "Ui.Tests"),
        (
            |game| {
                game.write("Assets/Core/Definition.asmdef.meta", format!("guid: {}", guid("new")))
            },
            "Core.Tests",
        ),
    ];
    for (change, tests) in changes {
        assert_selects(&change(&committed_game()).commit_and_select(), &[tests]);
    }
}

#[test]
fn a_new_asmdef_selects_the_assembly_that_loses_the_scripts() {
    let game = committed_game();
    game.asset("Assets/Core/Maths/Vector.cs", "class Vector {}").commit("Add");
    assert_selects(
        &game.assembly("Assets/Core/Maths", "Maths", &[], "").commit_and_select(),
        &["Core.Tests"],
    );
}

#[test]
fn a_broken_asmdef_runs_everything_until_it_is_mended() {
    let (game, path) = (committed_game(), "Assets/Ui/Definition.asmdef");
    let plan = game.write(path, r#"{"name": "Ui" "references": []}"#).commit_and_select();
    assert_runs_all(&plan, path);
    assert!(plan["fallbacks"][0]["why"].as_str().unwrap().contains("is not valid JSON"));
    assert_runs_all(&game.affected(&["--changed", SWORD]), path);
    assert_selects(&game.affected(&["--changed", "README.md"]), &[]);
    assert_runs_all(&game.assembly("Assets/Ui", "Ui", &[], "").commit_and_select(), path);
}

#[test]
fn an_editor_asmdef_with_tests_needs_no_marker() {
    let game = plain_game();
    game.assembly("Assets/Tools", "Tools", &["Core"], r#""includePlatforms": ["editor"]"#)
        .asset("Assets/Tools/Window.cs", "class Window {}");
    assert_selects(&game.affected(&["--changed", SWORD]), &["Core.Tests"]);
    let plan = game
        .asset("Assets/Tools/WindowTests.cs", fixture("WindowTests", ""))
        .affected(&["--changed", SWORD]);
    assert_eq!(plan["modes"]["editmode"]["args"], json!(["-assemblyNames", "Core.Tests;Tools;!_"]));
}

#[test]
fn scripts_with_no_asmdef_go_to_the_four_predefined_assemblies() {
    let game = plain_game();
    game.asset("Assets/Plugins/X/editor/EarlyTests.cs", fixture("EarlyTests", ""))
        .asset("Assets/Editor/LateTests.cs", fixture("LateTests", ""));
    let (early, late) = ("Assembly-CSharp-Editor-firstpass", "Assembly-CSharp-Editor");
    let cases: [(&str, &str, &[&str]); 6] = [
        ("Assets/Plugins/X/editor/A.cs", early, &[late, early]),
        ("Assets/standard assets/A.cs", "Assembly-CSharp-firstpass", &[late, early]),
        ("Assets/Foo/Plugins/A.cs", "Assembly-CSharp", &[late]),
        ("Assets/Editors/A.cs", "Assembly-CSharp", &[late]),
        ("Assets/Foo/Editor/Deep/A.cs", late, &[late]),
        ("Assets/Core/Editor/A.cs", "Core", &[late, early, "Core.Tests"]),
    ];
    for (path, assembly, tests) in cases {
        let plan = game.asset(path, "class A {}").affected(&["--changed", path]);
        assert_eq!(plan["changed_assemblies"], json!([assembly]), "{path}");
        assert_selects(&plan, tests);
    }
    game.assembly("Assets/Core", "Core", &[], r#""autoReferenced": false"#);
    assert_selects(&game.affected(&["--changed", SWORD]), &["Core.Tests"]);
}

#[test]
fn tests_in_assembly_csharp_run_in_play_mode() {
    let game = plain_game();
    let plan = game
        .asset("Assets/LooseTests.cs", fixture("LooseTests", ""))
        .affected(&["--changed", SWORD]);
    assert_eq!(plan["modes"]["playmode"]["assemblies"], json!(["Assembly-CSharp"]));
}

#[test]
fn an_asmref_adds_its_folder_to_an_assembly() {
    let game = plain_game();
    game.asset("Assets/Core/Skin/Skin.asmref", r#"{"reference": "Ui"}"#)
        .asset("Assets/Core/Skin/Skin.cs", "class Skin {}");
    assert_selects(&game.affected(&["--changed", "Assets/Core/Skin/Skin.cs"]), &["Ui.Tests"]);
}

#[test]
fn a_duplicate_asmdef_counts_only_where_unity_imports_it() {
    let game = plain_game();
    game.assembly("Assets/Samples~/Demo", "Core", &[], "")
        .asset("Assets/Samples~/Demo/Demo.cs", "class Demo {}");
    assert_selects(&game.affected(&["--changed", SWORD]), &["Core.Tests"]);
    let plan = game.affected(&[
        "--changed",
        "Assets/Samples~/Demo/Demo.cs",
        "Assets/Samples~/Demo/Definition.asmdef",
    ]);
    assert_selects(&plan, &[]);
    assert_eq!(plan["compile"], false);
    game.assembly("Assets/Samples/Demo", "core", &[], "");
    assert_runs_all(&game.affected(&["--changed", SWORD]), "Assets/Samples/Demo/Definition.asmdef");
}

#[test]
fn code_that_no_test_uses_still_has_to_compile() {
    let game = plain_game();
    let plan =
        game.asset("Assets/Loose.cs", "class Loose {}").affected(&["--changed", "Assets/Loose.cs"]);
    assert_selects(&plan, &[]);
    assert_eq!((&plan["compile"], &plan["modes"]["editmode"]["args"]), (&json!(true), &json!([])));
}
