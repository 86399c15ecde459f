//! `playcal-ci checkpoint`. The tests use modes, symlinks, signals and `sh`.
#![cfg(unix)]

mod crashes;
mod git_setups;
mod obstacles;
mod old_saves;
mod property;
mod restoring;
mod running;
mod saving;
mod stores;
mod version_1;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

const REF: &str = "refs/playcal/checkpoints";

/// A repository with one commit, of `Assets/Player.cs` and a `.gitignore` for `Library/` and `*.log`.
fn project() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write(".gitignore", "Library/\n*.log\n");
    sandbox.write("Assets/Player.cs", "one").commit("first");
    sandbox
}

fn checkpoint(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    sandbox.run(&[&["checkpoint"], args].concat())
}

#[track_caller]
fn json(sandbox: &Sandbox, args: &[&str]) -> Value {
    checkpoint(sandbox, &[&["--json"], args].concat()).exits(0).json()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// The save's id.
#[track_caller]
fn save(sandbox: &Sandbox) -> String {
    text(&json(sandbox, &["save"])["id"])
}

/// The undo's id.
#[track_caller]
fn restore(sandbox: &Sandbox, id: &str) -> String {
    text(&json(sandbox, &["restore", id, "--yes"])["undo"])
}

fn ids(sandbox: &Sandbox) -> Vec<String> {
    let list = json(sandbox, &["list", "--limit", "1000"]);
    list.as_array().unwrap().iter().map(|save| text(&save["id"])).collect()
}

/// Asserts that the restore fails, saying `why`, and leaves the tree and the list as they are.
#[track_caller]
fn refused(sandbox: &Sandbox, id: &str, why: &str) {
    let before = (picture(sandbox), ids(sandbox));
    checkpoint(sandbox, &["restore", id, "--yes"]).exits(2).says(why);
    assert_eq!((picture(sandbox), ids(sandbox)), before);
}

/// Every file, symlink and folder but the root's `.git` and `.playcal`, with its type, mode and bytes.
fn picture(sandbox: &Sandbox) -> BTreeMap<PathBuf, (u32, bstr::BString)> {
    let walk = walkdir::WalkDir::new(sandbox.root()).min_depth(1).into_iter();
    let is_ours = |it: &walkdir::DirEntry| {
        it.depth() == 1 && [".git", ".playcal"].iter().any(|name| it.file_name() == *name)
    };
    let describe = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let entry = entry.unwrap();
        let (path, metadata) = (entry.path(), entry.path().symlink_metadata().unwrap());
        let bytes = match metadata.file_type() {
            kind if kind.is_symlink() => {
                fs::read_link(path).unwrap().into_os_string().into_encoded_bytes()
            }
            kind if kind.is_file() => fs::read(path).unwrap(),
            _ => Vec::new(),
        };
        let name = path.strip_prefix(sandbox.root()).unwrap().to_owned();
        (name, (metadata.permissions().mode(), bytes.into()))
    };
    walk.filter_entry(|entry| !is_ours(entry)).map(describe).collect()
}

/// HEAD, the index, the stash, the branches and the config.
fn git_state(sandbox: &Sandbox) -> (String, [Option<Vec<u8>>; 4]) {
    let files = ["HEAD", "index", "logs/refs/stash", "config"];
    (
        sandbox.git(&["for-each-ref", "refs/heads", "refs/tags", "refs/stash"]),
        files.map(|name| fs::read(sandbox.path(".git").join(name)).ok()),
    )
}

pub fn chmod(sandbox: &Sandbox, path: &str, mode: u32) {
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(mode)).unwrap();
}

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.path(path).metadata().unwrap().permissions().mode() & 0o777
}

fn symlink(sandbox: &Sandbox, path: &str, target: &str) {
    std::os::unix::fs::symlink(target, sandbox.path(path)).unwrap();
}

/// Makes `folder` a repository with one commit, of `inner.txt`.
fn nested_repository(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/inner.txt"), "inner");
    sandbox.git(&["init", "-q", "-b", "main", folder]);
    sandbox.git(&["-C", folder, "add", "inner.txt"]);
    sandbox.git(&["-C", folder, "commit", "-q", "-m", "inner"]);
}

fn add_submodule(sandbox: &Sandbox, path: &str) {
    nested_repository(sandbox, "../library");
    let source = sandbox.path("../library").display().to_string();
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &source, path]);
    sandbox.commit("submodule");
}

/// The LFS pointer for `content`, and where git-lfs would keep the content.
fn lfs_pointer(content: &str) -> (String, String) {
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(content));
    (
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n",
            content.len()
        ),
        format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]),
    )
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}
