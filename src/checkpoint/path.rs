//! A path below the tree's root, as bytes, so that every name survives a round trip.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// A `/`-separated path. Every constructor checks that it cannot lead out of the root or into a
/// `.git` folder, so even a path from a damaged save is safe to write to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RelPath(Vec<u8>);

impl RelPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, Vec<u8>> {
        let bytes = bytes.into();
        match !bytes.contains(&0) && bytes.split(|&byte| byte == b'/').all(is_safe_name) {
            true => Ok(Self(bytes)),
            false => Err(bytes),
        }
    }

    /// `path` relative to `root`, if it lies below it.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let names = path.strip_prefix(root).ok()?.iter();
        Self::new(bstr::join("/", names.map(|name| name.as_encoded_bytes()))).ok()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The whole path on the disk.
    pub fn on(&self, root: &Path) -> PathBuf {
        root.join(self.0.to_path_lossy())
    }

    /// For JSON and globs. Bytes that are not UTF-8 are replaced.
    pub fn text(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    /// The folder that holds it, which is empty for the root, and its name.
    pub fn split(&self) -> (&[u8], &[u8]) {
        match self.0.iter().rposition(|&byte| byte == b'/') {
            Some(slash) => (&self.0[..slash], &self.0[slash + 1..]),
            None => (&[], &self.0),
        }
    }

    /// The folders above, outermost first, without the root.
    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        memchr::memchr_iter(b'/', &self.0).map(|end| &self.0[..end])
    }

    pub fn parents(&self) -> impl DoubleEndedIterator<Item = Self> {
        self.folders().map(|folder| Self(folder.to_vec()))
    }

    /// The folders above, and then the path itself.
    pub fn prefixes(&self) -> impl Iterator<Item = &[u8]> {
        self.folders().chain([self.bytes()])
    }

    /// The `.meta` file in which Unity describes this path.
    pub fn meta(&self) -> Self {
        Self([self.bytes(), b".meta"].concat())
    }

    /// The path that this `.meta` file describes.
    pub fn asset(&self) -> Option<Self> {
        Self::new(self.0.strip_suffix(b".meta")?).ok()
    }
}

fn is_safe_name(name: &[u8]) -> bool {
    // Windows drops a name's last dots and spaces, and knows `.git` by a short name too.
    let plain = match cfg!(windows) {
        true if name.find_byteset(b"\\:").is_some() || name.eq_ignore_ascii_case(b"git~1") => b"",
        true => name.trim_end_with(|c| c == '.' || c == ' '),
        false => name,
    };
    !matches!(plain, b"" | b"." | b"..") && !plain.eq_ignore_ascii_case(b".git")
}

impl Borrow<[u8]> for RelPath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

/// On one line, with odd bytes escaped.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.to_str() {
            Ok(text) if !text.contains(char::is_control) => f.write_str(text),
            _ => write!(f, "{:?}", self.0.as_bstr()),
        }
    }
}

impl From<RelPath> for String {
    fn from(path: RelPath) -> Self {
        percent_encode(&path.0, ESCAPED).to_string()
    }
}

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::new(percent_decode_str(&text).collect::<Vec<u8>>())
            .map_err(|_| format!("`{text}` is no path inside the tree"))
    }
}

/// For a message: the first ten of `names`, and how many more there are.
pub fn first_ten(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    crate::words::listed(names, 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_in_the_tree() {
        for path in ["", "/etc", "a/../b", "./a", "a//b", "a/", "a/.GIT/config"] {
            assert!(RelPath::new(path).is_err(), "{path}");
        }
        assert!(RelPath::try_from("a/%2e%2e/b".to_owned()).is_err());
        assert!(RelPath::new(".github/..a").is_ok());
    }

    #[test]
    fn any_name_survives_being_stored() {
        let path = RelPath::new(b"100%25/\xff\"\r\n".as_slice()).unwrap();
        let stored = serde_json::to_string(&path).unwrap();
        assert_eq!(serde_json::from_str::<RelPath>(&stored).unwrap(), path);
    }
}
