//! The gate in `ci`, and where its findings go.

use super::*;

const MESSAGE: &str = "Knight is an instance of Knight.prefab, which this change deletes";

fn damaged(config: &str) -> Sandbox {
    let game = arena(config);
    delete(&game, KNIGHT);
    game.commit("Clean up");
    game
}

/// A push to the default branch on GitHub.
fn on_github(game: &Sandbox, args: &[&str]) -> Outcome {
    let (before, head) = (game.git(&["rev-parse", "HEAD~1"]), game.git(&["rev-parse", "HEAD"]));
    let event = serde_json::json!({ "before": before, "repository": { "default_branch": "main" } });
    game.write("../event.json", event.to_string()).write("../summary", "");
    let mut command = game.playcal(args);
    command.envs([
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_EVENT_NAME", "push"),
        ("GITHUB_REF", "refs/heads/main"),
        ("GITHUB_SHA", &head),
    ]);
    command.env("GITHUB_EVENT_PATH", game.path("../event.json"));
    Outcome::of(command.env("GITHUB_STEP_SUMMARY", game.path("../summary")))
}

#[test]
fn damage_only_warns_until_the_config_asks_for_more() {
    for (config, code, annotation) in
        [("", 0, "::warning"), ("integrity: {damage: fail}", 1, "::error")]
    {
        let game = damaged(config);
        let annotation = format!("{annotation} file=Assets/Scenes/Arena.unity,line=11");
        for command in [&["integrity", "--gate"][..], &["ci"]] {
            on_github(&game, command).exits(code).says(&annotation);
            assert!(game.read("../summary").contains("which this change deletes"), "{command:?}");
        }
        for file in ["comment.md", "junit.xml", "report.html", "report.json", "code-quality.json"] {
            assert!(
                game.read(&format!("playcal-out/{file}")).replace('\\', "").contains(MESSAGE),
                "{file}"
            );
        }
    }
}

#[test]
fn the_gate_can_be_switched_off() {
    let game = damaged("integrity: {damage: off}");
    assert_eq!(on_github(&game, &["ci", "--json"]).exits(0).json()["integrity"], Value::Null);
    on_github(&game, &["integrity", "--gate"]).exits(0).says("Nothing was checked");
}

#[test]
fn the_code_quality_report_has_what_gitlab_requires() {
    let game = damaged("");
    game.run(&[&["integrity", "--out", "out"], &LAST_COMMIT[..]].concat()).exits(1);
    let issues: Value = serde_json::from_str(&game.read("out/code-quality.json")).unwrap();
    let location =
        serde_json::json!({ "path": "Assets/Scenes/Arena.unity", "lines": { "begin": 11 } });
    assert_eq!((&issues[0]["location"], &issues[0]["severity"]), (&location, &"critical".into()));
    assert!(
        ["description", "check_name", "fingerprint"].iter().all(|key| issues[0][key].is_string())
    );
}

#[test]
fn a_damaged_project_does_not_start_unity() {
    let tests = "tests: {results: ['artifacts/*.xml'], command: [git, init, started]}";
    let game = damaged(&format!("integrity: {{damage: fail}}\n{tests}"));
    game.run(&["ci", "--base", "HEAD~1"]).exits(1).says("Unity was not started");
    assert!(!game.path("started").exists());
    let comment = game.read("playcal-out/comment.md");
    assert!(!comment.contains("Selected") && !comment.contains(" -> "), "{comment}");
    assert!(!comment.contains(&format!("See also {KNIGHT}")), "{comment}");
}

#[test]
fn a_later_job_checks_the_change_of_its_plan() {
    let game = damaged("integrity: {damage: fail}");
    game.run(&["affected", "--base", "HEAD~1", "--out", "plan"]).exits(0);
    game.run(&["ci", "--plan", "plan/plan.json"]).exits(1).says(MESSAGE);
}

#[test]
fn with_no_base_old_damage_fails_nothing_and_the_first_line_says_so() {
    let game = arena("integrity: {damage: fail}");
    game.run(&["ci", "--base", "HEAD"]).exits(0).says("does not damage the project");
    game.write("Assets/New.cs", "").remove(".git");
    game.run(&["ci", "--all"]).exits(0).says("Not judged: integrity (no base)");
}

#[test]
fn a_green_comment_leaves_old_damage_and_unrelated_files_to_the_full_report() {
    let game = arena("integrity: {damage: fail}");
    game.write("Assets/Old.cs", "").write("Assets/Lights.asset", [0, 0, 0, 1, 0, 0, 0, 17]);
    game.write(".gitignore", "playcal-out/\n").commit("Old trouble");
    let told_in = |file: &str| {
        let text = game.read(&format!("playcal-out/{file}"));
        ["older finding", "Not checked for damage"].map(|note| text.contains(note))
    };
    game.write(SWORD, game.read(SWORD) + "// Sharp.\n").run(&["ci", "--base", "HEAD"]).exits(0);
    assert_eq!([told_in("comment.md"), told_in("report.html")], [[false; 2], [true; 2]]);
    let published = game.run(&["publish", "playcal-out/report.json", "--dry-run"]).exits(0).stdout;
    assert!(!published.contains("Not checked for damage"), "{published}");

    delete(&game, KNIGHT);
    game.run(&["ci", "--base", "HEAD"]).exits(1);
    assert_eq!(told_in("comment.md"), [true; 2]);
}

#[test]
fn a_change_to_a_readme_is_judged_only_if_damage_can_fail_it() {
    for (damage, first_line) in [
        ("warn", "Nothing was judged: no test depends on the changed files."),
        ("fail", "Passed: the change does not damage the project."),
    ] {
        let game = arena(&format!("integrity: {{damage: {damage}}}\ntests: {{results: [a.xml]}}"));
        game.write("README.md", "Arena").run(&["ci", "--base", "HEAD"]).exits(0).says(first_line);
    }
}
