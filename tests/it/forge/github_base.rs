//! The base of each GitHub event, on the default checkout.

use serde_json::{Value, json};

use super::job::{Job, Pull, assert_selects, assert_selects_everything, edit, game};
use crate::sandbox::Sandbox;

fn pull_request(game: &Sandbox, pull: &Pull, commit: &str) -> Job {
    let mut job =
        Job::checkout(game, commit).github("pull_request", "refs/pull/7/merge", pull.payload());
    job.set("GITHUB_SHA", &pull.merge);
    job
}

fn push(game: &Sandbox, branch: &str, payload: Value) -> Job {
    let tip = game.git(&["rev-parse", branch]);
    Job::checkout(game, &tip).github("push", &format!("refs/heads/{branch}"), payload)
}

#[test]
fn a_pull_request_starts_from_the_merges_first_parent_not_the_payloads_stale_base() {
    let game = game();
    let pull = Pull::open(&game);
    let job = pull_request(&game, &pull, &pull.merge);
    // Unity dirties the working tree.
    job.dir.write("Assets/Ui/Ui.cs", "// rewritten by the editor");
    let plan = job.plan(&[]);
    assert_selects(&plan, &pull.target, &["Core.Tests"]);
    assert_eq!((&plan["head"], &plan["warnings"]), (&json!(pull.merge), &json!([])));
    let commits = job.dir.git(&["rev-list", "--count", &pull.target]);
    assert_eq!(commits, "1", "only the base itself is fetched");
}

#[test]
fn a_broken_payload_costs_nothing_that_the_commit_tells() {
    let game = game();
    let pull = Pull::open(&game);
    let job = pull_request(&game, &pull, &pull.merge);
    job.dir.write("../event.json", "{\"pull_request\": [");
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn a_merge_of_an_older_head_is_judged_with_a_warning() {
    let game = game();
    let mut pull = Pull::open(&game);
    pull.source = "1".repeat(40);
    let plan = pull_request(&game, &pull, &pull.merge).plan(&[]);
    assert_selects(&plan, &pull.target, &["Core.Tests"]);
    assert!(plan["warnings"].to_string().contains("head is 1111111"), "{plan:#}");
}

#[test]
fn a_checkout_of_the_head_is_deepened_to_the_merge_base() {
    let game = game();
    let pull = Pull::open(&game);
    for _ in 0..40 {
        game.git(&["commit", "-q", "--allow-empty", "-m", "More"]);
    }
    let plan = pull_request(&game, &pull, &pull.source).plan(&[]);
    assert_selects(&plan, &pull.branch_point, &["Core.Tests"]);
}

#[test]
fn a_head_that_merged_its_target_is_not_taken_for_the_trial_merge() {
    let game = game();
    let mut pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    game.git(&["merge", "-q", "-m", "Catch up", "main"]);
    pull.source = game.git(&["rev-parse", "HEAD"]);
    let plan = pull_request(&game, &pull, &pull.source).plan(&[]);
    assert_selects(&plan, &pull.target, &["Core.Tests"]);
}

#[test]
fn pull_request_target_on_the_default_branchs_tip_is_not_an_empty_change() {
    let game = game();
    let pull = Pull::open(&game);
    let job = Job::checkout(&game, &pull.target).github(
        "pull_request_target",
        "refs/heads/main",
        pull.payload(),
    );
    assert_selects_everything(&job.plan(&[]), "already part of its base");
    job.run(&["ci"]).exits(2).says("not the pull request");
}

#[test]
fn a_base_that_cannot_be_fetched_selects_everything_and_names_the_fix() {
    let game = game();
    let pull = Pull::open(&game);
    let job = pull_request(&game, &pull, &pull.merge);
    drop(game);
    let plan = job.plan(&[]);
    assert_selects_everything(&plan, "`git fetch` failed");
    assert!(plan["warnings"].to_string().contains("fetch-depth: 0"), "{plan:#}");
}

#[test]
fn a_server_that_hands_out_only_tips_still_gives_the_base() {
    let game = game();
    let pull = Pull::open(&game);
    edit(&game, "Ui");
    let job = pull_request(&game, &pull, &pull.merge);
    job.dir.git(&["config", "protocol.version", "0"]);
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn a_complete_clone_is_not_made_shallow() {
    let game = game();
    let pull = Pull::open(&game);
    let job = Job::checkout_with(&game, &pull.source, &[], &[]).github(
        "pull_request",
        "refs/pull/7/merge",
        pull.payload(),
    );
    assert_selects(&job.plan(&[]), &pull.branch_point, &["Core.Tests"]);
    assert_eq!(job.dir.git(&["rev-parse", "--is-shallow-repository"]), "false");
}

#[test]
fn a_dry_run_fetches_nothing() {
    let game = game();
    let pull = Pull::open(&game);
    let job = pull_request(&game, &pull, &pull.merge);
    let before = job.dir.git(&["count-objects", "-v"]);
    let report = job.run(&["ci", "--dry-run", "--json"]).exits(0).json();
    assert_selects_everything(&report["affected"], "a dry run fetches nothing");
    assert_eq!(job.dir.git(&["count-objects", "-v"]), before);
}

#[test]
fn a_push_starts_from_the_previous_tip() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    edit(&game, "Ui");
    edit(&game, "Save");
    let job = push(&game, "feature", json!({ "before": pull.source, "forced": false }));
    assert_selects(&job.plan(&[]), &pull.source, &["Save.Tests", "Ui.Tests"]);
}

#[test]
fn a_new_or_forced_branch_starts_from_where_it_left_the_default_branch() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    // The same files as the discarded commit, so a diff against that one would be empty.
    game.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    for payload in [
        json!({ "before": "0".repeat(40), "created": true, "forced": false }),
        json!({ "before": pull.source, "forced": true }),
        json!({ "before": "1".repeat(40), "forced": false }),
    ] {
        assert_selects(
            &push(&game, "feature", payload).plan(&[]),
            &pull.branch_point,
            &["Core.Tests"],
        );
    }
}

