//! One comment per id, on both platforms.

use super::job::{Job, Pull, game};
use super::server::{BOTH, Fault, Flavour, Server};

const BROKEN: &[(&str, &str)] = &[("Breaks", "Expected 3 lives")];

fn marked(run: u64, text: &str) -> String {
    format!("<!-- playcal-ci v1 id=default run={run} -->\n{text}")
}

#[test]
fn is_created_then_left_alone_then_updated() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        job.run(&["ci"]).exits(0).says("Posted the comment");
        let first = server.only_comment();
        let (_, text) = first.body.split_once('\n').unwrap();
        assert_eq!(text.trim_end(), job.dir.read("playcal-out/comment.md").trim_end());

        job.as_run(101).run(&["ci"]).exits(0).says("up to date");
        assert_eq!(server.count("update"), 0);

        job.as_run(102).fail_tests(BROKEN).run(&["ci"]).exits(1).says("Updated the comment");
        let updated = server.only_comment();
        assert!(updated.id == first.id && updated.body.contains("Expected 3 lives"), "{updated:?}");
        assert_eq!(server.count("create"), 1);
    }
}

#[test]
fn each_id_has_its_own() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    for id in ["android", "android-2", "android"] {
        job.configure(&format!("report: {{ id: {id} }}")).run(&["ci"]).exits(0);
    }
    assert_eq!(server.state().comments.len(), 2);
    assert_eq!(server.count("update"), 0);
}

#[test]
fn is_found_on_a_later_page_among_look_alikes() {
    for server in BOTH.map(Server::start) {
        let (job, _) = Job::reviewing(&server);
        let chatter = || {
            for author in
                [Some("reviewer"), None, Some("other-app[bot]")].into_iter().cycle().take(110)
            {
                server.state().add(author, &marked(999, "pasted"));
            }
            server.state().add_own(&format!("Another tool quotes:\n{}", marked(1, "old")));
            server.state().add(Some("reviewer"), "hidden");
        };
        chatter();
        let own = server.state().add_own(&marked(1, "old")).id;
        chatter();
        let before = server.state().comments.clone();

        job.run(&["ci"]).exits(0).says("Updated the comment");
        let after = server.state().comments.clone();
        let changed = before.iter().zip(&after).filter(|(old, new)| old.body != new.body);
        assert_eq!(changed.map(|(old, _)| old.id).collect::<Vec<_>>(), [own]);
        assert_eq!((after.len(), server.count("list")), (before.len(), 3));
    }
}

#[test]
fn a_personal_token_finds_its_own_comment_and_not_the_bots() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = Job::reviewing(&server);
    server.state().add_own(&marked(1, "the bot's"));
    server.state().login = "build-account".to_owned();
    server.state().tells_login = true;
    server.state().add_own(&marked(1, "old"));
    job.run(&["ci"]).exits(0).says("Updated the comment");
    let comments = server.state().comments.clone();
    assert!(comments[0].body.ends_with("the bot's") && !comments[1].body.ends_with("old"));
}

#[test]
fn an_apps_token_keeps_one_comment_although_it_cannot_tell_its_name() {
    let server = Server::start(Flavour::GitHub);
    server.state().login = "studio-app[bot]".to_owned();
    let (mut job, _) = Job::reviewing(&server);
    server.fail("create", Fault::LoseAnswer);
    job.run(&["ci"]).exits(0);
    let first = server.only_comment();
    job.as_run(101).fail_tests(BROKEN).run(&["ci"]).exits(1);
    assert!(server.only_comment().id == first.id && server.only_comment().body.contains("Breaks"));

    let created = server.count("create");
    job.as_run(102)
        .set("PLAYCAL_COMMENT_AUTHOR", "studio-app[bot]")
        .fail_tests(&[])
        .run(&["ci"])
        .exits(0);
    assert!(server.count("create") == created && !server.only_comment().body.contains("Breaks"));
}

#[test]
fn an_older_run_does_not_overwrite_a_newer_one() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        job.as_run(1000).run(&["ci"]).exits(0);
        job.as_run(999).fail_tests(BROKEN).run(&["ci"]).exits(1).says("a newer run");
        assert!(!server.only_comment().body.contains("Breaks"));
        // A repeat of the newest run has the word.
        job.as_run(1000).run(&["ci"]).exits(1);
        assert!(server.only_comment().body.contains("Breaks"));
    }
}

#[test]
fn a_race_leaves_one_comment_with_the_newer_runs_text() {
    for server in BOTH.map(Server::start) {
        let (job, _) = Job::reviewing(&server);
        for (rival_run, rival_wins) in [(99, false), (101, true)] {
            server.state().comments.clear();
            server.fail("create", Fault::Rival(marked(rival_run, "rival")));
            job.run(&["ci"]).exits(0);
            assert_eq!(server.only_comment().body.ends_with("rival"), rival_wins);
        }
    }
}

#[test]
fn duplicates_from_an_earlier_race_are_merged_into_the_oldest() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = Job::reviewing(&server);
    let ids = [(98, "old"), (105, "newest"), (99, "older")]
        .map(|(run, text)| server.state().add_own(&marked(run, text)).id);
    job.run(&["ci"]).exits(0);
    let left = server.only_comment();
    assert_eq!((left.id, left.body), (ids[0], marked(105, "newest")));
}

#[test]
fn problems_is_silent_when_green_but_corrects_an_earlier_red() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        job.configure("report: { comment: problems }").run(&["ci"]).exits(0);
        assert_eq!(server.count("create"), 0);
        job.as_run(101).fail_tests(BROKEN).run(&["ci"]).exits(1);
        assert!(server.only_comment().body.contains("Breaks"));
        job.as_run(102).fail_tests(&[]).run(&["ci"]).exits(0);
        assert!(!server.only_comment().body.contains("Breaks"));
    }
}

#[test]
fn problems_starts_no_comment_for_a_commit_that_has_been_replaced() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, pull) = Job::reviewing(&server);
    job.configure("report: { comment: problems }").fail_tests(BROKEN);
    for (head, comments) in [(pull.target, 0), (pull.source, 1)] {
        server.state().pulls = vec![serde_json::json!({ "number": 7, "head": { "sha": head } })];
        job.run(&["ci"]).exits(1);
        assert_eq!(server.state().comments.len(), comments);
    }
}

#[test]
fn never_and_a_dry_run_send_nothing() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    job.configure("report: { comment: never }").run(&["ci"]).exits(0);
    job.dir.remove("../output").remove("../summary");
    job.configure("")
        .run(&["ci", "--dry-run"])
        .exits(0)
        .says("would keep this comment on studio/game#7");
    assert!(server.state().log.is_empty());
    assert!(!job.dir.path("../output").exists() && !job.dir.path("../summary").exists());
}

#[test]
fn a_gitlab_branch_pipeline_writes_to_its_open_merge_request() {
    let (server, game) = (Server::start(Flavour::GitLab), game());
    let pull = Pull::open(&game);
    let mut job = Job::checkout(&game, &pull.source).gitlab("push");
    job.connect(&server).set("CI_COMMIT_BRANCH", "feature").run(&["ci"]).exits(0);
    assert!(server.state().log.is_empty());
    job.set("CI_OPEN_MERGE_REQUESTS", "studio/game!7,studio/game!9").run(&["ci"]).exits(0);
    server.only_comment();
    assert!(server.state().log[0].1.contains("/projects/studio%2Fgame/merge_requests/7/"));
}
