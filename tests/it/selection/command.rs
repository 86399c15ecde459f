//! What `affected` prints and writes.

use super::*;

#[test]
fn explain_shows_the_arguments_and_the_shortest_chains() {
    let game = plain_game();
    game.asset("Assets/Knight.prefab", format!("m_Script: {{guid: {}}}", guid(SWORD))).asset(
        "Assets/Menu.unity",
        format!("m_Prefab: {{guid: {}}}", guid("Assets/Knight.prefab")),
    );
    let outcome = game.run(&["affected", "--explain", "--changed", SWORD]).exits(0);
    outcome
        .says("Selected 2 of 2 test assemblies (3 of 3 tests).\n  EditMode: Core.Tests\n    -assemblyNames ")
        .says("Why:\n  Assets/Core/Sword.cs -> Core -> Core.Tests\n")
        .says("Assets/Core/Sword.cs -> Knight.prefab -> Menu.unity -> HudTests.cs -> Ui.Tests\n")
        .says("Assets/Core/Sword.cs -> Core -> Core.Tests -> MathTests\n");
    game.run(&["affected", "--explain", "--granularity", "fixture", "--changed", SWORD])
        .says("Assets/Core/Sword.cs -> Sword -> SwordTests.Works -> SwordTests");
}

#[test]
fn a_list_of_changed_files_may_be_in_the_form_that_other_tools_print() {
    let game = plain_game();
    for list in [format!("{SWORD} README.md"), format!(r#"["{SWORD}"]"#), format!(" M {SWORD}")] {
        assert_selects(
            &game.write("list.txt", list).affected(&["--changed-from", "list.txt"]),
            &["Core.Tests"],
        );
    }
}

#[test]
fn a_large_added_file_is_named_also_when_it_is_in_lfs() {
    let game = committed_game();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 50000000\n";
    let plan = game
        .asset("Assets/Intro.mp4", pointer)
        .asset("Assets/Icon.png", "small")
        .commit_and_select();
    assert_eq!(
        plan["impact"]["large_files"],
        json!([{"path": "Assets/Intro.mp4", "bytes": 50_000_000, "lfs": true}])
    );
}

#[test]
fn the_document_has_the_keys_of_the_contract_and_is_written_to_out() {
    let game = plain_game();
    let plan = game.affected(&[
        "--granularity",
        "fixture",
        "--shards",
        "2",
        "--out",
        "out",
        "--changed",
        SWORD,
    ]);
    let args = json!(["-assemblyNames", "Core.Tests;!_", "-testFilter", r"^(SwordTests)($|\(|<)"]);
    let expected = json!({
        "version": 1, "run_all": false, "assemblies": ["Core.Tests"], "changed_assemblies": ["Core"], "unmapped": [],
        "all_tests": ["Core.Tests", "Ui.Tests"], "base": null, "head": null, "checks": [], "compile": true,
        "selected_tests": 1, "known_tests": 3,
        "reasons": [{"assembly": "Core.Tests", "chain": [SWORD, "Assets/Tests/Core/SwordTests.cs", "Core.Tests"]}],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&plan[key], value, "{key}");
    }
    let (edit, play) = (&plan["modes"]["editmode"], &plan["modes"]["playmode"]);
    assert_eq!(
        (&edit["run"], &edit["fixtures"], &edit["args"]),
        (&json!("some"), &json!(["SwordTests"]), &args)
    );
    assert_eq!((&play["run"], &play["args"]), (&json!("none"), &json!([])));
    assert_eq!(plan["shards"][0]["fixtures"], json!(["SwordTests"]));
    assert_eq!(serde_json::from_str::<Value>(&game.read("out/plan.json")).unwrap(), plan);
}

#[test]
fn a_selected_fixture_with_no_results_fails_the_run() {
    let game = plain_game();
    let results = |class: &str| {
        format!(
            r#"<test-run><test-suite type="Assembly" name="Core.Tests.dll"><test-suite type="TestFixture" name="{class}" fullname="{class}">
            <test-case name="Works" fullname="{class}.Works" classname="{class}" result="Passed"/></test-suite></test-suite></test-run>"#
        )
    };
    game.write("playcal.yml", "affected: {granularity: fixture}\ntests: {results: [results.xml]}");
    game.write("results.xml", results("MathTests"))
        .run(&["ci", "--changed", SWORD])
        .exits(1)
        .says("SwordTests");
    game.write("results.xml", results("SwordTests")).run(&["ci", "--changed", SWORD]).exits(0);
}

#[test]
fn a_misspelt_assembly_in_the_config_is_an_error_whatever_changed() {
    let game = plain_game();
    game.write(
        "playcal.yml",
        "affected:\n  rules:\n    - paths: [Saves]\n      select: [Ui.Tests, Core.Test]\n",
    );
    let outcome = game.run(&["affected", "--changed", "README.md"]).exits(2);
    outcome.says("PLAYCAL_E_CONFIG").says("playcal.yml:4").says("Did you mean `Core.Tests`?");
    game.write("playcal.yml", "perf: {checks: [{name: a, samples: [a], when: [core]}]}");
    game.run(&["ci", "--all"]).exits(2).says("perf.checks[0].when[0]").says("Did you mean `Core`?");
}

#[test]
fn a_rule_for_a_registry_package_s_tests_warns_and_runs_everything() {
    let game = plain_game();
    game.write("Packages/manifest.json", r#"{"testables": ["com.unity.inputsystem"]}"#).write(
        "playcal.yml",
        "affected: {rules: [{paths: [docs], select: [Unity.InputSystem.Tests]}]}",
    );
    let plan = game.affected(&["--changed", "docs/keys.md"]);
    assert_runs_all(&plan, "docs/keys.md");
    assert!(plan["warnings"][0].as_str().unwrap().contains("Unity.InputSystem.Tests"));
}

#[test]
fn an_audit_runs_everything_and_keeps_what_would_have_run() {
    let game = plain_game();
    let plan = game.write("playcal.yml", "affected: {audit: true}").affected(&["--changed", SWORD]);
    assert_eq!(plan["run_all"], true);
    assert_selects(&plan["audit"], &["Core.Tests"]);
}
