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
fn the_comment_tells_what_the_diff_does_not() {
    let sandbox = arena(RESULTS);
    let tests = "Assets/Tests/Combat/SwordTests.cs";
    let with_methods = |methods: &str| {
        format!(
            "using NUnit.Framework; namespace Arena.Combat.Tests {{ class SwordTests {{ {methods} }} }}"
        )
    };
    sandbox.write(tests, with_methods("[Test] public void Old() {} [Test] public void Slow() {}"));
    sandbox.commit("Two tests");
    sandbox.git(&["switch", "-qc", "feature"]);
    sandbox.write(
        tests,
        with_methods("[Test] public void New() {} [Test, Ignore(\"x\")] public void Slow() {}"),
    );
    let knight = "Assets/Prefabs/Knight.prefab";
    sandbox.write(knight, sandbox.read(knight).replace("max: 100", "max: 120"));
    sandbox.write("Assets/Scripts/Combat/Bow.cs", "class Bow { public int Draw() { return 1; } }");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 52428800\n",
        "a".repeat(64)
    );
    sandbox.write("Assets/Intro.mp4", pointer).commit("Change");
    Outcome::of(&mut sandbox.playcal(&["ci", "--dry-run"]))
        .says("The change reaches 1 build scene (Arena.unity) and 1 prefab.")
        .says(
            "adds 1 test, removes 1 test (SwordTests.Old), newly ignores 1 test (SwordTests.Slow).",
        )
        .says("No test reaches this changed code: Bow.Draw.")
        .says("1 large file: Assets/Intro.mp4 (50 MB, in Git LFS).");
}

#[test]
fn damage_that_only_warns_gets_no_green_tick() {
    let sandbox = arena("");
    sandbox.git(&["switch", "-qc", "feature"]);
    sandbox.remove("Assets/Prefabs/Knight.prefab").remove("Assets/Prefabs/Knight.prefab.meta");
    let comment = sandbox.run(&["ci", "--dry-run"]).exits(0).stdout;
    assert!(comment.starts_with("⚠️ **Passed with warnings:** the change damages"), "{comment}");
}

#[test]
fn the_first_line_names_a_report_id() {
    let sandbox = branch(&format!("{RESULTS}report: {{ id: android }}"), SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    sandbox.run(&["ci", "--dry-run"]).exits(0).says("✅ **Passed (android):** ");
}

#[test]
fn a_project_without_tests_is_not_told_that_none_were_selected() {
    let sandbox = arena("");
    sandbox.remove("Assets/Tests").commit("No tests");
    let comment = sandbox.run(&["ci", "--dry-run", "--all"]).exits(0).stdout;
    assert!(comment.contains("There is no test to run"), "{comment}");
    assert!(!comment.contains("0 test") && !comment.contains("EditMode: none"), "{comment}");
}
