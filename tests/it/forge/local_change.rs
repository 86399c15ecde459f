//! The change outside CI: revisions, the default branch, and lists of files.

use serde_json::{Value, json};

use super::job::{Pull, assert_selects, assert_selects_everything, edit, game};
use crate::sandbox::{Outcome, Sandbox};

#[track_caller]
fn plan(game: &Sandbox, flags: &[&str]) -> Value {
    game.run(&[&["affected", "--json"], flags].concat()).exits(0).json()
}

#[test]
fn a_branch_starts_from_the_default_branch_and_includes_unsaved_work() {
    let game = game();
    let pull = Pull::open(&game);
    game.git(&["checkout", "-q", "feature"]);
    game.write("Assets/Ui/New.cs", "class New {}");
    for flags in [&[][..], &["--base", "main"], &["--base", ""], &["--base", &"0".repeat(40)]] {
        assert_selects(&plan(&game, flags), &pull.branch_point, &["Core.Tests", "Ui.Tests"]);
    }
}

#[test]
fn a_named_head_needs_no_checkout_and_leaves_out_the_working_tree() {
    let game = game();
    let pull = Pull::open(&game);
    game.write("Assets/Ui/New.cs", "class New {}");
    assert_selects(&plan(&game, &["--head", "feature"]), &pull.branch_point, &["Core.Tests"]);
}

#[test]
fn the_remotes_default_branch_comes_before_the_usual_names() {
    let game = game();
    let fork = edit(&game, "Save");
    game.git(&["update-ref", "refs/remotes/origin/live", &fork]);
    game.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live"]);
    edit(&game, "Core");
    assert_selects(&plan(&game, &[]), &fork, &["Core.Tests"]);
    assert_selects(&plan(&game, &["--base", "live"]), &fork, &["Core.Tests"]);
}

#[test]
fn without_a_base_everything_is_selected() {
    let game = game();
    game.git(&["checkout", "-q", "--orphan", "island"]);
    assert_selects_everything(&plan(&game, &[]), "no commit yet");
    game.commit("Alone");
    assert_selects_everything(&plan(&game, &[]), "no common ancestor");
    game.git(&["branch", "-D", "main"]);
    assert_selects_everything(&plan(&game, &[]), "no default branch");
    game.remove(".git");
    assert_selects_everything(&plan(&game, &[]), "not a git repository");
    game.run(&["affected", "--base", "main"]).exits(3).says("need a git repository");
}

#[test]
fn another_ci_system_never_compares_a_commit_with_itself() {
    let game = game();
    assert_eq!(plan(&game, &[])["assemblies"], json!([]));
    let job = Outcome::of(game.playcal(&["affected", "--json"]).env("TEAMCITY_VERSION", "2026.1"));
    assert_selects_everything(&job.exits(0).json(), "already part of its base");
}

#[test]
fn a_revision_that_names_nothing_is_an_error() {
    let game = game();
    for flag in [
        "--base=absent",
        "--head=absent",
        "--base=--all",
        "--base=@{upstream}",
        "--base=main\nmain",
        "--base=^main",
    ] {
        game.run(&["affected", flag]).exits(3).says("PLAYCAL_E_REVISION");
    }
}

#[test]
fn every_spelling_of_a_path_selects_the_same() {
    let game = game();
    let absolute = game.path("Assets/Core/Core.cs").display().to_string();
    for path in [
        "./Assets/Core/Core.cs",
        ".\\Assets\\Core\\Core.cs",
        "Assets//Ui/../Core/Core.cs",
        "Assets/Core/",
        &absolute,
    ] {
        let plan = plan(&game, &["--changed", path]);
        assert_eq!(
            (&plan["run_all"], &plan["assemblies"]),
            (&json!(false), &json!(["Core.Tests"])),
            "{path}"
        );
    }
    game.run(&["affected", "--changed", "../Core.cs"]).exits(2).says("outside the repository");
}

#[test]
fn gits_own_lists_are_read_with_any_file_name() {
    let game = game();
    let name = if cfg!(unix) { "é \"x\"\t\n\\y" } else { "é x" };
    game.write(&format!("Assets/Ui/{name}.cs"), "class X {}");
    game.git(&["mv", "Assets/Save/Save.cs", "Assets/Untested/Save.cs"]);
    game.commit("Move and add");
    for flags in [
        &["--name-only", "--no-renames"][..],
        &["--name-only", "--no-renames", "-z"],
        &["--name-status"],
        &["--name-status", "-z"],
    ] {
        let list = game.git(&[&["diff", "HEAD~1"], flags].concat());
        let plan = game
            .run_with_input(&["affected", "--json", "--changed-from", "-"], list)
            .exits(0)
            .json();
        let found = (&plan["changed_files"], &plan["assemblies"]);
        assert_eq!(found, (&json!(3), &json!(["Save.Tests", "Ui.Tests"])), "{flags:?}");
    }
}

#[test]
fn a_list_that_is_probably_a_mistake_gets_a_warning() {
    let game = game();
    game.run_with_input(&["affected", "--changed-from", "-"], "\n")
        .exits(0)
        .says("list of changed files is empty");
    let mut in_folder = game.playcal(&["affected", "--changed", "Core/Core.cs"]);
    Outcome::of(in_folder.current_dir(game.path("Assets")))
        .exits(0)
        .says("start at the repository's root");
}
