//! `doctor` finds what cannot work in a workflow or a project, and the pre-commit hook stops damage.

use super::findings;
use super::repository::{hosted_game, init};
use crate::sandbox::Sandbox;

const WORKFLOW: &str = ".github/workflows/playcal.yml";

/// The status and text of each of `doctor`'s complaints under `name`.
pub fn complaints(game: &Sandbox, name: &str) -> Vec<(String, String)> {
    let outcome = game.run(&["doctor", "--json"]);
    let found = findings(&outcome.json(), name);
    outcome.exits(if found.iter().any(|(status, _)| status == "fail") { 2 } else { 0 });
    found
}

#[test]
fn each_mistake_in_the_workflow_is_found_and_the_workflow_of_init_has_none() {
    let game = hosted_game("github.com");
    game.write("Packages/manifest.json", r#"{"dependencies": {"a": "git@github.com:a/a.git"}}"#)
        .write(".gitmodules", "[submodule \"core\"]\n\tpath = Assets/Shared\n")
        .write(".gitattributes", "*.psd filter=lfs\n")
        .write("other.yml", "");
    init(&game);
    assert_eq!(complaints(&game, "workflow"), []);
    let sound = game.read(WORKFLOW);
    for (right, wrong, status, told) in [
        ("tools/", "OWNER/", "fail", "OWNER/playcal-ci"),
        ("jobs:", "jobs: [", "fail", "playcal.yml:"),
        ("config: playcal.yml", "config: gone.yml", "fail", "gone.yml, which does not exist"),
        (
            "affected\n          config: playcal.yml",
            "affected\n          config: other.yml",
            "fail",
            "made with other.yml",
        ),
        ("PROJECT_PATH: .", "PROJECT_PATH: Game", "fail", "no Unity step opens the project"),
        ("testMode: playmode", "testMode: editmode", "fail", "tests.modes: [EditMode]"),
        (
            "editmode-args }}\n          cov",
            "editmode-args }} -testCategory A\n          cov",
            "fail",
            "tests.categories",
        ),
        ("path: artifacts", "path: results", "fail", "`tests.results` looks in artifacts"),
        ("    if: always()\n    runs-on", "    runs-on", "fail", "if: always()"),
        ("submodules: recursive", "submodules: false", "fail", "Assets/Shared"),
        (
            "      run-any: $",
            "      other: $",
            "fail",
            "run-any: ${{ steps.plan.outputs.run-any }}",
        ),
        ("    needs: select\n", "", "fail", "`select` is not in its `needs`"),
        ("sshAgent:", "other:", "fail", "no SSH key"),
        ("  pull_request:", "  pull_request: { paths: [Assets] }", "warn", "every push"),
        ("lfs: true", "lfs: false", "warn", "lfs: true"),
        ("timeout-minutes:", "other:", "warn", "time limit"),
        ("pull-requests: write", "issues: read", "warn", "may not write the comment"),
    ] {
        assert!(sound.contains(right), "{right}");
        let found = complaints(game.write(WORKFLOW, sound.replace(right, wrong)), "workflow");
        assert!(found.iter().any(|it| it.0 == status && it.1.contains(told)), "{wrong}: {found:?}");
    }
}

#[test]
fn a_step_that_reads_the_results_of_a_skipped_unity_is_warned_about() {
    let game = hosted_game("github.com");
    game.write("playcal.yml", "tests: { results: [artifacts/*.xml], modes: [EditMode] }");
    let workflow = "\
on: pull_request
jobs:
  tests:
    timeout-minutes: 90
    steps:
      - { id: plan, uses: tools/playcal-ci@v0, with: { command: affected } }
      - uses: game-ci/unity-test-runner@v4
        if: steps.plan.outputs.run-any == 'true'
      - uses: tools/playcal-ci@v0
      - name: Summary
        run: node summary.js artifacts/editmode-results.xml
        if: always()
";
    let guard = "if: ${{ (always()) && (steps.plan.outputs.run-any == 'true') }}";
    let found = complaints(game.write(WORKFLOW, workflow), "workflow");
    assert!(
        matches!(&found[..], [(status, text)] if status == "warn" && text.contains("`Summary`") && text.contains(guard)),
        "{found:?}"
    );
    assert_eq!(
        complaints(game.write(WORKFLOW, workflow.replace("if: always()", guard)), "workflow"),
        []
    );
}

#[test]
fn a_step_that_misses_the_config_in_the_projects_folder_fails() {
    let game = hosted_game("github.com");
    game.write("Game/playcal.yml", "tests: { results: ['artifacts/*.xml'] }");
    game.git(&["mv", "Assets", "Packages", "ProjectSettings", "Game"]);
    game.commit("Move");
    assert_eq!(init(&game)["kept"][0], "Game/playcal.yml");
    let workflow = game.read(WORKFLOW);
    assert!(workflow.contains("path: Game/artifacts"));
    game.run(&["doctor", "--config", "Game/playcal.yml"]).exits(0).says("no fault was found");
    game.write(WORKFLOW, workflow.replacen("config: Game/playcal.yml", "all: false", 1));
    game.run(&["doctor"]).exits(2).says("the job `select` names no config");
}

#[test]
fn a_test_framework_that_is_too_old_for_the_filters_fails() {
    let game = hosted_game("github.com");
    init(game.write(
        "Packages/manifest.json",
        r#"{"dependencies": {"com.unity.test-framework": "1.1.16"}}"#,
    ));
    assert!(complaints(&game, "test-framework")[0].1.contains("1.1.17"));
    let lock = r#"{"dependencies": {"com.unity.test-framework": {"version": "1.1.33"}}}"#;
    assert_eq!(complaints(game.write("Packages/packages-lock.json", lock), "test-framework"), []);
    game.write(
        "Packages/packages-lock.json",
        lock.replace("1.1.33", "https://example.invalid/t.git"),
    );
    game.run(&["doctor"]).exits(0).says("names no version; the config needs 1.1.17 or later");
}

#[test]
fn what_selection_cannot_see_is_listed() {
    let game = hosted_game("github.com");
    let test = "class Levels { [NUnit.Framework.Test] public void All() {\n\
        System.IO.Directory.GetFiles(System.Environment.GetEnvironmentVariable(\"DATA\")); } }";
    game.write("Assets/Core/Tests/Levels.cs", test).commit("List files");
    let found = complaints(&game, "blind-spots");
    assert!(
        found[0].1.contains("Levels.cs:2") && found[0].1.contains("affected.rules"),
        "{found:?}"
    );

    game.write("Assets/Core/Tests/Maps.cs", test.replace("Levels", "Maps")).commit("List more");
    let found = complaints(&game, "blind-spots");
    assert!(found.len() == 1 && found[0].1.contains("Levels.cs:2, Maps.cs:2"), "{found:?}");
    let report = game.run(&["doctor", "--json"]).json();
    let entry = report["checks"].as_array().unwrap().iter().find(|it| it["name"] == "blind-spots");
    assert!(entry.unwrap()["blind_spots"][1]["rule"].as_str().unwrap().contains("Maps.cs"));
}

#[test]
fn a_glob_for_evidence_is_suspect_only_once_a_run_has_made_its_folder() {
    let game = hosted_game("github.com");
    init(&game);
    assert_eq!(complaints(&game, "globs"), []);
    game.write("artifacts/editmode.xml", "").write("artifacts/editmode.log", "");
    let found = complaints(&game, "globs");
    assert!(found.len() == 1 && found[0].1.contains("tests.results"), "{found:?}");
}

#[cfg(unix)]
#[test]
fn the_hook_stops_a_commit_that_leaves_a_meta_file_unstaged() {
    use std::path::Path;

    use crate::sandbox::Outcome;

    let game = hosted_game("github.com");
    let meta = |digit: &str| format!("fileFormatVersion: 2\nguid: {}\n", digit.repeat(32));
    game.write("Assets/Old.txt", "").write("Assets/Old.txt.meta", meta("1")).commit("Asset");
    let hook = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hooks/pre-commit");
    std::fs::copy(hook, game.path(".git/hooks/pre-commit")).unwrap();
    let binary_folder = Path::new(env!("CARGO_BIN_EXE_playcal-ci")).parent().unwrap();
    let path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
    let commit = || {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        Outcome::of(
            game.command("git").env("PATH", &path).args(identity).args(["commit", "-m", "Add"]),
        )
    };
    game.write("Assets/New.cs", "class New {}").write("Assets/New.cs.meta", meta("2"));
    game.git(&["add", "Assets/New.cs"]);
    commit().exits(1).says("New.cs");
    game.git(&["add", "Assets/New.cs.meta"]);
    commit().exits(0);
}
