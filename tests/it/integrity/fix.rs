//! `playcal-ci integrity --fix`.

use super::*;

const OTHER_META: &str =
    "fileFormatVersion: 2\nguid: 12345678123456781234567812345678\nuserData: mine\n";

fn fix(game: &Sandbox) -> Value {
    check(game, &["--fix", "--base", "HEAD"])
}

#[test]
fn each_certain_repair_is_made_and_can_be_undone() {
    let game = arena("");
    let (sword, health) = (game.read(SWORD), "Assets/Scripts/Core/Health.cs.meta");
    game.remove(SWORD).write("Assets/Blade.cs", sword.replace('\n', "\r\n"));
    game.write("Assets/New/Bow.cs", "class Bow { }");
    game.write("Assets/Scripts/Core/health.cs.meta", game.read(health)).remove(health);
    game.write("Assets/Old.png.meta", OTHER_META);
    let damaged = game.git(&["status", "--porcelain", "-uall"]);

    let report = fix(&game);
    assert_eq!(
        (summary(&report), report["fixed"].as_array().unwrap().len()),
        (String::new(), 5),
        "{report}"
    );
    assert!(game.read("Assets/Blade.cs.meta").contains(SWORD_GUID));
    assert!(game.read("Assets/New.meta").contains("folderAsset: yes"));

    let undo: Vec<&str> =
        report["undo"].as_str().unwrap().split(' ').skip(1).chain(["--yes"]).collect();
    game.run(&undo).exits(0);
    assert_eq!(game.git(&["status", "--porcelain", "-uall"]), damaged);
}

#[test]
fn a_regenerated_meta_keeps_its_settings_and_gets_the_old_guid() {
    let game = arena("");
    let edited = game.read(SWORD).replace("25", "30");
    delete(&game, SWORD);
    game.write("Assets/Sword.cs", edited).write("Assets/Sword.cs.meta", OTHER_META);
    assert_eq!(fix(&game)["ok"], true);
    assert_eq!(
        game.read("Assets/Sword.cs.meta"),
        format!("fileFormatVersion: 2\nguid: {SWORD_GUID}\nuserData: mine\n")
    );
}

#[test]
fn what_is_not_certain_is_left_alone() {
    let same_name_only = |game: &Sandbox| {
        game.remove(SWORD).write("Assets/Sword.cs", "class Other { }");
    };
    let both_guids_used = |game: &Sandbox| {
        let (board, new) = ("Assets/Prefabs/ScoreBoard.prefab", "12345678123456781234567812345678");
        game.write(&format!("{SWORD}.meta"), OTHER_META);
        game.write(
            board,
            game.read(board) + &format!("  other: {{fileID: 11500000, guid: {new}, type: 3}}\n"),
        );
    };
    let used_orphan = |game: &Sandbox| {
        game.remove(SWORD);
    };
    for damage in [&same_name_only as &dyn Fn(&Sandbox), &both_guids_used, &used_orphan] {
        let game = arena("");
        damage(&game);
        let before = game.git(&["status", "--porcelain"]);
        game.run(&["integrity", "--fix", "--base", "HEAD"])
            .exits(1)
            .says("Nothing could be repaired");
        assert_eq!(game.git(&["status", "--porcelain"]), before);
    }
}

#[test]
fn a_file_that_an_earlier_commit_moved_gets_no_new_guid() {
    let game = arena("");
    game.write("Assets/Sword.cs", game.read(SWORD));
    delete(&game, SWORD);
    game.commit("Move");
    game.run(&["integrity", "--fix", "--all"]).exits(1).says("Nothing could be repaired");
}
