//! Looking at and changing the file system without following a symlink.
//!
//! A repository can hold a symlink to anywhere, and a restore must not write through it. [`Node`]
//! says what is at a path, and [`Folders`] makes folders while refusing symlinks on the way.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::model::FileKind;
use super::path::RelPath;

const MAX_LINK_BYTES: u64 = 32 * 1024;

/// What is at a path on the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A file or a symlink.
    Saveable(FileKind, FileStamp),
    /// With its permission bits.
    Folder(u32),
    /// A pipe, a socket or a device.
    Special,
    Unreadable,
    Absent,
}

/// The metadata that changes whenever a file's content does. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    pub size: u64,
    pub modified: u64,
    /// Unix's ctime, which no program can set back. On Windows it is the same as `modified`.
    pub changed: u64,
    /// 0 on Windows.
    pub inode: u64,
}

impl FileStamp {
    /// The stamp without `changed`. That time also moves when another hard link to the file is
    /// removed, which a restore may do itself.
    pub fn of_content(self) -> Self {
        Self { changed: 0, ..self }
    }
}

impl Node {
    #[cfg(unix)]
    pub fn at(path: &Path) -> Self {
        Self::of(rustix::fs::lstat(path))
    }

    /// What is at each of `names` in `folder`. Opening the folder once takes half the time of
    /// looking up each whole path.
    #[cfg(unix)]
    pub fn all_in<'a>(folder: &Path, names: impl Iterator<Item = &'a [u8]>) -> Vec<Self> {
        use rustix::fs::{AtFlags, Mode, OFlags, open, statat};
        let opened = open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
        let look = |name: &[u8]| match &opened {
            Ok(folder) => Self::of(statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)),
            Err(_) => Self::at(&folder.join(name.to_path_lossy())),
        };
        names.map(look).collect()
    }

    #[cfg(unix)]
    fn of(stat: rustix::io::Result<rustix::fs::Stat>) -> Self {
        use rustix::fs::FileType;
        use rustix::io::Errno;
        // The widths of these fields differ between systems.
        fn wide(number: impl Into<i128>) -> u64 {
            number.into() as u64
        }
        let stat = match stat {
            Ok(stat) => stat,
            Err(Errno::NOENT | Errno::NOTDIR) => return Self::Absent,
            Err(_) => return Self::Unreadable,
        };
        let time = |seconds: u64, nanos| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos);
        let stamp = FileStamp {
            size: wide(stat.st_size),
            modified: time(wide(stat.st_mtime), wide(stat.st_mtime_nsec)),
            changed: time(wide(stat.st_ctime), wide(stat.st_ctime_nsec)),
            inode: wide(stat.st_ino),
        };
        let mode = wide(stat.st_mode) as u32;
        match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Self::Saveable(FileKind::File(mode & 0o777), stamp),
            FileType::Symlink => Self::Saveable(FileKind::Symlink, stamp),
            FileType::Directory => Self::Folder(mode & 0o3777),
            _ => Self::Special,
        }
    }

    #[cfg(not(unix))]
    pub fn at(path: &Path) -> Self {
        use io::ErrorKind::{NotADirectory, NotFound};
        let metadata = match path.symlink_metadata() {
            Ok(metadata) => metadata,
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => return Self::Absent,
            Err(_) => return Self::Unreadable,
        };
        let modified = metadata.modified().map_or(u64::MAX, nanoseconds);
        let stamp = FileStamp { size: metadata.len(), modified, changed: modified, inode: 0 };
        match metadata.file_type() {
            kind if kind.is_symlink() => Self::Saveable(FileKind::Symlink, stamp),
            kind if kind.is_dir() => Self::Folder(0o755),
            _ if metadata.permissions().readonly() => Self::Saveable(FileKind::File(0o444), stamp),
            _ => Self::Saveable(FileKind::File(0o644), stamp),
        }
    }

    #[cfg(not(unix))]
    pub fn all_in<'a>(folder: &Path, names: impl Iterator<Item = &'a [u8]>) -> Vec<Self> {
        let look = |name: &[u8]| Self::at(&folder.join(name.to_path_lossy()));
        names.map(look).collect()
    }

    /// What is at `path`. It counts as absent if a symlink or a file is in place of a folder above.
    pub fn below(root: &Path, path: &RelPath) -> Self {
        let is_real = |folder: RelPath| matches!(Self::at(&folder.on(root)), Self::Folder(_));
        match path.parents().all(is_real) {
            true => Self::at(&path.on(root)),
            false => Self::Absent,
        }
    }
}

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok()
}

