//! The preview, the approval, and what a restore and its undo do.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::*;

#[test]
fn nothing_happens_without_approval() {
    let sandbox = project();
    let id = save(sandbox.write("gone", "x"));
    sandbox.write("Assets/Player.cs", "two").write("new", "y").remove("gone");
    let state = || (picture(&sandbox), ids(&sandbox), sandbox.git(&["count-objects"]));
    let before = state();
    checkpoint(&sandbox, &["restore", &id])
        .exits(7)
        .says("rewrite  Assets/Player.cs")
        .says("recreate gone")
        .says("remove   new")
        .says("Commits and pushes are not undone")
        .says("--yes");
    let preview = json(&sandbox, &["restore", &id, "--dry-run"]);
    assert_eq!(
        [&preview["rewrote"], &preview["removed"], &preview["undo"]],
        [&json!(2), &json!(1), &json!(null)]
    );
    assert_eq!(state(), before);
}

#[test]
fn only_files_that_differ_are_written() {
    let sandbox = project();
    let id = save(sandbox.write("same", "same"));
    sandbox.write("Assets/Player.cs", "two").write("same", "same");
    let stamp =
        || sandbox.path("same").metadata().map(|it| (it.ino(), it.modified().unwrap())).unwrap();
    let before = stamp();
    let outcome = checkpoint(&sandbox, &["restore", &id, "--yes"]).exits(0);
    outcome.says(&format!("To undo: playcal-ci checkpoint restore {}", ids(&sandbox)[0]));
    assert_eq!((sandbox.read("Assets/Player.cs").as_str(), stamp()), ("one", before));
}

#[test]
fn restoring_latest_twice_says_which_save_that_is() {
    let sandbox = project();
    let id = save(&sandbox);
    let undo = restore(sandbox.write("new", ""), "latest");
    checkpoint(&sandbox, &["restore", "latest", "--dry-run"])
        .says(&format!("Checkpoint {undo}"))
        .says(&format!("the undo of the restore of {id}"));
}

#[test]
fn a_message_does_not_make_a_save_an_undo() {
    let sandbox = project();
    let first = save(&sandbox);
    for message in ["before restore to the old layout", &format!("before restore to {first}")] {
        json(sandbox.write("new", message), &["save", message]);
        let preview = json(&sandbox, &["restore", "latest", "--dry-run"]);
        assert!(!preview["notes"].to_string().contains("undo of"), "{preview}");
    }
}

#[test]
fn a_save_that_is_reused_as_the_undo_says_so() {
    let sandbox = project();
    let first = save(&sandbox);
    let second = save(sandbox.write("new", ""));
    assert_eq!(restore(&sandbox, &first), second);
    checkpoint(&sandbox, &["restore", &second, "--dry-run"])
        .says(&format!("the undo of the restore of {first}"));
}

#[test]
fn modes_come_back_and_are_not_widened() {
    let sandbox = project();
    sandbox.write("private/notes", "a").write("run.sh", "b");
    for (path, mode) in [("private/notes", 0o600), ("private", 0o700), ("run.sh", 0o750)] {
        chmod(&sandbox, path, mode);
    }
    let (id, saved) = (save(&sandbox), picture(&sandbox));
    chmod(sandbox.remove("private"), "run.sh", 0o644);
    restore(&sandbox, &id);
    assert_eq!(picture(&sandbox), saved);
}

#[test]
fn odd_names_make_the_round_trip() {
    let sandbox = project();
    let mut names: Vec<&[u8]> =
        vec![b"ends\r", b"new\nline", b"\"quote\\", b"-dash", b":(glob)*", b" space ", b"git~1"];
    // macOS refuses such a name.
    names.extend(cfg!(target_os = "linux").then_some(&b"latin\xe9"[..]));
    let empty = save(&sandbox);
    let without = picture(&sandbox);
    for name in &names {
        fs::write(sandbox.root().join(OsStr::from_bytes(name)), name).unwrap();
    }
    let with = picture(&sandbox);
    let undo = restore(&sandbox, &empty);
    assert_eq!(picture(&sandbox), without);
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), with);
}

