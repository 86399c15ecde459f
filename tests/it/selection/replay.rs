//! `playcal-ci replay`.

use super::*;

#[test]
fn counts_what_past_commits_would_have_run_without_a_checkout() {
    let game = committed_game();
    game.write("README.md", "").commit("Document");
    game.write(SWORD, "class Sword { int edge; }").commit("Sharpen");
    game.asset("Assets/Loose.cs", "class Loose {}").commit("Add");
    game.write("ProjectSettings/TagManager.asset", "a").commit("Tag");
    game.write("ProjectSettings/TagManager.asset", "b")
        .write("Assets/csc.rsp", "")
        .commit("Tag again");
    game.remove("Assets");
    let outcome = game.run(&["replay"]).exits(0).says("Only 5 commits were replayed");
    let (savings, _) = outcome.stdout.split_once("\n\nCommits that the integrity gate").unwrap();
    let lines = savings.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"), @r"
    Commits replayed: 5, of which 2 changed only scripts
    Path filter By assembly By fixture
    Unity skipped 1 (20%) 1 (20%) 1 (20%)
    Compile only 0 (0%) 1 (20%) 1 (20%)
    Some tests, EditMode or PlayMode 0 (0%) 1 (20%) 1 (20%)
    Some tests, EditMode and PlayMode 0 (0%) 0 (0%) 0 (0%)
    All tests 4 (80%) 2 (40%) 2 (40%)
    Share of tests run 80% 53% 47%
    Scripts only: median share 100% 33% 17%
    Scripts only: under a quarter 0 (0%) 1 (50%) 1 (50%)
    Each commit is in exactly one of the first five rows.

    Files that most often made everything run
    Commits File
    2 ProjectSettings/TagManager.asset
    1 Assets/csc.rsp
    `playcal-ci affected --changed FILE` says why.
    ");
    let replay =
        game.run(&["replay", "--json", "--commits", "1", "--head", "HEAD~3"]).exits(0).json();
    assert_eq!(
        (&replay["commits"], &replay["history"][0]["fixture"]["selected_tests"]),
        (&json!(1), &json!(1))
    );
}

#[test]
fn a_full_run_of_a_game_without_tests_is_in_one_row_only() {
    let game = crate::ci::arena("");
    game.remove("Assets/Tests").commit("No tests");
    game.write("Assets/csc.rsp", "").commit("Compile differently");
    let table = game.run(&["replay", "--commits", "1"]).exits(0).stdout;
    let table = table.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(table.contains("Compile only 1 (100%) 1 (100%) 1 (100%)"), "{table}");
    assert!(table.contains("All tests 0 (0%) 0 (0%) 0 (0%)"), "{table}");
    let savings = &game.run(&["replay", "--commits", "1", "--json"]).json()["fixture"];
    assert_eq!([&savings["compile_only"], &savings["run_all"]], [1, 1]);
}

#[test]
fn says_what_it_lacks() {
    plain_game().run(&["replay"]).exits(3).says("needs a git repository");
    let game = committed_game();
    game.run(&["replay"]).exits(3).says("git fetch --unshallow");
    game.run(&["replay", "--head", "nowhere"]).exits(3).says("`nowhere` is not a commit");
    game.run(&["replay", "--commits", "0"]).exits(2);
}
