//! What tests print, and what templates say, stays text in the comment and the log.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::job::Job;
use super::server::{Answer, BOTH, Fault, Flavour, Server, TOKEN};

const NASTY: &str = "@everyone @studio/leads\n/close\n```\n/merge\n</details> @all\n  ::add-mask::x\nsee ##[error]y\n<!-- playcal-ci v1 id=other -->";

/// The text in which a platform looks for mentions: all that is not code.
fn prose(markdown: &str) -> String {
    let (mut prose, mut in_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !in_code => {
                prose.push_str(&text)
            }
            _ => prose.push('\n'),
        }
    }
    prose
}

#[test]
fn a_test_mentions_nobody_and_issues_no_command() {
    let mention = regex::Regex::new(r"(^|\W)(@|&#64;|&commat;)\w").unwrap();
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        let run = job.fail_tests(&[(NASTY, NASTY)]).run(&["ci"]).exits(1);
        let body = server.only_comment().body;
        assert!(body.contains("everyone") && !mention.is_match(&prose(&body)), "{body}");
        if server.flavour == Flavour::GitLab {
            assert!(!body.lines().any(|line| line.trim_start().starts_with('/')), "{body}");
        }
        let log = run.stdout + &run.stderr;
        let commands: Vec<&str> =
            log.lines().filter(|line| line.trim_start().starts_with("::")).collect();
        assert_eq!(commands.len(), usize::from(server.flavour == Flavour::GitHub), "{log}");
        assert!(
            commands.iter().all(|line| line.starts_with("::error ")) && !log.contains("##["),
            "{log}"
        );
    }
}

#[test]
fn a_template_runs_no_quick_action() {
    let server = Server::start(Flavour::GitLab);
    let (mut job, _) = Job::reviewing(&server);
    job.dir.write("note.j2", "/approve\nDone\n\r/merge\n");
    job.configure("report: { template: note.j2 }").run(&["ci"]).exits(0);
    let body = server.only_comment().body;
    assert!(body.contains("/approve") && !body.lines().any(|line| line.starts_with('/')), "{body}");
}

#[test]
fn thousands_of_failures_are_trimmed_to_each_limit_and_stay_markdown() {
    let message = "Expected: ünïcödé ✓ ``` but was\n".repeat(20);
    let names: Vec<String> =
        (0..2000).map(|number| format!("Case{number}{}", "x".repeat(100))).collect();
    let failures: Vec<(&str, &str)> =
        names.iter().map(|name| (name.as_str(), message.as_str())).collect();
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    let earlier = "x".repeat(1_040_000);
    job.dir.write("../summary", &earlier);
    job.fail_tests(&failures).run(&["ci"]).exits(1).says("Posted the comment");

    let (body, summary) = (server.only_comment().body, job.dir.read("../summary"));
    assert!(body.len() <= 65_000 && summary.len() <= 1_048_576);
    for markdown in [&body, &summary[earlier.len()..]] {
        assert!(
            markdown.replace(',', "").contains("2000") && markdown.contains("Case0"),
            "{markdown}"
        );
        // An open fence or fold would swallow this.
        let after = prose(&format!("{markdown}\n\nThe end"));
        assert!(after.contains("The end"));
        assert_eq!(after.matches("<details").count(), after.matches("</details>").count());
    }
}

#[test]
fn the_token_reaches_no_log_report_or_comment() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        job.fail_tests(&[(TOKEN, &format!("Authorization: {TOKEN}"))]).run(&["ci"]).exits(1);
        server.fail("list", Fault::Answer(Answer::error(400, &format!("{TOKEN} is odd"))));
        let run = job.run(&["ci", "--verbose"]).exits(1).says("*** is odd");

        let mut texts = vec![
            ("comment".into(), server.only_comment().body),
            ("log".into(), run.stdout + &run.stderr),
        ];
        let files = std::fs::read_dir(job.dir.path("playcal-out"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let files = files.chain([job.dir.path("../summary")]).filter(|file| file.is_file());
        texts.extend(files.map(|file| (file.clone(), std::fs::read_to_string(file).unwrap())));
        for (place, text) in texts {
            assert!(!text.replace('\\', "").contains(TOKEN), "{place:?} holds the token");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_configured_command_gets_no_token() {
    for server in BOTH.map(Server::start) {
        let (job, _) = Job::reviewing(&server);
        let script = r#"env > seen; cp results.xml "$PLAYCAL_RESULTS""#;
        job.dir.write("playcal.yml", format!("tests: {{ command: [sh, -c, '{script}'] }}"));
        job.run(&["ci"]).exits(0);
        let seen = job.dir.read("seen");
        assert!(seen.contains("PLAYCAL_MODE=EditMode") && !seen.contains(TOKEN), "{seen}");
    }
}
