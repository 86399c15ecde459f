//! Objects through the git program, which reads every kind of repository.

use std::io::{self, BufRead, BufReader, Read, Write};

use bstr::ByteSlice;

use super::{Delta, Entry, Kind, Network, Object, ObjectId};
use crate::error::{Code, Error, Result};
use crate::git::{Git, Invocation};

fn command(git: &Git, network: Network, args: &[&str]) -> Invocation {
    match network {
        Network::Allowed => git.command(args),
        Network::Forbidden => git.command(args).offline(),
    }
}

pub fn files(git: &Git, network: Network, commit: &str) -> Result<Vec<Entry>> {
    let listing = command(git, network, &["ls-tree", "-r", "-z", "--full-tree", commit]).bytes()?;
    let entry = |record: &[u8]| {
        let (about, path) = record.split_once_str("\t")?;
        let [mode, _, id] = about.fields().collect::<Vec<_>>().try_into().ok()?;
        Some(Entry { path: path.to_str_lossy().into_owned(), object: object(mode, id)? })
    };
    let records = listing.split_str("\0").filter(|record| !record.is_empty());
    records.map(|record| entry(record).ok_or_else(unexpected)).collect()
}

/// What differs between two commits, given by full id. Unlike git2, the program skips equal subtrees.
pub fn diff(git: &Git, network: Network, base: &str, head: &str) -> Result<Vec<Delta>> {
    let args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, head];
    let listing = command(git, network, &args).bytes()?;
    let delta = |pair: &[&[u8]]| {
        let about = pair[0].strip_prefix(b":")?.fields().collect::<Vec<_>>();
        let [old_mode, new_mode, old_id, new_id, _] = about.try_into().ok()?;
        let path = pair[1].to_str_lossy().into_owned();
        Some(Delta { path, old: object(old_mode, old_id), new: object(new_mode, new_id) })
    };
    let fields: Vec<&[u8]> = listing.split_str("\0").collect();
    fields.chunks_exact(2).map(|pair| delta(pair).ok_or_else(unexpected)).collect()
}

pub fn first_parents(
    git: &Git,
    network: Network,
    head: &str,
    count: usize,
) -> Result<Vec<(String, String)>> {
    let most = format!("--max-count={count}");
    let args = ["rev-list", "--first-parent", "--parents", &most, head, "--"];
    let listing = command(git, network, &args).text()?;
    let pair = |line: &str| {
        let mut ids = line.split(' ').map(str::to_owned);
        ids.next().zip(ids.next())
    };
    Ok(listing.lines().filter_map(pair).collect())
}

fn object(mode: &[u8], id: &[u8]) -> Option<Object> {
    let kind = Kind::from_mode(u32::from_str_radix(mode.to_str().ok()?, 8).ok()?)?;
    Some(Object { id: ObjectId::from_hex(id)?, kind })
}

pub fn scan<T>(
    git: &Git,
    ids: &[ObjectId],
    scan: &dyn Fn(usize, &[u8]) -> T,
) -> Result<Vec<Option<T>>> {
    // Left to itself, git would fetch each absent blob in a request of its own.
    let mut child =
        command(git, Network::Forbidden, &["cat-file", "--batch", "--buffer"]).spawn()?;
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(unexpected());
    };
    let results = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(lines(ids).as_bytes()));
        scope.spawn(move || io::copy(&mut stderr, &mut io::sink()));
        let mut answers = BufReader::with_capacity(1 << 16, stdout);
        let mut content = Vec::new();
        let mut next =
            |index| read_blob(&mut answers, &mut content).map(|()| scan(index, &content));
        (0..ids.len()).map(&mut next).collect()
    });
    child.wait().map_err(|cause| unexpected().caused_by(cause))?;
    Ok(results)
}

/// `None` for a blob that is missing, and for all that remain once git has given up.
fn read_blob(answers: &mut impl BufRead, content: &mut Vec<u8>) -> Option<()> {
    let mut header = String::new();
    answers.read_line(&mut header).ok()?;
    let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
    content.clear();
    let length = answers.take(size + 1).read_to_end(content).ok()?;
    content.pop();
    (length as u64 == size + 1).then_some(())
}

/// Fetches blobs of a partial clone in one request. False if that is not possible.
pub fn fetch(git: &Git, ids: &[ObjectId]) -> Result<bool> {
    let promisors =
        git.command(["config", "--get-regexp", r"^remote\..*\.promisor$", "true"]).text_if_ok()?;
    let key = promisors.as_deref().and_then(|lines| lines.split_whitespace().next());
    let Some(remote) = key.and_then(|key| key.strip_prefix("remote.")?.strip_suffix(".promisor"))
    else {
        return Ok(false);
    };
    let fetch = git
        .command([
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
        ])
        .args(["--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote]);
    Ok(fetch.impatient().input(lines(ids)).text_if_ok()?.is_some())
}

fn lines(ids: &[ObjectId]) -> String {
    ids.iter().map(|id| id.to_string() + "\n").collect()
}

fn unexpected() -> Error {
    Error::new(Code::Git, "git's answer has an unexpected form")
}
