//! History on a git ref, written and read by throw-away shallow clones.

use serde_json::{Value, json};

use super::{frames, jobs};
use crate::forge::job::{Job, edit, game};
use crate::sandbox::{Outcome, Sandbox};

const REF: &str = "refs/heads/playcal-history";

fn configure(game: &Sandbox, check: &str) {
    let perf = format!("perf: {{ checks: [{{ name: fight, samples: [run.json], {check} }}] }}");
    game.write(
        "playcal.yml",
        format!("{perf}\nhistory: {{ store: git }}\nreport: {{ comment: never }}\n"),
    );
}

fn remote() -> Sandbox {
    let game = game();
    configure(&game, "");
    game.commit("Gate");
    game
}

fn push_job(game: &Sandbox, commit: &str, level: f64) -> Job {
    let job = jobs::push(game, commit);
    job.dir.write("run.json", frames(level));
    job
}

/// Commits to `main`, and runs its job. Returns the commit.
fn land(game: &Sandbox, level: f64, code: i32) -> String {
    let commit = edit(game, "Core");
    push_job(game, &commit, level).run(&["ci"]).exits(code).says("Recorded 1 run");
    commit
}

fn propose(game: &Sandbox, base: &str, level: f64) -> (Outcome, String) {
    let job = jobs::pull_request(game, base);
    job.dir.write("run.json", frames(level));
    jobs::run_ci(&job)
}

fn frame_ms(outcome: Outcome) -> Value {
    outcome.json()["perf"][0]["metrics"]["frame_ms"].clone()
}

#[test]
fn main_writes_the_history_and_a_pull_request_only_reads_what_precedes_it() {
    let game = remote();
    let early: Vec<String> = (0..3).map(|_| land(&game, 10.0, 0)).collect();
    let tip = game.git(&["rev-parse", REF]);
    // A second push must not be compared with the first.
    for _ in 0..2 {
        assert_eq!(frame_ms(propose(&game, &early[2], 15.0).0.exits(1))["runs"], json!([3, 1]));
    }
    assert_eq!(game.git(&["rev-parse", REF]), tip);

    let step = land(&game, 15.0, 1);
    let retried = push_job(&game, &step, 15.0);
    retried.run(&["ci"]).exits(1);
    assert_eq!(retried.run(&["baseline", "show", "fight", "--json"]).json()["runs"], 4);
    propose(&game, &step, 15.0).0.exits(0).says("was already like this");

    land(&game, 15.0, 1);
    let latest = land(&game, 15.0, 0);
    let (outcome, comment) = propose(&game, &latest, 15.0);
    assert_eq!(frame_ms(outcome.exits(0))["step"]["commit"], step);
    assert!(
        comment.contains(&format!("at commit {}", &step[..10])) && comment.contains("▁▁▁████"),
        "{comment}"
    );
    propose(&game, &latest, 19.0).0.exits(1);
    assert_eq!(frame_ms(propose(&game, &early[1], 15.0).0.exits(1))["runs"], json!([2, 1]));

    // A full clone knows the ancestors, and needs no dates.
    game.git(&["checkout", "-q", "-b", "old", &early[1]]);
    let local = game.write("run.json", frames(15.0)).run(&["ci", "--json", "--base", "main"]);
    assert_eq!(frame_ms(local.exits(1))["runs"], json!([2, 1]));
}

#[test]
fn an_accepted_slowdown_is_shown_and_is_the_level_once_merged() {
    let game = remote();
    land(&game, 10.0, 0);
    let base = land(&game, 10.0, 0);
    let accept = "accept: [{ metric: frame_ms, up_to: 22, reason: Volumetric fog }]";
    configure(&game, accept);
    let (outcome, comment) = propose(&game, &base, 15.0);
    outcome.exits(0);
    assert!(
        comment.contains("accepted up to 22 ms: Volumetric fog")
            && comment.contains("edits its own gate settings"),
        "{comment}"
    );

    configure(&game, accept);
    let merged = land(&game, 15.0, 0);
    assert_eq!(frame_ms(propose(&game, &merged, 15.0).0.exits(0))["verdict"], "same");
    propose(&game, &merged, 20.0).0.exits(1);
    configure(&game, "");
    let tidied = land(&game, 15.0, 0);
    assert_eq!(frame_ms(propose(&game, &tidied, 15.0).0.exits(0))["runs"], json!([2, 1]));
}

