//! Updating a file in a folder that other processes update too.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::error::{Error, Result};
use crate::files;

/// Stores what `contents` returns, or removes the file if that is `None`. No other writer works in
/// the file's folder meanwhile.
pub fn replace(path: &Path, contents: impl FnOnce() -> Result<Option<Vec<u8>>>) -> Result<()> {
    let _lock = lock_folder_of(path)?;
    match contents()? {
        Some(bytes) => files::store(path, &bytes),
        None => files::remove(path),
    }
}

/// Renames a file within its folder, in one step. False, with nothing changed, if `to` exists.
pub fn rename(from: &Path, to: &Path) -> Result<bool> {
    let _lock = lock_folder_of(from)?;
    if to.symlink_metadata().is_ok() {
        return Ok(false);
    }
    fs::rename(from, to).map(|()| true).map_err(|cause| Error::write(to, cause))
}

/// The names of the entries of `folder`, which need not exist.
pub fn list(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    match fs::read_dir(folder).and_then(|entries| entries.map(name).collect()) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        names => names.map_err(|cause| Error::read(folder, cause)),
    }
}

fn lock_folder_of(path: &Path) -> Result<File> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let lock = lock(folder).map_err(|cause| Error::write(folder, cause))?;
    remove_leftovers(folder);
    Ok(lock)
}

/// The system drops the lock when its holder dies, so a killed writer blocks no one.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let locked = |file: File| file.lock().map(|()| file);
    // Windows and network file systems cannot lock a folder, so there a `.lock` file is locked.
    File::open(folder).and_then(locked).or_else(|_| {
        let path = folder.join(".lock");
        let opened = File::create_new(&path).or_else(|_| File::options().write(true).open(&path));
        opened.and_then(locked)
    })
}

/// Removes the temporary files of writers that were killed. The caller holds the lock, so no living
/// writer has one.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with(".playcal-") && name.ends_with(".tmp") {
            // One that stays only wastes space.
            let _ = fs::remove_file(entry.path());
        }
    }
}
