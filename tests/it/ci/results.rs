//! Which results are expected, and how they are judged.

use serde_json::json;

use super::*;

fn judge(sandbox: &Sandbox, exit: i32) -> serde_json::Value {
    sandbox.run(&["ci", "--json"]).exits(exit).json()
}

#[test]
fn the_cases_decide_and_not_the_totals() {
    let sandbox = branch(RESULTS, SWORD);
    let skipped = nunit(&[
        (SWORD_TEST, "Inconclusive"),
        (PLAY_TEST, "Passed"),
        ("Arena.UI.Tests.A.B", "Skipped"),
    ]);
    sandbox.write(
        "artifacts/a.xml",
        skipped.replace("<test-run>", r#"<test-run result="Skipped:Ignored" passed="9">"#),
    );
    let tests = judge(&sandbox, 0)["tests"].clone();
    assert_eq!(
        [&tests["passed"], &tests["inconclusive"], &tests["skipped"], &tests["failed"]],
        [1, 1, 1, 0]
    );

    sandbox.write(
        "artifacts/a.xml",
        sword_results("Failed").replace("<test-run>", r#"<test-run result="Passed" failed="0">"#),
    );
    let report = judge(&sandbox, 1);
    assert_eq!(report["tests"]["failed"], 1);
    assert_eq!(
        (&report["findings"][0]["file"], &report["findings"][0]["line"]),
        (&json!("Assets/Tests/Combat/SwordTests.cs"), &json!(14))
    );
}

#[test]
fn a_failure_counts_even_where_nothing_was_selected() {
    let sandbox = arena(RESULTS);
    sandbox.write("README.md", "Docs");
    assert_eq!(judge(&sandbox, 0)["headline"], "no test depends on the changed files.");
    sandbox.write("artifacts/a.xml", sword_results("Failed"));
    judge(&sandbox, 1);
}

#[test]
fn a_selected_assembly_without_results_fails() {
    let sandbox = branch(RESULTS, SWORD);
    let both = json!(["Arena.Combat.Tests", "Arena.PlayTests"]);
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], both);
    sandbox.write("artifacts/a.xml", r#"<test-run result="Passed" total="0"/>"#);
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], both);
    sandbox.write("artifacts/a.xml", nunit(&[(SWORD_TEST, "Passed")]));
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], json!(["Arena.PlayTests"]));
}

#[test]
fn a_selected_fixture_without_results_fails() {
    let sandbox = branch(
        &format!("{RESULTS}affected: {{ granularity: fixture }}"),
        "Assets/Tests/Combat/ArmourTests.cs",
    );
    add_test(&sandbox, "Assets/Tests/Combat/ArmourTests.cs");
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], json!(["Arena.Combat.Tests.ArmourTests"]));
    sandbox
        .write("artifacts/a.xml", nunit(&[("Arena.Combat.Tests.ArmourTests(3).Hurts", "Passed")]));
    judge(&sandbox, 0);
}

#[test]
fn junit_counts_only_for_the_fixtures_that_it_names() {
    let sandbox = branch(RESULTS, SWORD);
    let junit =
        |class: &str| format!(r#"<testsuite><testcase classname="{class}" name="a"/></testsuite>"#);
    sandbox.write("artifacts/a.xml", junit("backend.test_api"));
    assert_eq!(
        judge(&sandbox, 1)["tests"]["missing"],
        json!(["Arena.Combat.Tests", "Arena.PlayTests"])
    );
    sandbox.write("artifacts/a.xml", junit("Arena.Combat.Tests.SwordTests"));
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], json!(["Arena.PlayTests"]));
    sandbox.write("artifacts/b.xml", junit("ArenaTests"));
    judge(&sandbox, 0);
}

#[test]
fn failures_that_are_declared_and_not_listed_fail() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.write(
        "artifacts/a.xml",
        sword_results("Passed").replace("<test-run>", r#"<test-run failed="3">"#),
    );
    sandbox.run(&["ci"]).exits(1).says("artifacts/a.xml declares 3 failures, but lists none");
}

#[test]
fn fixtures_that_are_absent_from_a_whole_assembly_are_named() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    sandbox.run(&["ci"]).exits(0).says("left no results: Arena.Combat.Tests.ArmourTests");
}

#[test]
fn other_files_in_a_folder_of_results_are_ignored() {
    let sandbox = branch("tests: { results: [artifacts] }", SWORD);
    sandbox
        .write("artifacts/results", sword_results("Passed"))
        .write("artifacts/page.html", "<p><br></p>");
    sandbox.write("artifacts/shot.png", b"\x89PNG\r\n\x1a\n\0\0").write("artifacts/run.json", "{}");
    assert_eq!(judge(&sandbox, 0)["tests"]["passed"], 2);
}

