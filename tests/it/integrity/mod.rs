//! `playcal-ci integrity` and its gate, on real repositories. The rules themselves are tested in
//! `src/gates/integrity/tests`.

mod evidence;
mod fix;
mod gate;

use serde_json::Value;

use crate::ci::arena;
use crate::sandbox::{Outcome, Sandbox};

const KNIGHT: &str = "Assets/Prefabs/Knight.prefab";
const SWORD: &str = "Assets/Scripts/Combat/Sword.cs";
const SWORD_GUID: &str = "dc3ccd0888c0c2407cc93c8c6003990a";
const LAST_COMMIT: [&str; 4] = ["--base", "HEAD~1", "--head", "HEAD"];

fn delete(game: &Sandbox, path: &str) {
    game.remove(path).remove(&format!("{path}.meta"));
}

fn check(game: &Sandbox, args: &[&str]) -> Value {
    game.run(&[&["integrity", "--json"], args].concat()).json()
}

/// Each finding as `LEVEL KIND FILE`.
fn summary(report: &Value) -> String {
    let describe = |finding: &Value| {
        let text =
            |key: &str| finding[key].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        [text("level"), text("kind"), text("path")].join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join("; ")
}

fn commit_and_check(game: &Sandbox) -> String {
    game.commit("Change");
    summary(&check(game, &LAST_COMMIT))
}

#[test]
fn the_example_is_sound() {
    arena("").run(&["integrity", "--all"]).exits(0).says("No damage found.");
}

#[cfg(unix)]
#[test]
fn the_damaged_example_shows_its_three_findings() {
    let sandbox = Sandbox::new();
    let mut demo =
        sandbox.command(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/damaged/demo.sh"));
    let outcome = Outcome::of(demo.env("PLAYCAL_CI", env!("CARGO_BIN_EXE_playcal-ci"))).exits(1);
    assert!(
        include_str!("../../../examples/damaged/README.md").contains(&outcome.stdout),
        "{}",
        outcome.stdout
    );
}

#[test]
fn damage_is_new_once_and_is_then_counted_listed_and_replayed() {
    let game = arena("");
    delete(&game, KNIGHT);
    let error = "error missing_prefab Arena.unity";
    assert_eq!(summary(&check(&game, &["--base", "HEAD"])), error);
    assert_eq!(summary(&check(&game, &["--changed", KNIGHT])), error);
    let damaging = game.commit("Clean up");
    game.run(&[&["integrity"], &LAST_COMMIT[..]].concat())
        .exits(1)
        .says("Assets/Scenes/Arena.unity:11");

    game.write("README.md", "").commit("Document");
    let later = check(&game, &LAST_COMMIT);
    assert_eq!((&later["ok"], &later["standing"]), (&true.into(), &1.into()));
    let all = check(&game, &["--all"]);
    assert_eq!(summary(&all), error);
    assert!(all["findings"][0]["message"].as_str().unwrap().contains(&damaging[..9]));

    let replay = game.run(&["replay", "--json"]).json();
    assert_eq!(
        (&replay["history"][0]["damage"], &replay["history"][1]["damage"]),
        (&0.into(), &1.into())
    );
    game.run(&["replay"]).says("would have stopped: 1 of 2").says(&damaging[..10]);
}

#[test]
fn a_folder_that_is_no_repository_has_all_its_damage_listed() {
    let game = arena("");
    game.remove(".git").write("Assets/New.cs", "");
    game.run(&["integrity"]).exits(1).says("New.cs: it has no .meta").says("not a git repository");
}

#[test]
fn a_new_use_of_an_asset_that_an_earlier_commit_deleted_is_a_warning() {
    let game = arena("");
    let knight = game.read(KNIGHT);
    delete(game.write(KNIGHT, knight.replace(SWORD_GUID, &"1".repeat(32))), SWORD);
    assert_eq!(commit_and_check(&game), "");
    assert_eq!(
        commit_and_check(game.write(KNIGHT, knight)),
        "warning missing_script Knight.prefab"
    );
}

#[test]
fn old_damage_stays_old_when_the_whole_project_moves() {
    let game = arena("");
    game.write("Assets/New.cs", "").write("Game/README.md", "").commit("Add");
    game.git(&["mv", "Assets", "Packages", "ProjectSettings", "Game"]);
    assert_eq!(commit_and_check(&game), "");
}
