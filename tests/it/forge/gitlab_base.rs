//! The base of each kind of GitLab pipeline, on a shallow clone with no target branch.

use super::job::{Job, Pull, assert_selects, assert_selects_everything, edit, game};
use crate::sandbox::Sandbox;

fn branch_pipeline(game: &Sandbox, branch: &str, source: &str) -> Job {
    let mut job = Job::checkout(game, &game.git(&["rev-parse", branch])).gitlab(source);
    job.set("CI_COMMIT_BRANCH", branch);
    job
}

#[test]
fn a_merge_request_starts_from_its_diff_base() {
    let game = game();
    let pull = Pull::open(&game);
    let job = Job::checkout(&game, &pull.source).merge_request("detached", &pull);
    assert_selects(&job.plan(&[]), &pull.branch_point, &["Core.Tests"]);
}

#[test]
fn a_merged_result_starts_from_the_target() {
    let game = game();
    let pull = Pull::open(&game);
    let job = Job::checkout(&game, &pull.merge).merge_request("merged_result", &pull);
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn a_merge_train_includes_the_cars_ahead() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "-b", "train"]);
    edit(&game, "Ui");
    game.git(&["merge", "-q", "-m", "Car", "feature"]);
    let job =
        Job::checkout(&game, &game.git(&["rev-parse", "HEAD"])).merge_request("merge_train", &pull);
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests", "Ui.Tests"]);
}

#[test]
fn a_branch_starts_from_its_previous_tip_unless_it_is_new_or_under_review() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    edit(&game, "Ui");
    let whole_branch = ["Core.Tests", "Ui.Tests"];
    assert_selects(
        &branch_pipeline(&game, "feature", "push").plan(&[]),
        &pull.branch_point,
        &whole_branch,
    );

    let mut job = branch_pipeline(&game, "feature", "push");
    job.set("CI_COMMIT_BEFORE_SHA", &pull.source);
    assert_selects(&job.plan(&[]), &pull.source, &["Ui.Tests"]);
    job.set("CI_OPEN_MERGE_REQUESTS", "studio/game!7");
    assert_selects(&job.plan(&[]), &pull.branch_point, &whole_branch);
}

#[test]
fn a_forced_push_is_noticed_although_gitlab_does_not_say_so() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    game.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    let mut job = branch_pipeline(&game, "feature", "push");
    job.set("CI_COMMIT_BEFORE_SHA", &pull.source);
    assert_selects(&job.plan(&[]), &pull.branch_point, &["Core.Tests"]);
}

#[test]
fn the_default_branch_and_pipelines_with_no_change_select_everything() {
    let game = game();
    Pull::open(&game);
    for (branch, source, why) in [
        ("main", "push", "default branch"),
        ("feature", "schedule", "a scheduled pipeline"),
        ("feature", "web", "a manual pipeline"),
        ("feature", "trigger", "started by `trigger`"),
    ] {
        assert_selects_everything(&branch_pipeline(&game, branch, source).plan(&[]), why);
    }
}
