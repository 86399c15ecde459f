//! `init` fits the config and the workflow to what the repository holds.

use serde_json::{Value, json};

use crate::forge::job::game;
use crate::sandbox::Sandbox;

const WORKFLOW: &str = ".github/workflows/playcal.yml";

/// The game of the forge tests, with tests of both modes, on a remote at `host`.
pub fn hosted_game(host: &str) -> Sandbox {
    let game = game();
    game.git(&["remote", "add", "origin", &format!("git@{host}:studio/game.git")]);
    game
}

pub fn init(game: &Sandbox) -> Value {
    game.run(&["init", "--json", "--repository", "tools/playcal-ci"]).exits(0).json()
}

/// The lines of a file that are not comments, without their indentation.
fn settings(game: &Sandbox, file: &str) -> Vec<String> {
    let text = game.read(file);
    let lines = text.lines().map(|line| line.split('#').next().unwrap().trim().to_owned());
    lines.filter(|line| !line.is_empty()).collect()
}

fn count(game: &Sandbox, file: &str, setting: &str) -> usize {
    settings(game, file).iter().filter(|line| *line == setting).count()
}

fn team_workflow(events: &str, mode: &str, parameters: &str) -> String {
    let step = json!({
        "uses": "game-ci/unity-test-runner@v4",
        "with": { "testMode": mode, "customParameters": parameters, "artifactsPath": "out" },
    });
    format!(
        "on: {events}\njobs:\n  tests:\n    steps:\n      - uses: actions/checkout@v6\n      - {step}\n"
    )
}

#[test]
fn a_plain_project_gets_nothing_that_it_does_not_need() {
    let game = hosted_game("github.com");
    assert_eq!(init(&game)["workflow"], "unity");
    let workflow = game.read(WORKFLOW);
    for absent in ["lfs:", "submodules:", "sshAgent", "gitPrivateToken", "artifact@v3"] {
        assert!(!workflow.contains(absent), "{absent}");
    }
    assert_eq!(count(&game, WORKFLOW, "config: playcal.yml"), 3);
    for setting in ["damage: fail", "granularity: fixture"] {
        assert_eq!(count(&game, "playcal.yml", setting), 1);
    }
    assert!(!settings(&game, "playcal.yml").join(" ").contains("modes"));
}

#[test]
fn submodules_lfs_private_packages_and_testables_are_provided_for() {
    let game = hosted_game("github.com");
    let manifest = json!({
        "dependencies": {
            "com.a": "ssh://git@git.example.invalid/vendor/a.git",
            "com.b": "https://github.com/Studio/b.git",
            "com.unity.netcode": "2.0.0",
        },
        "testables": ["com.unity.netcode"],
    });
    game.write("Packages/manifest.json", manifest.to_string())
        .write(".gitmodules", "[submodule \"core\"]\n\tpath = Assets/Shared\n")
        .write("Assets/Core/.gitattributes", "*.psd filter=lfs diff=lfs\n")
        .commit("Needs");
    let summary = init(&game);
    assert_eq!(summary["found"].to_string().matches("the new workflow checks them out").count(), 2);
    let next = summary["next"].to_string();
    for setting in [
        "lfs: true",
        "submodules: recursive",
        "sshAgent: ${{ env.SSH_AUTH_SOCK }}",
        "gitPrivateToken: ${{ secrets.GIT_PRIVATE_TOKEN }}",
    ] {
        assert_eq!(count(&game, WORKFLOW, setting), 3, "{setting}");
    }
    assert!(game.read(WORKFLOW).contains("ssh-keyscan git.example.invalid "));
    for told in ["SSH_PRIVATE_KEY", "GIT_PRIVATE_TOKEN", "com.unity.netcode"] {
        assert!(next.contains(told), "{next}");
    }
    game.run(&["doctor"]).exits(0).says("no fault was found");
}

#[test]
fn only_the_modes_that_have_tests_are_run() {
    let game = hosted_game("github.com");
    game.remove("Assets/Ui/Tests").commit("No PlayMode");
    init(&game);
    assert_eq!(count(&game, "playcal.yml", "modes: [EditMode]"), 1);
    game.git(&["revert", "--no-edit", "HEAD"]);
    game.run(&["doctor"])
        .exits(0)
        .says("leaves out 1 test")
        .says("3 tests, of which the config runs 2");
    game.run(&["init"]).exits(0).says("2 test assemblies that the config runs");
}

