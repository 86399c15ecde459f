//! Bringing paths into the form that git uses: relative, separated by `/`, with no `.` or `..`.
//!
//! These functions work on the text alone and never look at the disk. To check where a path
//! really leads, through symlinks, use [`Workspace::confine`](super::Workspace::confine).

use std::path::Path;

/// Removes empty parts, `.` and `..` from a `/`-separated path. The root is the empty path.
/// `None` if a `..` leads above the root.
pub fn normalise(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Where `relative` leads from `folder`, normalised. People on Windows write `relative` with
/// backslashes, so those separate its parts too.
pub fn resolve(folder: &str, relative: &str) -> Option<String> {
    normalise(&format!("{folder}/{}", relative.replace('\\', "/")))
}

/// A path of this system as text with `/` separators. Bytes that are not UTF-8 are replaced.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_and_the_root_cannot_be_left() {
        assert_eq!(normalise("./a//b/../c/").as_deref(), Some("a/c"));
        assert_eq!(normalise("a/..").as_deref(), Some(""));
        assert_eq!(normalise("a/../../b"), None);
        assert_eq!(normalise(r"a\b").as_deref(), Some(r"a\b"));
        assert_eq!(resolve("Game/Packages", r"..\..\Shared").as_deref(), Some("Shared"));
    }
}
