//! `tests.retries` and the command's own log, with a shell script in Unity's place.

use super::*;

/// The script runs `first` on its first start and `later` on the others, and notes each filter.
fn editor(retries: u8, first: &str, later: &str) -> Sandbox {
    let command = "[sh, ../unity.sh, -runTests, -logFile, ../editor.log, '{filter}']";
    let config = format!("tests: {{ command: {command}, retries: {retries} }}");
    let sandbox = branch(&config, "Assets/Tests/Combat/SwordTests.cs");
    let script = format!(
        "shift 3; printf '%s\\n' \"$*\" >> log; if [ $(wc -l < log) = 1 ]; then {first}; else {later}; fi"
    );
    sandbox.write("../unity.sh", script);
    let armour = ("Arena.Combat.Tests.ArmourTests.Hurts", "Passed");
    sandbox.write("../failed.xml", nunit(&[(SWORD_TEST, "Failed"), armour]));
    sandbox.write("../passed.xml", nunit(&[(SWORD_TEST, "Passed"), armour]));
    sandbox.write("../licence.log", [LOG_START, NO_LICENCE].concat());
    sandbox.write("../errors.log", [LOG_START, COMPILE_ERRORS].concat());
    sandbox.write("../start.log", LOG_START);
    sandbox
}

const FAIL: &str = "cp ../failed.xml $PLAYCAL_RESULTS; exit 2";
const PASS: &str = "cp ../passed.xml $PLAYCAL_RESULTS";
const UNLICENSED: &str = "cp ../licence.log ../editor.log; exit 1";
const WHOLE: &str = "-assemblyNames Arena.Combat.Tests;!_";

#[test]
fn only_the_failed_test_is_retried_and_a_pass_is_flaky() {
    let sandbox = editor(2, FAIL, PASS);
    let tests = sandbox.run(&["--json"]).exits(0).json()["tests"].clone();
    assert_eq!([&tests["flaky"], &tests["failed"], &tests["passed"]], [1, 0, 1]);
    let filter = r"-testFilter ^Arena\.Combat\.Tests\.SwordTests\.Strikes$";
    assert_eq!(sandbox.read("log"), format!("{WHOLE}\n{WHOLE} {filter}\n"));
    assert!(sandbox.read("playcal-out/junit.xml").contains("<flakyFailure"));
}

#[test]
fn a_failure_stands_unless_a_retry_passes_it() {
    for (later, starts) in [(FAIL, 3), ("exit 0", 2), ("kill -SEGV $$", 3)] {
        let sandbox = editor(2, FAIL, later);
        sandbox.run(&["ci"]).exits(1).says("1 test failed");
        assert_eq!(sandbox.read("log").lines().count(), starts, "{later}");
    }
}

#[test]
fn a_fault_of_the_machine_repeats_the_whole_mode() {
    for first in [UNLICENSED, "kill -9 $$"] {
        let sandbox = editor(1, first, PASS);
        sandbox.run(&["ci"]).exits(0).says("EditMode was started again, because");
        assert_eq!(sandbox.read("log"), format!("{WHOLE}\n{WHOLE}\n"));
    }
    editor(1, UNLICENSED, UNLICENSED).run(&["ci"]).exits(1).says("Unity has no valid licence");
}

#[test]
fn a_compile_error_is_not_retried_and_stops_the_other_mode() {
    let sandbox = editor(2, "cat ../errors.log; kill -ABRT $$", PASS);
    let report = sandbox.run(&["--all", "--json"]).exits(1).json();
    assert!(report["headline"].as_str().unwrap().starts_with("the scripts do not compile"));
    assert!(!report["headline"].as_str().unwrap().contains("no test results"));
    assert_eq!(sandbox.read("log").lines().count(), 1);
}

#[test]
fn a_silent_failure_names_the_last_step_and_the_exit_code_and_quotes_nothing_else() {
    let sandbox = editor(0, "cat ../start.log; exit 1", PASS);
    sandbox.run(&["ci"]).exits(1).says("(last step: Compiling Scripts; exit code 1)");
    assert!(!sandbox.read("playcal-out/report.json").contains("Licensing"));
}

#[test]
fn the_code_for_failed_tests_needs_a_failed_test() {
    editor(0, &format!("{PASS}; exit 2"), PASS)
        .run(&["ci"])
        .exits(1)
        .says("its results list no failure");
}
