//! What a save holds, what it is called, and how many are kept.

use serde_json::json;

use super::*;

#[test]
fn a_save_holds_tracked_and_untracked_files_and_leaves_git_alone() {
    let sandbox = project();
    sandbox.write("Assets/Player.cs", "stashed").git(&["stash", "-q"]);
    sandbox.write("Assets/Player.cs", "staged").git(&["add", "-A"]);
    sandbox.write("Assets/Player.cs", "edited").write("new.txt", "new");
    sandbox.write("Library/cache", "x").write(".playcal/baselines/a.json", "{}");
    sandbox.write("playcal-out/report.json", "{}");
    let before = (git_state(&sandbox), picture(&sandbox));

    let saved = json(&sandbox, &["save", "before the tweak"]);
    let id = text(&saved["id"]);
    assert_eq!((id.len(), &saved["saved"]), (10, &json!(true)));
    assert!(sandbox.git(&["rev-parse", REF]).starts_with(&id));
    let files = sandbox.git(&["ls-tree", "-r", "--name-only", REF]);
    assert_eq!(files, ".gitignore\nAssets/Player.cs\nnew.txt");
    assert_eq!(sandbox.git(&["show", &format!("{id}:Assets/Player.cs")]), "edited");
    let message = format!("before the tweak\n\nbase: {}", sandbox.git(&["rev-parse", "HEAD"]));
    assert_eq!(sandbox.git(&["log", "-1", "--format=%B", REF]), message);
    assert_eq!((git_state(&sandbox), picture(&sandbox)), before);
    sandbox.git(&["fsck", "--strict"]);

    let again = json(&sandbox, &["save"]);
    assert_eq!((&again["id"], &again["saved"]), (&saved["id"], &json!(false)));
}

#[test]
fn a_save_notices_git_moving_under_it() {
    let sandbox = project();
    let script = "#!/bin/sh\nPATH=${PATH#*:}\ncase \"$*\" in *mktree*) git branch meanwhile;; esac\nexec git \"$@\"\n";
    sandbox.write("../bin/git", script);
    chmod(&sandbox, "../bin/git", 0o755);
    let path = format!("{}:{}", sandbox.path("../bin").display(), std::env::var("PATH").unwrap());
    Outcome::of(sandbox.playcal(&["checkpoint", "save"]).env("PATH", path))
        .exits(3)
        .says("a branch or the stash changed");
}

#[test]
fn every_kind_of_id_finds_its_save() {
    let sandbox = project();
    let first = text(&json(&sandbox, &["save", "one", "--name", "clean"])["id"]);
    sandbox.write("Assets/Player.cs", "two").write("added", "").remove(".gitignore");
    let second = save(&sandbox);
    let older = format!("{REF}~1");
    for (id, expected) in [
        ("latest", &second),
        ("last", &second),
        ("~0", &second),
        ("~1", &first),
        ("clean", &first),
        (&first[..6], &first),
        (&older, &first),
    ] {
        assert_eq!(&text(&json(&sandbox, &["diff", id])["id"]), expected, "{id}");
    }
    for unknown in ["~2", "HEAD", "nothing", ""] {
        checkpoint(&sandbox, &["diff", unknown]).exits(2).says("PLAYCAL_E_CHECKPOINT");
    }
    let changes = json!([
        { "status": "deleted", "path": ".gitignore" },
        { "status": "modified", "path": "Assets/Player.cs" },
        { "status": "added", "path": "added" },
    ]);
    assert_eq!(json(&sandbox, &["diff", "~1"])["changes"], changes);
    assert_eq!(json(&sandbox, &["diff"])["changes"], json!([]));
    let list = json(&sandbox, &["list"]);
    assert_eq!((&list[1]["back"], &list[1]["message"]), (&json!(1), &json!("one")));
    chrono::DateTime::parse_from_rfc3339(&text(&list[0]["time"])).unwrap();
    assert_eq!(json(&sandbox, &["list", "--limit", "1"]), json!([list[0]]));
}

#[test]
fn a_name_goes_on_an_unchanged_save_and_moves_to_a_newer_one() {
    let sandbox = project();
    let first = save(&sandbox);
    assert_eq!(json(&sandbox, &["save", "--name", "good"])["id"], first);
    assert_eq!(json(&sandbox, &["diff", "good"])["id"], first);
    sandbox.write("a", "");
    checkpoint(&sandbox, &["save", "--name", "good"]).exits(0).says("moves here");
    assert_eq!(ids(&sandbox), [text(&json(&sandbox, &["diff", "good"])["id"]), first]);
    checkpoint(&sandbox, &["save", "--name", "latest"]).exits(2);
    checkpoint(&sandbox, &["save", &"x".repeat(20_000)]).exits(2).says("PLAYCAL_E_LIMIT");
}

