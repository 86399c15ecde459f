//! The lock that lets one checkpoint command at a time write.
//!
//! It is a lock of the operating system on an open file, so it ends with its process. A killed
//! command cannot leave a stale lock behind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::WorkingTree;
use super::disk::Node;
use super::model::FileKind;
use crate::console;
use crate::error::{Error, Result};
use crate::process::interrupt;

/// How long to wait for the lock before telling the user.
const QUIET_WAIT: Duration = Duration::from_secs(3);

/// Held until it is dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// `None` while another process holds it.
    pub fn try_at(path: &Path) -> io::Result<Option<Self>> {
        if matches!(Node::at(path), Node::Saveable(FileKind::Symlink, _)) {
            return Err(io::Error::other("it is a symlink"));
        }
        // A lock file that another user made may not be writable, but reading is enough to lock it.
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = file.or_else(|cause| File::open(path).map_err(|_| cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }
}

impl WorkingTree {
    pub(super) fn lock(&self) -> Result<Lock> {
        match self.state == self.folder_store.folder() {
            true => self.folder_store.make()?,
            false => fs::create_dir_all(&self.state).map_err(|it| Error::write(&self.state, it))?,
        }
        let path = self.state.join("lock");
        let mut quiet_since = Some(Instant::now());
        loop {
            if let Some(lock) = Lock::try_at(&path).map_err(|cause| Error::write(&path, cause))? {
                return Ok(lock);
            }
            if quiet_since.take_if(|since| since.elapsed() > QUIET_WAIT).is_some() {
                console::note("Waiting for another checkpoint command in this tree.");
            }
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
