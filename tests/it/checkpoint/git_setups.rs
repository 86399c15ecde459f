//! Repositories whose settings or state mislead a plain `git add`.

use super::*;

#[test]
fn line_ends_are_exact_whatever_git_would_convert() {
    let sandbox = project();
    sandbox.git(&["config", "core.autocrlf", "true"]);
    sandbox.git(&["config", "core.safecrlf", "true"]);
    sandbox.write(".gitattributes", "* text=auto ident\n*.bat eol=crlf\n");
    sandbox.write("dos", "a\r\n").write("unix.bat", "$Id$\n").write("mixed", "a\r\nb\n");
    let (id, saved) = (save(&sandbox), picture(&sandbox));
    restore(sandbox.write("dos", "a\n").write("unix.bat", "$Id$\r\n").remove("mixed"), &id);
    assert_eq!(picture(&sandbox), saved);
}

#[test]
fn lfs_content_is_kept_without_the_lfs_store() {
    let sandbox = project();
    let (pointer, stored) = lfs_pointer("committed");
    sandbox.write(".gitattributes", "*.png filter=lfs -text").write("a.png", pointer).commit("art");
    let first = save(sandbox.write(&stored, "committed").write("a.png", "first"));
    save(sandbox.write("a.png", "second"));
    sandbox.remove(".git/lfs").git(&["gc", "-q", "--prune=now"]);
    restore(&sandbox, &first);
    assert_eq!(sandbox.read("a.png"), "first");
}

#[test]
fn no_program_from_the_config_runs() {
    let sandbox = project();
    sandbox.write(".gitattributes", "* filter=spy diff=spy").commit("attributes");
    let spy = format!("#!/bin/sh\necho \"$0\" >> {}\nexit 1\n", sandbox.path("../ran").display());
    for hook in ["spy", "reference-transaction", "post-index-change", "post-checkout", "pre-commit"]
    {
        let hook = format!(".git/hooks/{hook}");
        chmod(sandbox.write(&hook, &spy), &hook, 0o755);
    }
    let spy = sandbox.path(".git/hooks/spy").display().to_string();
    for scope in ["--local", "--global"] {
        for key in [
            "core.fsmonitor",
            "filter.spy.clean",
            "filter.spy.smudge",
            "diff.spy.textconv",
            "diff.external",
            "gpg.program",
            "core.pager",
        ] {
            sandbox.git(&["config", scope, key, &spy]);
        }
        for key in ["filter.spy.required", "commit.gpgSign", "log.showSignature"] {
            sandbox.git(&["config", scope, key, "true"]);
        }
    }
    let id = save(&sandbox);
    json(sandbox.write("Assets/Player.cs", "two"), &["diff"]);
    restore(&sandbox, &id);
    assert_eq!(ids(&sandbox).len(), 2);
    checkpoint(&sandbox, &["run", &id, "--", "true"]).exits(0);
    checkpoint(&sandbox, &["run", "HEAD", "--", "true"])
        .exits(0)
        .says("a git filter, which is not run");
    assert!(!sandbox.path("../ran").exists(), "{}", sandbox.read("../ran"));
}

#[test]
fn each_worktree_has_its_own_history() {
    let sandbox = project();
    let main = save(sandbox.write("mine", "main"));
    sandbox.git(&["worktree", "add", "-q", "../other"]);
    let other = |args: &[&str]| json(&sandbox, &[&["--repo", "../other"], args].concat());
    assert_eq!(other(&["list"]), serde_json::json!([]));
    sandbox.write("../other/theirs", "other");
    other(&["save"]);
    assert_eq!(ids(&sandbox), [main]);

    sandbox.remove("../other/theirs").git(&["gc", "-q", "--prune=now"]);
    other(&["restore", "latest", "--yes"]);
    assert_eq!(sandbox.read("../other/theirs"), "other");
    assert!(!sandbox.path("../other/mine").exists());

    sandbox.git(&["worktree", "remove", "--force", "../other"]);
    sandbox.git(&["worktree", "add", "-q", "../other"]);
    assert_eq!(other(&["list"]), serde_json::json!([]));
}

#[test]
fn a_sparse_checkout_has_its_edits_saved_and_its_gaps_respected() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let sandbox = project();
        sandbox.write("Art/a", "art").write("Docs/b", "docs").commit("more");
        let full = save(&sandbox);
        sandbox.git(&["sparse-checkout", "set", "--cone", index, "Assets"]);
        assert_eq!(json(&sandbox, &["diff", &full])["changes"], serde_json::json!([]));

        sandbox.write("Docs/b", "edited");
        checkpoint(&sandbox, &["save"]).exits(0).says("outside the sparse checkout): Art");
        let sparse = ids(&sandbox).remove(0);
        sandbox.remove("Docs").git(&["sparse-checkout", "disable"]);
        restore(&sandbox, &sparse);
        assert_eq!([sandbox.read("Art/a"), sandbox.read("Docs/b")], ["art", "edited"]);
    }
}

#[test]
fn the_preview_tells_of_a_merge_and_of_commits_since() {
    let sandbox = project();
    let id = save(&sandbox);
    sandbox.git(&["checkout", "-q", "-b", "side"]);
    sandbox.write("Assets/Player.cs", "side").commit("side");
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.write("Assets/Player.cs", "main").commit("main");
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    Outcome::of(sandbox.command("git").args(identity).args(["merge", "side"])).exits(1);
    let before = (git_state(&sandbox), picture(&sandbox));
    checkpoint(&sandbox, &["restore", &id, "--yes"])
        .exits(0)
        .says("A merge is in progress (MERGE_HEAD)")
        .says("HEAD has moved");
    restore(&sandbox, "latest");
    assert_eq!((git_state(&sandbox), picture(&sandbox)), before);
}

#[test]
fn other_repository_formats_work() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let sandbox = Sandbox::new();
        // An older git has no such format.
        if Outcome::of(sandbox.command("git").args(["init", "-q", format])).code != Some(0) {
            continue;
        }
        sandbox.write("a", "one").commit("first");
        sandbox.git(&["update-index", "--split-index"]);
        let saved = json(&sandbox, &["save"]);
        assert_eq!(saved["store"], "ref");
        restore(sandbox.write("a", "two"), &text(&saved["id"]));
        assert_eq!(sandbox.read("a"), "one");
        checkpoint(&sandbox, &["run", "HEAD", "--", "git", "show", "HEAD:a"]).exits(0).says("one");
    }
}