#[test]
fn secrets_are_never_stored_and_never_touched() {
    let sandbox = project();
    sandbox.write("playcal.yml", "checkpoint: {exclude: ['*.secret']}");
    let secrets = [".env", "Android/user.keystore", "Unity_lic.ulf", "deep/a.secret"];
    for secret in secrets {
        sandbox.write(secret, "hunter2");
    }
    let outcome = checkpoint(&sandbox, &["save"]).exits(0);
    secrets.into_iter().fold(outcome, Outcome::says);
    sandbox.write(".env", "hunter2 again").write("new.pem", "hunter2").remove("Unity_lic.ulf");
    let before = picture(&sandbox);
    restore(&sandbox, "latest");
    assert_eq!(picture(&sandbox), before);
    let objects =
        Outcome::of(sandbox.command("git").args(["cat-file", "--batch-all-objects", "--batch"]));
    assert!(!objects.exits(0).stdout.contains("hunter2"));
}

#[test]
fn an_ignored_file_that_is_staged_is_saved() {
    let sandbox = project();
    sandbox.write("notes.log", "kept").git(&["add", "-f", "notes.log"]);
    assert_eq!(sandbox.git(&["show", &format!("{}:notes.log", save(&sandbox))]), "kept");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let sandbox = project();
    let file = sandbox.path("Assets/Player.cs");
    std::thread::sleep(Duration::from_millis(30));
    let (first, time) = (save(&sandbox), file.metadata().unwrap().modified().unwrap());
    sandbox.write("Assets/Player.cs", "two");
    fs::File::open(&file).unwrap().set_modified(time).unwrap();
    assert_ne!(save(&sandbox), first);
}

#[test]
fn keep_bounds_the_saves_and_ids_outlive_the_dropping() {
    let sandbox = project();
    sandbox.write("playcal.yml", "checkpoint: {keep: 4}");
    let named = text(&json(&sandbox, &["save", "--name", "release"])["id"]);
    let saves: Vec<String> = (0..5).map(|n| save(sandbox.write("n", n.to_string()))).collect();
    assert_eq!(ids(&sandbox), [&saves[4], &saves[3], &saves[2], &named].map(String::clone));
    assert_eq!(sandbox.git(&["rev-list", "--count", REF]), "4");
    sandbox.git(&["gc", "-q", "--prune=now"]);

    // Making room for the undo must not drop the save that is being restored.
    restore(sandbox.write("n", "unsaved"), &saves[2]);
    assert_eq!(sandbox.read("n"), "2");
    assert!(ids(&sandbox).contains(&saves[2]));

    sandbox.write("playcal.yml", "checkpoint: {keep: 1}");
    assert_eq!(json(&sandbox, &["prune"]), json!({ "dropped": 3, "kept": 1 }));
    assert_eq!(sandbox.git(&["rev-list", "--count", REF]), "1");
}

#[test]
fn an_empty_repository_can_be_saved_from_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q", "game"]);
    let id = text(&json(&sandbox, &["save", "--repo", "game"])["id"]);
    json(sandbox.write("game/a", ""), &["restore", &id, "--yes", "--repo", "game"]);
    assert!(!sandbox.path("game/a").exists());
}

#[test]
fn changes_made_outside_a_recorded_command_are_marked() {
    let sandbox = project();
    let script =
        "echo tool > Assets/Player.cs; echo tool > made; echo tool > both; echo said; exit 3";
    let outcome = checkpoint(&sandbox, &["save", "--json", "--around", "--", "sh", "-c", script]);
    let saved = outcome.exits(3).says("said").json();
    assert_eq!(saved["changes"].as_array().unwrap().len(), 3);
    sandbox.write("both", "mine").write("notes", "mine");

    checkpoint(&sandbox, &["restore", "latest"])
        .exits(7)
        .says("notes  (changed outside the command)");
    let restored = json(&sandbox, &["restore", &text(&saved["id"]), "--yes"]);
    let marks = json!([
        { "status": "modified", "path": "Assets/Player.cs", "outside": false },
        { "status": "added", "path": "both", "outside": true },
        { "status": "added", "path": "made", "outside": false },
        { "status": "added", "path": "notes", "outside": true },
    ]);
    assert_eq!(restored["files"], marks);
    checkpoint(&sandbox, &["save", "--around", "--", "./absent"]).exits(5);
}
