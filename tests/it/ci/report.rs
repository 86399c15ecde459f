//! The report's renderings, and the process around them.

use std::process::Stdio;

use super::*;

#[test]
fn the_comment_and_junit_of_a_failing_change() {
    let sandbox = branch(RESULTS, SWORD);
    let odd = "Arena.Combat.Tests.SwordTests.Parses(&quot;&lt;b>|@all *x*&quot;)";
    sandbox.write(
        "artifacts/a.xml",
        nunit(&[(SWORD_TEST, "Passed"), (odd, "Failed"), ("Arena.UI.Tests.A.B", "Skipped")]),
    );
    let outcome = sandbox.run(&["ci"]).exits(1);
    let commit = &sandbox.git(&["rev-parse", "HEAD"])[..10];
    insta::assert_snapshot!("failing_terminal", outcome.stdout);
    insta::assert_snapshot!(
        "failing_comment",
        sandbox.read("playcal-out/comment.md").replace(commit, "COMMIT")
    );
    insta::assert_snapshot!("failing_junit", sandbox.read("playcal-out/junit.xml"));
    assert_eq!(sandbox.git(&["status", "--short"]), "");
}

#[test]
fn with_no_config_it_reports_the_selection_and_says_that_tests_were_not_checked() {
    let sandbox = arena("");
    sandbox.remove("playcal.yml").commit("No config");
    edit(&sandbox, SWORD);
    let outcome = sandbox.run(&[]).exits(0).says("Sword.cs -> ").says("Arena.PlayTests");
    let first_line = outcome.stdout.lines().next().unwrap();
    assert!(first_line.ends_with("Not judged: tests (not checked, as tests.results is not set)."));
}

#[test]
fn json_output_is_report_json() {
    let sandbox = branch(RESULTS, SWORD);
    assert_eq!(
        sandbox.run(&["--json", "--out", "../out"]).exits(1).stdout,
        sandbox.read("../out/report.json")
    );
}

#[test]
fn thousands_of_failures_fit_in_a_comment() {
    let sandbox = branch(RESULTS, SWORD);
    let names: Vec<String> = (0..2000)
        .map(|n| format!("{SWORD_TEST}{n}{}", "_<".repeat(50).replace('<', "&lt;")))
        .collect();
    // Each throws on a line of its own, so that they are not one entry.
    let failure = |(line, name): (usize, &String)| {
        nunit(&[(name, "Failed")]).replace(".cs:14", &format!(".cs:{line}"))
    };
    sandbox.write("artifacts/a.xml", names.iter().enumerate().map(failure).collect::<String>());
    sandbox.run(&["ci"]).exits(1);
    let comment = sandbox.read("playcal-out/comment.md");
    let first_line = comment.lines().next().unwrap();
    assert!(
        comment.len() < 65_000
            && comment.starts_with("❌ **Failed:** 2000 tests failed: SwordTests.Strikes0")
            && first_line.ends_with("… and 1999 more; no test results for Arena.PlayTests.")
    );
    assert!(
        comment.contains("more, in junit.xml")
            && comment.contains("</details>")
            && comment.matches("```").count().is_multiple_of(2)
    );
}

#[test]
fn a_template_replaces_the_comment_and_its_values_are_escaped() {
    let sandbox = branch("report: { template: t.j2 }", SWORD);
    sandbox.write("t.j2", "# {{ verdict }} {{ report.exit_code }} {{ '*x*' }}");
    assert_eq!(sandbox.run(&["--dry-run"]).exits(0).stdout, "# Passed 0 \\*x\\*\n");
    for (template, code) in [
        ("\n{% if %}", "PLAYCAL_E_TEMPLATE"),
        ("\n{{ verdikt }}", "PLAYCAL_E_TEMPLATE"),
        (
            "\n{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            "PLAYCAL_E_LIMIT",
        ),
    ] {
        sandbox.write("t.j2", template).run(&["ci"]).exits(2).says(code).says("t.j2:2");
        assert!(sandbox.read("playcal-out/comment.md").contains("**Error:**"));
    }
}

#[test]
fn an_error_replaces_the_last_report_and_is_one_json_document() {
    let sandbox = branch("", SWORD);
    sandbox.run(&["ci"]).exits(0);
    let error =
        sandbox.write("playcal.yml", "tests:\n  result: []").run(&["--json"]).exits(2).json();
    assert_eq!(error["code"], "PLAYCAL_E_CONFIG");
    assert_eq!(
        error["error"],
        "playcal.yml:2: tests.result: unknown key `result`; the nearest valid key is `results`"
    );
    assert!(
        sandbox.read("playcal-out/junit.xml").contains("<error")
            && !sandbox.path("playcal-out/plan.json").exists()
    );
    assert_eq!(
        sandbox.write("playcal.yml", "").run(&["--json", "--base", "nowhere"]).exits(3).json()["code"],
        "PLAYCAL_E_REVISION"
    );
    assert_eq!(sandbox.run(&["--json", "--bogus"]).exits(2).json()["code"], "PLAYCAL_E_USAGE");
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let sandbox = branch("", SWORD);
    let coloured = |variables: &[&str]| {
        Outcome::of(sandbox.playcal(&[]).envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\u{1b}')
    };
    assert_eq!(
        [coloured(&[]), coloured(&["CLICOLOR_FORCE"]), coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let sandbox = branch(RESULTS, SWORD);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome =
        Outcome::of(sandbox.playcal(&["ci"]).stdout(writer).stderr(Stdio::piped())).exits(1);
    assert_eq!(outcome.stderr, "");
}
