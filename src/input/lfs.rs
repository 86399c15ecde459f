//! Reads a Git LFS pointer: the few lines that git stores in place of a large file.

use bstr::ByteSlice;

/// The specification of Git LFS allows no larger pointer.
pub const MAX_POINTER_BYTES: u64 = 1024;

/// Goes by the first line alone, so it is true of a damaged pointer too.
pub fn is_pointer(content: &[u8]) -> bool {
    content.starts_with(b"version https://git-lfs")
}

/// The SHA-256 of the file that `pointer` stands for. `None` if it is no pointer.
pub fn content_hash(pointer: &[u8]) -> Option<[u8; 32]> {
    hex::decode(field(pointer, "oid sha256:")?).ok()?.try_into().ok()
}

/// The size of the file that `pointer` stands for. `None` if it is no pointer.
pub fn content_size(pointer: &[u8]) -> Option<u64> {
    field(pointer, "size ")?.to_str().ok()?.parse().ok()
}

fn field<'a>(pointer: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut lines = is_pointer(pointer).then(|| pointer.lines())?;
    lines.find_map(|line| line.strip_prefix(name.as_bytes()))
}
