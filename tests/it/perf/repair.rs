//! `baseline list`, `rename` and `drop`, each on both stores.

use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::forge::job::Job;
use crate::sandbox::{Outcome, Sandbox};

const STORES: [&str; 2] = ["dir", "git"];

fn repo(store: &str) -> Sandbox {
    let repo = Sandbox::repo();
    let checks = "perf: {checks: [{name: menu, samples: [run.json]}]}";
    repo.write("playcal.yml", format!("history: {{store: {store}}}\n{checks}"));
    repo.write(".gitignore", ".playcal/\n").commit("Start");
    repo
}

fn baseline(repo: &Sandbox, args: &str) -> Outcome {
    repo.run(&["baseline"].into_iter().chain(args.split(' ')).collect::<Vec<_>>())
}

/// Commits, and appends one run of `samples` to the baseline `name`. Returns the commit.
fn record(repo: &Sandbox, name: &str, samples: &str) -> String {
    let commit = repo.write("run.json", samples).commit("Work");
    baseline(repo, &format!("save {name} run.json --append")).exits(0);
    commit
}

fn commits(repo: &Sandbox, name: &str) -> Vec<String> {
    let shown = baseline(repo, &format!("show {name} --json")).exits(0).json();
    let runs = shown["history"].as_array().unwrap().iter();
    runs.map(|run| run["commit"].as_str().unwrap().to_owned()).collect()
}

/// The name and the number of runs of everything that is stored.
fn listed(repo: &Sandbox) -> Value {
    let list = baseline(repo, "list --json").exits(0).json();
    list.as_array().unwrap().iter().map(|row| json!([row["name"], row["runs"]])).collect()
}

#[test]
fn list_shows_what_the_config_lacks_and_what_is_damaged() {
    for store in STORES {
        let repo = repo(store);
        baseline(&repo, "list").exits(0).says("There is no history");
        for name in ["menu", "menu", "old-menu"] {
            record(&repo, name, "[1]");
        }
        assert_eq!(listed(&repo), json!([["menu", 2], ["old-menu", 1]]));
        let table = baseline(&repo, "list").stdout;
        let orphans: Vec<&str> =
            table.lines().filter(|it| it.contains("not in the config")).collect();
        assert!(matches!(orphans[..], [row] if row.contains("old-menu")), "{table}");
    }
    let folder = Sandbox::new();
    baseline(folder.write("run", "[1]"), "save menu run --dir kept").exits(0);
    baseline(folder.write("kept/torn.json", "{\"ru"), "list --dir kept")
        .exits(0)
        .says("menu")
        .says("cannot be read");
}

#[test]
fn rename_keeps_every_run_and_overwrites_nothing() {
    for store in STORES {
        let repo = repo(store);
        let old = [record(&repo, "menu", "[1]"), record(&repo, "menu", "[2]")];
        baseline(&repo, "rename menu title").exits(0);
        assert_eq!((listed(&repo), commits(&repo, "title")), (json!([["title", 2]]), old.to_vec()));

        let newer = record(&repo, "start", "[3]");
        baseline(&repo, "rename title start").exits(2).says("--merge");
        baseline(&repo, "rename menu other").exits(2).says("It has: start, title");
        baseline(&repo, "rename title TITLE").exits(2).says("letter case");
        baseline(&repo, "rename title ../x").exits(2).says("not a name");
        assert_eq!(listed(&repo), json!([["start", 1], ["title", 2]]));
        baseline(&repo, "rename title start --merge").exits(0);
        assert_eq!(listed(&repo), json!([["start", 3]]));
        assert_eq!(commits(&repo, "start"), [&old[..], &[newer]].concat());
    }
}

#[test]
fn a_merge_that_was_killed_half_way_can_be_repeated() {
    let repo = repo("dir");
    record(&repo, "old", "[1]");
    record(&repo, "new", "[2]");
    let old = repo.read(".playcal/baselines/old.json");
    baseline(&repo, "rename old new --merge").exits(0);
    baseline(repo.write(".playcal/baselines/old.json", old), "rename old new --merge").exits(0);
    assert_eq!(listed(&repo), json!([["new", 2]]));
}