#[test]
fn cases_that_fail_for_one_reason_are_one_entry_with_its_trace_and_output() {
    let sandbox = branch(RESULTS, SWORD);
    let case = |number| {
        format!(
            r#"<test-case name="T{number}" result="Failed"><failure><message>OneTimeSetUp: no slot</message></failure>
            <output>opening\nthe disk is busy</output></test-case>"#
        )
    };
    let fixture = format!(
        r#"<test-suite type="TestFixture" fullname="Saves" result="Failed" site="SetUp"><failure>
        <stack-trace>at Saves.Open () in /Users/mwangi/Assets/Saves.cs:12</stack-trace></failure>{}</test-suite></test-run>"#,
        (0..40).map(case).collect::<String>()
    );
    sandbox.write("artifacts/a.xml", sword_results("Failed").replace("</test-run>", &fixture));
    assert_eq!(judge(&sandbox, 1)["headline"], "41 tests failed: SwordTests.Strikes and 40 more.");
    let comment = sandbox.read("playcal-out/comment.md");
    for shown in
        ["OneTimeSetUp", "and 39 more tests", "Saves.cs:12", "the disk is busy", "But was: 75"]
    {
        assert_eq!(comment.matches(shown).count(), 1, "{shown} in {comment}");
    }
    assert!(!comment.contains("mwangi"));
    assert_eq!(sandbox.read("playcal-out/junit.xml").matches("<failure").count(), 41);
}

#[test]
fn the_time_saved_comes_from_recorded_durations() {
    let sandbox = arena(RESULTS);
    run_on_main(sandbox.write("artifacts/a.xml", all_results("Passed")), "0", &["ci"]).exits(0);
    edit(&sandbox, SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    assert_eq!(judge(&sandbox, 0)["tests"]["saved_seconds"], 600.0);
    sandbox.run(&["ci"]).says("Selection saved about 10 min of Unity time");
}

#[test]
fn a_full_run_on_the_default_branch_audits_and_later_reports_say_so() {
    for (changed, misses) in
        [("Assets/Scripts/UI/ScoreLabel.cs", json!([SWORD_TEST])), (SWORD, json!([]))]
    {
        let sandbox = arena(RESULTS);
        run_on_main(sandbox.write("artifacts/a.xml", all_results("Passed")), "0", &["ci"]).exits(0);
        edit(&sandbox, changed);
        sandbox.commit("Break");
        // The push's own commit changes nothing: the run before it was cancelled.
        let before = sandbox.git(&["rev-parse", "HEAD"]);
        sandbox.commit("Next");
        sandbox.write("artifacts/a.xml", all_results("Failed"));
        assert_eq!(
            run_on_main(&sandbox, &before, &["--json"]).exits(1).json()["tests"]["audit_misses"],
            misses
        );
        sandbox.remove("artifacts").write("README.md", "Docs");
        let warnings = judge(&sandbox, 0)["warnings"].to_string();
        assert_eq!(warnings.contains("selection recently missed"), changed != SWORD, "{warnings}");
    }
}

#[test]
fn untested_code_still_has_to_compile() {
    let sandbox = arena(RESULTS);
    sandbox
        .write("Assets/Tools/Tools.asmdef", r#"{"name": "Tools"}"#)
        .write("Assets/Tools/Tool.cs", "class Tool { }");
    sandbox.commit("Tools");
    edit(&sandbox, "Assets/Tools/Tool.cs");
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], json!(["the compile check"]));
    sandbox.write("artifacts/a.xml", "<test-run/>");
    judge(&sandbox, 0);
}

#[test]
fn other_xml_warns_but_broken_results_are_an_error() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox
        .write("artifacts/a.xml", sword_results("Passed"))
        .write("artifacts/coverage.xml", "<CoverageSession/>");
    sandbox.run(&["ci"]).exits(0).says("artifacts/coverage.xml is XML but holds no test results");
    sandbox.write("artifacts/a.xml", &sword_results("Passed")[..300]);
    sandbox.run(&["ci"]).exits(2).says("PLAYCAL_E_RESULTS").says("artifacts/a.xml:2");
    sandbox.write(
        "artifacts/a.xml",
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n",
            "0".repeat(64)
        ),
    );
    sandbox.run(&["ci"]).exits(2).says("PLAYCAL_E_LFS_POINTER");
}

#[test]
fn our_own_junit_is_no_evidence() {
    let sandbox = branch("tests: { results: [\"**/*.xml\"] }", SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    judge(&sandbox, 0);
    sandbox.remove("artifacts");
    judge(&sandbox, 1);
}

#[test]
fn a_local_dry_run_lists_absent_results_as_not_run() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.run(&["--dry-run"]).exits(0).says("Not judged: tests (not run)");
    sandbox.write("artifacts/a.xml", nunit(&[(SWORD_TEST, "Passed")]));
    sandbox.run(&["--dry-run"]).exits(0).says("expects results for Arena.PlayTests").says(" old.");
    assert!(!sandbox.path("playcal-out").exists());
    run_on_main(&sandbox, "0", &["--dry-run"]).exits(1);
    assert!(!sandbox.path(".playcal").exists());
}

