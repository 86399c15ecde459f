//! Writing blobs and trees, byte for byte: no filter runs, and line ends stay as they are.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use bstr::ByteSlice;

use super::pipe::Pipe;
use super::{Network, Objects, TreeEntry, mode};
use crate::error::{Error, Result};

/// One `git hash-object` process, which gives each content its id and may also store it.
pub struct Hasher<'a> {
    objects: &'a Objects,
    args: Vec<&'static str>,
    /// Started by the first request, and again after a failure.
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

    /// `--stdin-paths` reads only files, so the bytes go through a temporary one.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<String> {
        let failed = |cause| Error::write(&std::env::temp_dir(), cause);
        let mut file = tempfile::NamedTempFile::new().map_err(failed)?;
        file.write_all(bytes).map_err(failed)?;
        self.ask(&quoted(file.path().as_os_str().as_encoded_bytes()))
    }

    fn ask(&mut self, request: &[u8]) -> Result<String> {
        let mut pipe = match self.pipe.take() {
            Some(pipe) => pipe,
            None => Pipe::open(self.objects.command(&self.args))?,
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

impl Objects {
    /// Computes the ids of blobs, and stores nothing.
    pub fn blob_hasher(&self) -> Hasher<'_> {
        self.hasher("blob", &[])
    }

    /// Stores blobs, and returns their ids.
    pub fn blob_writer(&self) -> Hasher<'_> {
        self.hasher("blob", &["-w"])
    }

    pub(super) fn hasher(&self, kind: &'static str, flags: &[&'static str]) -> Hasher<'_> {
        let args = [&["hash-object", "--no-filters", "--stdin-paths", "-t", kind], flags].concat();
        Hasher { objects: self, args, pipe: None }
    }

    /// Stores the trees that hold these files, and returns the id of the root tree.
    ///
    /// Offline, git refuses a blob that it does not have. With [`Network::Allowed`] it accepts
    /// one, because a partial clone can fetch the blob when it is needed.
    pub fn write_tree(&self, entries: &[TreeEntry]) -> Result<String> {
        /// Adds an entry to the `mktree` request of the folder that holds `path`.
        fn add<'a>(requests: &mut BTreeMap<&'a [u8], Vec<u8>>, path: &'a [u8], fields: String) {
            let (folder, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
            let request = requests.entry(folder).or_default();
            request.extend([fields.as_bytes(), b"\t", name, b"\0"].concat());
        }
        let mut requests = BTreeMap::new();
        for TreeEntry { path, mode, id } in entries {
            let kind = if *mode == mode::SUBMODULE { "commit" } else { "blob" };
            add(&mut requests, path, format!("{mode:o} {kind} {id}"));
        }
        let allow_missing = (self.network == Network::Allowed).then_some("--missing");
        let mut pipe = Pipe::open(self.command(&["mktree", "-z", "--batch"]).args(allow_missing))?;
        // A folder sorts after its parent. So the last request has no subfolder left to wait for.
        loop {
            let (folder, mut request) = requests.pop_last().unwrap_or_default();
            request.push(0);
            let id = pipe.ask(&request)?;
            if folder.is_empty() {
                return Ok(id);
            }
            add(&mut requests, folder, format!("40000 tree {id}"));
        }
    }
}