#[test]
fn a_dry_run_neither_fetches_nor_records() {
    let game = remote();
    let commit = land(&game, 10.0, 0);
    let tip = game.git(&["rev-parse", REF]);
    let job = push_job(&game, &commit, 15.0);
    job.run(&["ci", "--dry-run"]).exits(0).says("would record 1 run");
    let fetch = format!("fetch origin +{REF}:refs/remotes/origin/playcal-history");
    let local = ["ci", "--dry-run", "--all"];
    job.dir.run(&local).exits(0).says(&format!("git {fetch}"));
    job.dir.git(&fetch.split(' ').collect::<Vec<&str>>());
    job.dir.run(&local).exits(1);
    assert_eq!(game.git(&["rev-parse", REF]), tip);
}

#[test]
fn a_refused_push_keeps_the_verdict_and_names_the_permission() {
    let game = remote();
    game.git(&["config", "receive.hideRefs", REF]);
    let head = game.git(&["rev-parse", "HEAD"]);
    push_job(&game, &head, 10.0)
        .run(&["ci"])
        .exits(0)
        .says("cannot record")
        .says("contents: write");
}

#[test]
fn only_the_default_branch_may_save_from_ci() {
    let game = remote();
    let job = Job::checkout(&game, &game.git(&["rev-parse", "HEAD"])).github(
        "push",
        "refs/heads/feature",
        json!({}),
    );
    job.dir.write("run.json", frames(10.0));
    job.run(&["baseline", "save", "fight", "run.json"])
        .exits(2)
        .says("only a run of the default branch");
    job.run(&["baseline", "save", "fight", "run.json", "--dir", "mine"]).exits(0);
}

#[test]
fn a_branch_of_source_code_is_never_taken_for_the_history() {
    let game = game();
    let main = game.git(&["rev-parse", "main"]);
    game.write("playcal.yml", "history: { store: git, ref: refs/heads/main }");
    game.run_with_input(&["baseline", "save", "fight"], "[1]").exits(2).says("PLAYCAL_E_HISTORY");
    assert_eq!(game.git(&["rev-parse", "main"]), main);
}

