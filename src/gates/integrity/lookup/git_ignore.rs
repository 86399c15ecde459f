//! Whether git ignores a path, by the `.gitignore` files of the head. That needs no checkout.

use std::cell::OnceCell;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::unity::paths;

pub struct GitIgnore<'a> {
    /// By folder: the file's text, and its patterns once they have been needed.
    files: FxHashMap<&'a str, (&'a str, OnceCell<Gitignore>)>,
}

impl<'a> GitIgnore<'a> {
    /// `files` has the folder and the text of each `.gitignore`.
    pub fn new(files: &'a [(String, String)]) -> Self {
        let entry = |(folder, text): &'a (String, String)| (&**folder, (&**text, OnceCell::new()));
        Self { files: files.iter().map(entry).collect() }
    }

    pub fn ignores(&self, path: &str) -> bool {
        let mut nearest_first = paths::upwards(paths::parent(path));
        let verdict = nearest_first.find_map(|folder| {
            let (text, patterns) = self.files.get(folder)?;
            let patterns = patterns.get_or_init(|| compile(text));
            let found = patterns.matched_path_or_any_parents(paths::below(path, folder)?, false);
            (!found.is_none()).then_some(found.is_ignore())
        });
        verdict.unwrap_or(false)
    }
}

/// Like git, this passes over a line that is no valid pattern.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
