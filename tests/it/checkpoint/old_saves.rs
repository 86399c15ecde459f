//! Saves by playcal 0.1.0, made here as it made them.

use super::*;

fn old_save(sandbox: &Sandbox, message: &str) -> String {
    let indexed = |args: &[&str]| {
        let mut git = sandbox.command("git");
        let git = git.args(args).env("GIT_INDEX_FILE", sandbox.path(".git/playcal-index"));
        Outcome::of(git).exits(0).stdout.trim().to_owned()
    };
    indexed(&["read-tree", "HEAD"]);
    indexed(&["add", "-A"]);
    let tree = indexed(&["write-tree"]);
    let message = format!("{message}\n\nbase: {}", sandbox.git(&["rev-parse", "HEAD"]));
    let tip = sandbox.git(&["for-each-ref", "--format=%(objectname)", REF]);
    let parent = if tip.is_empty() { vec![] } else { vec!["-p", &tip] };
    let id = sandbox.git(&[&["commit-tree", &tree, "-m", &message], &parent[..]].concat());
    sandbox.git(&["update-ref", REF, &id]);
    id[..10].to_owned()
}

#[test]
fn they_list_diff_restore_and_run() {
    let sandbox = project();
    sandbox.write("Assets/Empty.meta", "fileFormatVersion: 2\nfolderAsset: yes\n");
    let first = old_save(sandbox.write(".env", "old secret"), "first");
    sandbox.remove("Assets/Empty.meta");
    let second = old_save(sandbox.write("Assets/Player.cs", "two").remove(".env"), "second");
    assert_eq!(json(&sandbox, &["list"])[1]["message"], "first");
    assert_eq!(json(&sandbox, &["save"])["saved"], false);
    checkpoint(&sandbox, &["run", "~1", "--", "cat", "Assets/Player.cs"]).exits(0).says("one");

    chmod(sandbox.write(".env", "new secret"), "Assets/Player.cs", 0o600);
    let before = picture(&sandbox);
    let undo = restore(&sandbox, "~1");
    assert_eq!([sandbox.read("Assets/Player.cs"), sandbox.read(".env")], ["one", "new secret"]);
    assert_eq!(mode(&sandbox, "Assets/Player.cs"), 0o600);
    assert!(sandbox.path("Assets/Empty").is_dir());
    assert!(sandbox.git(&["rev-parse", &format!("{REF}~1")]).starts_with(&second));
    assert_eq!(ids(&sandbox), [undo.clone(), second, first.clone()]);
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), before);

    sandbox.git(&["worktree", "add", "-q", "../other"]);
    json(&sandbox, &["diff", &first, "--repo", "../other"]);
}

#[test]
fn their_line_ends_are_converted_back() {
    let sandbox = project();
    sandbox.git(&["config", "core.autocrlf", "true"]);
    let id = old_save(
        sandbox.write(".gitignore", "").write("same", "a\r\n").write("edited", "b\r\n"),
        "old",
    );
    let restored = json(sandbox.write("edited", "c\r\n"), &["restore", &id, "--yes"]);
    assert_eq!((&restored["rewrote"], sandbox.read("edited").as_str()), (&1.into(), "b\r\n"));
}

#[test]
fn their_lfs_pointers_become_content_or_nothing_changes() {
    let sandbox = project();
    let (pointer, stored) = lfs_pointer("first");
    let id = old_save(sandbox.write("a.png", pointer), "old");
    assert_eq!(json(sandbox.write("a.png", "first"), &["diff"])["changes"], serde_json::json!([]));
    refused(sandbox.write("a.png", "second").write("new", ""), &id, "the LFS content of a.png");
    restore(sandbox.write(&stored, "first"), &id);
    assert_eq!(sandbox.read("a.png"), "first");
}
