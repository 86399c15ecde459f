//! Things that stand where a restore has to write.

use super::*;

#[test]
fn a_folder_of_ignored_files_is_not_wiped() {
    let sandbox = project();
    let id = save(sandbox.write("thing", "file"));
    sandbox.remove("thing").write("thing/work.log", "precious").write("Assets/Player.cs", "two");
    refused(&sandbox, &id, "no save covers thing/work.log");
    refused(sandbox.remove("thing").write("thing/.env", "secret"), &id, "thing/.env");
}

#[test]
fn a_repository_in_place_of_a_saved_file_or_folder_is_refused() {
    let sandbox = project();
    let id = save(sandbox.write("thing", "file"));
    nested_repository(sandbox.remove("thing"), "thing");
    refused(&sandbox, &id, "nested repository");
    nested_repository(sandbox.remove("thing").remove("Assets"), "Assets");
    refused(&sandbox, &id, "Assets is now a nested repository");
}

#[test]
fn a_repository_added_after_the_save_is_left_alone_and_named() {
    let sandbox = project();
    let id = save(&sandbox);
    nested_repository(&sandbox, "Vendor/Tool");
    sandbox.git(&["init", "-q", "Unborn"]);
    // Git lists the files of this one, because it tracks the folder.
    nested_repository(&sandbox, "Assets");
    let before = picture(&sandbox);
    checkpoint(sandbox.write("new", ""), &["restore", &id, "--yes"])
        .exits(0)
        .says("not covered): Assets, Unborn, Vendor/Tool");
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn edits_in_a_submodule_are_named_as_not_covered() {
    let sandbox = project();
    add_submodule(&sandbox, "Packages/lib");
    sandbox.write("Packages/lib/inner.txt", "edited");
    checkpoint(&sandbox, &["save"]).exits(0).says("not covered): Packages/lib");
    sandbox.write("Packages/lib/inner.txt", "again");
    checkpoint(&sandbox, &["restore", "latest", "--yes"])
        .exits(0)
        .says("not covered): Packages/lib");
    assert_eq!(sandbox.read("Packages/lib/inner.txt"), "again");
}

#[test]
fn an_ignored_symlink_in_place_of_a_file_is_in_the_undo() {
    let sandbox = project();
    let id = save(sandbox.write("link", "file").write("../outside", "theirs"));
    sandbox.remove("link").write(".git/info/exclude", "link");
    symlink(&sandbox, "link", "../outside");
    let before = picture(&sandbox);
    let undo = restore(&sandbox, &id);
    assert_eq!([sandbox.read("link"), sandbox.read("../outside")], ["file", "theirs"]);
    restore(&sandbox, &undo);
    assert_eq!(picture(&sandbox), before);
}

#[test]
fn nothing_is_read_or_written_through_a_symlinked_folder() {
    let sandbox = project();
    let id = save(&sandbox);
    sandbox.remove("Assets").write("../outside/Player.cs", "theirs");
    symlink(&sandbox, "Assets", "../outside");
    let linked = save(&sandbox);
    assert_eq!(sandbox.git(&["ls-tree", "-r", "--name-only", &linked]), ".gitignore\nAssets");

    refused(sandbox.write(".git/info/exclude", "Assets"), &id, "Assets is now a symlink");
    restore(sandbox.write(".git/info/exclude", ""), &id);
    assert_eq!(
        [sandbox.read("Assets/Player.cs"), sandbox.read("../outside/Player.cs")],
        ["one", "theirs"]
    );
}

#[test]
fn a_socket_in_place_of_a_file_is_named_and_not_replaced() {
    let sandbox = project();
    let id = save(&sandbox);
    let place = sandbox.remove("Assets/Player.cs").path("Assets/Player.cs");
    let _socket = std::os::unix::net::UnixListener::bind(place).unwrap();
    checkpoint(&sandbox, &["save"]).exits(0).says("cannot be read as a file): Assets/Player.cs");
    refused(&sandbox, &id, "Assets/Player.cs cannot be read");
}

#[test]
fn our_folder_is_not_followed_when_it_is_a_symlink() {
    let sandbox = project();
    sandbox.write("../outside/scratch/1.lock", "").write("../outside/scratch/1/theirs", "");
    symlink(&sandbox, ".playcal", "../outside");
    checkpoint(&sandbox, &["run", "HEAD", "--", "true"]).exits(2).says("not a real folder");
    checkpoint(&sandbox, &["prune"]).exits(0);
    assert!(sandbox.path("../outside/scratch/1/theirs").exists());
}