#[test]
fn emptied_folders_go_unless_their_meta_is_saved() {
    let sandbox = project();
    sandbox.write("Assets/Kept.meta", "").write("Assets/Bare.meta", "");
    fs::create_dir(sandbox.path("Assets/Bare")).unwrap();
    let id = save(&sandbox);
    sandbox.write("Assets/Kept/a", "").write("Assets/New/Deep/b", "").write("Assets/New.meta", "");
    sandbox.write("Assets/Hollow.meta", "").remove("Assets/Bare").remove("Assets/Bare.meta");
    fs::create_dir(sandbox.path("Assets/Hollow")).unwrap();
    let before = picture(&sandbox);
    let undo = restore(&sandbox, &id);
    let exists = |name| sandbox.path("Assets").join(name).is_dir();
    assert_eq!(["Kept", "Bare", "New", "Hollow"].map(exists), [true, true, false, false]);
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn a_file_that_was_ignored_and_edited_later_is_in_the_undo() {
    let sandbox = project();
    let id = save(sandbox.write("notes.txt", "old"));
    sandbox.write(".git/info/exclude", "notes.txt").write("notes.txt", "precious");
    let undo = restore(&sandbox, &id);
    assert_eq!(sandbox.read("notes.txt"), "old");
    restore(&sandbox, &undo);
    assert_eq!(sandbox.read("notes.txt"), "precious");
}

#[test]
fn what_was_ignored_at_the_save_is_not_taken_for_new() {
    let sandbox = project();
    sandbox.write("Library/cache", "slow to make").write("Logs/a.log", "log");
    let id = save(&sandbox);
    sandbox.write(".gitignore", "").write("Logs/new.txt", "").write("later.log", "later");
    let before = picture(&sandbox);
    checkpoint(&sandbox, &["restore", &id, "--yes"])
        .exits(0)
        .says("left out when the save was made): Library, Logs/a.log");
    let exists = |name| sandbox.path(name).exists();
    let names = ["Library/cache", "Logs/a.log", "Logs/new.txt", "later.log"];
    assert_eq!(names.map(exists), [true, true, false, false]);
    restore(&sandbox, "latest");
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn the_undo_works_although_the_restore_changed_what_is_excluded() {
    let sandbox = project();
    let id = save(sandbox.write("playcal.yml", "checkpoint: {exclude: ['*.dat']}"));
    let before = picture(sandbox.remove("playcal.yml").write("level.dat", "work"));
    let undo = restore(&sandbox, &id);
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn a_hard_link_is_not_written_through() {
    let sandbox = project();
    let id = save(&sandbox);
    sandbox.write("../outside", "theirs").remove("Assets/Player.cs");
    for name in ["Assets/Player.cs", "twin"] {
        fs::hard_link(sandbox.path("../outside"), sandbox.path(name)).unwrap();
    }
    restore(&sandbox, &id);
    assert_eq!([sandbox.read("Assets/Player.cs"), sandbox.read("../outside")], ["one", "theirs"]);
}

#[test]
fn ignored_files_in_place_of_a_tracked_one_are_not_taken_for_new() {
    let sandbox = project();
    sandbox.remove("Assets/Player.cs").write("Assets/Player.cs/a.log", "old");
    let id = save(sandbox.write(".gitignore", "Player.cs"));
    restore(sandbox.write(".gitignore", ""), &id);
    assert_eq!(sandbox.read("Assets/Player.cs/a.log"), "old");
}

#[test]
fn a_named_save_of_an_unchanged_tree_knows_what_is_ignored_by_then() {
    let sandbox = project();
    save(&sandbox);
    sandbox.write("mine.log", "work");
    checkpoint(&sandbox, &["save", "--name", "s", "--around", "--", "rm", ".gitignore"]).exits(0);
    restore(&sandbox, "s");
    assert_eq!(sandbox.read("mine.log"), "work");
}

#[test]
fn the_printed_command_keeps_a_config_that_is_not_the_nearest() {
    let sandbox = project();
    sandbox.write("Game/playcal.yml", "checkpoint: {exclude: ['*.secret']}");
    sandbox.write("Game/a.secret", "hush").write("playcal.yml", "<<<<<<< HEAD\n: [");
    checkpoint(&sandbox, &["list"]).exits(0);
    checkpoint(&sandbox, &["save"]).exits(2).says("--config");
    let around = ["save", "--config", "Game/playcal.yml", "--around", "--", "touch", "new"];
    let said = checkpoint(&sandbox, &around).exits(0).stderr;
    let command = said.split("To go back: playcal-ci ").nth(1).unwrap();
    let words: Vec<&str> = command.split_whitespace().chain(["--yes"]).collect();
    sandbox.run(&words).exits(0).says("--config Game/playcal.yml");
    assert!(!sandbox.path("new").exists());
    assert!(!sandbox.git(&["ls-tree", "-r", REF]).contains("a.secret"));
}
