//! Updating a file in a folder that other processes update too.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::error::{Error, Result};
use crate::files;

/// Stores what `contents` returns, while no other writer works in the file's folder.
pub fn replace(path: &Path, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let _lock = lock(folder).map_err(|cause| Error::write(folder, cause))?;
    remove_leftovers(folder);
    files::store(path, &contents()?)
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
