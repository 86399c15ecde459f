//! Evidence that is not from this run.

use std::time::{Duration, UNIX_EPOCH};

use super::*;

fn backdate(sandbox: &Sandbox, path: &str) {
    let file = std::fs::File::options().write(true).open(sandbox.path(path)).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(1_600_000_000)).unwrap();
}

/// In CI the results are refused, and outside CI they pass with a warning.
fn assert_stale(sandbox: &Sandbox, why: &str) {
    run_on_main(sandbox, "0", &["ci"]).exits(1).says(why).says("not from this run");
    sandbox.run(&["ci", "--all"]).exits(0).says(why);
}

#[test]
fn committed_results_do_not_count_in_ci() {
    let sandbox = arena(RESULTS);
    run_on_main(sandbox.write("artifacts/a.xml", all_results("Passed")), "0", &["ci"]).exits(0);
    sandbox.git(&["add", "-f", "artifacts"]);
    sandbox.commit("Results");
    assert_stale(&sandbox, "artifacts/a.xml is committed to git");
}

#[test]
fn results_that_are_older_than_the_commit_do_not_count_in_ci() {
    let sandbox = arena(RESULTS);
    backdate(sandbox.write("artifacts/a.xml", all_results("Passed")), "artifacts/a.xml");
    assert_stale(&sandbox, "older than the commit");
    let ended = r#"<test-run end-time="2025-12-31 20:00:00Z">"#;
    sandbox.write("artifacts/a.xml", all_results("Passed").replace("<test-run>", ended));
    assert_stale(&sandbox, "is 4 hours older than the commit");
}

#[test]
fn an_old_log_does_not_explain_this_run() {
    let sandbox = arena(RESULTS);
    backdate(sandbox.write("artifacts/editmode.log", COMPILE_ERRORS), "artifacts/editmode.log");
    run_on_main(&sandbox, "0", &["ci"]).exits(1).says("There is no Unity log either");
}

#[test]
fn old_samples_do_not_count_in_ci() {
    let sandbox = arena("perf: { checks: [{ name: fight, samples: [artifacts/run.json] }] }");
    let frames: Vec<f64> = (0..300).map(|frame| 10.0 + f64::from(frame % 7) / 10.0).collect();
    sandbox.write("artifacts/run.json", format!("{frames:?}"));
    run_on_main(&sandbox, "0", &["ci"]).exits(0);
    backdate(&sandbox, "artifacts/run.json");
    run_on_main(&sandbox, "0", &["ci"]).exits(2).says("the samples are not from this run");
    sandbox.run(&["ci", "--all"]).exits(0).says("would not count in CI");
}
