//! Blobs and trees, stored and read byte for byte.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use bstr::ByteSlice;

use super::pipe::Pipe;
use super::{Repository, records};
use crate::error::{Code, Error, Result};

pub const FILE: u32 = 0o100_644;
pub const EXECUTABLE: u32 = 0o100_755;
pub const SYMLINK: u32 = 0o120_000;
pub const SUBMODULE: u32 = 0o160_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub path: Vec<u8>,
    /// One of git's four modes.
    pub mode: u32,
    pub id: String,
}

/// Gives objects their ids, and stores them if asked to.
pub struct Hasher<'a> {
    repository: &'a Repository,
    args: Vec<&'static str>,
    pipe: Option<Pipe>,
}

impl Hasher<'_> {
    /// `None` if the file has gone or cannot be read.
    pub fn file(&mut self, path: &Path) -> Result<Option<String>> {
        let request = quoted(path.as_os_str().as_encoded_bytes());
        // Git gives up on a file that another program rewrites under it, so it gets a second try.
        match self.ask(&request).or_else(|_| self.ask(&request)) {
            Err(_) if File::open(path).is_err() => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<String> {
        let failed = |cause| Error::write(&std::env::temp_dir(), cause);
        let mut file = tempfile::NamedTempFile::new().map_err(failed)?;
        file.write_all(bytes).map_err(failed)?;
        self.ask(&quoted(file.path().as_os_str().as_encoded_bytes()))
    }

    fn ask(&mut self, request: &[u8]) -> Result<String> {
        let mut pipe = match self.pipe.take() {
            Some(pipe) => pipe,
            None => Pipe::open(self.repository.command(&self.args))?,
        };
        let id = pipe.ask(request)?;
        self.pipe = Some(pipe);
        Ok(id)
    }
}

/// A line in C quotes, the only way to give `--stdin-paths` a name with a line end in it.
fn quoted(path: &[u8]) -> Vec<u8> {
    let mut line = vec![b'"'];
    for &byte in path {
        match byte {
            b'"' | b'\\' | ..b' ' => line.extend(format!("\\{byte:03o}").bytes()),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}

impl Repository {
    pub fn blob_hasher(&self, store: bool) -> Hasher<'_> {
        self.hasher("blob", store)
    }

    pub(super) fn hasher(&self, kind: &'static str, store: bool) -> Hasher<'_> {
        let mut args = vec!["hash-object", "--no-filters", "--stdin-paths", "-t", kind];
        args.extend(store.then_some("-w"));
        Hasher { repository: self, args, pipe: None }
    }

    /// Those of `ids` that the repository does not hold.
    pub fn missing(&self, ids: &[&str]) -> Result<HashSet<String>> {
        if ids.is_empty() {
            return Ok(HashSet::new());
        }
        let command = self.command(["cat-file", "--batch-check=%(objectname)", "--buffer"]);
        let answers = command.input(ids.join("\n") + "\n").text()?;
        let missing = answers.lines().filter_map(|line| line.split_once(' '));
        Ok(missing.map(|(id, _)| id.to_owned()).collect())
    }

    /// Gives `consume` each blob's place in `ids` and its content.
    pub fn read_blobs(
        &self,
        ids: &[&str],
        consume: &mut dyn FnMut(usize, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        let mut pipe = Pipe::open(self.command(["cat-file", "--batch"]))?;
        for (at, id) in ids.iter().enumerate() {
            pipe.object(id, |_, content| consume(at, content))?
                .ok_or_else(|| Error::new(Code::Git, format!("git has lost the object {id}")))?;
        }
        Ok(())
    }

    /// Every entry below `tree`, which may also be a commit.
    pub fn read_tree(&self, tree: &str) -> Result<Vec<TreeEntry>> {
        let args = ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options"];
        let listing = self.command(args).args([tree]).bytes()?;
        let entry = |record: &[u8]| {
            let (fields, path) = record.split_once_str("\t")?;
            let mut fields = fields.to_str().ok()?.split(' ');
            Some(TreeEntry {
                mode: u32::from_str_radix(fields.next()?, 8).ok()?,
                id: fields.nth(1)?.to_owned(),
                path: path.to_vec(),
            })
        };
        let entries: Option<Vec<TreeEntry>> = records(&listing).map(entry).collect();
        entries.ok_or_else(|| Error::new(Code::Git, format!("cannot read the tree {tree}")))
    }

    /// Stores the trees that hold these blobs. Git refuses a blob that it does not have.
    pub fn write_tree(&self, entries: &[TreeEntry]) -> Result<String> {
        fn add<'a>(folders: &mut BTreeMap<&'a [u8], Vec<u8>>, path: &'a [u8], fields: String) {
            let (folder, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
            let request = folders.entry(folder).or_default();
            request.extend([fields.as_bytes(), b"\t", name, b"\0"].concat());
        }
        let mut folders = BTreeMap::new();
        for TreeEntry { path, mode, id } in entries {
            add(&mut folders, path, format!("{mode:o} blob {id}"));
        }
        let mut pipe = Pipe::open(self.command(["mktree", "-z", "--batch"]))?;
        // A folder sorts after its parent, so the last one is always complete.
        loop {
            let (path, mut request) = folders.pop_last().unwrap_or_default();
            request.push(0);
            let id = pipe.ask(&request)?;
            if path.is_empty() {
                return Ok(id);
            }
            add(&mut folders, path, format!("40000 tree {id}"));
        }
    }
}
