//! No verdict hides a failure of the same run, or outlives a run that could not make a new one.

use super::job::Job;
use super::server::{Answer, BOTH, Fault, Flavour, Server};

const BROKEN: &[(&str, &str)] = &[("Breaks", "Expected 3 lives")];

/// Makes `job` the leg `index` of a matrix, as the action and GitLab's runner describe one.
fn as_leg(job: &mut Job, index: u32, attempt: u32) -> &mut Job {
    job.set("GITHUB_JOB", "test")
        .set("PLAYCAL_MATRIX_INDEX", index)
        .set("GITHUB_RUN_ATTEMPT", attempt)
        .set("CI_JOB_NAME", format!("test: [{index}]"))
}

fn shows_failure(server: &Server) -> bool {
    server.only_comment().body.contains("Breaks")
}

#[test]
fn a_failed_leg_stays_until_that_leg_itself_passes() {
    for server in BOTH.map(Server::start) {
        let (mut job, _) = Job::reviewing(&server);
        as_leg(&mut job, 0, 1).fail_tests(BROKEN).run(&["ci"]).exits(1);
        for attempt in [1, 2] {
            as_leg(&mut job, 1, attempt).fail_tests(&[]).run(&["ci"]).exits(0).says("--report-id");
            assert!(shows_failure(&server));
        }
        as_leg(&mut job, 0, 3).run(&["ci"]).exits(0);
        assert!(!shows_failure(&server));
    }
}

#[test]
fn without_the_action_the_attempt_tells_another_leg_from_a_re_run() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    job.set("GITHUB_RUN_ATTEMPT", 1).as_run(99).fail_tests(BROKEN).run(&["ci"]).exits(1);
    // The text is the same as the last run's, and must count as this run's all the same.
    job.as_run(100).run(&["ci"]).exits(1);
    job.fail_tests(&[]).run(&["ci"]).exits(0);
    assert!(shows_failure(&server));
    job.set("GITHUB_RUN_ATTEMPT", 2).run(&["ci"]).exits(0);
    assert!(!shows_failure(&server));
}

#[test]
fn the_flag_gives_each_leg_its_own_comment() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    job.configure("report: { id: shared }");
    job.fail_tests(BROKEN).run(&["ci", "--report-id", "android"]).exits(1);
    job.fail_tests(&[]).run(&["ci", "--report-id", "ios"]).exits(0);
    let bodies: Vec<String> = server.state().comments.iter().map(|it| it.body.clone()).collect();
    assert!(bodies[0].contains("id=android ") && bodies[0].contains("Breaks"), "{bodies:?}");
    assert!(bodies[1].contains("id=ios ") && !bodies[1].contains("Breaks"), "{bodies:?}");
    job.run(&["ci", "--report-id", "a -->"]).exits(2).says("is not a name");
}

#[test]
fn a_broken_config_replaces_the_last_pass_and_starts_no_comment() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    let report = "report:\n  id: android\n  out: reports\n";
    job.configure(&format!("{report}tets: 1")).run(&["ci"]).exits(2);
    assert!(server.state().comments.is_empty());
    let faults = ["tets: 1", "perf: [", "  template: gone.j2", "  coment: never"];
    for (fault, run) in faults.into_iter().zip((200..).step_by(2)) {
        job.as_run(run).configure(report).run(&["ci"]).exits(0);
        job.as_run(run + 1).configure(&format!("{report}{fault}")).run(&["ci"]).exits(2);
        assert!(server.only_comment().body.contains("state=failed"), "{fault}");
        assert!(job.dir.read("reports/report.json").contains(r#""verdict": "error""#), "{fault}");
    }
}

#[cfg(unix)]
#[test]
fn a_killed_run_leaves_neither_the_last_report_nor_its_comment() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    job.run(&["ci"]).exits(0);
    // The command's parent is playcal-ci.
    job.dir.write("playcal.yml", "tests: { command: [sh, -c, 'kill -9 $PPID'] }");
    assert_eq!(job.as_run(101).run(&["ci"]).code, None);
    assert!(server.only_comment().body.contains("**Running:**"));
    for file in ["report.json", "junit.xml", "comment.md", "report.html"] {
        assert!(!job.dir.path("playcal-out").join(file).exists(), "{file}");
    }
}

#[test]
fn a_locked_conversation_is_not_blamed_on_permissions() {
    let server = Server::start(Flavour::GitHub);
    let (job, _) = Job::reviewing(&server);
    let locked = Answer::error(403, "Unable to create comment because issue is locked.");
    server.fail("create", Fault::Answer(locked));
    let outcome = job.run(&["ci"]).exits(0).says("Unlock it");
    assert!(!outcome.stderr.contains("permissions"));
}

#[test]
fn a_plan_that_was_made_with_other_selection_settings_is_refused() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    let ci = ["ci", "--plan", "../plan/plan.json"];
    job.run(&["affected", "--out", "../plan"]).exits(0);
    for (setting, key) in [
        ("affected: { run_all: ['Assets/Core/**'] }", "affected.run_all"),
        ("affected: { rules: [{ paths: [Assets], select: [Ui.Tests] }] }", "affected.rules"),
        ("perf: { checks: [{ name: boss, samples: [a.json] }] }", "perf.checks.boss"),
    ] {
        job.configure(setting).run(&ci).exits(2).says("PLAYCAL_E_PLAN").says(key);
    }
    for setting in ["modes: [EditMode]", "exclude: [Ui.Tests]", "categories: ['!Slow']"] {
        job.dir.write("playcal.yml", format!("tests: {{ results: [results.xml], {setting} }}"));
        job.run(&ci).exits(2).says(&format!("tests.{}", setting.split(':').next().unwrap()));
    }
    // Neither a setting that selects nothing, nor the flag --granularity, is a difference.
    job.configure("report: { id: other }").run(&ci).exits(0);
    job.run(&["affected", "--out", "../plan", "--granularity", "fixture"]).exits(0);
    job.run(&ci).exits(0);
}
