//! history.html, as `baseline report` writes it. `.ci/browser-pages` checks its layout.

use serde_json::json;

use super::parsed;
use crate::forge::job::Job;
use crate::sandbox::{Outcome, Sandbox};

const HOSTILE: &str = "</title></svg><script>alert(1)</script>";

fn config(store: &str, accept: bool) -> String {
    let entry = json!({ "metric": "frame_ms", "up_to": 14, "reason": "Volumetric fog" });
    let accept = Vec::from_iter(accept.then_some(entry));
    json!({
        "history": { "store": store },
        "report": { "comment": "never" },
        "tests": { "results": ["out/*.xml"] },
        "perf": { "checks": [{ "name": "fight", "samples": ["out/*.json"], "accept": accept }] },
        "size": [{ "name": "android", "files": ["out/game.apk"] }],
    })
    .to_string()
}

/// Commits to `main`, and runs its job in a fresh clone. One test fails and passes in every job.
fn land(remote: &Sandbox, subject: &str, frame_ms: f64) -> String {
    let commit = remote.commit(subject);
    let job = Job::checkout(remote, &commit).github("push", "refs/heads/main", json!({}));
    for run in [0.0, 1.0] {
        let frames: Vec<f64> =
            (0..50).map(|it| frame_ms + run / 50.0 + f64::from(it % 5) / 100.0).collect();
        job.dir.write(
            &format!("out/{run}.json"),
            json!({ "frame_ms": frames, HOSTILE: [1, 1] }).to_string(),
        );
    }
    for (file, failure) in [("first", "<failure/>"), ("second", "")] {
        let cases = format!(
            r#"<testcase classname="Net" name="Reconnects" time="1">{failure}</testcase>
               <testcase classname="Soak" name="Runs" time="90"/>"#
        );
        job.dir.write(&format!("out/{file}.xml"), format!("<testsuite>{cases}</testsuite>"));
    }
    job.dir.write("out/game.apk", vec![0; frame_ms as usize * 1000]);
    job.run(&["ci"]).says("Recorded 2 runs");
    commit
}

fn report(sandbox: &Sandbox, args: &[&str]) -> (Outcome, String) {
    let outcome =
        sandbox.run(&[&["baseline", "report", "--out", "public"], args].concat()).exits(0);
    let (text, names) = parsed(&sandbox.read("public/history.html"));
    assert!(["script", "link", "src", "href"].iter().all(|fetches| !names.contains(*fetches)));
    assert!(!text.contains("NaN"), "{text}");
    (outcome, text)
}

#[test]
fn the_page_tells_the_story_that_ci_recorded() {
    let remote = Sandbox::repo();
    remote.write(".gitignore", "out/\n").write("playcal.yml", config("git", false));
    for _ in 0..3 {
        land(&remote, "Work", 10.0);
    }
    let fog = land(remote.write("playcal.yml", config("git", true)), "Add fog", 13.0);
    for _ in 0..2 {
        land(&remote, "Work", 13.0);
    }
    let unmeasured = remote.commit(HOSTILE);
    for _ in 0..3 {
        land(&remote, "Work", 20.0);
    }

    let (outcome, text) = report(&remote, &[]);
    outcome.says("1 performance check, 1 open regression, 1 build size, 1 flaky test.");
    for part in [
        "Performance: fight",
        &format!("at commit {}", &fog[..7]),
        "by Test (Add fog). Accepted: Volumetric fog",
        "in one of the 2 commits",
        &unmeasured[..7],
        "It is neither fixed nor accepted.",
        &format!("{HOSTILE} (p95)"),
        "android grew most",
        "Net.Reconnects",
        "Soak90.00 s",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert!(!text.contains("Selection"));
}

#[test]
fn a_damaged_file_is_named_and_hides_no_other() {
    let sandbox = Sandbox::new();
    assert!(report(&sandbox, &[]).1.contains("Nothing is recorded yet"));
    sandbox
        .write("run", "[0, 0]")
        .run(&["baseline", "save", "menu", "run", "--dir", "kept"])
        .exits(0);
    let (_, text) = report(sandbox.write("kept/torn.json", "{\"ru"), &["--dir", "kept"]);
    assert!(text.contains("Performance: menu") && text.contains("torn.json"), "{text}");
}
