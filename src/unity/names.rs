//! The names by which code and assets can ask for a file.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::paths;

/// A name, whatever its case. A collision only selects more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

/// Longer text is prose or data, not a name.
const MAX_NAME_BYTES: usize = 400;

impl Key {
    /// `name` is in lower case.
    pub fn of(name: &str) -> Self {
        Self(FxBuildHasher.hash_one(name))
    }

    /// `folder` is in lower case.
    pub fn of_folder(folder: &str) -> Self {
        Self(!Self::of(folder).0)
    }

    /// The keys of a string that may be a path, the end of one, or an address.
    pub fn of_literal(text: &str, keys: &mut Vec<Self>) {
        if text.is_empty() || text.len() > MAX_NAME_BYTES {
            return;
        }
        let whole = lower(text);
        keys.push(Self::of(&whole));
        let tail = fixed_tail(&whole);
        // A bare word at the end, as in `$"{host}/main"`, is too often a URL's to name a scene.
        let is_bare_word = !tail.contains(['/', '.']) && !whole.ends_with(']');
        if tail.len() != whole.len() && !is_bare_word {
            keys.push(Self::of(tail));
        }
        // One plain word is too often something else than a folder.
        if tail.contains('/') || tail.ends_with('~') {
            keys.push(Self::of_folder(tail));
        }
    }
}

/// In lower case, with forward slashes.
pub fn lower(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.contains('\\') { lower.replace('\\', "/") } else { lower }
}

/// The end of a path that holds wherever it starts: no scheme, `..`, `{0}` or sub-asset.
pub fn fixed_tail(path: &str) -> &str {
    if !path.contains(['/', '[', '}']) {
        return path;
    }
    let path = path.strip_prefix("project://database/").unwrap_or(path);
    let path = path.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(path, |it| it.0);
    let path = path.rsplit_once('}').map_or(path, |it| it.1);
    let path = path.rsplit_once("./").map_or(path, |it| it.1);
    path.trim_matches('/')
}

/// What `Resources.Load` calls the file at the lower-case `path`, once for each `Resources` above it.
pub fn resource_names(path: &str) -> impl Iterator<Item = &str> {
    let stem = paths::split_extension(path).0;
    paths::suffixes(stem).filter_map(|suffix| suffix.strip_prefix("resources/"))
}