#[test]
fn no_tests_and_no_licence_give_one_job_without_unity() {
    for has_licence in [false, true] {
        let game = hosted_game("github.com");
        game.remove("Assets/Ui/Tests").remove("Assets/Core/Tests").remove("Assets/Save/Tests");
        if has_licence {
            let build = "on: push\nenv: { UNITY_LICENSE: '${{ secrets.UNITY_LICENSE }}' }\n";
            game.write(".github/workflows/build.yml", build);
        }
        game.commit("No tests");
        init(&game);
        assert_eq!(game.read(WORKFLOW).matches("runs-on").count(), if has_licence { 3 } else { 1 });
        assert_eq!(game.read("playcal.yml").contains("results:"), has_licence);
        game.run(&["doctor"]).exits(0).says("no fault was found");
    }
}

#[test]
fn the_workflow_that_gates_pull_requests_gives_its_modes_and_categories_and_gets_no_rival() {
    let game = hosted_game("github.com");
    let parameters = "-nographics -testCategory \"!Performance;!Net\"";
    game.write(
        ".github/workflows/a.yml",
        team_workflow("[pull_request]", "all", "-testCategory Performance"),
    )
    .write(".github/workflows/b.yml", team_workflow("[push, pull_request]", "EditMode", parameters))
    .write(".github/workflows/c.yml", team_workflow("workflow_dispatch", "all", ""))
    .write(".github/workflows/d.yml", "jobs: [");
    let summary = init(&game);
    assert_eq!(summary["wrote"], json!(["playcal.yml"]));
    for setting in [
        "modes: [EditMode]",
        r#"categories: ["!Performance", "!Net"]"#,
        r#"results: ["out/**/*-results.xml"]"#,
    ] {
        assert_eq!(count(&game, "playcal.yml", setting), 1, "{}", game.read("playcal.yml"));
    }
    let lines = summary["add"].to_string();
    assert!(lines.contains("-nographics ${{ steps.plan.outputs.editmode-args"), "{lines}");
    assert!(lines.contains("b.yml") && !lines.contains("-testCategory"), "{lines}");
    assert!(summary["found"].to_string().contains("d.yml"));
    game.run(&["init"])
        .exits(0)
        .says("before the step `game-ci/unity-test-runner@v4`")
        .says("command: affected");

    game.run(&["init", "--workflow", "unity"]).exits(0).says("Wrote .github/workflows/playcal.yml");
}

#[test]
fn each_step_that_reads_the_results_is_named_and_gets_the_condition_of_its_unity_step() {
    let game = hosted_game("github.com");
    let workflow = "\
on: pull_request
jobs:
  tests:
    steps:
      - { name: Run tests, id: unity, uses: game-ci/unity-test-runner@v4 }
      - { name: Summary, if: always(), uses: ./summary, with: { xml: artifacts/playmode-results.xml } }
      - { uses: actions/upload-artifact@v7, with: { path: '${{ steps.unity.outputs.coveragePath }}' } }
      - { name: Publish, uses: someone/reporter@v1, with: { path: artifacts } }
      - { uses: actions/upload-artifact@v7, with: { path: artifacts } }
      - { run: mkdir -p artifacts && ./game -playcal-out artifacts/perf }
      - { run: cat artifacts/editmode-results.xml, continue-on-error: true }
  pages: { needs: tests, steps: [{ uses: actions/download-artifact@v8 }] }
";
    let summary = init(game.write(".github/workflows/t.yml", workflow));
    let later =
        summary["add"].as_array().unwrap().iter().filter(|it| it["position"] == "in_later_step");
    let later: Vec<_> =
        later.map(|it| (it["step"].as_u64().unwrap(), it["lines"].as_str().unwrap())).collect();
    let expected = [
        (2, "if: \"(always()) && (steps.plan.outputs.run-playmode == 'true')\"\n"),
        (
            3,
            "if: steps.plan.outputs.run-editmode == 'true' || steps.plan.outputs.compile-only == 'true'\n",
        ),
        (4, "if: steps.plan.outputs.run-any == 'true'\n"),
    ];
    assert_eq!(later, expected);
    game.run(&["init"])
        .exits(0)
        .says("in the step `Run tests`")
        .says("the step `Summary` reads")
        .says("the step `actions/upload-artifact@v7` (number 3) reads")
        .says("with: # merge")
        .says("timeout-minutes: 90")
        .says("what `pages` downloads");
}

