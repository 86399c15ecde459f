//! Making a scratch folder into a small git repository that borrows the live one's objects.
//!
//! A build script may run `git rev-parse --show-toplevel` or `git reset --hard`. If the scratch
//! folder were no repository, git would find the live one above it, and act on the user's files.
//! A linked worktree would prevent that too, but a killed run would leave it registered for good.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Repository;
use crate::error::{Error, Result};
use crate::git::Invocation;
use crate::git::objects::{Kind, Network, Objects};

/// The settings that decide what a checkout looks like.
const INHERITED: [&str; 6] = ["autocrlf", "eol", "symlinks", "filemode", "ignorecase", "longpaths"];

pub struct Checkout<'a> {
    source: &'a Repository,
    folder: PathBuf,
    config: BTreeMap<String, String>,
}

impl<'a> Checkout<'a> {
    /// Makes `folder` a repository whose HEAD and index are at `commit`, with no files yet.
    pub fn new(source: &'a Repository, commit: &str, folder: &Path) -> Result<Self> {
        let checkout = Self { source, folder: folder.to_owned(), config: source.config()? };
        let objects = source.common_dir.join("objects");
        let from = folder.join(".git").join("objects");
        // Relative, so that it also holds in a container that mounts the workspace elsewhere.
        let objects = pathdiff::diff_paths(&objects, from).unwrap_or(objects);
        let format = "--format=%(objectname) %(refname)";
        let list_refs = ["for-each-ref", format, "refs/tags", "refs/remotes"];
        checkout.write("HEAD", format!("{commit}\n").as_bytes())?;
        checkout.write("config", checkout.settings(commit).as_bytes())?;
        checkout.write("packed-refs", &source.command(list_refs).bytes()?)?;
        checkout.write("refs/.keep", b"")?;
        let alternates = objects.as_os_str().as_encoded_bytes();
        checkout.write("objects/info/alternates", alternates)?;
        for name in ["shallow", "info/attributes", "info/exclude"] {
            if let Ok(content) = fs::read(source.common_dir.join(name)) {
                checkout.write(name, &content)?;
            }
        }
        checkout.command(&["read-tree", commit]).bytes()?;
        Ok(checkout)
    }

    /// The text of the new repository's `config`.
    fn settings(&self, commit: &str) -> String {
        let mut text = match commit.len() {
            64 => "[extensions]\nobjectformat = sha256\n[core]\nrepositoryformatversion = 1\n",
            _ => "[core]\nrepositoryformatversion = 0\n",
        }
        .to_owned();
        for key in INHERITED {
            let value = self.config.get(&format!("core.{key}"));
            let value = value.filter(|value| value.chars().all(char::is_alphanumeric));
            text.extend(value.map(|value| format!("{key} = {value}\n")));
        }
        text
    }

    /// Writes these files, with the line ends that `git checkout` would give them. No filter is
    /// run. Returns the files that a filter other than LFS would have changed.
    pub fn write_files(&self, paths: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        let list = bstr::join(b"\0", paths);
        let filtered = self.filtered(&list)?;
        // `info/attributes` overrides every `.gitattributes`, so one line there switches filters off.
        let attributes = fs::read(self.folder.join(".git/info/attributes")).unwrap_or_default();
        let unfiltered = [&attributes[..], b"\n* -filter\n"].concat();
        self.write("info/attributes", &unfiltered)?;
        let command = self.command(&["checkout-index", "-z", "--stdin"]);
        command.input(list).bytes()?;
        self.write("info/attributes", &attributes)?;
        Ok(filtered)
    }

    /// Those of the NUL-separated paths in `list` that have a configured filter other than LFS.
    fn filtered(&self, list: &[u8]) -> Result<Vec<Vec<u8>>> {
        let drivers: Vec<&[u8]> = (self.config.keys())
            .filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.as_bytes()))
            .filter(|&driver| driver != b"lfs")
            .collect();
        if drivers.is_empty() {
            return Ok(Vec::new());
        }
        let command = self.command(&["check-attr", "--cached", "-z", "--stdin", "filter"]);
        let answers = command.input(list).bytes()?;
        let fields: Vec<&[u8]> = answers.split_str(b"\0").collect();
        let filtered = (fields.chunks_exact(3)).filter(|answer| drivers.contains(&answer[2]));
        Ok(filtered.map(|answer| answer[0].to_vec()).collect())
    }

    fn command(&self, args: &[&str]) -> Invocation {
        let git_dir = self.folder.join(".git");
        let command = self.source.command(["-C".as_ref(), self.folder.as_os_str()]);
        (command.args(args))
            .env("GIT_WORK_TREE", &self.folder)
            .env("GIT_INDEX_FILE", git_dir.join("index"))
            .env("GIT_COMMON_DIR", &git_dir)
            .env("GIT_DIR", &git_dir)
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.folder.join(".git").join(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, content)).map_err(|cause| Error::write(&path, cause))
    }
}

impl Repository {
    /// Fetches `commit` if it is missing, and returns whether it is there now. CI clones submodules
    /// one commit deep, so the commit that an older revision points to is often missing.
    pub fn fetch_commit(&self, commit: &str) -> Result<bool> {
        if self.commit_id(commit)?.is_none() {
            let is_shallow = self.common_dir.join("shallow").exists();
            let fetch = self.git.command(["fetch", "-q", "--no-tags", "--no-recurse-submodules"]);
            let fetch = fetch.args(is_shallow.then_some("--depth=1"));
            fetch.args(["--", "origin", commit]).text_if_ok()?;
        }
        Ok(self.commit_id(commit)?.is_some())
    }

    /// In a partial clone, fetches the files of `commit` that are not here yet.
    pub fn fetch_files_of(&self, commit: &str) -> Result<()> {
        let marks_partial =
            |key: &String| key.ends_with(".promisor") || key == "extensions.partialclone";
        if self.config()?.keys().any(marks_partial) {
            let objects = Objects::open(&self.git, Network::Allowed);
            let files = objects.files(commit)?.into_iter().map(|file| file.object);
            let blobs = files.filter(|object| object.kind != Kind::Submodule);
            objects.scan(&blobs.map(|blob| blob.id).collect::<Vec<_>>(), |_, _| ())?;
        }
        Ok(())
    }
}
