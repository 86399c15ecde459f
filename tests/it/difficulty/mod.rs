//! `calibrate`, and the difficulty gate of `ci`.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};

/// Each level's passes in 200 attempts, by bots and by humans.
const LEVELS: [(u32, u32, u32); 6] =
    [(1, 180, 168), (2, 150, 131), (3, 120, 100), (4, 90, 73), (9, 60, 45), (10, 30, 22)];

/// Tables of version 1.9, which the panel played.
pub fn playtest(sandbox: &Sandbox) -> &Sandbox {
    let table = |passed: fn(&(u32, u32, u32)) -> u32| {
        let rows = LEVELS.iter().map(|it| format!("1.9,{},200,{}\n", it.0, passed(it)));
        format!("game_version,level,attempts,passed\n{}", rows.collect::<String>())
    };
    sandbox.write("bots/old.csv", table(|it| it.1)).write("panel.csv", table(|it| it.2))
}

/// Ten attempts of one level.
fn events(version: &str, level: u32, passes: u32) -> String {
    let event = |attempt: u32| {
        let kind = if attempt <= passes { "level_complete" } else { "level_fail" };
        let event = json!({
            "v": 0, "ts": "2026-01-01T10:00:00Z", "install_id": "secret-player", "session_id": "secret-session",
            "game": "arena", "game_version": version, "type": kind, "level": level, "attempt": attempt,
        });
        format!("{event}\n")
    };
    (1..=10).map(event).collect()
}

fn calibrate(sandbox: &Sandbox, more: &[&str]) -> Outcome {
    sandbox.run(&[&["calibrate", "--human", "panel.csv", "--bot", "bots/old.csv"], more].concat())
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-4, "{value} is not {expected}");
}

#[test]
fn the_model_matches_the_formulas_worked_with_matrices() {
    let sandbox = Sandbox::new();
    let panel = "level;attempts;passed\n1;40;36\n2;30;12\n3;35;22\n4;20;5\n9;25;8\n10;4;0\n";
    playtest(&sandbox).write("panel.csv", panel);
    let report = calibrate(&sandbox, &["--json"]).exits(0).says("extrapolation").json();
    assert_near(&report["model"]["a"], -0.37088);
    assert_near(&report["model"]["b"], 0.86912);
    assert_near(&report["model"]["tau"], 0.71577);
    assert_eq!(report["model"]["calibration_levels"], 5);
    assert_eq!(report["leave_one_out"]["inside_interval"], 5);
    assert_near(&report["leave_one_out"]["median_abs_error"], 0.16705);
    let last = &report["levels"][5];
    assert_eq!((&last["level"], &last["calibration"]), (&json!("10"), &json!(false)));
    assert_near(&last["predicted"], 0.13393);
    assert_near(&last["ci"][0], 0.00401);
    assert_near(&last["ci"][1], 0.85602);
}

