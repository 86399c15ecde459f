//! Unity's log: the `log` command, and the cause of missing results in `ci`.

use serde_json::json;

use super::*;

fn with_logs(text: &str) -> Sandbox {
    let sandbox = branch(RESULTS, SWORD);
    for mode in ["editmode", "playmode"] {
        sandbox.write(&format!("artifacts/{mode}.log"), [LOG_START, text].concat());
    }
    sandbox
}

#[test]
fn the_log_command_exits_with_1_unless_every_log_succeeded() {
    let sandbox = Sandbox::new();
    sandbox.write("good.log", [LOG_START, "Exiting batchmode successfully now!"].concat());
    sandbox.write("bad.log", [LOG_START, COMPILE_ERRORS].concat()).write("cut.log", LOG_START);
    sandbox.run(&["log", "good.log"]).exits(0).says("good.log: Unity finished its work");
    let logs =
        sandbox.run(&["log", "good.log", "bad.log", "--json"]).exits(1).json()["logs"].clone();
    assert_eq!([&logs[0]["cause"], &logs[1]["cause"]], ["none", "compile_errors"]);
    assert_eq!(
        logs[1]["errors"][1],
        json!({ "file": SWORD, "line": 12, "column": 9, "code": "CS1002", "message": "; expected" })
    );
    sandbox.run(&["log", "cut.log", "--exit-code", "137"]).exits(1).says("ran out of memory");
    sandbox.run_with_input(&["log", "-"], NO_LICENCE).exits(1).says("no valid licence");
    sandbox.run(&["log", "absent.log"]).exits(2).says("PLAYCAL_E_READ");
}

#[test]
fn compile_errors_lead_the_report_once_each_with_the_changed_file_first() {
    let report = with_logs(COMPILE_ERRORS).run(&["--json"]).exits(1).json();
    assert_eq!(
        report["headline"],
        format!("the scripts do not compile: {SWORD}:12: CS1002: ; expected (and 1 more error).")
    );
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["gate"] == "tests");
    let places: Vec<_> = findings.map(|it| json!([it["file"], it["line"]])).collect();
    assert_eq!(
        json!(places),
        json!([[null, null], [SWORD, 12], ["Assets/Scripts/UI/ScoreLabel.cs", 3]])
    );
    assert_eq!(report["tests"]["missing"], json!(["Arena.Combat.Tests", "Arena.PlayTests"]));
    assert_eq!(report["logs"][1]["path"], "artifacts/playmode.log");
}

#[test]
fn a_fault_of_the_machine_is_called_one() {
    with_logs(NO_LICENCE)
        .run(&["ci"])
        .exits(1)
        .says("Unity has no valid licence")
        .says("not of the change");
    with_logs("").run(&["ci"]).exits(1).says("gives no reason (last step: Compiling Scripts)");
    branch(RESULTS, SWORD).run(&["ci"]).exits(1).says("There is no Unity log either");
}

#[test]
fn tests_logs_names_logs_that_lie_elsewhere() {
    let sandbox = branch(&format!("{RESULTS}  logs: [log]\n"), SWORD);
    sandbox.write("log", NO_LICENCE).run(&["ci"]).exits(1).says("Unity has no valid licence");
}

#[test]
fn a_log_changes_the_words_and_never_the_verdict() {
    let sandbox = with_logs("Saving results to: results.xml\n");
    sandbox.run(&["ci"]).exits(1).says("no test results for Arena.Combat.Tests");
    let sandbox = with_logs("Crash!!!\n");
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    sandbox.run(&["ci"]).exits(0).says("artifacts/editmode.log shows that Unity crashed");
}

#[test]
fn nothing_private_reaches_a_file_of_the_report() {
    let reason = "mwangi cannot use F4-AB12-CD34-EF56-GH78-XXXX in /home/mwangi/.config";
    let sandbox = with_logs(&format!("Aborting batchmode due to failure:\n{reason}\n"));
    sandbox.run(&["ci"]).exits(1).says("Unity gave up");
    for file in ["comment.md", "report.json", "report.html", "junit.xml"] {
        let text = sandbox.read(&format!("playcal-out/{file}"));
        assert!(
            text.contains("cannot use") && !text.contains("mwangi") && !text.contains("AB12"),
            "{text}"
        );
    }
}

#[test]
fn evidence_that_a_stopped_unity_did_not_make_is_a_consequence() {
    let gates = "perf: { checks: [{ name: fight, samples: [run.json] }] }
size: [{ name: android, files: [game.apk] }]
difficulty: { human: [humans.csv], bot: [bots.csv] }";
    let sandbox = branch(&format!("{RESULTS}{gates}"), SWORD);
    let comment_with = |log: &str, code| {
        sandbox.write("artifacts/unity.log", [LOG_START, log].concat()).run(&["ci"]).exits(code);
        let comment = sandbox.read("playcal-out/comment.md");
        assert!(!comment.contains("or correct"), "{comment}");
        comment
    };
    for (log, why) in [
        (COMPILE_ERRORS, "Unity stopped on a compile error"),
        (NO_LICENCE, "Unity has no valid licence"),
        ("Crash!!!\n", "Unity crashed"),
    ] {
        let comment = comment_with(log, 1);
        assert_eq!(comment.matches(&format!(", because {why}")).count(), 3, "{comment}");
        assert!(comment.contains("fight (Unity stopped)") && !comment.contains('🛑'), "{comment}");
    }
    // With every test result there, only the missing evidence keeps the run from passing.
    sandbox.write("artifacts/a.xml", sword_results("Passed"));
    assert!(comment_with("Crash!!!\n", 2).contains("there are no samples, because Unity crashed"));
}
