//! What selection is given: the files at the head, and the earlier state of those that changed.

use crate::project::Comparison;
pub use crate::project::Link;
use crate::unity::facts::Facts;
use crate::unity::project::{Location, Locator, Project};

#[derive(Debug, Default)]
pub struct Snapshot {
    pub project: Project,
    /// Sorted by path.
    pub files: Vec<File>,
    /// Sorted by path.
    pub changes: Vec<Changed>,
    /// Whether the changes are a diff. In a mere list of paths, `before` is a guess or absent.
    pub is_diff: bool,
    /// Submodules in the project whose files could not be read.
    pub absent_submodules: Vec<String>,
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub location: Location,
    pub facts: Facts,
}

#[derive(Debug)]
pub struct Changed {
    pub path: String,
    pub location: Location,
    /// `None` for a new file.
    pub before: Option<Facts>,
    pub link: Option<Link>,
}

impl Snapshot {
    pub fn new(comparison: &Comparison) -> Self {
        let Comparison { base, head, .. } = comparison;
        let file = |it: &crate::project::File| File {
            path: it.path.to_string(),
            location: it.location,
            facts: it.facts.clone(),
        };
        let change = |it: &crate::project::ChangedFile| {
            let (before, now) =
                (it.base.map(|id| &base.files[id]), it.head.map(|id| &head.files[id]));
            Changed {
                path: it.path.clone(),
                location: Locator::new(&head.project).locate(&it.path),
                before: before.map(|it| it.facts.clone()),
                link: now.and_then(|it| it.link).or(before.and_then(|it| it.link)),
            }
        };
        Self {
            project: head.project.clone(),
            files: head.files.iter().map(file).collect(),
            changes: comparison.changes.iter().map(change).collect(),
            is_diff: comparison.is_diff,
            absent_submodules: comparison.absent_submodules.clone(),
        }
    }
}
