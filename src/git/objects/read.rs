//! Reading trees and blobs.

use std::collections::HashSet;
use std::io::Read;

use bstr::ByteSlice;

use super::pipe::Pipe;
use super::{Delta, Entry, Kind, Network, Object, ObjectId, Objects, Scanned, TreeEntry};
use crate::error::{Code, Error, Result};
use crate::git::Git;
use crate::git::program::records;

impl Objects {
    /// Every file of the commit with the full id `commit`, in git's order.
    pub fn files(&self, commit: &str) -> Result<Vec<Entry>> {
        if let Some(files) = self.library().and_then(|library| library.files(commit)) {
            return Ok(files);
        }
        let entry = |stored: TreeEntry| {
            let object = object(stored.mode, stored.id.as_bytes()).ok_or_else(unexpected)?;
            Ok(Entry { path: stored.path.to_str_lossy().into_owned(), object })
        };
        self.tree(commit)?.into_iter().map(entry).collect()
    }

    /// Every file below `tree`, which may also be a commit, with its exact name and mode.
    pub fn tree(&self, tree: &str) -> Result<Vec<TreeEntry>> {
        let args = ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree];
        let listing = self.command(&args).bytes()?;
        let entry = |record: &[u8]| {
            let (fields, path) = record.split_once_str("\t")?;
            let [mode, _, id] = fields.fields().collect::<Vec<_>>().try_into().ok()?;
            let id = id.to_str_lossy().into_owned();
            Some(TreeEntry { path: path.to_vec(), mode: octal(mode)?, id })
        };
        records(&listing).map(|record| entry(record).ok_or_else(unexpected)).collect()
    }

    /// The content of one file of a commit, or `None` if the commit has no such file.
    pub fn file(&self, commit: &str, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let args = ["--literal-pathspecs", "ls-tree", "--long", "--full-tree", commit, "--", path];
        let entry = self.command(&args).text()?;
        let [_, "blob", id, size, ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        if size.parse::<u64>().is_ok_and(|size| size > limit) {
            let message = format!("the file is larger than the limit of {limit} bytes");
            return Err(Error::new(Code::Limit, message));
        }
        self.command(&["cat-file", "blob", id]).bytes().map(Some)
    }

    /// What each of up to `count` commits changed, from `head` back along first parents. The list
    /// ends early where a partial clone lacks the trees.
    pub fn recent_changes(&self, head: &str, count: usize) -> Result<Vec<(String, Vec<Delta>)>> {
        let pairs = self.first_parents(head, count)?;
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let input: String =
            pairs.iter().map(|(commit, parent)| format!("{commit} {parent}\n")).collect();
        let mut command =
            self.command(&["diff-tree", "--stdin", "-r", "-z", "--no-renames"]).input(input);
        let listing = command.output()?.stdout;
        let mut commits: Vec<(String, Vec<Delta>)> = Vec::new();
        let mut records = records(&listing);
        // A commit's id comes before its changes.
        while let Some(record) = records.next() {
            match commits.last_mut().filter(|_| record.starts_with(b":")) {
                Some((_, deltas)) => {
                    deltas.extend(records.next().and_then(|path| delta(record, path)))
                }
                None => commits.push((record.to_str_lossy().into_owned(), Vec::new())),
            }
        }
        Ok(commits)
    }

    /// The size of each object, without reading its content. `None` for one that is missing.
    pub fn sizes(&self, ids: &[impl ToString]) -> Result<Vec<Option<u64>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let command = self.command(&["cat-file", "--batch-check=%(objectsize)", "--buffer"]);
        // Git answers with the size, or with "ID missing".
        Ok(command.input(lines(ids)).text()?.lines().map(|line| line.parse().ok()).collect())
    }

    /// Those of `ids` that the repository does not hold.
    pub fn missing(&self, ids: &[&str]) -> Result<HashSet<String>> {
        let missing = ids.iter().zip(self.sizes(ids)?).filter(|(_, size)| size.is_none());
        Ok(missing.map(|(&id, _)| id.to_owned()).collect())
    }

    /// Calls `consume(index, content)` for each blob in turn, without holding any of them in
    /// memory. A missing blob is an error.
    pub fn stream(
        &self,
        ids: &[&str],
        consume: &mut dyn FnMut(usize, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        let mut blobs = self.request_blobs(ids)?;
        for (index, id) in ids.iter().enumerate() {
            let consumed = blobs.next_object(|_, content| consume(index, content))?;
            consumed
                .ok_or_else(|| Error::new(Code::Git, format!("git has lost the object {id}")))?;
        }
        Ok(())
    }

    /// Calls `scan(index, content)` for each blob, in parallel. A blob that is missing and cannot
    /// be fetched gives `None`.
    pub fn scan<T: Send>(
        &self,
        ids: &[ObjectId],
        scan: impl Fn(usize, &[u8]) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let content = |scanned| match scanned {
            Scanned::Read(result) => Some(result),
            Scanned::TooLarge | Scanned::Missing => None,
        };
        Ok(self.scan_up_to(ids, u64::MAX, scan)?.into_iter().map(content).collect())
    }

    /// Like [`Self::scan`], but a blob of more than `max_bytes` is not loaded into memory.
    pub fn scan_up_to<T: Send>(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        scan: impl Fn(usize, &[u8]) -> T + Sync,
    ) -> Result<Vec<Scanned<T>>> {
        let mut results = self.scan_present(ids, max_bytes, &scan)?;
        let is_absent = |&index: &usize| matches!(results[index], Scanned::Missing);
        let absent: Vec<usize> = (0..ids.len()).filter(is_absent).collect();
        let absent_ids: Vec<ObjectId> = absent.iter().map(|&index| ids[index]).collect();
        if !absent.is_empty() && self.network == Network::Allowed && self.fetch(&absent_ids)? {
            let scan_absent = |index: usize, content: &[u8]| scan(absent[index], content);
            let fetched = self.scan_present(&absent_ids, max_bytes, &scan_absent)?;
            for (&index, result) in absent.iter().zip(fetched) {
                results[index] = result;
            }
        }
        Ok(results)
    }

    fn scan_present<T: Send>(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        scan: &(dyn Fn(usize, &[u8]) -> T + Sync),
    ) -> Result<Vec<Scanned<T>>> {
        if let Some(library) = self.library() {
            return Ok(library.scan(ids, max_bytes, scan));
        }
        let mut blobs = self.request_blobs(ids)?;
        let mut bytes = Vec::new();
        // Some versions of git exit at the first blob that a partial clone lacks. That blob and
        // all later ones then count as missing.
        let scan_next = |index| {
            bytes.clear();
            let read = blobs.next_object(|_, content| {
                Ok(content.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes))
            });
            match read {
                Ok(Some(Ok(length))) if length as u64 > max_bytes => Scanned::TooLarge,
                Ok(Some(Ok(_))) => Scanned::Read(scan(index, &bytes)),
                _ => Scanned::Missing,
            }
        };
        Ok((0..ids.len()).map(scan_next).collect())
    }

    /// Asks git for all of `ids` at once. It is kept offline, because it would fetch each blob
    /// that a partial clone lacks in a request of its own.
    fn request_blobs(&self, ids: &[impl ToString]) -> Result<Pipe> {
        let mut pipe = Pipe::open(self.command(&["cat-file", "--batch", "--buffer"]).offline())?;
        pipe.send_all(lines(ids));
        Ok(pipe)
    }

    /// Fetches blobs of a partial clone in one request. False if that is not possible.
    fn fetch(&self, ids: &[ObjectId]) -> Result<bool> {
        let promisors = ["config", "--get-regexp", r"^remote\..*\.promisor$", "true"];
        let promisors = self.git.command(promisors).text_if_ok()?.unwrap_or_default();
        let key = promisors.split_whitespace().next().unwrap_or_default();
        let Some(remote) = key.strip_prefix("remote.").and_then(|it| it.strip_suffix(".promisor"))
        else {
            return Ok(false);
        };
        let fetch = self
            .command(&["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags"])
            .args(["--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"])
            .args(["--stdin", "--", remote]);
        Ok(fetch.input(lines(ids)).text_if_ok()?.is_some())
    }
}

