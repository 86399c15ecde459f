//! The performance gate in a local `ci` run, with baselines in a folder.

use serde_json::json;

use super::frames;
use crate::forge::job::{edit, game};
use crate::sandbox::{Outcome, Sandbox};

fn config(perf: &str, check: &str) -> String {
    format!("perf: {{ {perf} checks: [{{ name: fight, samples: [\"runs/*.json\"], {check} }}] }}\n")
}

/// A branch that changes Core, off a `main` with this config and a baseline at 10 ms.
fn branch(perf: &str, check: &str) -> Sandbox {
    let game = game();
    game.write("playcal.yml", config(perf, check)).write(".gitignore", "runs/\nplaycal-out/\n");
    game.run_with_input(&["baseline", "save", "fight"], frames(10.0)).exits(0);
    game.commit("Gate");
    game.git(&["checkout", "-q", "-b", "feature"]);
    edit(&game, "Core");
    game
}

fn ci_at(game: &Sandbox, level: f64) -> Outcome {
    game.write("runs/1.json", frames(level)).run(&["ci", "--json"])
}

fn comment(game: &Sandbox) -> String {
    game.read("playcal-out/comment.md").replace('\\', "")
}

#[test]
fn a_slowdown_fails_in_every_report() {
    let game = branch("", "");
    let stored = game.read(".playcal/baselines/fight.json");
    assert_eq!(ci_at(&game, 10.0).exits(0).json()["perf"][0]["verdict"], "same_or_faster");
    let report = ci_at(&game, 15.0).exits(1).json();
    assert_eq!(
        (&report["perf"][0]["name"], &report["perf"][0]["verdict"]),
        (&json!("fight"), &json!("slower"))
    );
    assert!(comment(&game).contains("| 10.19 ms | 15.29 ms | +50.0% |"), "{}", comment(&game));
    assert!(!comment(&game).contains("edits"));
    let junit = game.read("playcal-out/junit.xml");
    assert!(
        junit.contains("name=\"hitch_rate\"") && junit.contains("past the 10% tolerance"),
        "{junit}"
    );
    assert_eq!(game.read(".playcal/baselines/fight.json"), stored);
}

#[test]
fn inconclusive_warns_or_fails_as_configured() {
    ci_at(&branch("", ""), 11.5).exits(0).says("should settle it");
    ci_at(&branch("inconclusive: fail,", ""), 11.5).exits(6);
}

#[test]
fn no_baseline_is_named_in_the_first_line_and_budgets_still_bind() {
    for (perf, check, code) in [
        ("", "", 0),
        ("missing_baseline: fail,", "", 2),
        ("", "metrics: { frame_ms: { budget: 8 } }", 1),
    ] {
        let game = branch(perf, check);
        game.remove(".playcal");
        ci_at(&game, 10.0).exits(code);
        let comment = comment(&game);
        let first = comment.lines().find(|line| !line.starts_with("<!--")).unwrap();
        assert!(first.contains("no baseline") || code == 2, "{first}");
    }
}

#[test]
fn samples_are_expected_only_of_a_change_that_reaches_the_check() {
    let game = branch("", "when: [Core]");
    game.run(&["ci"]).exits(2).says("no sample file matches");
    game.run(&["ci", "--dry-run"]).exits(0).says("not run");
    assert_eq!(
        game.run(&["ci", "--changed", "Assets/Save/Save.cs", "--json"]).exits(0).json()["perf"],
        json!([])
    );
    game.write("runs/1.json", frames(15.0))
        .run(&["ci", "--dry-run"])
        .exits(1)
        .says("runs/1.json is");
    game.write("runs/1.json", "[1, oops").run(&["ci"]).exits(2).says("runs/1.json");
}

#[test]
fn a_configured_metric_that_is_absent_is_an_error() {
    ci_at(&branch("", "metrics: { frame_ms: {}, gpu_ms: {} }"), 10.0).exits(2).says("gpu_ms");
}

#[test]
fn the_comment_says_when_a_change_edits_its_own_gate() {
    let game = branch("", "");
    game.write("playcal.yml", format!("# Only a comment.\n{}", config("", "")));
    ci_at(&game, 10.0).exits(0);
    assert!(!comment(&game).contains("edits"));

    game.write("playcal.yml", config("tolerance: 90,", ""));
    ci_at(&game, 15.0).exits(0);
    assert!(
        comment(&game).contains("edits its own gate settings")
            && comment(&game).contains("set to 90"),
        "{}",
        comment(&game)
    );

    game.write("playcal.yml", config("", ""))
        .run(&["baseline", "save", "fight", "runs/1.json"])
        .exits(0);
    game.commit("Move the goalposts");
    ci_at(&game, 15.0).exits(0);
    assert!(comment(&game).contains("edits the baselines"), "{}", comment(&game));

    game.remove("playcal.yml");
    ci_at(&game, 15.0).exits(0);
    assert!(comment(&game).contains("edits its own gate settings"), "{}", comment(&game));
}

#[test]
fn a_run_saved_on_a_later_commit_of_main_is_left_out() {
    let game = branch("", "");
    game.git(&["checkout", "-q", "main"]);
    edit(&game, "Save");
    game.run_with_input(&["baseline", "save", "fight", "--append"], frames(15.0)).exits(0);
    game.git(&["checkout", "-q", "feature"]);
    assert_eq!(
        ci_at(&game, 15.0).exits(1).json()["perf"][0]["metrics"]["frame_ms"]["runs"],
        json!([1, 1])
    );
}

#[test]
fn a_listed_metric_with_no_baseline_is_not_judged() {
    for (policy, exit) in [("", 0), ("missing_baseline: fail,", 2)] {
        let game = branch(policy, "metrics: { frame_ms: {}, gpu: {} }");
        let values = [10.0; 50].to_vec();
        game.write("runs/1.json", json!({ "frame_ms": values, "gpu": values }).to_string());
        let report = game.run(&["ci", "--json"]).exits(exit).json();
        assert!(report["headline"].as_str().unwrap().contains("no baseline for `gpu`"));
    }
}

#[test]
fn the_first_line_gives_the_size_of_a_failure() {
    let headline =
        |check, level| ci_at(&branch("", check), level).exits(1).json()["headline"].clone();
    assert_eq!(
        headline("", 15.0),
        "performance fails in fight: frame_ms (+50.0%). Not judged: tests (not checked, as tests.results is not set)."
    );
    assert_eq!(
        headline("metrics: { frame_ms: { budget: 8 } }", 10.0),
        "performance fails in fight: frame_ms (10.19 ms, budget 8 ms). Not judged: tests (not checked, as tests.results is not set)."
    );
}

#[test]
fn the_suggested_entry_fits_the_config_and_its_placeholder_is_noticed() {
    let suggestion = |game: &Sandbox, level| {
        ci_at(game, level).exits(1).json()["findings"][0]["detail"].as_str().unwrap().to_owned()
    };
    let game = branch("", "");
    let pasted = suggestion(&game, 15.0).replace('\n', "\n      ");
    let check = "perf:\n  checks:\n    - name: fight\n      samples: [runs/*.json]\n      ";
    game.write("playcal.yml", format!("{check}{pasted}\n"));
    ci_at(&game, 15.0).exits(0).says("Why this is worth it.").says("still has the placeholder");
    assert!(suggestion(&game, 20.0).starts_with("- { metric"));

    game.write(
        "playcal.yml",
        format!("{check}{}\n", pasted.replace("Why this is worth it", "Fog")),
    );
    assert_eq!(ci_at(&game, 15.0).exits(0).json()["warnings"], json!([]));
}
