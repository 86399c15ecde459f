//! The size gate, in jobs that share a history on a git ref.

use serde_json::{Value, json};

use crate::forge::job::{Job, edit, game};
use crate::perf::jobs;
use crate::sandbox::{Outcome, Sandbox};

const CHECK: &str = "name: android, files: [build/*.apk, build/data], log: build.log";

fn configure(game: &Sandbox, more: &str) {
    let rest = "history: { store: git }\nreport: { comment: never }\n";
    game.write("playcal.yml", format!("size: [{{ {CHECK}, {more} }}]\n{rest}"));
}

fn remote(more: &str) -> Sandbox {
    let game = game();
    configure(&game, more);
    game.commit("Gate");
    game
}

/// The end of a good build's log, with one texture of `sky_mb` megabytes.
fn log(sky_mb: u32) -> String {
    format!(
        "Unity Editor version: 2022.3.1f1\nBuild Report\nUncompressed usage by category:\n\
         Textures               {sky_mb}.0 mb\t 50.0% \nSounds                 2.0 mb\t 50.0% \n\
         Total User Assets      9.0 mb\t 100.0% \nComplete build size    99.0 mb\n\
         Used Assets and files from the Resources folder, sorted by uncompressed size:\n \
         {sky_mb}.0 mb\t 1.0% Assets/Sky.png\n 2.0 mb\t 1.0% Assets/Theme.wav\n\n\
         Build Finished, Result: Success.\nExiting batchmode successfully now!\n"
    )
}

const INCREMENTAL_LOG: &str = "Unity Editor version: 2022.3.1f1\nBuild Report\n\
    Information on used Assets is not available, since player data was not rebuilt.\n\
    Build Finished, Result: Success.\nExiting batchmode successfully now!\n";

/// Writes a build of `bytes` in all, part of it deep in a folder and part of it hidden.
fn build(job: &Job, bytes: usize, log: &str) {
    job.dir.write("build/game.apk", vec![0; bytes - 300]).write("build.log", log);
    job.dir.write("build/data/a/b/level", [0; 200]).write("build/data/.hidden/x/y", [0; 100]);
}

/// Commits to `main`, and runs its job. Returns the commit.
fn land(game: &Sandbox, bytes: usize, log: &str, code: i32) -> String {
    let commit = edit(game, "Core");
    let job = jobs::push(game, &commit);
    build(&job, bytes, log);
    job.run(&["ci"]).exits(code).says("Recorded the size of android");
    commit
}

fn propose(game: &Sandbox, base: &str, bytes: usize, log: &str) -> (Outcome, String) {
    let job = jobs::pull_request(game, base);
    build(&job, bytes, log);
    jobs::run_ci(&job)
}

fn size(outcome: Outcome) -> Value {
    outcome.json()["size"][0].clone()
}

#[test]
fn growth_fails_names_its_assets_and_can_be_accepted() {
    let game = remote("");
    let base = land(&game, 10_000, &log(4), 0);
    let same = size(propose(&game, &base, 10_500, &log(4)).0.exits(0));
    assert_eq!([&same["bytes"], &same["base_bytes"]], [10_500, 10_000]);
    assert_eq!(same["verdict"], "same");

    let (outcome, comment) = propose(&game, &base, 12_000, &log(7));
    let larger = size(outcome.exits(1));
    let texture = |name| json!([{ "name": name, "bytes": 7 << 20, "base_bytes": 4 << 20, "added_bytes": 3 << 20 }]);
    let grown = json!({ "categories": texture("Textures"), "assets": texture("Assets/Sky.png") });
    assert_eq!((&larger["verdict"], &larger["grown"]), (&json!("larger"), &grown));
    assert!(comment.contains("Assets/Sky.png (+3 MB)"), "{comment}");
    assert!(comment.lines().next().unwrap().contains("larger: +1.96 KB (+20.0%)."), "{comment}");

    let entry = comment.split_once("accept: ").unwrap().1.split_inclusive('}').next().unwrap();
    configure(&game, &format!("accept: {}", entry.replace("&quot;", "\"")));
    let (outcome, comment) = propose(&game, &base, 12_000, &log(7));
    assert_eq!(size(outcome.exits(0))["verdict"], "accepted");
    assert!(comment.contains("still has the placeholder"), "{comment}");
}

#[test]
fn a_change_is_compared_with_its_base_and_not_with_later_builds() {
    let game = remote("budget: 20 KB");
    let early = land(&game, 10_000, &log(4), 0);
    let step = land(&game, 30_000, &log(9), 1);
    assert_eq!(size(propose(&game, &early, 12_000, &log(4)).0.exits(1))["base_bytes"], 10_000);
    let innocent = size(propose(&game, &step, 30_000, &log(9)).0.exits(0));
    assert_eq!(innocent["verdict"], "already_over_budget");

    let retried = jobs::push(&game, &step);
    build(&retried, 30_000, &log(9));
    assert_eq!(size(retried.run(&["ci", "--json"]).exits(1))["base_bytes"], 10_000);
    let (outcome, comment) = propose(&game, &edit(&game, "Core"), 30_000, &log(9));
    assert_eq!(size(outcome.exits(0))["base_commit"], step);
    assert!(comment.contains("base has no recorded size"), "{comment}");
}

#[test]
fn an_incremental_builds_contents_are_unknown_and_not_zero() {
    let game = remote("");
    let full = land(&game, 10_000, &log(4), 0);
    let (outcome, comment) = propose(&game, &full, 12_000, INCREMENTAL_LOG);
    assert_eq!(size(outcome.exits(1))["grown"], Value::Null);
    assert!(comment.contains("the build was incremental"), "{comment}");

    let incremental = land(&game, 10_000, INCREMENTAL_LOG, 0);
    let grown = &size(propose(&game, &incremental, 12_000, &log(5)).0.exits(1))["grown"];
    assert_eq!(grown["assets"].as_array().unwrap().len(), 1);
    assert_eq!(grown["assets"][0]["added_bytes"], 1 << 20);
}

#[test]
fn a_build_that_is_missing_or_failed_has_no_size() {
    let game = remote("");
    let job = jobs::push(&game, &edit(&game, "Core"));
    build(&job, 10_000, &log(4).replace("Result: Success", "Result: Failure"));
    job.run(&["ci"]).exits(2).says("the build failed, so there is no size to judge");
    job.dir.write("build.log", log(4)).remove("build/data");
    job.run(&["ci"]).exits(2).says("no file matches `build/data`");
    assert_eq!(game.git(&["for-each-ref", "refs/heads/playcal-history"]), "");

    game.run(&["ci", "--all", "--dry-run"]).exits(0).says("size of android (not built)");
    game.run(&["ci", "--changed", "README.md"]).exits(0);
}

#[test]
fn a_base_on_another_branch_may_already_have_the_growth() {
    let game = remote("");
    land(&game, 10_000, &log(4), 0);
    let job = jobs::pull_request_into(&game, "dev", &jobs::start_dev(&game));
    build(&job, 12_000, &log(4));
    let (outcome, comment) = jobs::run_ci(&job);
    assert_eq!(size(outcome.exits(1))["unmeasured_branch"], "dev");
    assert!(comment.contains("the growth may be older than this change"), "{comment}");
}