#[test]
fn a_band_fails_only_when_the_whole_interval_is_outside() {
    let sandbox = Sandbox::new();
    playtest(&sandbox);
    // Level 3 is predicted at 50%, from about 37% to 63%.
    for (band, fail_on, exit, said) in [
        ("[30, 70]", "interval", 0, "on target"),
        ("[45, 55]", "interval", 0, "level 3: may be too hard or too easy"),
        ("[45, 70]", "estimate", 0, "level 3: may be too hard:"),
        ("[52, 70]", "interval", 0, "inconclusive"),
        ("[52, 70]", "estimate", 1, "level 3: too hard"),
        ("[70, 80]", "interval", 1, "below the band of 70% to 80%"),
        ("[10, 30]", "interval", 1, "level 3: too easy"),
        ("[60, 40]", "interval", 2, "targets.json:1"),
    ] {
        sandbox.write("targets.json", format!("\u{feff}{{\"3\": {band}}}"));
        let flags = ["--targets", "targets.json", "--fail-on", fail_on];
        calibrate(&sandbox, &flags).exits(exit).says(said);
    }
    sandbox.write("targets.json", r#"{"77": [1, 2]}"#);
    calibrate(&sandbox, &["--targets", "targets.json"]).exits(0).says("level 77: no bot played it");
}

#[test]
fn evidence_that_cannot_carry_a_model_is_refused_or_doubted() {
    let sandbox = Sandbox::new();
    calibrate(playtest(&sandbox), &["--min-attempts", "201"]).exits(2).says("at least 3 levels");
    for (bots, exit, said) in [
        ("1.9,1,10,10\n1.9,2,20,20\n1.9,3,30,30", 2, "all equal"),
        ("2.0,1,10,1\n2.0,2,10,2\n2.0,3,10,3", 2, "humans played 1.9 and the bots played 2.0"),
        ("1.9,1,10,1\n1.9,2,10,2\n1.9,3,10,3", 0, "slope is not clearly positive"),
        ("1.9,1,10,1\n1.9,2,10,2\n1.9,3,10,3", 0, "no bot played 3 of the panel's 6"),
        ("", 2, "the bot files hold no valid event"),
    ] {
        sandbox.write("bots/old.csv", format!("version,level,attempts,passed\n{bots}"));
        calibrate(&sandbox, &[]).exits(exit).says(said);
    }
    let many: String = (0..3001).map(|level| format!("{level},9,{}\n", level % 9)).collect();
    let many = format!("level,attempts,passed\n{many}");
    sandbox.write("bots/old.csv", &many).write("panel.csv", &many);
    calibrate(&sandbox, &[]).exits(2).says("PLAYCAL_E_LIMIT");
}

const CONFIG: &str = "difficulty:\n  human: [panel.csv]\n  bot: [bots/*]\n  \
    targets: { 1: [20, 99], 3: [70, 90], 9: [90, 100] }\n";

#[test]
fn ci_judges_the_newest_build_alone() {
    let sandbox = Sandbox::new();
    let bad_line = "{\"v\": 0, \"install_id\": \"secret-player\"}\n";
    let newest = [events("1.10", 1, 8), events("1.10", 3, 0), bad_line.to_owned()];
    playtest(&sandbox).write("playcal.yml", CONFIG).write("bots/new.jsonl", newest.concat());
    let outcome = sandbox.run(&["ci", "--all", "--json"]).exits(1);
    let report = outcome.json();
    assert_eq!(report["difficulty"]["gated_version"], "1.10");
    let headline = "difficulty is off target in level 3. Not judged: ";
    assert!(report["headline"].as_str().unwrap().starts_with(headline), "{report}");

    let junit = sandbox.read("playcal-out/junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let cases =
        junit.descendants().filter(|it| it.attribute("classname") == Some("playcal.difficulty"));
    let cases = cases.map(|it| {
        (it.attribute("name").unwrap(), it.first_element_child().unwrap().tag_name().name())
    });
    let expected = [("level 3", "failure"), ("level 9", "skipped"), ("level 1", "system-out")];
    assert_eq!(cases.collect::<Vec<_>>(), expected);

    let comment = sandbox.read("playcal-out/comment.md");
    assert!(comment.contains("too hard |") && comment.contains("new.jsonl:21"), "{comment}");
    let files = ["comment.md", "junit.xml", "report.json", "report.html"];
    let texts = files.map(|name| sandbox.read(&format!("playcal-out/{name}")));
    assert!(!(texts.concat() + &outcome.stderr).contains("secret"));
}

#[test]
fn a_build_whose_bots_finished_nothing_is_not_judged_by_an_older_one() {
    let sandbox = Sandbox::new();
    let started = events("2.0", 3, 0).replace("level_fail", "level_start");
    playtest(&sandbox).write("playcal.yml", CONFIG).write("bots/new.jsonl", started);
    let report = sandbox.run(&["ci", "--all", "--json"]).exits(0).json();
    assert_eq!(report["difficulty"]["unplayed"], json!(["1", "3", "9"]));
}

#[test]
fn absent_bot_runs_are_an_error_only_where_they_are_expected() {
    let sandbox = Sandbox::new();
    playtest(&sandbox).write("playcal.yml", CONFIG).remove("bots");
    sandbox.write("Assets/Level.asset", "").write("ProjectSettings/ProjectVersion.txt", "");
    sandbox.run(&["ci", "--all"]).exits(2).says("no bot file matches bots/*");
    sandbox.run(&["ci", "--all", "--dry-run"]).exits(0).says("difficulty (not run)");
    sandbox.run(&["ci", "--changed", "README.md"]).exits(0);
}

#[test]
fn the_panels_build_never_stands_in_for_the_new_one_unannounced() {
    let sandbox = Sandbox::new();
    playtest(&sandbox).write("playcal.yml", CONFIG.replace("bots/*", "bots/*, artifacts/*"));
    let ci = || sandbox.run(&["ci", "--all"]);
    ci().exits(2).says("no bot file matches artifacts/*");
    sandbox.write("artifacts/new", events("1.10", 3, 1).replace("00Z", "00"));
    ci().exits(2).says("the bot files artifacts/* hold no valid event");
    sandbox.write("artifacts/new", events("1.9", 3, 1));
    ci().says("are pooled");
    sandbox.write("artifacts/new", "level,attempts,passed\n3,200,10\n");
    ci().exits(1).says("off target in level 3");
}

#[test]
fn this_jobs_runs_are_judged_whatever_their_version_or_the_report_says_why_not() {
    for (patterns, version, judged, is_doubted) in [
        ("bots/*, artifacts/*", "0.0.0-dev", "0.0.0-dev", false),
        ("bots/*, artifacts/*", "0.1", "0.1", false),
        ("artifacts/*, bots/*", "2.0", "2.0", false),
        ("artifacts/*, bots/*", "0.1", "1.9", true),
        ("\"{artifacts,bots}/*\"", "0.0.0", "0.0.0", false),
        ("\"{artifacts,bots}/*\"", "abc1234", "1.9", true),
    ] {
        let sandbox = Sandbox::new();
        playtest(&sandbox).write("playcal.yml", CONFIG.replace("bots/*", patterns));
        sandbox
            .write("artifacts/new", format!("version,level,attempts,passed\n{version},3,200,90\n"));
        let report = sandbox.run(&["ci", "--all", "--json"]).json();
        assert_eq!(report["difficulty"]["gated_version"], judged, "{patterns} {version}");
        let doubt = format!("the bots' runs of {version} were not");
        assert_eq!(report["warnings"].to_string().contains(&doubt), is_doubted, "{report}");
    }
}

#[test]
fn attempts_that_never_end_are_counted_and_keep_a_level_from_being_on_target() {
    let sandbox = Sandbox::new();
    // The level is written as a spreadsheet might, in the config too.
    let config = "difficulty: { human: [panel.csv], bot: [bots/*], targets: { 3.0: [25, 75] } }";
    playtest(&sandbox).write("playcal.yml", config);
    sandbox.write("bots/new.csv", "version,level,attempts,passed\n2.0,3E+00,100,60\n");
    sandbox.run(&["ci", "--all"]).exits(0).says("1 level on target");

    let started = events("2.0", 3, 0).replace("level_fail", "level_start");
    let stuck: String = (0..30).map(|bot| started.replace("player", &bot.to_string())).collect();
    let outcome = sandbox.write("bots/new.jsonl", stuck).run(&["ci", "--all", "--json"]).exits(0);
    let level = &outcome.says("300 at level 3").json()["difficulty"]["levels"][6];
    assert_eq!(
        (&level["verdict"], &level["bot_unfinished"]),
        (&json!("inconclusive"), &json!(300))
    );
}

#[test]
fn in_ci_committed_runs_are_not_passed_off_as_this_jobs() {
    let sandbox = Sandbox::repo();
    playtest(&sandbox).write("playcal.yml", CONFIG).commit("Add the playtest");
    let in_ci = || Outcome::of(sandbox.playcal(&["ci", "--all"]).env("BUILDKITE", "true"));
    in_ci().says("are not from this job");
    sandbox.write("bots/new.jsonl", events("2.0", 3, 8));
    let outcome = in_ci();
    assert!(!(outcome.stdout + &outcome.stderr).contains("are not from this job"));
}
