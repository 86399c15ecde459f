//! `publish` in a trusted job, with a report that a fork made.

use serde_json::{Value, json};

use super::job::{Job, Pull};
use super::server::{Answer, Fault, Flavour, Server};
use crate::sandbox::Outcome;

const REPORT: &str = "playcal-out/report.json";

/// A `workflow_run` job that holds the report of a fork's failed run.
fn trusted_job(server: &Server) -> (Job, Pull) {
    let (mut job, pull) = Job::reviewing(server);
    job.set("GITHUB_TOKEN", "").fail_tests(&[("Breaks", "no")]).run(&["ci"]).exits(1);
    let payload = json!({ "workflow_run": {
        "id": 100,
        "event": "pull_request",
        "head_sha": pull.source,
        "head_branch": "fix/#1",
        "head_repository": { "full_name": "guest/game" },
        "pull_requests": [],
    }});
    let mut job = job.github("workflow_run", "refs/heads/main", payload);
    job.connect(server).as_run(500);
    server.state().pulls = vec![
        open_pull(5, &pull.target, "guest/game"),
        open_pull(6, &pull.source, "somebody/game"),
        open_pull(7, &pull.source, "guest/game"),
    ];
    (job, pull)
}

fn open_pull(number: u64, head: &str, repository: &str) -> Value {
    json!({ "number": number, "head": { "sha": head, "repo": { "full_name": repository } } })
}

fn publish_changed(job: &Job, change: impl FnOnce(&mut Value)) -> Outcome {
    let mut report: Value = serde_json::from_str(&job.dir.read(REPORT)).unwrap();
    change(&mut report);
    job.dir.write("changed.json", report.to_string());
    job.run(&["publish", "changed.json", "--json"])
}

#[test]
fn posts_a_failed_report_under_its_own_runs_number_and_succeeds() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = trusted_job(&server);
    assert_eq!(job.run(&["publish", REPORT, "--json"]).exits(0).json()["comment"], "created");
    let body = server.only_comment().body;
    assert!(body.contains("Breaks") && body.contains(" run=100 "), "{body}");
    assert!(!body.contains("GITHUB_TOKEN"), "the fork's warning about the comment is out of date");
    assert_eq!(job.run(&["publish", REPORT, "--json"]).exits(0).json()["comment"], "unchanged");
}

#[test]
fn the_pull_request_is_found_by_its_head_whatever_number_the_report_claims() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = trusted_job(&server);
    for claimed in [5, 6, 404] {
        server.state().comments.clear();
        publish_changed(&job, |report| report["pull_request"]["number"] = json!(claimed)).exits(0);
        server.only_comment();
    }
    let log = server.state().log.clone();
    assert!(log.iter().any(|(_, url)| url.ends_with("&head=guest:fix%2F%231")), "{log:#?}");
}

#[test]
fn a_pull_request_that_has_moved_on_gets_no_comment() {
    let server = Server::start(Flavour::GitHub);
    let (job, pull) = trusted_job(&server);
    server.state().pulls = vec![open_pull(7, &pull.target, "guest/game")];
    assert_eq!(job.run(&["publish", REPORT, "--json"]).exits(0).json()["comment"], "superseded");
    assert_eq!(server.count("create"), 0);
}

#[test]
fn a_report_that_does_not_hold_up_is_refused_before_any_request() {
    let server = Server::start(Flavour::GitHub);
    let (job, pull) = trusted_job(&server);
    for (pointer, value, code) in [
        ("/pull_request/head", json!(pull.target), "PLAYCAL_E_REPORT"),
        ("/pull_request", json!(null), "PLAYCAL_E_REPORT"),
        ("/id", json!("a --> @everyone"), "PLAYCAL_E_REPORT"),
        ("/findings", json!("none"), "PLAYCAL_E_REPORT"),
        ("/version", json!(99), "PLAYCAL_E_FORMAT_VERSION"),
    ] {
        publish_changed(&job, |report| *report.pointer_mut(pointer).unwrap() = value)
            .exits(2)
            .says(code);
    }
    job.dir.write("deep.json", "[".repeat(100_000));
    job.run(&["publish", "deep.json"]).exits(2).says("PLAYCAL_E_REPORT");
    assert!(server.state().log.is_empty());
}

#[test]
fn no_string_of_a_report_becomes_markup() {
    fn strings(value: &mut Value, pointer: &str, pointers: &mut Vec<String>) {
        match value {
            Value::String(_) => pointers.push(pointer.to_owned()),
            Value::Array(items) => items
                .iter_mut()
                .take(1)
                .for_each(|item| strings(item, &format!("{pointer}/0"), pointers)),
            Value::Object(fields) => fields
                .iter_mut()
                .for_each(|(key, field)| strings(field, &format!("{pointer}/{key}"), pointers)),
            _ => {}
        }
    }
    let server = Server::start(Flavour::GitHub);
    let (job, _) = trusted_job(&server);
    let mut report: Value = serde_json::from_str(&job.dir.read(REPORT)).unwrap();
    report["run_url"] = json!("");
    let mut pointers = Vec::new();
    strings(&mut report, "", &mut pointers);
    let mut rendered = 0;
    for pointer in pointers {
        let mut report = report.clone();
        *report.pointer_mut(&pointer).unwrap() = json!("`)<img src=x>\n```\n[a](//elsewhere) é");
        job.dir.write("changed.json", report.to_string());
        let run = job.run(&["publish", "changed.json", "--dry-run"]);
        assert!(matches!(run.code, Some(0 | 2)), "{pointer}: {run:?}");
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&run.stdout));
        assert!(!html.contains("<img") && !html.contains("<a "), "{pointer}: {html}");
        rendered += usize::from(html.contains("elsewhere"));
    }
    assert!(rendered >= 3 && server.state().log.is_empty());
}

#[test]
fn a_refusal_is_a_warning_unless_the_trusted_config_requires_the_comment() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = trusted_job(&server);
    let refusal = Fault::Answer(Answer::error(403, "Resource not accessible by integration"));
    server.fail("create", refusal.clone()).fail("create", refusal);
    job.run(&["publish", REPORT]).exits(0).says("pull-requests: write");
    job.configure("report: { comment_required: true }").run(&["publish", REPORT]).exits(4);
}

#[test]
fn a_later_job_of_the_same_pipeline_can_hold_the_token() {
    let server = Server::start(Flavour::GitLab);
    let (mut job, pull) = Job::reviewing(&server);
    job.set("GITLAB_TOKEN", "").run(&["ci"]).exits(0);
    job.connect(&server).run(&["publish", REPORT]).exits(0);
    server.only_comment();
    job.set("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", &pull.target).run(&["publish", REPORT]).exits(2);
    job.dir.run(&["publish", REPORT]).exits(2).says("no pull request");
}