#[test]
fn a_new_branch_with_no_commit_of_its_own_selects_everything() {
    let game = game();
    game.git(&["branch", "release"]);
    let job = push(&game, "release", json!({ "before": "0".repeat(40) }));
    assert_selects_everything(&job.plan(&[]), "already part of its base");
}

#[test]
fn the_default_branch_selects_everything_unless_the_config_says_otherwise() {
    let game = game();
    let pull = Pull::open(&game);
    let job = push(&game, "main", json!({ "before": pull.branch_point, "forced": false }));
    assert_selects_everything(&job.plan(&[]), "default branch");
    assert_selects_everything(&job.plan(&["--base", "origin/main"]), "already part of its base");

    let config = "affected: { default_branch: affected }";
    job.dir.write("playcal.yml", config);
    assert_selects(&job.plan(&[]), &pull.branch_point, &["Save.Tests"]);
    let forced = push(&game, "main", json!({ "before": pull.source, "forced": true }));
    forced.dir.write("playcal.yml", config);
    assert_selects_everything(&forced.plan(&[]), "previous commit is gone");
}

#[test]
fn a_merge_group_starts_from_its_base() {
    let game = game();
    let pull = Pull::open(&game);
    let payload = json!({ "merge_group": { "base_sha": pull.target, "head_sha": pull.merge } });
    let job = Job::checkout(&game, &pull.merge).github(
        "merge_group",
        "refs/heads/gh-readonly-queue/main/pr-7",
        payload,
    );
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn the_entries_ahead_in_a_merge_queue_count_as_changed() {
    let game = game();
    let main = game.git(&["rev-parse", "HEAD"]);
    game.git(&["checkout", "-q", "-b", "queue"]);
    let (ahead, head) = (edit(&game, "Save"), edit(&game, "Core"));
    let payload = json!({ "merge_group": { "base_sha": ahead, "base_ref": "refs/heads/main" } });
    let job = Job::checkout(&game, &head).github("merge_group", "refs/heads/queue", payload);
    assert_selects(&job.plan(&[]), &main, &["Core.Tests", "Save.Tests"]);
}

#[test]
fn runs_with_no_change_of_their_own_select_everything_and_say_why() {
    let game = game();
    let pull = Pull::open(&game);
    for (event, git_ref, why) in [
        ("workflow_dispatch", "refs/heads/feature", "a manual run"),
        ("schedule", "refs/heads/main", "default branch"),
        ("push", "refs/tags/v1", "a run for a tag"),
        ("issue_comment", "refs/heads/main", "the issue_comment event"),
    ] {
        let job = Job::checkout(&game, &pull.source).github(event, git_ref, json!({}));
        assert_selects_everything(&job.plan(&[]), why);
    }
}

#[test]
fn a_named_base_is_fetched_whatever_kind_of_name_it_has() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["tag", "-a", "-m", "One", "v1", &pull.branch_point]);
    let job = || {
        Job::checkout(&game, &pull.source).github(
            "workflow_dispatch",
            "refs/heads/feature",
            json!({}),
        )
    };
    for name in [
        "main",
        "origin/main",
        "v1",
        "HEAD~1",
        "origin/main^",
        &pull.target,
        &pull.branch_point[..12],
    ] {
        assert_selects(&job().plan(&["--base", name]), &pull.branch_point, &["Core.Tests"]);
    }
    assert_selects_everything(&job().plan(&["--base", "absent"]), "merge base with absent");
}
