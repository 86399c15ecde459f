//! What the reviewer sees first.

use super::*;

/// The comment without what is folded away.
fn visible_lines(comment: &str) -> Vec<String> {
    let folded = regex::Regex::new(r"(?s)</summary>.*?</details>").unwrap();
    let visible = folded.replace_all(comment, "");
    visible.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[test]
fn a_green_comment_is_a_few_lines_and_counts_its_tests_once() {
    let sandbox = Sandbox::new();
    copy_example(&sandbox, &[""]);
    let comment = sandbox.run(&["ci", "--dry-run", "--changed", SWORD]).exits(0).stdout;
    let visible = visible_lines(&comment);
    assert!(visible.len() <= 7 && visible[0].starts_with("✅"), "{visible:#?}");
    assert!(!visible.iter().any(|line| line.starts_with('|')), "{visible:#?}");
    assert!(comment.contains("| frame_ms (p95) |") && !comment.contains("Tests: 3 passed"));
}

#[test]
fn a_run_that_judged_nothing_gets_no_green_tick() {
    let sandbox = Sandbox::new();
    sandbox.write("playcal.yml", RESULTS);
    let comment = sandbox.run(&["ci", "--dry-run", "--all"]).exits(0).stdout;
    assert!(comment.starts_with("⚪ **Nothing was judged:** this run has no test"), "{comment}");
    assert!(!comment.contains('✅'));
}

#[test]
fn the_first_line_names_a_report_id() {
    let sandbox = branch(&format!("{RESULTS}report: {{ id: android }}"), SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    sandbox.run(&["ci", "--dry-run"]).exits(0).says("✅ **Passed (android):** ");
}
