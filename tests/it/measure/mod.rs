//! `perf.checks[].measure`, with a benchmark that reports the number in a file rather than a timing.
#![cfg(unix)]

mod bisect;

use serde_json::{Value, json};

use crate::checkpoint::{chmod, wait_until};
use crate::sandbox::{Outcome, Sandbox};

/// Logs its turn, and reports `cost` for each of 50 frames.
const BENCH: &str = r#"#!/bin/sh
printf '%s ' "$PLAYCAL_SIDE" >> "$PLAYCAL_LIVE_TREE/../turns"
yes "$(cat cost)" | head -50 > "$PLAYCAL_SAMPLES"
"#;

fn config(check: &str) -> String {
    format!("perf:\n  checks:\n    - {{name: boss, {check}}}\n")
}

fn script<'a>(sandbox: &'a Sandbox, path: &str, text: &str) -> &'a Sandbox {
    chmod(sandbox.write(path, text), path, 0o755);
    sandbox
}

/// A base that costs 10, and a checked-out change that costs `head`.
fn change(check: &str, head: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("playcal.yml", config(check)).write(".gitignore", "Library/\nbuilt\n*.log\n");
    script(&sandbox, "bench.sh", BENCH).write("cost", "10").commit("base");
    sandbox.git(&["checkout", "-q", "-b", "change"]);
    sandbox.write("cost", head).write("note", "").commit("head");
    sandbox
}

fn ci(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    let outcome = sandbox.run(&[&["ci", "--json"], args].concat());
    assert!(!sandbox.path(".playcal/scratch").exists());
    outcome
}

fn check(outcome: &Outcome) -> Value {
    outcome.json()["perf"][0].clone()
}

const PLAIN: &str = "measure: {run: [./bench.sh]}";

#[test]
fn a_slowdown_is_settled_after_three_balanced_pairs() {
    let prepare =
        r#"[sh, -c, 'printf "prepare-%s " $PLAYCAL_SIDE >> $PLAYCAL_LIVE_TREE/../turns']"#;
    let sandbox = change(&format!("measure: {{prepare: {prepare}, run: [./bench.sh]}}"), "13");
    let outcome = ci(&sandbox, &[]).exits(1).says("boss: pair 2 of at most 10: frame_ms +30");
    let check = check(&outcome.says("Stopped after 3 pairs: the verdict was settled"));
    assert_eq!((&check["verdict"], &check["pairs"]), (&json!("slower"), &json!(3)));
    let metric = &check["metrics"]["frame_ms"];
    assert_eq!((&metric["p95_base"], &metric["p95_new"]), (&json!(10.0), &json!(13.0)));
    assert_eq!(
        sandbox.read("../turns"),
        "prepare-base prepare-head base head head base base head "
    );
}

#[test]
fn the_checks_own_settings_apply() {
    let accept = "accept: [{metric: frame_ms, up_to: 14, reason: Fog}]";
    for (settings, head, code, says) in [
        ("hitches: true", "10.5", 0, "same_or_faster"),
        ("metrics: {frame_ms: {tolerance: 50}}", "13", 0, "same_or_faster"),
        ("metrics: {frame_ms: {budget: 8}}", "10", 1, "budget"),
        (accept, "13", 0, "Fog"),
    ] {
        ci(&change(&format!("{settings}, {PLAIN}"), head), &[]).exits(code).says(says);
    }
}

#[test]
fn it_says_which_limit_stopped_it() {
    // The head costs 7 and 17 in turns, which settles nothing.
    let unsteady =
        "[sh, -c, './bench.sh; [ $PLAYCAL_SIDE = base ] || echo $((24 - $(cat cost))) > cost']";
    for (limit, pairs) in [("max_pairs: 4", 4), ("max_minutes: 0.00001", 1)] {
        let sandbox = change(&format!("measure: {{run: {unsteady}, {limit}}}"), "7");
        let key = limit.split(':').next().unwrap();
        let check = check(&ci(&sandbox, &[]).exits(0));
        assert_eq!((&check["verdict"], &check["pairs"]), (&json!("inconclusive"), &json!(pairs)));
        assert!(check["notes"][0].as_str().unwrap().contains(key), "{check}");
        let why = check["metrics"]["frame_ms"]["why"].as_str().unwrap();
        assert_eq!(
            why.contains("1 pair is too few") && why.contains("more pairs"),
            pairs == 1,
            "{why}"
        );
        assert_eq!(sandbox.read("../turns").split_whitespace().count(), 2 * pairs);
    }
}

#[test]
fn copied_folders_reach_the_base_but_replace_none_of_its_files() {
    let run = "[sh, -c, 'grep -q warm Library/cache && echo $PLAYCAL_SIDE >> Library/cache && ./bench.sh']";
    let sandbox = change(&format!("measure: {{run: {run}, copy: [Library, cost, Absent]}}"), "13");
    ci(sandbox.write("Library/cache", "warm\n"), &[]).exits(1).says("there is no Absent to copy");
    assert_eq!(sandbox.read("Library/cache"), "warm\nhead\nhead\nhead\n");

    let outside = config("measure: {run: [./bench.sh], copy: [../home]}");
    ci(sandbox.write("playcal.yml", outside), &[]).exits(2).says("PLAYCAL_E_OUTSIDE_WORKSPACE");
}