/// What differs between two commits, given by full id. The git program is used because it skips
/// equal subtrees, which git2 does not.
pub fn diff(git: &Git, network: Network, base: &str, head: &str) -> Result<Vec<Delta>> {
    let args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, head];
    let listing = git.command(args).network(network).bytes()?;
    let records: Vec<&[u8]> = records(&listing).collect();
    records.chunks_exact(2).map(|pair| delta(pair[0], pair[1]).ok_or_else(unexpected)).collect()
}

/// A change is two records: ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS", and the path.
fn delta(fields: &[u8], path: &[u8]) -> Option<Delta> {
    let fields = fields.strip_prefix(b":")?.fields().collect::<Vec<_>>();
    let [old_mode, new_mode, old_id, new_id, _] = fields.try_into().ok()?;
    Some(Delta {
        path: path.to_str_lossy().into_owned(),
        old: object(octal(old_mode)?, old_id),
        new: object(octal(new_mode)?, new_id),
    })
}

fn object(mode: u32, id: &[u8]) -> Option<Object> {
    Some(Object { id: ObjectId::from_hex(id)?, kind: Kind::from_mode(mode)? })
}

fn octal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(digits.to_str().ok()?, 8).ok()
}

fn lines(ids: &[impl ToString]) -> String {
    ids.iter().map(|id| id.to_string() + "\n").collect()
}

fn unexpected() -> Error {
    Error::new(Code::Git, "git's answer has an unexpected form")
}
