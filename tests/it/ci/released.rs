//! Files that version 0.2.0 wrote, which every later version must open.
//!
//! Never regenerate the files in `released/`. A new version of a format gets a file of its own.

use super::*;

#[test]
fn a_plan_still_says_which_results_to_expect() {
    let sandbox = Sandbox::new();
    copy_example(&sandbox, &["Assets", "Packages", "ProjectSettings"]);
    sandbox.write("playcal.yml", RESULTS).write("../plan.json", include_str!("released/plan.json"));
    let ci = || sandbox.run(&["ci", "--plan", "../plan.json", "--out", "../out", "--json"]);

    sandbox.write("artifacts/results.xml", sword_results("Passed"));
    assert_eq!(ci().exits(0).json()["affected"]["selected_tests"], 3);

    sandbox.write("artifacts/results.xml", nunit(&[(SWORD_TEST, "Passed")]));
    assert_eq!(ci().exits(1).json()["tests"]["missing"], serde_json::json!(["Arena.PlayTests"]));
}

#[test]
fn a_report_is_still_published_with_every_gate() {
    let sandbox = Sandbox::new();
    sandbox.write("report.json", include_str!("released/report.json"));
    sandbox
        .run(&["publish", "report.json", "--dry-run"])
        .exits(0)
        .says("**Failed")
        .says("Tests: 3 passed")
        .says("| frame_ms (p95) | 13.32 ms | 16.37 ms | +22.9% |")
        .says("#### Difficulty")
        .says("Arena.Combat.Tests");
}

#[test]
fn a_test_history_still_knows_what_failed_and_for_how_long_tests_ran() {
    let sandbox = arena(RESULTS);
    let stored = include_str!("released/test-history.json");
    sandbox.write(".playcal/tests/default.json", stored);
    sandbox.write("artifacts/results.xml", all_results("Passed"));
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.commit("Next");
    let report = run_on_main(&sandbox, &before, &["ci", "--json"]).exits(0).json();
    assert!(!report["warnings"].to_string().contains("history"), "{report}");

    let updated = sandbox.read(".playcal/tests/default.json");
    assert_ne!(updated, stored);
    assert!(updated.contains(SWORD_TEST) && updated.contains("Arena.Retired.Tests"), "{updated}");
}
