//! The two revisions of a change, and the files that differ between them.

use super::{FileId, ProjectIndex};

#[derive(Debug)]
pub struct Comparison {
    /// Files that did not change share their facts with `head`, so each is parsed once.
    pub base: ProjectIndex,
    pub head: ProjectIndex,
    /// Sorted by path. A move is a deletion and an addition.
    pub changes: Vec<ChangedFile>,
    /// False when the user only listed the changed paths. Then `base` is a guess: it has a listed
    /// file as it was last committed if the working tree differs, and otherwise as `head` has it.
    pub is_diff: bool,
    /// Submodules in the project whose files could not be read.
    pub absent_submodules: Vec<String>,
}

#[derive(Debug)]
pub struct ChangedFile {
    pub path: String,
    /// In [`Comparison::base`]; `None` for a new file.
    pub base: Option<FileId>,
    /// In [`Comparison::head`]; `None` for a deleted file.
    pub head: Option<FileId>,
    /// For a settings file that is compared as text, its contents at base and at head.
    pub texts: Option<[String; 2]>,
    /// For a new file whose content the base does not have under another name.
    pub added_size: Option<Size>,
}

#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// For a Git LFS pointer, those of the file that it stands for.
    pub bytes: u64,
    pub is_in_lfs: bool,
}

impl Comparison {
    /// `changed` is sorted.
    pub fn new(
        base: ProjectIndex,
        head: ProjectIndex,
        changed: impl IntoIterator<Item = String>,
        is_diff: bool,
    ) -> Self {
        let change = |path: String| ChangedFile {
            base: base.find(&path),
            head: head.find(&path),
            path,
            texts: None,
            added_size: None,
        };
        let changes = changed.into_iter().map(change).collect();
        Self { base, head, changes, is_diff, absent_submodules: Vec::new() }
    }

    pub fn change(&self, path: &str) -> Option<&ChangedFile> {
        let found = self.changes.binary_search_by(|change| change.path.as_str().cmp(path));
        found.ok().map(|index| &self.changes[index])
    }
}