pub fn nanoseconds(time: SystemTime) -> u64 {
    (time.duration_since(UNIX_EPOCH)).map_or(0, |since| since.as_nanos() as u64)
}

/// Sets the permission bits. The caller has checked that `path` is not a symlink.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    let before = permissions.clone();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    // Some mounts give every file one mode, and refuse even to set it to that.
    match permissions == before {
        true => Ok(()),
        false => fs::set_permissions(path, permissions),
    }
}

/// Whether entries can be added to and removed from `folder`.
#[cfg(unix)]
pub fn is_writable(folder: &Path) -> bool {
    use rustix::fs::Access;
    rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
pub fn is_writable(folder: &Path) -> bool {
    folder.is_dir()
}

/// Gives `path` the owner of `model`, if this user may. A restore that runs as root in a container
/// would otherwise leave files that the host's user cannot edit.
#[cfg(unix)]
pub fn copy_owner(model: &Path, path: &Path) {
    use std::os::unix::fs::{MetadataExt, lchown};
    if let Ok(model) = model.symlink_metadata() {
        let _ = lchown(path, Some(model.uid()), Some(model.gid()));
    }
}

#[cfg(not(unix))]
pub fn copy_owner(_: &Path, _: &Path) {}

pub fn link_target(path: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes())
}

/// Makes a new file or symlink. It fails if anything is at `path`.
pub fn create(path: &Path, kind: FileKind, content: &mut dyn Read) -> io::Result<()> {
    let FileKind::File(mode) = kind else {
        let mut target = Vec::new();
        content.take(MAX_LINK_BYTES).read_to_end(&mut target)?;
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target.to_path_lossy(), path);
        #[cfg(not(unix))]
        return std::os::windows::fs::symlink_file(target.to_path_lossy(), path);
    };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode & 0o777);
    io::copy(content, &mut options.write(true).create_new(true).open(path)?)?;
    set_mode(path, mode & 0o777)
}

/// Copies a file or a symlink to a new path, with its mode and its time.
pub fn copy(from: &Path, kind: FileKind, to: &Path) -> io::Result<()> {
    let FileKind::File(mode) = kind else {
        return create(to, kind, &mut link_target(from)?.as_slice());
    };
    let mut source = File::open(from)?;
    let mut copy = File::create_new(to)?;
    set_mode(to, mode)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(source.metadata()?.modified()?)
}

/// Makes folders below a root, and refuses to pass through anything but a real folder.
pub struct Folders<'a> {
    root: &'a Path,
    /// The folders that have been made or checked already.
    real: HashSet<RelPath>,
}

impl<'a> Folders<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, real: HashSet::new() }
    }

    /// Makes the folders above `path`, and returns the whole path on the disk.
    pub fn above(&mut self, path: &RelPath) -> io::Result<PathBuf> {
        let is_known = |folder| self.real.contains::<[u8]>(folder);
        if !path.folders().next_back().is_none_or(is_known) {
            for folder in path.parents() {
                self.make_one(folder)?;
            }
        }
        Ok(path.on(self.root))
    }

    pub fn make(&mut self, folder: &RelPath) -> io::Result<PathBuf> {
        let place = self.above(folder)?;
        self.make_one(folder.clone())?;
        Ok(place)
    }

    fn make_one(&mut self, folder: RelPath) -> io::Result<()> {
        if !self.real.contains(&folder) {
            let place = folder.on(self.root);
            let made = fs::create_dir(&place);
            match Node::at(&place) {
                Node::Folder(_) => {}
                Node::Absent | Node::Unreadable => made?,
                _ => return Err(io::Error::other(format!("{folder} is not a real folder"))),
            }
            self.real.insert(folder);
        }
        Ok(())
    }
}

/// Removes a folder of our own, even if something in it is read-only.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {}
        _ => return Ok(()),
    }
    // Make every folder writable, and try again.
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        if matches!(Node::at(&folder), Node::Folder(_)) && set_mode(&folder, 0o700).is_ok() {
            let inside = WalkDir::new(folder).min_depth(1).max_depth(1);
            pending.extend(inside.into_iter().flatten().map(|entry| entry.into_path()));
        }
    }
    fs::remove_dir_all(folder)
}
