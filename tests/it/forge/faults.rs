//! When the platform refuses, fails or hangs, the verdict stands and the warning names the fix.

use std::time::{Duration, Instant};

use serde_json::json;

use super::job::Job;
use super::server::{Answer, BOTH, Fault, Flavour, Server, TOKEN, too_long};

fn forbidden() -> Fault {
    Fault::Answer(Answer::error(403, "Resource not accessible by integration"))
}

#[test]
fn a_fork_keeps_its_verdict_and_summary_and_is_told_about_publish() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, pull) = Job::reviewing(&server);
    let mut payload = pull.payload();
    payload["pull_request"]["head"]["repo"] = json!(null);
    job.dir.write("../event.json", payload.to_string());

    server.fail("create", forbidden());
    job.run(&["ci"]).exits(0).says("::warning title=playcal-ci::").says("playcal-ci publish");
    assert!(job.dir.read("playcal-out/report.json").contains("playcal-ci publish"));
    assert!(job.dir.read("../summary").contains("Core.Tests"));
    server.fail("create", forbidden());
    job.fail_tests(&[("Breaks", "no")]).run(&["ci"]).exits(1);
    assert_eq!(server.count("create"), 2, "a refusal is not retried");
}

#[test]
fn comment_required_makes_a_refusal_exit_4_unless_a_gate_failed() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    server.fail("create", forbidden()).fail("create", forbidden());
    job.configure("report: { comment_required: true }");
    let report = job.run(&["ci", "--json"]).exits(4).says("pull-requests: write").json();
    assert_eq!((&report["ok"], &report["exit_code"]), (&json!(false), &json!(4)));
    assert_eq!(job.outputs()["verdict"], "error");
    job.fail_tests(&[("Breaks", "no")]).run(&["ci"]).exits(1);
}

#[test]
fn a_missing_or_unusable_token_or_address_sends_nothing() {
    for (flavour, name, value, fix) in [
        (Flavour::GitHub, "GITHUB_TOKEN", "", "GITHUB_TOKEN: ${{ github.token }}"),
        (Flavour::GitHub, "GITHUB_TOKEN", "two\nlines", "no spaces or line breaks"),
        (Flavour::GitHub, "GITHUB_API_URL", "", "GITHUB_API_URL is not set"),
        (Flavour::GitLab, "GITLAB_TOKEN", "", "The job token cannot write notes"),
        (Flavour::GitLab, "CI_API_V4_URL", "no address", "CI_API_V4_URL is not set"),
    ] {
        let server = Server::start(flavour);
        let (mut job, _) = Job::reviewing(&server);
        // Should a default address ever creep in, the request ends up here, in the log.
        job.set("HTTPS_PROXY", server.origin());
        job.set(name, value).run(&["ci"]).exits(0).says(fix);
        assert!(server.state().log.is_empty());
    }
}

#[test]
fn a_token_with_a_line_end_works_and_a_wrong_one_is_named() {
    for (flavour, name) in [(Flavour::GitHub, "GITHUB_TOKEN"), (Flavour::GitLab, "GITLAB_TOKEN")] {
        let server = Server::start(flavour);
        let (mut job, _) = Job::reviewing(&server);
        job.set(name, "an-expired-token").run(&["ci"]).exits(0).says("401 Unauthorized").says(name);
        job.set(name, format!("{TOKEN}\n")).run(&["ci"]).exits(0);
        server.only_comment();
    }
}

#[test]
fn a_write_that_landed_behind_a_502_is_not_repeated() {
    for server in BOTH.map(Server::start) {
        let (job, _) = Job::reviewing(&server);
        server.fail("create", Fault::LoseAnswer);
        job.run(&["ci"]).exits(0).says("Posted the comment");
        server.only_comment();
        assert_eq!(server.count("create"), 1);
    }
}

#[test]
fn a_write_that_did_not_land_is_repeated_after_listing_again() {
    let server = Server::start(Flavour::GitLab);
    let (job, _) = Job::reviewing(&server);
    server.fail("create", Fault::Answer(Answer::new(503, "")));
    job.run(&["ci"]).exits(0);
    server.only_comment();
    let kinds: Vec<&str> = server.state().log.iter().map(|(kind, _)| *kind).collect();
    assert_eq!(kinds, ["list", "create", "list", "create", "list"]);
}

