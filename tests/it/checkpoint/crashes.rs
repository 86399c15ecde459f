//! Commands that run at once, or are killed.

use std::process::Stdio;

use super::*;

#[test]
fn eight_saves_at_once_all_succeed_whole() {
    for sandbox in [project(), Sandbox::new()] {
        sandbox.write("Assets/Player.cs", "one");
        for round in 0..3 {
            let work = |writer: usize| {
                let name = format!("file-{round}-{writer}");
                let id = save(sandbox.write(&name, &name));
                let changes = json(&sandbox, &["diff", &id])["changes"].clone();
                // Only what other writers have added since may be missing from it.
                for change in changes.as_array().unwrap() {
                    let path = text(&change["path"]);
                    assert!(path != name && path.starts_with(&format!("file-{round}")), "{change}");
                }
            };
            std::thread::scope(|scope| {
                (0..8).for_each(|writer| drop(scope.spawn(move || work(writer))))
            });
        }
        assert_eq!(json(&sandbox, &["diff"])["changes"], serde_json::json!([]));
    }
}

#[test]
fn locks_that_a_killed_git_left_block_nothing() {
    let sandbox = project();
    let lock = format!(".git/{REF}.lock");
    sandbox.write(&lock, "").write(".git/index.lock", "").write(".git/playcal/git.cache", "junk");
    let long_ago = std::time::SystemTime::now() - Duration::from_secs(60);
    fs::File::open(sandbox.path(&lock)).unwrap().set_modified(long_ago).unwrap();
    assert_eq!(json(&sandbox, &["save"])["store"], "ref");
}

#[test]
fn a_killed_restore_tears_no_file_and_can_be_finished_or_undone() {
    let sandbox = project();
    let fill = |content: &str| {
        for n in 0..600 {
            sandbox.write(&format!("Assets/{n:03}"), content);
        }
        (save(&sandbox), picture(&sandbox))
    };
    let ((old, old_picture), (new, new_picture)) = (fill("old"), fill("new"));
    // The kill may come too late, so it is tried until it does not.
    let kill_midway = || {
        wait_until(|| {
            restore(&sandbox, &new);
            let mut restore = sandbox.playcal(&["checkpoint", "restore", &old, "--yes"]);
            let mut child = restore.stdout(Stdio::null()).spawn().unwrap();
            wait_until(|| sandbox.read("Assets/000") == "old");
            child.kill().unwrap();
            child.wait().unwrap();
            sandbox.read("Assets/599") == "new"
        });
        for (path, file) in picture(&sandbox) {
            assert!(file == old_picture[&path] || file == new_picture[&path], "{path:?}");
        }
        let warning = checkpoint(&sandbox, &["list"]).exits(0).says("was interrupted").stderr;
        let mut ids =
            warning.split("checkpoint restore ").skip(1).map(|rest| rest[..10].to_owned());
        (ids.next().unwrap(), ids.next().unwrap())
    };
    let (finish, _) = kill_midway();
    restore(&sandbox, &finish);
    assert_eq!(picture(&sandbox), old_picture);
    let (_, undo) = kill_midway();
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), new_picture);
    assert_eq!(checkpoint(&sandbox, &["list"]).stderr, "");
}
