//! Past a limit: a coded refusal, in little memory. Out of disk: stored data stays whole.

use crate::sandbox::{Outcome, Sandbox};

/// The binary under a shell's `ulimit`. With the signal ignored, a write past `-f` fails as on a full disk.
fn limited(sandbox: &Sandbox, limit: &str, args: &[&str]) -> Outcome {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" \"$@\"");
    Outcome::of(
        sandbox.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_playcal-ci")]).args(args),
    )
}

fn refused(sandbox: &Sandbox, args: &[&str]) {
    limited(sandbox, "-d 262144", args).exits(2).says("PLAYCAL_E_LIMIT");
}

/// Text, and then a hole that takes no room on the disk.
fn huge(sandbox: &Sandbox, name: &str, start: &str) {
    let file = std::fs::File::options().append(true).open(sandbox.write(name, start).path(name));
    file.unwrap().set_len(64 << 30).unwrap();
}

#[test]
fn a_huge_file_is_refused_unread() {
    for (config, args) in [
        ("", &["ci", "--config", "huge"][..]),
        ("", &["ci", "--plan", "huge"]),
        ("", &["ci", "--changed-from", "huge"]),
        ("", &["publish", "huge"]),
        ("tests: { results: [huge] }", &["ci"]),
        ("report: { template: huge }", &["ci"]),
        ("", &["baseline", "show", "huge.a", "--dir", "."]),
    ] {
        let sandbox = Sandbox::new();
        huge(sandbox.write("playcal.yml", config), "huge", "<");
        huge(&sandbox, "huge.a.json", "{");
        refused(&sandbox, args);
    }
}

#[test]
fn runaway_nesting_aliases_and_templates_are_refused() {
    let sandbox = Sandbox::new();
    let aliases = format!("a: &a {}\nb: [{}]", "x".repeat(500_000), "*a,".repeat(100_000));
    for config in [aliases, format!("a: {}", "[".repeat(900_000))] {
        refused(sandbox.write("playcal.yml", config), &["ci"]);
    }
    sandbox
        .write("playcal.yml", "tests: { results: [deep.xml] }")
        .write("deep.xml", "<testsuite>".repeat(500_000));
    refused(&sandbox, &["ci"]);
    sandbox.write("playcal.yml", "report: { template: t }\ntests: { results: [ok.xml] }");
    sandbox.write("ok.xml", "<testsuite><testcase/></testsuite>");
    for template in [
        "{% set s = namespace(v='xx') %}{% for _ in range(60) %}{% set s.v = s.v ~ s.v %}{% endfor %}{{ s.v }}".to_owned(),
        format!("{{% for a in range(9999) %}}{{% for b in range(99) %}}{}{{% endfor %}}{{% endfor %}}", "x".repeat(100_000)),
    ] {
        refused(sandbox.write("t", template), &["ci"]);
    }
}

#[test]
fn too_many_metrics_are_refused() {
    let sandbox = Sandbox::new();
    let metrics: Vec<String> = (0..100_000).map(|n| format!("\"m{n}\":[1]")).collect();
    refused(
        sandbox.write("run.json", format!("{{{}}}", metrics.join(","))),
        &["baseline", "save", "a", "run.json"],
    );
}

#[test]
fn a_full_disk_leaves_the_baseline_whole_and_no_report_of_an_earlier_run() {
    let sandbox = Sandbox::new();
    let frames: Vec<f64> = (0..2000).map(|n| 10.0 + f64::from(n) / 1000.0).collect();
    sandbox.write("run.json", serde_json::to_string(&frames).unwrap());
    sandbox.run(&["baseline", "save", "a", "run.json"]).exits(0);
    sandbox
        .write("playcal.yml", "perf: { checks: [{ name: a, samples: [run.json] }] }")
        .run(&["ci"])
        .exits(0);
    let stored = || sandbox.read(".playcal/baselines/a.json");
    let before = stored();
    for args in [&["baseline", "save", "a", "run.json", "--append"][..], &["ci"]] {
        limited(&sandbox, "-f 1", args).exits(2).says("PLAYCAL_E_WRITE");
    }
    assert_eq!(stored(), before);
    assert!(!sandbox.path("playcal-out/report.html").exists());
    assert!(
        !walkdir::WalkDir::new(sandbox.root()).into_iter().any(|entry| entry
            .unwrap()
            .path()
            .extension()
            .is_some_and(|it| it == "tmp"))
    );
}

#[test]
fn too_many_test_cases_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("r.xml", format!("<testsuite>{}</testsuite>", "<testcase/>".repeat(1_000_001)));
    refused(sandbox.write("playcal.yml", "tests: { results: [r.xml] }"), &["ci"]);
}
