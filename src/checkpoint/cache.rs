//! Two shortcuts that make saving an unchanged tree about as quick as `git status`.
//!
//! [`Cache`] remembers each file's content id, so that a file with the same size and times is not
//! read again. [`ScanMemo`] remembers a hash of the whole scan, so that a save can stop right after
//! scanning. Neither is needed for a correct save: a damaged file simply counts as empty.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::disk::{self, FileStamp};
use super::path::RelPath;
use super::scan::Scan;
use crate::files::{self, MIB};

const HEADER: &[u8] = b"playcal-ci checkpoint cache 1\n";
const MAX_BYTES: u64 = 2048 * MIB;
const STAMP_BYTES: usize = 32;

/// The cache file's bytes. After the header, each entry is a stamp, a content id, NUL, a path and
/// NUL. The entries are sorted by path.
#[derive(Default)]
pub struct Cache(Vec<u8>);

impl Cache {
    pub fn load(file: &Path) -> Self {
        let bytes = files::read(file, MAX_BYTES).ok();
        Self(bytes.filter(|bytes| bytes.starts_with(HEADER)).unwrap_or_default())
    }

    /// Returns a function that looks up a file's id, if the file still has the cached stamp. It
    /// reads through the entries once, so it must be asked in the order of the paths.
    pub fn reader<'a>(&'a self) -> impl FnMut(&RelPath, FileStamp) -> Option<&'a str> {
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

    /// Writes the cache. `entries` are sorted by path, and come from a scan that began at `scanned`.
    pub fn store<'a>(
        file: &Path,
        scanned: SystemTime,
        entries: impl Iterator<Item = (&'a RelPath, FileStamp, &'a str)>,
    ) {
        let mut bytes = HEADER.to_vec();
        for (path, stamp, id) in entries.filter(|&(_, stamp, _)| is_old_enough(stamp, scanned)) {
            for part in [&encode(stamp), id.as_bytes(), b"\0", path.bytes(), b"\0"] {
                bytes.extend_from_slice(part);
            }
        }
        // Without it the next save is only slower.
        let _ = files::write(file, &bytes);
    }
}

/// Remembers which snapshot digest the last scan led to. If the next scan finds the same paths and
/// stamps, and the newest save has that digest, then nothing has changed.
pub struct ScanMemo {
    file: PathBuf,
    fingerprint: u64,
}

impl ScanMemo {
    pub fn of(state: &Path, scan: &Scan) -> Self {
        Self {
            file: state.join("unchanged"),
            fingerprint: BuildHasherDefault::<DefaultHasher>::new().hash_one(scan),
        }
    }

    pub fn confirms(&self, digest: &str) -> bool {
        files::read(&self.file, MIB).is_ok_and(|known| known == self.text(digest).as_bytes())
    }

    pub fn write(&self, scan: &Scan, scanned: SystemTime, digest: &str) {
        if scan.files.iter().all(|it| is_old_enough(it.stamp, scanned)) {
            let _ = files::write(&self.file, self.text(digest).as_bytes());
        }
    }

    fn text(&self, digest: &str) -> String {
        format!("{:016x} {digest}\n", self.fingerprint)
    }
}

/// Whether a stamp can be trusted later. A file that was written just before the scan may be
/// written again within the same tick of the file system's clock, and would keep its stamp.
fn is_old_enough(stamp: FileStamp, scanned: SystemTime) -> bool {
    let counts_seconds = stamp.changed.is_multiple_of(1_000_000_000);
    let tick = Duration::from_millis(if counts_seconds { 2100 } else { 20 });
    stamp.changed < disk::nanoseconds(scanned - tick)
}

fn encode(stamp: FileStamp) -> [u8; STAMP_BYTES] {
    let fields = [stamp.size, stamp.modified, stamp.changed, stamp.inode].map(u64::to_le_bytes);
    let mut bytes = [0; STAMP_BYTES];
    bytes.copy_from_slice(fields.as_flattened());
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_enough_files_with_the_same_stamp_are_known() {
        let folder = tempfile::tempdir().unwrap();
        let (file, now, id) = (folder.path().join("c"), SystemTime::now(), "a".repeat(40));
        let stamp = |changed| FileStamp { size: 1, modified: 1, changed, inode: 1 };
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
