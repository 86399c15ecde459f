//! Telling flaky from broken.

use super::*;

fn quarantine() -> Sandbox {
    arena(&format!("{RESULTS}  flaky: quarantine\n"))
}

fn main_run(sandbox: &Sandbox, result: &str) -> Outcome {
    run_on_main(sandbox.write("artifacts/a.xml", all_results(result)), "0", &["ci"])
}

/// A local run, which reads the history and does not write it.
fn fail_in_a_change(sandbox: &Sandbox) -> Outcome {
    edit(sandbox, SWORD);
    let outcome = sandbox.write("artifacts/a.xml", sword_results("Failed")).run(&["ci"]);
    sandbox.git(&["checkout", SWORD]);
    outcome
}

fn known_flaky() -> Sandbox {
    let sandbox = quarantine();
    main_run(&sandbox, "Passed").exits(0);
    main_run(&sandbox, "Failed").exits(0).says("quarantined");
    sandbox.commit("Next");
    sandbox
}

#[test]
fn a_pass_and_a_failure_in_two_files_is_flaky_and_still_fails_a_change() {
    for config in [RESULTS.to_owned(), format!("{RESULTS}  flaky: quarantine\n")] {
        let sandbox = branch(&config, SWORD);
        sandbox
            .write("artifacts/1.xml", sword_results("Failed"))
            .write("artifacts/2.xml", sword_results("Passed"));
        let tests = sandbox.run(&["--json"]).exits(1).json()["tests"].clone();
        assert_eq!([&tests["flaky"], &tests["failed"], &tests["passed"]], [1, 0, 1]);
        assert!(sandbox.read("playcal-out/junit.xml").contains("<rerunFailure"));
    }
}

#[test]
fn a_pass_on_unitys_own_retry_is_flaky_and_passes() {
    let sandbox = branch(RESULTS, SWORD);
    let retried =
        r#"<properties><property name="retryIteration" value="2"/></properties></test-case>"#;
    sandbox.write("artifacts/a.xml", sword_results("Passed").replacen("</test-case>", retried, 1));
    assert_eq!(sandbox.run(&["--json"]).exits(0).json()["tests"]["flaky"], 1);
    assert_eq!(sandbox.read("playcal-out/junit.xml").matches("<flakyFailure").count(), 2);
}

#[test]
fn another_platform_mode_or_namesake_is_another_test() {
    let passed = all_results("Passed");
    let on = |xml: &str, path: &str| {
        xml.replace("type=\"Assembly\"", &format!("type=\"Assembly\" fullname=\"{path}\""))
    };
    let namesakes =
        all_results("Failed").replace("</test-run>", passed.trim_start_matches("<test-run>"));
    for files in [
        [all_results("Failed"), passed.replace("EditMode", "Android")],
        [on(&all_results("Failed"), "C:/w/a.dll"), on(&passed, "/w/a.dll")],
        [namesakes, "<test-run/>".to_owned()],
    ] {
        let sandbox = quarantine();
        sandbox.write("artifacts/1.xml", &files[0]).write("artifacts/2.xml", &files[1]);
        let tests = run_on_main(&sandbox, "0", &["--json"]).exits(1).json()["tests"].clone();
        assert_eq!([&tests["flaky"], &tests["failed"]], [0, 1]);
    }
}

#[test]
fn quarantine_is_opt_in_and_a_change_never_writes_the_record() {
    let sandbox = known_flaky();
    let record = sandbox.read(".playcal/tests/default.json");
    fail_in_a_change(&sandbox).exits(0).says("is quarantined as flaky");
    assert_eq!(sandbox.read(".playcal/tests/default.json"), record);
    sandbox.write("playcal.yml", RESULTS).commit("Stop quarantine");
    fail_in_a_change(&sandbox).exits(1).says("known to be flaky");
}

#[test]
fn a_run_of_passes_ends_the_quarantine() {
    let sandbox = known_flaky();
    for passes in 0..10 {
        if passes == 9 {
            fail_in_a_change(&sandbox).exits(0);
        }
        main_run(&sandbox, "Passed").exits(0);
    }
    fail_in_a_change(&sandbox).exits(1);
}