#[test]
fn drop_removes_one_commit_even_if_git_has_lost_it() {
    for store in STORES {
        let repo = repo(store);
        let [first, second, third] = ["[1]", "[99]", "[2]"].map(|run| record(&repo, "menu", run));
        baseline(&repo, "drop menu --commit HEAD~3").exits(2).says("nothing recorded");
        baseline(&repo, "drop absent --commit HEAD").exits(2).says("PLAYCAL_E_BASELINE_MISSING");
        baseline(&repo, "drop menu --commit HEAD~1").exits(0).says("Dropped 1 run of menu");
        assert_eq!(commits(&repo, "menu"), [first.clone(), third.clone()]);
        baseline(&repo, &format!("drop menu --commit {second}")).exits(2);

        repo.git(&["reset", "-q", "--hard", &first]);
        repo.git(&["reflog", "expire", "--expire=now", "--all"]);
        repo.git(&["prune"]);
        baseline(&repo, &format!("drop menu --commit {}", &third[..7])).exits(0);
        baseline(&repo, "drop menu --commit HEAD").exits(0).says("which leaves 0");
        assert_eq!(listed(&repo), json!([]));
    }
}

#[test]
fn size_histories_are_listed_renamed_and_repaired_too() {
    let repo = repo("dir");
    let sizes = |commits: &[&str]| {
        let build = |it: &&str| json!({"commit": it.repeat(40), "saved_at": "2026-01-01T00:00:00Z", "bytes": 9});
        json!({"version": 1, "builds": commits.iter().map(build).collect::<Vec<_>>()}).to_string()
    };
    repo.write(".playcal/sizes/apk.json", sizes(&["a", "b"]));
    baseline(&repo, "rename apk aab").exits(0);
    repo.write(".playcal/sizes/android.json", sizes(&["b", "c"]));
    baseline(&repo, "rename aab android").exits(2).says("--merge");
    baseline(&repo, "rename aab android --merge").exits(0);
    baseline(&repo, "drop android --commit aaaaaaa").exits(0).says("1 build size");
    assert_eq!(listed(&repo), json!([["android", 2]]));
}

#[test]
fn repairs_reach_the_remote_but_not_from_a_pull_request() {
    let remote = repo("git");
    let commit = record(&remote, "menu", "[1]");
    let payload = json!({ "before": "0".repeat(40), "after": commit });
    let on_branch = Job::checkout(&remote, &commit).github("push", "refs/heads/feature", payload);
    for args in [
        &["baseline", "rename", "menu", "title"][..],
        &["baseline", "drop", "menu", "--commit", "HEAD"],
    ] {
        on_branch.run(args).exits(2).says("only a run of the default branch");
    }
    baseline(&Job::checkout(&remote, &commit).dir, "rename menu title").exits(0);
    assert_eq!(listed(&remote), json!([["title", 1]]));
}

#[test]
fn a_kill_during_a_repair_leaves_the_old_state_or_the_new_one() {
    let large = format!("[{}1]", "16.25,".repeat(20_000));
    for store in STORES {
        let repo = repo(store);
        let kept = record(&repo, "a", &large);
        let extra = record(&repo, "a", "[1]");
        let started = Instant::now();
        baseline(&repo, &format!("drop a --commit {extra}")).exits(0);
        let whole = started.elapsed();
        let kill_after = |args: &[&str], eighths: u32| {
            let mut repair = repo.playcal(args).stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole * eighths / 8);
            repair.kill().unwrap();
            repair.wait().unwrap();
        };
        for eighths in [1, 2, 4, 6, 8] {
            let extra = record(&repo, "a", "[1]");
            kill_after(&["baseline", "drop", "a", "--commit", &extra], eighths);
            assert_eq!(commits(&repo, "a")[0], kept);
            baseline(&repo, &format!("drop a --commit {extra}"));

            kill_after(&["baseline", "rename", "a", "b"], eighths);
            let state = listed(&repo);
            assert!(state == json!([["a", 1]]) || state == json!([["b", 1]]), "{state}");
            baseline(&repo, "rename a b");
            baseline(&repo, "rename b a").exits(0);
        }
    }
}
