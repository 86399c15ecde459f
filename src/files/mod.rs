//! The file system, as every other module uses it.
//!
//! This file has the reads, which take a size limit, and the writes, which are atomic.
//! [`Workspace`] keeps the paths that a config names inside the repository, and expands its
//! [`Glob`]s. [`paths`] normalises paths, and [`VersionedJson`] reads our own stored files.

mod glob;
pub mod paths;
mod versioned;
mod workspace;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub use glob::Glob;
pub use versioned::VersionedJson;
pub use workspace::{Found, Workspace};

use crate::error::{Code, Error, Result};

pub const MIB: u64 = 1024 * 1024;
/// How the name of a file that is about to be renamed into place starts and ends. A killed process
/// can leave one behind, and checkpoints pass over it.
pub const TEMPORARY_PREFIX: &str = ".playcal-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";

/// The whole file, or a refusal when it is longer than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| Error::read(path, cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large(path, limit));
    }
    read_from(file, path, limit, size)
}

/// Like [`read`], but an absent file is `None`.
pub fn read_if_present(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        _ => read(path, limit).map(Some),
    }
}

/// Like [`read`], but `-` is standard input.
pub fn read_or_stdin(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if is_stdin(path) {
        read_from(io::stdin().lock(), Path::new("standard input"), limit, 0)
    } else {
        read(path, limit)
    }
}

/// Opens a file that may be too large to read whole. `-` is standard input.
pub fn open_or_stdin(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).map_err(|cause| Error::read(path, cause))?))
}

/// Whether `path` is `-`, which on a command line stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn read_from(source: impl Read, path: &Path, limit: u64, expected: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(usize::try_from(expected).unwrap_or(0));
    let length = source
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::read(path, cause))?;
    if length as u64 > limit {
        return Err(too_large(path, limit));
    }
    Ok(bytes)
}

fn too_large(path: &Path, limit: u64) -> Error {
    let message = format!("the file is larger than the limit of {} MiB", limit / MIB);
    Error::new(Code::Limit, message).in_file(path.display())
}

/// Writes data that cannot be made again, such as a baseline. It waits for the disk, so that even
/// a crash of the machine leaves either the whole old file or the whole new one.
pub fn store(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, File::sync_all).map_err(|cause| Error::write(path, cause))
}

/// Writes data that can be made again, such as a report. Like [`store`], it never leaves a
/// half-written file, but it does not wait for the disk.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, |_| Ok(())).map_err(|cause| Error::write(path, cause))
}

/// Removes a file, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::write(path, cause)),
        _ => Ok(()),
    }
}

/// Makes a folder that playcal-ci writes into. A pull request could have committed a symlink
/// there to redirect those writes, so a symlink at `path` is removed first.
pub fn own_folder(path: &Path) -> Result<()> {
    if path.is_symlink() {
        remove(path)?;
    }
    fs::create_dir_all(path).map_err(|cause| Error::write(path, cause))
}

/// Writes a temporary file beside `path`, and renames it. If `path` is a symlink, the rename
/// replaces the link and leaves its target alone.
fn replace(path: &Path, bytes: &[u8], flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `tempfile` would create the file with mode 0600. `create_new` lets the umask decide.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    flush(temporary.as_file())?;
    temporary.persist(path)?;
    Ok(())
}