#[test]
fn unity_is_found_behind_scripts_other_actions_and_reusable_workflows() {
    let arguments = "-runTests -testPlatform PlayMode";
    let steps = [
        json!({ "run": "bash ci/test.sh" }),
        json!({ "uses": "someone/unity-action@v1", "with": { "args": arguments } }),
        json!({ "uses": "./ci" }),
    ];
    let game = hosted_game("github.com");
    game.write("ci/test.sh", format!("Unity {arguments}"))
        .write("ci/action.yml", "runs: { steps: [{ uses: game-ci/unity-test-runner@v4 }] }")
        .write(
            ".github/workflows/a.yml",
            "on: pull_request\njobs: { a: { uses: ./.github/workflows/b.yml } }",
        );
    for step in steps {
        game.write(
            ".github/workflows/b.yml",
            format!("on: workflow_call\njobs: {{ b: {{ steps: [{step}] }} }}"),
        );
        let summary = init(&game);
        assert!(
            summary["workflow"] == "existing" && summary["add"][0]["job"] == "b",
            "{summary:#}"
        );
    }
}

#[test]
fn a_gitlab_job_is_read_through_its_template_its_variables_and_its_script() {
    let game = hosted_game("gitlab.com");
    let script = "unity-editor -runTests -testPlatform $TEST_PLATFORM -testCategory '!Slow' \\\n  \
        -testResults $UNITY_DIR/$TEST_PLATFORM-results.xml\n";
    let jobs = "\
variables: { UNITY_DIR: $CI_PROJECT_DIR/out }
.test: { script: [!reference [.setup, script], ./ci/test.sh] }
play: { extends: .test, variables: { TEST_PLATFORM: playmode } }
";
    game.write(".gitlab-ci.yml", "include: ci/jobs.yml\n")
        .write("ci/jobs.yml", jobs)
        .write("ci/test.sh", script);
    let summary = init(&game);
    for setting in
        ["modes: [PlayMode]", r#"categories: ["!Slow"]"#, "results: [out/playmode-results.xml]"]
    {
        assert_eq!(count(&game, "playcal.yml", setting), 1, "{}", game.read("playcal.yml"));
    }
    assert_eq!(summary["add"][1]["file"], "ci/jobs.yml");
    assert!(summary["add"][1]["lines"].to_string().contains("$PLAYCAL_PLAYMODE_ARGS"));
}

#[test]
fn a_file_for_a_gitlab_pipeline_to_include_keeps_to_its_stages_and_its_rules() {
    let game = hosted_game("gitlab.com");
    let pipeline = "stages: [build, unit-tests]\nbuild: { stage: build, script: make }\n";
    init(game.write(".gitlab-ci.yml", pipeline));
    assert_eq!(count(&game, ".gitlab/playcal.yml", "workflow:"), 0);
    assert_eq!(count(&game, ".gitlab/playcal.yml", "stage: unit-tests"), 1);
    game.run(&["doctor"]).exits(0).says("no GitLab workflow runs playcal-ci");
    let included = format!("include: [{{ local: .gitlab/playcal.yml }}]\n{pipeline}");
    game.write(".gitlab-ci.yml", &included).run(&["doctor"]).exits(0).says("no fault was found");
    game.write(".gitlab-ci.yml", included.replace("unit-tests", "checks"));
    game.run(&["doctor"]).exits(2).says("stage `unit-tests`");
}

#[test]
fn a_package_at_the_root_is_checked_out_into_a_folder() {
    let package = Sandbox::repo();
    package
        .write("package.json", r#"{"name": "com.a", "unity": "2022.3", "unityRelease": "10f1"}"#)
        .write("Tests/T.asmdef", r#"{"name": "T", "references": ["UnityEngine.TestRunner"]}"#)
        .write("Tests/T.cs", "class T { [NUnit.Framework.Test] public void A() { } }")
        .commit("Start");
    init(&package);
    for (setting, times) in [
        ("path: package", 1),
        ("PROJECT_PATH: package", 1),
        ("packageMode: true", 3),
        ("unityVersion: \"2022.3.10f1\"", 3),
    ] {
        assert_eq!(count(&package, WORKFLOW, setting), times, "{setting}");
    }
    package.run(&["doctor"]).exits(0).says("no fault was found");
    let at_root = package
        .read(WORKFLOW)
        .replace("PATH: package", "PATH: .")
        .replace("path: package", "path: .");
    package.write(WORKFLOW, at_root).run(&["doctor"]).exits(2).says("game-ci hangs");
}

#[test]
fn an_enterprise_server_gets_the_artifact_actions_that_it_can_run() {
    let game = hosted_game("github.studio.invalid");
    init(&game);
    let workflow = game.read(WORKFLOW);
    assert_eq!(workflow.matches("-artifact@").count(), workflow.matches("-artifact@v3").count());
    assert!(!workflow.contains("overwrite"));
}
