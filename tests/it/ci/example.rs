//! The commands that the README and the example give.

use super::*;

/// Runs in a folder that is no repository, as in an unpacked crate.
fn run_example(config: &str, exit: i32) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_example(&sandbox, &[""]);
    sandbox
        .run(&["ci", "--dry-run", "--config", config, "--changed", SWORD, "--out", "../out"])
        .exits(exit);
    sandbox
}

#[test]
fn one_change_passes() {
    assert!(
        run_example("playcal.yml", 0)
            .read("../out/comment.md")
            .starts_with("✅ **Passed:** 3 tests passed")
    );
}

#[test]
fn one_is_a_regression() {
    let sandbox = run_example("regression.yml", 1);
    let comment = sandbox.read("../out/comment.md");
    let ages = regex::Regex::new(r"is [\d.]+ \w+ old").unwrap();
    insta::assert_snapshot!("regression_comment", ages.replace_all(&comment, "is AGE old"));
    insta::assert_snapshot!("regression_junit", sandbox.read("../out/junit.xml"));
}
