//! Which files of the live tree a save covers, and what it has to leave out.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::Tree;
use super::disk::{Node, Stamp};
use super::exclude::Excluded;
use super::model::{Kind, Repositories};
use super::path::RelPath;
use crate::console;
use crate::error::Result;
use crate::git::repository::{Listed, Listing, Repository};

/// Why something is not in a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Secret,
    Repository,
    Sparse,
    Unreadable,
    /// It was there when the save was made, but ignored or otherwise left out.
    NotSaved,
    Filtered,
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Secret => "secret or excluded",
            Self::Repository => "submodule or nested repository, whose edits are not covered",
            Self::Sparse => "outside the sparse checkout",
            Self::Unreadable => "cannot be read as a file",
            Self::NotSaved => "ignored or left out when the save was made",
            Self::Filtered => "stored through a git filter, which is not run",
        }
    }
}

pub type LeftOut = BTreeMap<RelPath, Reason>;

#[derive(Clone, Debug, Hash)]
pub struct Found {
    pub path: RelPath,
    pub kind: Kind,
    pub stamp: Stamp,
}

#[derive(Debug, Default, Hash)]
pub struct Scan {
    /// Sorted by path.
    pub files: Vec<Found>,
    /// The folders above `files`, with their modes.
    pub folders: BTreeMap<RelPath, u32>,
    pub left_out: LeftOut,
    pub repositories: Repositories,
    /// The files that a sparse checkout keeps off the disk, with their blobs.
    pub sparse: BTreeMap<RelPath, String>,
}

/// What the folders above a path allow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Open,
    /// One is absent, or a symlink, or a file.
    Gone,
    Unreadable,
}

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok()
}

impl Tree {
    /// Covers tracked and unignored files, and those of `also` even if they are ignored.
    pub(super) fn scan<'a>(&self, also: impl Iterator<Item = &'a RelPath>) -> Result<Scan> {
        let listing = match &self.repository {
            Some(repository) => repository.listing()?,
            None => super::walk::list(&self.root)?.0,
        };
        let paths = candidates(listing, also);
        let mut scan = Scan::default();
        let folders = self.survey(paths.iter().map(|(path, _)| path), &mut scan);
        let look = |siblings: &[(RelPath, Listed)]| {
            let folder = siblings[0].0.split().0;
            let names = siblings.iter().map(|(path, _)| path.split().1);
            let nodes = match folders.get(folder).map_or(Reach::Open, |&(reach, _)| reach) {
                Reach::Open => Node::all_in(&self.root.join(folder.to_path_lossy()), names),
                Reach::Gone => vec![Node::Absent; siblings.len()],
                Reach::Unreadable => vec![Node::Unreadable; siblings.len()],
            };
            let excluded = siblings.iter().map(|(path, _)| self.exclusions.of(path));
            nodes.into_iter().zip(excluded).collect()
        };
        let groups: Vec<_> = paths.chunk_by(|a, b| a.0.split().0 == b.0.split().0).collect();
        let looks: Vec<Vec<(Node, Option<Excluded>)>> = groups.into_par_iter().map(look).collect();
        scan.files.reserve(paths.len());
        for ((path, origin), (node, excluded)) in paths.into_iter().zip(looks.into_iter().flatten())
        {
            match (node, origin, excluded) {
                (_, _, Some(Excluded::OwnState)) => {}
                (Node::Absent, Listed::Sparse(blob), _) => {
                    let is_gone = |at: &RelPath| matches!(folders.get(at), Some((Reach::Gone, _)));
                    let top = path.parents().find(is_gone).unwrap_or(path.clone());
                    scan.left_out.insert(top, Reason::Sparse);
                    scan.sparse.insert(path, blob);
                }
                (Node::Absent | Node::Folder(_), Listed::Submodule(commit), _) => {
                    scan.repositories.insert(path, Some(commit));
                }
                (Node::Unreadable | Node::Special, ..) | (_, Listed::Unreadable, _) => {
                    scan.left_out.insert(path, Reason::Unreadable);
                }
                (Node::Folder(_), ..) if is_repository(&path.on(&self.root)) => {
                    scan.repositories.insert(path, None);
                }
                (Node::Absent | Node::Folder(_), ..) => {}
                (Node::Saveable(..), _, Some(Excluded::Secret)) => {
                    scan.left_out.insert(path, Reason::Secret);
                }
                (Node::Saveable(kind, stamp), _, None) => {
                    if (scan.files.last()).is_none_or(|last| last.path.split().0 != path.split().0)
                    {
                        let with_mode = |at| folders.get(&at).map(|&(_, mode)| (at, mode));
                        scan.folders.extend(path.parents().filter_map(with_mode));
                    }
                    scan.files.push(Found { path, kind, stamp });
                }
            }
        }
        scan.repositories.par_iter_mut().for_each(|(path, commit)| {
            let place = path.on(&self.root);
            let nested = is_repository(&place).then(|| Repository::nested(&place));
            let head = nested.flatten().and_then(|it| it.commit_id("HEAD").ok()?);
            *commit = head.or(commit.take());
        });
        let repositories = scan.repositories.keys().cloned();
        (scan.left_out).extend(repositories.map(|path| (path, Reason::Repository)));
        Ok(scan)
    }

    /// The reach and the mode of every folder above `paths`.
    fn survey<'a>(
        &self,
        paths: impl Iterator<Item = &'a RelPath>,
        scan: &mut Scan,
    ) -> BTreeMap<RelPath, (Reach, u32)> {
        let mut folders = BTreeMap::new();
        let mut previous = None;
        for path in paths {
            let parent = Some(path.split().0);
            if std::mem::replace(&mut previous, parent) != parent {
                folders.extend(path.parents().map(|folder| (folder, (Reach::Open, 0))));
            }
        }
        let look = |folder: &RelPath| {
            let place = folder.on(&self.root);
            match Node::at(&place) {
                Node::Folder(mode) => (Reach::Open, mode, is_repository(&place)),
                Node::Unreadable => (Reach::Unreadable, 0, false),
                _ => (Reach::Gone, 0, false),
            }
        };
        let names: Vec<RelPath> = folders.keys().cloned().collect();
        let looks: Vec<(Reach, u32, bool)> = names.par_iter().map(look).collect();
        // A folder sorts after its parent, so what is above it is settled.
        for (folder, (own, mode, is_repository)) in names.into_iter().zip(looks) {
            let above = folder.folders().next_back().and_then(|at| folders.get(at));
            let reach = match above {
                Some(&(reach @ (Reach::Gone | Reach::Unreadable), _)) => reach,
                _ => own,
            };
            if reach == Reach::Open && is_repository {
                scan.repositories.insert(folder.clone(), None);
            }
            folders.insert(folder, (reach, mode));
        }
        folders
    }
}

/// Sorted, with each path once.
fn candidates<'a>(
    listing: Listing,
    also: impl Iterator<Item = &'a RelPath>,
) -> Vec<(RelPath, Listed)> {
    let checked = |(path, origin)| match RelPath::new(path) {
        Ok(path) => Some((path, origin)),
        Err(name) => {
            console::warn(&format!("{:?} is not saved: git reserves its name", name.as_bstr()));
            None
        }
    };
    let mut paths: Vec<(RelPath, Listed)> = listing.into_iter().filter_map(checked).collect();
    paths.extend(also.map(|path| (path.clone(), Listed::Untracked)));
    paths.sort();
    paths.dedup_by(|later, earlier| later.0 == earlier.0);
    paths
}