#[test]
fn a_comment_that_is_deleted_under_an_update_is_created_again() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        job.run(&["ci"]).exits(0);
        server.fail("update", Fault::Wipe);
        job.fail_tests(&[("Breaks", "no")]).run(&["ci"]).exits(1);
        assert!(server.only_comment().body.contains("Breaks"));
    }
}

#[test]
fn retry_after_is_obeyed() {
    for (flavour, status) in [(Flavour::GitHub, 403), (Flavour::GitLab, 429)] {
        let server = Server::start(flavour);
        let (job, _) = Job::reviewing(&server);
        server.fail(
            "create",
            Fault::Answer(Answer::error(status, "Slow down").with("Retry-After", 1)),
        );
        let start = Instant::now();
        job.run(&["ci"]).exits(0).says("again in 1 s");
        assert!(start.elapsed() >= Duration::from_secs(1));
        server.only_comment();
    }
}

#[test]
fn answers_that_no_retry_would_change_end_in_a_warning() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = Job::reviewing(&server);
    for (kind, answer, warning) in [
        ("create", too_long(), "Validation Failed: Body is too long"),
        ("list", Answer::error(429, "Limit").with("Retry-After", 3600), "asks to wait 3600 s"),
        ("list", Answer::new(200, "<html>Sign in</html>"), "not the API's JSON"),
        ("list", Answer::error(404, "Not Found"), "pull-requests: write"),
    ] {
        server.fail(kind, Fault::Answer(answer));
        job.run(&["ci"]).exits(0).says(warning);
        assert!(server.state().comments.is_empty());
    }
}

#[test]
fn an_outage_gets_a_bounded_number_of_tries() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = Job::reviewing(&server);
    for _ in 0..20 {
        server.fail("list", Fault::Answer(Answer::new(500, "")));
    }
    job.run(&["ci"]).exits(0).says("500 Internal Server Error");
    assert_eq!(server.count("list"), 5);
}

#[test]
fn a_server_that_hangs_is_given_up_on() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        server.fail("list", Fault::Hang).fail("list", Fault::Hang);
        job.set("PLAYCAL_HTTP_TIMEOUT", 0.3)
            .run(&["ci"])
            .exits(0)
            .says("did not answer within 0.3 s");
    }
}

#[test]
fn pages_without_end_are_refused() {
    let server = Server::start(Flavour::GitLab);
    let (job, _) = Job::reviewing(&server);
    for _ in 0..300 {
        server.fail("list", Fault::Answer(Answer::new(200, "[]").with("X-Next-Page", 2)));
    }
    job.run(&["ci"]).exits(0).says("limit of 200 pages");
    assert_eq!((server.count("list"), server.count("create")), (200, 0));
}

#[test]
fn the_token_follows_no_redirect_to_another_server() {
    for flavour in BOTH {
        let (server, other) = (Server::start(flavour), Server::start(flavour));
        let (job, _) = Job::reviewing(&server);
        server.fail("list", Fault::Answer(Answer::new(302, "").with("Location", other.url())));
        job.run(&["ci"]).exits(0).says("302 Found");
        assert!(other.state().log.is_empty());
    }
}

#[test]
fn a_proxy_is_used_unless_no_proxy_says_otherwise() {
    for flavour in BOTH {
        let (server, proxy) = (Server::start(flavour), Server::start(flavour));
        let (mut job, _) = Job::reviewing(&server);
        job.set("HTTP_PROXY", proxy.origin()).run(&["ci"]).exits(0);
        assert!(proxy.state().log[0].1.starts_with(&server.url()) && server.state().log.is_empty());
        job.set("NO_PROXY", "127.0.0.1").run(&["ci"]).exits(0);
        server.only_comment();
    }
}

#[test]
fn a_container_with_no_certificates_still_reaches_a_plain_server() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    let nowhere = job.dir.path("absent");
    job.set("SSL_CERT_FILE", nowhere.display())
        .set("SSL_CERT_DIR", nowhere.display())
        .run(&["ci"])
        .exits(0);
    server.only_comment();
}
