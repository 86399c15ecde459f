//! `/`-separated paths from the repository's root, which itself is the empty path.

pub use crate::files::paths::resolve;

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    match memchr::memrchr(b'/', path.as_bytes()) {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => ("", path),
    }
}

pub fn parent(path: &str) -> &str {
    split(path).0
}

pub fn name(path: &str) -> &str {
    split(path).1
}

/// The path without its extension, and the extension without its dot.
pub fn split_extension(path: &str) -> (&str, &str) {
    match path.bytes().rposition(|byte| byte == b'.' || byte == b'/') {
        Some(dot) if path.as_bytes()[dot] == b'.' => (&path[..dot], &path[dot + 1..]),
        _ => (path, ""),
    }
}

pub fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() {
        [folder, rest].concat()
    } else {
        [folder, "/", rest].concat()
    }
}

/// What follows `folder` in `path`; empty if they are the same.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// `folder` and each folder above it, the root last.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| parent(it)))
}

/// `a/b/c`, `b/c` and `c`.
pub fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| Some(it.split_once('/')?.1))
}

/// A folder as plans and messages write it, where the root is `.`.
pub fn shown(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

/// Whether Unity passes over the file or one of the folders in `path`.
pub fn is_hidden(path: &str) -> bool {
    let hidden = |part: &str| {
        part.starts_with('.') || part.ends_with('~') || part.eq_ignore_ascii_case("cvs")
    };
    path.ends_with(".tmp") || path.split('/').any(hidden)
}

/// The part of `sorted` that lies below `folder`.
pub fn range_below<T>(
    sorted: &[T],
    path: impl Fn(&T) -> &str,
    folder: &str,
) -> std::ops::Range<usize> {
    if folder.is_empty() {
        return 0..sorted.len();
    }
    let prefix = format!("{folder}/");
    let start = sorted.partition_point(|item| path(item) < prefix.as_str());
    start..start + sorted[start..].partition_point(|item| path(item).starts_with(&prefix))
}
