//! The hidden store, the folder store, and the formats on disk.

use sha2::{Digest, Sha256};

use super::*;

fn hidden() -> Sandbox {
    let sandbox = project();
    sandbox.write("playcal.yml", "checkpoint: {store: hidden}").commit("config");
    sandbox
}

fn stored_objects(sandbox: &Sandbox) -> usize {
    let walk = walkdir::WalkDir::new(sandbox.path(".playcal/checkpoints/objects"));
    walk.into_iter().flatten().filter(|it| it.file_type().is_file()).count()
}

#[test]
fn a_hidden_save_is_on_no_ref() {
    let sandbox = hidden();
    let git_shows = || sandbox.git(&["log", "--all", "--reflog", "--oneline"]);
    let before = git_shows();
    let id = save(sandbox.write("draft", "one"));
    restore(sandbox.write("draft", "two"), &id);
    assert_eq!((sandbox.read("draft").as_str(), git_shows()), ("one", before));

    // A change of the setting hides nothing.
    let on_ref = save(sandbox.remove("playcal.yml"));
    assert_eq!((&ids(&sandbox)[0], &ids(&sandbox)[2]), (&on_ref, &id));
    restore(&sandbox, &id);
}

#[test]
fn a_pruned_hidden_save_changes_nothing_and_is_made_again() {
    let sandbox = hidden();
    sandbox.write("draft", "only here");
    // Old enough for the cache to know it.
    std::thread::sleep(Duration::from_millis(30));
    let id = save(&sandbox);
    sandbox.git(&["gc", "-q", "--prune=now"]);
    refused(sandbox.write("new", ""), &id, "has lost its list of files");

    let again = json(sandbox.remove("new"), &["save"]);
    assert_eq!(again["saved"], true);
    restore(sandbox.remove("draft"), "latest");
    assert_eq!(sandbox.read("draft"), "only here");

    let blob = sandbox.git(&["hash-object", "draft"]);
    sandbox.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    refused(sandbox.write("draft", "two"), &text(&again["id"]), "has lost the content of draft");
}

#[test]
fn outside_a_repository_a_folder_holds_each_content_once() {
    let sandbox = Sandbox::new();
    sandbox.write("playcal.yml", "checkpoint: {keep: 2}").write(".gitignore", "*.log\n");
    sandbox.write("Assets/a", "same").write("ProjectSettings/b", "same");
    sandbox.write("Library/cache", "big").write("Assets/x.log", "").write(".env", "secret");
    let no_git = Outcome::of(sandbox.playcal(&["checkpoint", "save", "--json"]).env("PATH", ""));
    let id = text(&no_git.exits(0).json()["id"]);
    // Three contents and the list of files.
    assert_eq!(stored_objects(&sandbox), 4);

    restore(sandbox.write("Assets/a", "edited").write("Library/new", ""), &id);
    assert_eq!(sandbox.read("Assets/a"), "same");
    assert!(sandbox.path("Library/new").exists());
    checkpoint(&sandbox, &["run", "latest", "--", "cat", "Assets/a"]).exits(0).says("edited");

    for content in ["x", "y", "z"] {
        save(sandbox.write("Assets/a", content));
    }
    assert_eq!((ids(&sandbox).len(), stored_objects(&sandbox)), (2, 7));
}

#[test]
fn damaged_content_in_the_folder_changes_nothing() {
    let sandbox = Sandbox::new();
    let id = save(sandbox.write("a", "one"));
    let hash = hex::encode(Sha256::digest("one"));
    sandbox.write(&format!(".playcal/checkpoints/objects/{}/{}", &hash[..2], &hash[2..]), "owe");
    refused(sandbox.write("a", "two").write("b", ""), &id, "damaged");
}

#[test]
fn the_folder_takes_over_when_git_cannot_store() {
    let sandbox = project();
    sandbox.git(&["update-ref", "refs/playcal", "HEAD"]);
    checkpoint(&sandbox, &["save"]).exits(0).says("warning: git cannot store the checkpoint");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    restore(sandbox.write("Assets/Player.cs", "two"), "latest");
    assert_eq!(sandbox.read("Assets/Player.cs"), "one");

    let mut without_git = sandbox.playcal(&["checkpoint", "restore", "latest", "--yes"]);
    Outcome::of(without_git.env("PATH", "")).exits(0).says("git cannot be used");
    assert_eq!(sandbox.read("Assets/Player.cs"), "two");
}

const DETAILS: &str = r#"{"version":1,"sequence":0,"digest":"","names":["old"],"modes":{"file":420,"executable":493,"folder":493,"other":{"caf%C3%A9":384}},"folders":["Empty"],"uncovered":["kept"],"repositories":{},"absent":null,"around":null}"#;

#[track_caller]
fn assert_fixture_restores(sandbox: &Sandbox) {
    restore(sandbox.write("kept", ""), "old");
    assert_eq!((sandbox.read("café").as_str(), mode(sandbox, "café")), ("stored", 0o600));
    assert!(sandbox.path("Empty").is_dir() && sandbox.path("kept").exists());
}

#[test]
fn version_1_on_a_ref_opens_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::repo();
    sandbox.write("café", "stored").git(&["add", "-A"]);
    let tree = sandbox.remove("café").git(&["write-tree"]);
    let store = |details: &str| {
        let who = "playcal <playcal@localhost> 1767225600 +0000";
        let commit =
            format!("tree {tree}\nauthor {who}\ncommitter {who}\nplaycal {details}\n\nfixture\n");
        let id = sandbox.write("../commit", commit).git(&[
            "hash-object",
            "-w",
            "-t",
            "commit",
            "../commit",
        ]);
        sandbox.git(&["update-ref", REF, &id]);
    };
    store(DETAILS);
    assert_fixture_restores(&sandbox);
    store(r#"{"version":2}"#);
    checkpoint(&sandbox, &["save"]).exits(2).says("PLAYCAL_E_FORMAT_VERSION");
}

#[test]
fn version_1_in_a_folder_opens_and_cannot_lead_outside() {
    let sandbox = Sandbox::new();
    let put = |content: &str| {
        let hash = hex::encode(Sha256::digest(content));
        sandbox
            .write(&format!(".playcal/checkpoints/objects/{}/{}", &hash[..2], &hash[2..]), content);
        hash
    };
    let store = |path: &str| {
        let tree =
            put(&format!(r#"{{"{path}":{{"id":"{}","kind":{{"file":384}}}}}}"#, put("stored")));
        let save = format!(
            r#"{{"id":"{tree}","tree":"{tree}","time":"2026-01-01T00:00:00Z","message":"fixture","base":null,"details":{DETAILS}}}"#
        );
        sandbox.write(
            ".playcal/checkpoints/saves.json",
            format!(r#"{{"version":1,"saves":[{save}]}}"#),
        );
    };
    store("caf%C3%A9");
    assert_fixture_restores(&sandbox);
    store("../escaped");
    refused(&sandbox, "old", "PLAYCAL_E_CHECKPOINT");
    assert!(!sandbox.path("../escaped").exists());
    sandbox.write(".playcal/checkpoints/saves.json", r#"{"version":2}"#);
    checkpoint(&sandbox, &["list"]).exits(2).says("PLAYCAL_E_FORMAT_VERSION");
}