#[test]
fn commands_run_in_the_configs_folder_of_their_side() {
    let sandbox = Sandbox::repo();
    script(&sandbox, "Game/bench.sh", BENCH).write("Game/playcal.yml", config(PLAIN));
    let base = sandbox.write("Game/cost", "10").commit("base");
    let head = sandbox.write("Game/cost", "13").commit("head");
    sandbox.write("Game/cost", "5");
    let flags = ["--config", "Game/playcal.yml", "--base", &base];
    ci(&sandbox, &flags).exits(0).says("faster");
    ci(&sandbox, &[&flags[..], &["--head", &head]].concat()).exits(1);
}

#[test]
fn a_failure_is_exit_5_with_the_tail_of_the_output() {
    for (side, script, says) in [
        ("base", "exit 3", "exited with code 3"),
        ("head", "kill -SEGV $$", "crashed"),
        ("head", "exit 0", "wrote no samples"),
    ] {
        // An old log that only the head has is no sign of a new benchmark.
        let run = format!(
            "[sh, -c, '[ $PLAYCAL_SIDE = {side} ] && echo out of $((1 + 1)) && {script}; ./bench.sh', old.log, old.txt]"
        );
        let sandbox = change(&format!("measure: {{run: {run}}}"), "10");
        let report = ci(sandbox.write("old.log", "").write("old.txt", ""), &[]).exits(5).stdout;
        for part in [&format!("on the {side}"), says, "out of 2"] {
            assert!(report.contains(part), "no {part} in {report}");
        }
        assert!(!report.contains("with:."), "{report}");
    }
}

#[test]
fn a_hang_is_ended_with_all_that_it_started() {
    let run =
        "[sh, -c, '(trap \"\" TERM; exec sleep 60) & echo $! > $PLAYCAL_LIVE_TREE/../pid; wait']";
    let sandbox = change(&format!("measure: {{run: {run}, timeout_minutes: 0.02}}"), "10");
    ci(&sandbox, &[]).exits(5).says("PLAYCAL_E_COMMAND_TIMEOUT");
    // With no init to collect it, a dead process stays listed.
    let is_alive =
        format!("kill -0 {0} && ! grep -q ') Z' /proc/{0}/stat", sandbox.read("../pid").trim());
    let start = std::time::Instant::now();
    wait_until(|| Outcome::of(sandbox.command("sh").args(["-c", &is_alive])).code != Some(0));
    assert!(start.elapsed().as_secs() < 30, "it ended by itself");
}

#[test]
fn a_benchmark_that_the_base_lacks_is_new() {
    let silent = "[sh, -c, '[ $PLAYCAL_SIDE = base ] || ./bench.sh']";
    let built =
        "prepare: [sh, -c, '[ $PLAYCAL_SIDE = base ] || cp bench.sh built'], run: [./built]";
    let unknown_scene =
        "name: other, measure: {run: [sh, -c, '[ $PLAYCAL_SIDE = head ] && ./bench.sh']}";
    for (config, why) in [
        (config("measure: {run: [./new.sh]}"), "new: the base has no ./new.sh"),
        (
            config("measure: {prepare: [sh, new.sh], run: [./bench.sh]}"),
            "new: the base has no new.sh",
        ),
        (config(&format!("measure: {{run: {silent}}}")), "new: the command writes no samples"),
        (config(&format!("measure: {{{built}}}")), "new: `prepare` makes no ./built"),
        (
            format!("perf: {{checks: [{{{unknown_scene}}}]}}"),
            "new: the base's config has no such check",
        ),
    ] {
        let sandbox = change(PLAIN, "13");
        script(&sandbox, "new.sh", BENCH).write("playcal.yml", config);
        ci(&sandbox, &[]).exits(0).says(why);
    }
    // It still has to work on the head, and to keep its budget.
    let sandbox = change(PLAIN, "13");
    let budgeted = config("metrics: {frame_ms: {budget: 5}}, measure: {run: [./new.sh]}");
    ci(script(&sandbox, "new.sh", BENCH).write("playcal.yml", budgeted), &[]).exits(1);
    ci(script(&sandbox, "new.sh", "#!/bin/sh\nexit 1"), &[]).exits(5);
}

#[test]
fn a_base_without_its_lfs_content_is_not_compared() {
    let sandbox = change(PLAIN, "10");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "a".repeat(64)
    );
    let base = sandbox.write("a.png", pointer).commit("art");
    sandbox.write("a.png", "real");
    ci(&sandbox, &["--base", &base]).exits(0).says("not comparable: for a.png");
}

#[test]
fn a_dry_run_starts_nothing() {
    let sandbox = change(PLAIN, "13");
    ci(&sandbox, &["--dry-run"]).exits(0).says("not run");
    assert!(!sandbox.path("../turns").exists());
}

#[test]
fn the_example_finds_its_real_slowdown_its_marker_and_its_commit() {
    let sandbox = Sandbox::new();
    let mut demo =
        sandbox.command(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/measure/demo.sh"));
    let outcome =
        Outcome::of(demo.arg("--json").env("PLAYCAL_CI", env!("CARGO_BIN_EXE_playcal-ci")))
            .exits(0);
    let documents = serde_json::Deserializer::from_str(&outcome.stdout).into_iter::<Value>();
    let [report, bisection] = documents.map(Result::unwrap).collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(report["perf"][0]["verdict"], "slower");
    for markers in [&report["perf"][0]["markers"], &bisection["markers"]] {
        assert_eq!(markers[0]["name"], "marker/Crowd.Steer");
    }
    assert_eq!(bisection["commits"][0]["subject"], "Let agents see further");
}
