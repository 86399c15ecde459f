//! The ids of files as they were last read, so that an unchanged file is not read again.
//!
//! It is only ever a shortcut: a file that is damaged or from another version counts as empty.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::disk::{self, Stamp};
use super::path::RelPath;
use super::scan::Scan;
use crate::files::{self, MIB};

const HEADER: &[u8] = b"playcal-ci checkpoint cache 1\n";
const MAX_BYTES: u64 = 2048 * MIB;
const STAMP_BYTES: usize = 32;

/// Sorted entries of a stamp, then an id and a path that each end with NUL.
#[derive(Default)]
pub struct Cache(Vec<u8>);

impl Cache {
    pub fn load(file: &Path) -> Self {
        let bytes = files::read(file, MAX_BYTES).ok();
        Self(bytes.filter(|bytes| bytes.starts_with(HEADER)).unwrap_or_default())
    }

    /// A function that gives a file's id if its stamp is the same. Ask in the order of the paths.
    pub fn reader<'a>(&'a self) -> impl FnMut(&RelPath, Stamp) -> Option<&'a str> {
        let mut rest = self.0.get(HEADER.len()..).unwrap_or_default();
        let text = |bytes: &'a [u8]| {
            let end = memchr::memchr(0, bytes)?;
            Some((&bytes[..end], &bytes[end + 1..]))
        };
        move |wanted, stamp| loop {
            let (known, after) = rest.split_at_checked(STAMP_BYTES)?;
            let (id, after) = text(after)?;
            let (path, after) = text(after)?;
            if path > wanted.bytes() {
                return None;
            }
            rest = after;
            if path == wanted.bytes() {
                let is_id = id.len() >= 40 && id.iter().all(u8::is_ascii_hexdigit);
                return str::from_utf8(id).ok().filter(|_| is_id && known == encode(stamp));
            }
        }
    }

    /// `entries` are sorted, and were stamped no earlier than `scanned`.
    pub fn store<'a>(
        file: &Path,
        scanned: SystemTime,
        entries: impl Iterator<Item = (&'a RelPath, Stamp, &'a str)>,
    ) {
        let mut bytes = HEADER.to_vec();
        for (path, stamp, id) in entries.filter(|&(_, stamp, _)| is_settled(stamp, scanned)) {
            for part in [&encode(stamp), id.as_bytes(), b"\0", path.bytes(), b"\0"] {
                bytes.extend_from_slice(part);
            }
        }
        // Without it the next save is only slower.
        let _ = files::write(file, &bytes);
    }
}

/// That a scan with exactly these stamps came to a digest. It spares an unchanged save the rest.
pub struct Witness {
    file: PathBuf,
    fingerprint: u64,
}

impl Witness {
    pub fn of(state: &Path, scan: &Scan) -> Self {
        Self {
            file: state.join("unchanged"),
            fingerprint: BuildHasherDefault::<DefaultHasher>::new().hash_one(scan),
        }
    }

    pub fn confirms(&self, digest: &str) -> bool {
        files::read(&self.file, MIB).is_ok_and(|known| known == self.text(digest).as_bytes())
    }

    pub fn store(&self, scan: &Scan, scanned: SystemTime, digest: &str) {
        if scan.files.iter().all(|it| is_settled(it.stamp, scanned)) {
            let _ = files::write(&self.file, self.text(digest).as_bytes());
        }
    }

    fn text(&self, digest: &str) -> String {
        format!("{:016x} {digest}\n", self.fingerprint)
    }
}

/// A file that is changed again within one tick of the file system's clock keeps its stamp.
fn is_settled(stamp: Stamp, scanned: SystemTime) -> bool {
    let counts_seconds = stamp.changed.is_multiple_of(1_000_000_000);
    let tick = Duration::from_millis(if counts_seconds { 2100 } else { 20 });
    stamp.changed < disk::nanoseconds(scanned - tick)
}

fn encode(stamp: Stamp) -> [u8; STAMP_BYTES] {
    let fields = [stamp.size, stamp.modified, stamp.changed, stamp.inode].map(u64::to_le_bytes);
    let mut bytes = [0; STAMP_BYTES];
    bytes.copy_from_slice(fields.as_flattened());
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settled_files_with_the_same_stamp_are_known() {
        let folder = tempfile::tempdir().unwrap();
        let (file, now, id) = (folder.path().join("c"), SystemTime::now(), "a".repeat(40));
        let stamp = |changed| Stamp { size: 1, modified: 1, changed, inode: 1 };
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| RelPath::new(name).unwrap());
        let fresh = stamp(disk::nanoseconds(now));
        let entries = [(&a, stamp(5)), (&b, fresh), (&c, stamp(5)), (&d, stamp(5))];
        Cache::store(&file, now, entries.into_iter().map(|(path, at)| (path, at, id.as_str())));
        let cache = Cache::load(&file);
        let mut known = cache.reader();
        assert_eq!(known(&b, fresh), None);
        assert_eq!(known(&c, stamp(6)), None);
        assert_eq!(known(&d, stamp(5)), Some(id.as_str()));
    }
}
