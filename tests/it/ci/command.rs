//! `tests.command`, with a shell script in Unity's place.

use super::*;

fn with_command(words: &str, script: &str) -> Sandbox {
    let sandbox = branch(
        &format!("tests:\n  command: [sh, ../unity.sh, {words}]\n  timeout_minutes: 0.05\n"),
        SWORD,
    );
    sandbox.write("../unity.sh", script);
    sandbox.write("../EditMode.xml", nunit(&[(SWORD_TEST, "Inconclusive")]));
    sandbox.write("../PlayMode.xml", nunit(&[(PLAY_TEST, "Passed")]));
    sandbox
}

const WRITE: &str = "cp ../$PLAYCAL_MODE.xml \"$PLAYCAL_RESULTS\"";

#[test]
fn it_runs_once_per_needed_mode_and_exit_code_2_means_judge_the_file() {
    let script = format!(
        "echo \"$PLAYCAL_ASSEMBLIES|$1|$2|$GITHUB_TOKEN\" >> log; echo from Unity; [ \"$3\" = \"$PLAYCAL_RESULTS\" ] && {WRITE}; [ $1 = PlayMode ] || exit 2"
    );
    let sandbox = with_command("'{mode}', '{filter}', '{results}'", &script);
    let outcome =
        Outcome::of(sandbox.playcal(&["--json"]).env("GITHUB_TOKEN", "secret-token")).exits(0);
    assert_eq!(outcome.json()["tests"]["passed"], 1);
    assert!(outcome.stderr.contains("from Unity"));
    assert_eq!(
        sandbox.read("log"),
        "Arena.Combat.Tests;!_|EditMode|Arena.Combat.Tests;!_|\nArena.PlayTests;!_|PlayMode|Arena.PlayTests;!_|\n"
    );
}

#[test]
fn unity_never_gets_an_empty_list() {
    for words in ["-assemblyNames, '{filter}'", "-runTests, '{filter}'"] {
        let sandbox = with_command(words, &format!("echo \"$*\" > log; {WRITE}"));
        sandbox.run(&["ci"]).exits(0);
        assert_eq!(
            sandbox.read("log").replace("-runTests ", ""),
            "-assemblyNames Arena.PlayTests;!_\n"
        );
        sandbox.run(&["ci", "--all"]).exits(1);
        assert_eq!(sandbox.read("log").replace("-runTests", ""), "\n");
    }
}

#[test]
fn an_earlier_runs_results_do_not_stand_in() {
    let sandbox = with_command("", WRITE);
    sandbox.run(&["ci"]).exits(0);
    sandbox.write("../unity.sh", "true").run(&["ci"]).exits(1).says("no test results for");
    sandbox
        .write("playcal.yml", "tests: { command: [sh, ../unity.sh], results: [artifacts/*.xml] }");
    sandbox.write("artifacts/old.xml", all_results("Passed")).run(&["ci"]).exits(1);
    sandbox.write("../unity.sh", "touch -t 203001010000 artifacts/old.xml").run(&["ci"]).exits(0);
}

#[test]
fn a_failed_compile_is_a_failed_gate_and_a_broken_command_is_not() {
    with_command("", "echo error CS1002; exit 3")
        .run(&["ci"])
        .exits(1)
        .says("do not compile: CS1002");
    with_command("", "kill -9 $$").run(&["ci"]).exits(5).says("crashed");
    with_command("", &format!("{WRITE}; exit 3")).run(&["ci"]).exits(5).says("exited with code 3");
    branch("tests: { command: [./absent] }", SWORD)
        .run(&["ci"])
        .exits(5)
        .says("cannot start `./absent`");
    let slow = branch("tests: { command: [sleep, 60], timeout_minutes: 0.002 }", SWORD);
    slow.run(&["ci"]).exits(5).says("PLAYCAL_E_COMMAND_TIMEOUT");
}

#[test]
fn a_dry_run_starts_nothing() {
    let sandbox = with_command("'{filter}'", "touch log");
    sandbox
        .run(&["--dry-run"])
        .exits(0)
        .says("would run `sh ../unity.sh Arena.PlayTests;!_` for PlayMode")
        .says("tests (not run)");
    assert!(!sandbox.path("log").exists());
}

#[test]
fn a_checkpoint_around_the_command_undoes_what_unity_rewrote() {
    let sandbox = with_command("", &format!("echo changed > Packages/manifest.json; {WRITE}"));
    sandbox.write(
        "../playcal.yml",
        "project: work\ntests: { command: [sh, -c, 'cd work; sh ../unity.sh'], checkpoint: true }",
    );
    let manifest = sandbox.read("Packages/manifest.json");
    sandbox.run(&["ci", "--config", "../playcal.yml"]).exits(0);
    let saves = sandbox.run(&["checkpoint", "list", "--json"]).exits(0).json();
    let before = saves.as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    sandbox.run(&["checkpoint", "restore", before, "--yes"]).exits(0);
    assert_eq!(sandbox.read("Packages/manifest.json"), manifest);
}

#[test]
fn a_leftover_failure_is_no_retry_of_a_test_that_just_passed() {
    let sandbox = arena("tests: { command: [sh, ../unity.sh], results: [artifacts/*.xml] }");
    sandbox.write("../unity.sh", "cp ../fresh.xml $PLAYCAL_RESULTS");
    sandbox
        .write("../fresh.xml", all_results("Passed"))
        .write("artifacts/old.xml", all_results("Failed"));
    assert_eq!(sandbox.run(&["--all", "--json"]).exits(0).json()["tests"]["flaky"], 0);
}