#[test]
fn an_audit_runs_everything_and_names_what_selection_would_miss() {
    let sandbox = arena(&format!("{RESULTS}affected: {{ audit: true }}"));
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    edit(&sandbox, "Assets/Scripts/UI/ScoreLabel.cs");
    let head = sandbox.commit("Label");
    sandbox.write("artifacts/a.xml", all_results("Failed"));
    let report = run_on_main(&sandbox, &before, &["--json"]).exits(1).json();
    assert_eq!(report["affected"]["run_all"], true);
    assert_eq!(report["affected"]["audit"]["assemblies"], json!(["Arena.UI.Tests"]));
    assert_eq!(report["tests"]["audit_misses"], json!([SWORD_TEST]));
    let record: serde_json::Value =
        serde_json::from_str(&sandbox.read(".playcal/tests/default.json")).unwrap();
    assert_eq!(record["misses"], json!([{ "commit": head, "test": SWORD_TEST }]));

    edit(&sandbox, SWORD);
    sandbox.commit("Sword");
    assert_eq!(
        run_on_main(&sandbox, &head, &["--json"]).exits(1).json()["tests"]["audit_misses"],
        json!([])
    );
}

#[test]
fn results_in_the_output_folder_are_judged_and_never_overwritten() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.write("artifacts/results/editmode-results.xml", sword_results("Failed"));
    sandbox.run(&["ci", "--out", "artifacts"]).exits(1).says("1 test failed");
    sandbox.write("artifacts/junit.xml", sword_results("Failed"));
    sandbox.run(&["ci", "--out", "artifacts"]).exits(2).says("would overwrite");
    assert_eq!(sandbox.read("artifacts/junit.xml"), sword_results("Failed"));
}

#[test]
fn the_first_line_tells_of_a_run_that_was_skipped_or_cancelled() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.write("artifacts/a.xml", sword_results("Passed").replace("Passed", "Skipped"));
    sandbox.run(&["ci"]).exits(0).says("Not judged: tests (not run).");
    let cancelled = r#"<test-run result="Failed" label="Cancelled">"#;
    sandbox.write("artifacts/a.xml", sword_results("Passed").replace("<test-run>", cancelled));
    sandbox.run(&["ci"]).exits(1).says("the test run: failed outside its tests");
}

#[test]
fn a_filtered_mode_expects_the_fixtures_of_a_whole_assembly_too() {
    let config = format!("{RESULTS}affected: {{ granularity: fixture }}");
    let sandbox = branch(&config, "Assets/Tests/Combat/ArmourTests.cs");
    for fixture in ["Combat/ArmourTests", "Core/HealthTests", "Core/ScoreTests"] {
        add_test(&sandbox, &format!("Assets/Tests/{fixture}.cs"));
    }
    let ran = ["Arena.Combat.Tests.ArmourTests.A", "Arena.Core.Tests.HealthTests.B"];
    sandbox.write("artifacts/a.xml", nunit(&ran.map(|name| (name, "Passed"))));
    assert_eq!(judge(&sandbox, 1)["tests"]["missing"], json!(["Arena.Core.Tests.ScoreTests"]));
}

#[test]
fn a_plan_for_another_project_is_refused() {
    let sandbox = branch(RESULTS, SWORD);
    sandbox.run(&["affected", "--out", "artifacts/plan"]).exits(0);
    sandbox.write("other.yml", "project: Other").write("Other/Assets/a.txt", "");
    let ci = ["ci", "--config", "other.yml", "--plan", "artifacts/plan/plan.json"];
    sandbox.run(&ci).exits(2).says("PLAYCAL_E_PLAN").says("the config's is in Other");
    sandbox.write("other.yml", "").run(&ci).exits(0).says("a failed one would pass");
}

#[test]
fn an_audit_counts_a_fixture_that_failed_outside_its_tests() {
    let sandbox = branch(&format!("{RESULTS}affected: {{ audit: true }}"), SWORD);
    let fixture = r#"fullname="Arena.UI.Tests.ScoreLabelTests""#;
    let torn = format!(r#"{fixture} result="Failed" site="TearDown""#);
    sandbox.write("artifacts/a.xml", all_results("Passed").replace(fixture, &torn));
    assert_eq!(
        judge(&sandbox, 1)["tests"]["audit_misses"],
        json!(["Arena.UI.Tests.ScoreLabelTests"])
    );
}