#[test]
fn a_flaky_test_that_fails_every_time_is_a_failure_again() {
    let sandbox = known_flaky();
    for exit in [0, 0, 1, 1] {
        main_run(&sandbox, "Failed").exits(exit);
        sandbox.commit("Next");
    }
}

#[test]
fn a_failure_that_the_base_has_is_marked() {
    let sandbox = quarantine();
    main_run(&sandbox, "Failed").exits(1);
    fail_in_a_change(&sandbox).exits(1).says("it fails on the base commit too");
}

#[test]
fn a_stored_record_opens_and_one_that_does_not_is_left_alone() {
    let sandbox = quarantine();
    sandbox.write(".playcal/tests/default.json", include_str!("record-v1.json"));
    fail_in_a_change(&sandbox).exits(0);
    for (stored, code) in
        [("{\"version\": 2}", "PLAYCAL_E_FORMAT_VERSION"), ("{", "PLAYCAL_E_HISTORY")]
    {
        sandbox.write(".playcal/tests/default.json", stored);
        main_run(&sandbox, "Failed").exits(1).says(code);
        assert_eq!(sandbox.read(".playcal/tests/default.json"), stored);
    }
}

#[test]
fn a_run_in_which_nothing_passes_is_not_quarantined() {
    let sandbox = quarantine();
    main_run(&sandbox, "Passed").exits(0);
    sandbox.write("artifacts/a.xml", all_results("Passed").replace("Passed", "Failed"));
    run_on_main(&sandbox, "0", &["ci"]).exits(1).says("4 tests failed");
}

#[test]
fn a_change_that_brings_its_own_record_is_named() {
    let sandbox = known_flaky();
    sandbox.git(&["switch", "-qc", "feature"]);
    sandbox.git(&["add", "-f", ".playcal/tests/default.json"]);
    sandbox.commit("Excuse");
    fail_in_a_change(&sandbox).says("edits the record of which tests are flaky");
}

#[test]
fn a_test_that_flips_across_commits_that_do_not_reach_it_is_flaky() {
    for (changed, exits) in
        [("Assets/Scripts/UI/ScoreLabel.cs", [0, 1, 0, 0]), (SWORD, [0, 1, 0, 1])]
    {
        let sandbox = quarantine();
        for (result, exit) in ["Passed", "Failed", "Passed", "Failed"].into_iter().zip(exits) {
            let source = sandbox.read(changed).replace("damage = ", "damage = 1");
            let source = source + &format!("class Added{} {{ }}\n", sandbox.read(changed).len());
            sandbox.write(changed, source).commit("Edit");
            main_run(&sandbox, result).exits(exit);
        }
    }
}

#[test]
fn a_test_that_one_job_always_fails_is_broken() {
    for (folders, exits) in [(["2022.3", "6000.0"], [1, 1, 1, 1]), (["old", "new"], [0, 0, 1, 1])] {
        let sandbox = quarantine();
        sandbox.write(&format!("artifacts/{}/a.xml", folders[0]), all_results("Passed"));
        sandbox.write(&format!("artifacts/{}/a.xml", folders[1]), all_results("Failed"));
        for exit in exits {
            sandbox.commit("Next");
            run_on_main(&sandbox, "0", &["ci"]).exits(exit);
        }
    }
}

#[test]
fn a_test_can_be_quarantined_by_hand() {
    let listing = |test: &str| {
        arena(&format!("{RESULTS}  quarantine: [{{ test: {test}, reason: Port clash }}]\n"))
    };
    for test in [SWORD_TEST, "Arena.Combat.Tests.SwordTests"] {
        fail_in_a_change(&listing(test)).exits(0).says("(Port clash)");
    }
    main_run(&listing("Arena.Combat.Tests.Sword"), "Failed")
        .exits(1)
        .says("lists tests that did not run");
}