#[test]
fn the_ref_starts_again_to_stay_small_unless_the_host_forbids_that() {
    let game = remote();
    let clone = Job::checkout(&game, &game.git(&["rev-parse", "HEAD"])).dir;
    let append = || {
        clone
            .run_with_input(&["baseline", "save", "fight", "--append", "--json"], "[1]")
            .exits(0)
            .json()["runs"]
            .clone()
    };
    let commits = || game.git(&["rev-list", "--count", REF]);
    append();
    for _ in 1..20 {
        let commit =
            game.git(&["commit-tree", "-p", REF, "-m", "Earlier", &format!("{REF}^{{tree}}")]);
        game.git(&["update-ref", REF, &commit]);
    }
    game.git(&["config", "receive.denyNonFastForwards", "true"]);
    assert_eq!((append(), commits()), (json!(2), "21".to_owned()));
    game.git(&["config", "receive.denyNonFastForwards", "false"]);
    assert_eq!((append(), commits()), (json!(3), "1".to_owned()));
    assert_eq!(
        game.git(&["ls-tree", "-r", "--name-only", REF]),
        "PLAYCAL-HISTORY.md\nbaselines/fight.json"
    );
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_dry_run_in_a_partial_clone_says_how_to_get_the_baseline() {
    let game = remote();
    game.run_with_input(&["baseline", "save", "fight"], frames(10.0)).exits(0);
    game.git(&["config", "uploadpack.allowFilter", "true"]);
    game.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let clone = Sandbox::new();
    clone.git(&[
        "clone",
        "-q",
        "--filter=blob:none",
        &format!("file://{}", game.root().display()),
        ".",
    ]);
    let file = format!("{}:baselines/fight.json", game.git(&["rev-parse", REF]));
    let dry_run = ["ci", "--dry-run", "--all"];
    clone
        .write("run.json", frames(15.0))
        .run(&dry_run)
        .exits(0)
        .says(&format!("git cat-file -s {file}"));
    clone.git(&["cat-file", "-s", &file]);
    clone.run(&dry_run).exits(1);
}

#[test]
fn a_regression_names_its_commits_and_stays_open_until_the_printed_entry_is_pasted() {
    let game = remote();
    let strict = |check: &str| {
        configure(&game, check);
        game.write(
            "playcal.yml",
            game.read("playcal.yml").replacen("perf: {", "perf: { unaccepted: fail,", 1),
        );
    };
    strict("");
    for _ in 0..3 {
        land(&game, 10.0, 0);
    }
    // One push brings three commits, and only the last is measured, in a shallow clone.
    let pushed = ["Core", "Ui", "Save"].map(|assembly| edit(&game, assembly));
    let first = frame_ms(push_job(&game, &pushed[2], 15.0).run(&["ci", "--json"]).exits(1));
    let suspects = first["onset"]["commits"].as_array().unwrap();
    assert_eq!(suspects.iter().map(|it| it["id"].as_str().unwrap()).collect::<Vec<&str>>(), pushed);
    assert_eq!(suspects[1]["author"], game.git(&["log", "-1", "--format=%an"]));

    land(&game, 15.0, 1);
    let latest = land(&game, 15.0, 1);
    let (outcome, comment) = propose(&game, &latest, 15.0);
    assert!(
        comment.contains("neither fixed nor accepted") && comment.contains(&pushed[1][..10]),
        "{comment}"
    );
    let entry = outcome.exits(0).json()["perf"][0]["accept_entry"].as_str().unwrap().to_owned();
    assert!(comment.contains(&entry), "{comment}");

    strict(&format!("accept: [{}]", entry.trim_start_matches("- ")));
    land(&game, 15.0, 0);
    strict("");
    land(&game, 15.0, 0);
}

#[test]
fn a_run_that_was_cut_short_is_recorded_with_a_warning_and_is_no_baseline() {
    let game = remote();
    land(&game, 10.0, 0);
    let commit = edit(&game, "Core");
    let job = push_job(&game, &commit, 10.0);
    job.dir.write("run.json", "[5, 5, 5]");
    job.run(&["ci"]).exits(0).says("much shorter").says("will stay out of the baseline");
    assert_eq!(frame_ms(propose(&game, &commit, 10.0).0.exits(0))["runs"], json!([1, 1]));
}

#[test]
fn a_base_on_another_branch_may_already_have_the_slowdown() {
    const DOUBT: &str = "The base is on `dev`, and only the default branch is recorded";
    let game = remote();
    let main = (0..3).map(|_| land(&game, 10.0, 0)).collect::<Vec<_>>().remove(2);
    let dev = jobs::start_dev(&game);
    let comment_of = |job: Job| {
        job.dir.write("run.json", frames(15.0));
        let (outcome, comment) = jobs::run_ci(&job);
        outcome.exits(1);
        comment
    };
    let push = |commit: &str, before: &str| {
        let payload = json!({ "before": before, "after": commit, "forced": false });
        Job::checkout(&game, commit).github("push", "refs/heads/dev", payload)
    };
    let next = edit(&game, "Core");
    assert!(comment_of(push(&next, &dev)).contains(DOUBT));
    // A new branch is compared with the default branch.
    assert!(!comment_of(push(&next, &"0".repeat(40))).contains("The base is on"));

    let comment = comment_of(jobs::pull_request_into(&game, "dev", &dev));
    assert!(comment.contains(DOUBT) && comment.contains("give the check `measure`"), "{comment}");
    assert!(comment.lines().next().unwrap().contains("which dev may already have."), "{comment}");
    // This base was measured, whichever branch it is on.
    assert!(!comment_of(jobs::pull_request_into(&game, "dev", &main)).contains("The base is on"));
    let unmeasured = edit(&game, "Core");
    assert!(!comment_of(jobs::pull_request(&game, &unmeasured)).contains("The base is on"));
}
