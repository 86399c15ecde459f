//! Stores that playcal-ci 0.2.0 wrote, one of each kind, in `version-1/`.
//!
//! Each has three saves. "first" is named `clean`. A user called the second "before restore to
//! yesterday". The third is the real undo of a restore of the first. The git stores are kept as a
//! pack of their objects.

use super::*;

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/it/checkpoint/version-1").join(name)
}

fn with_objects(kind: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    let pack = fs::File::open(fixture(kind).join("objects.pack")).unwrap();
    Outcome::of(sandbox.command("git").args(["unpack-objects", "-q"]).stdin(pack)).exits(0);
    sandbox
}

fn opens_whole(sandbox: &Sandbox, store: &str) {
    let list = json(sandbox, &["list"]);
    assert!(list.as_array().unwrap().iter().all(|save| save["store"] == store));
    let [undo, misnamed, first] = ids(sandbox).try_into().unwrap();
    let notes = |id: &str| json(sandbox, &["restore", id, "--dry-run"])["notes"].to_string();
    assert!(notes(&undo).contains(&format!("the undo of the restore of {first}")));
    assert!(!notes(&misnamed).contains("undo of"));

    restore(sandbox, &undo);
    assert_eq!([sandbox.read("Assets/Player.cs"), sandbox.read("Assets/New.cs")], ["three", "new"]);
    restore(sandbox, "clean");
    assert_eq!((sandbox.read("Assets/Player.cs"), mode(sandbox, "run.sh")), ("one".into(), 0o750));
    assert!(!sandbox.path("Assets/New.cs").exists());
    assert!(ids(sandbox).ends_with(&[undo, misnamed, first]));
}

#[test]
fn the_ref_store_opens() {
    let sandbox = with_objects("ref");
    sandbox.git(&["update-ref", REF, fs::read_to_string(fixture("ref/tip")).unwrap().trim()]);
    opens_whole(&sandbox, "ref");
}

#[test]
fn the_hidden_store_opens() {
    let sandbox = with_objects("hidden");
    sandbox.write(".git/playcal/hidden.json", fs::read(fixture("hidden/hidden.json")).unwrap());
    opens_whole(&sandbox, "hidden");
}

#[test]
fn the_folder_store_opens() {
    let (sandbox, store) = (Sandbox::new(), fixture("folder"));
    for file in walkdir::WalkDir::new(&store).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(&store).unwrap().display();
            sandbox.write(&format!(".playcal/checkpoints/{name}"), fs::read(file.path()).unwrap());
        }
    }
    opens_whole(&sandbox, "folder");
}
