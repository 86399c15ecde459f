//! Which files of the live tree a save covers, and which it has to leave out.
//!
//! [`WorkingTree::scan`] takes git's list of files, looks at each on the disk, and sorts them into a
//! [`Scan`]. It reads no file's content: that is the job of `snapshot.rs`.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::disk::{FileStamp, Node, is_repository};
use super::exclude::Excluded;
use super::model::{FileKind, Repositories};
use super::path::RelPath;
use super::{Warning, WorkingTree, walk};
use crate::error::Result;
use crate::git::repository::{Listed, Listing, Repository};

/// Why something is not in a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    Secret,
    Repository,
    Sparse,
    Unreadable,
    /// It was there when the save was made, but ignored or otherwise left out.
    NotSaved,
    Filtered,
}

impl LeftOutReason {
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

pub type LeftOut = BTreeMap<RelPath, LeftOutReason>;

#[derive(Clone, Debug, Hash)]
pub struct ScannedFile {
    pub path: RelPath,
    pub kind: FileKind,
    pub stamp: FileStamp,
}

#[derive(Debug, Default, Hash)]
pub struct Scan {
    /// Sorted by path.
    pub files: Vec<ScannedFile>,
    /// The folders above `files`, with their modes.
    pub folders: BTreeMap<RelPath, u32>,
    pub left_out: LeftOut,
    pub repositories: Repositories,
    /// The files that a sparse checkout keeps off the disk, with their blobs.
    pub sparse: BTreeMap<RelPath, String>,
}

/// Whether the files in a folder can be reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Open,
    /// The folder, or one above it, is absent or has become a symlink or a file.
    Gone,
    Unreadable,
}

/// Every folder above a listed path, with its access and its mode.
type FolderInfo = BTreeMap<RelPath, (Access, u32)>;

impl WorkingTree {
    /// Covers tracked and unignored files, and those of `also` even if they are ignored.
    pub(super) fn scan<'a>(&self, also: impl Iterator<Item = &'a RelPath>) -> Result<Scan> {
        let listing = match &self.repository {
            Some(repository) => repository.listing()?,
            None => walk::list(&self.root)?.0,
        };
        let paths = candidates(listing, also);
        let mut scan = Scan::default();
        let folders = self.look_at_folders(paths.iter().map(|(path, _)| path), &mut scan);
        let by_folder: Vec<_> = paths.chunk_by(|a, b| a.0.split().0 == b.0.split().0).collect();
        let on_disk: Vec<_> =
            by_folder.into_par_iter().map(|files| self.look_at_files(files, &folders)).collect();
        scan.files.reserve(paths.len());
        for (listed, on_disk) in paths.into_iter().zip(on_disk.into_iter().flatten()) {
            self.classify(listed, on_disk, &folders, &mut scan);
        }
        self.add_repository_heads(&mut scan);
        Ok(scan)
    }

    /// What is on the disk for each of `files`, which share a folder, and whether it is excluded.
    fn look_at_files(
        &self,
        files: &[(RelPath, Listed)],
        folders: &FolderInfo,
    ) -> Vec<(Node, Option<Excluded>)> {
        let folder = files[0].0.split().0;
        let names = files.iter().map(|(path, _)| path.split().1);
        let nodes = match folders.get(folder).map_or(Access::Open, |&(access, _)| access) {
            Access::Open => Node::all_in(&self.root.join(folder.to_path_lossy()), names),
            Access::Gone => vec![Node::Absent; files.len()],
            Access::Unreadable => vec![Node::Unreadable; files.len()],
        };
        nodes.into_iter().zip(files.iter().map(|(path, _)| self.exclusions.of(path))).collect()
    }

    /// Puts one listed path into the part of `scan` where it belongs.
    fn classify(
        &self,
        (path, listed): (RelPath, Listed),
        (node, excluded): (Node, Option<Excluded>),
        folders: &FolderInfo,
        scan: &mut Scan,
    ) {
        match (node, listed, excluded) {
            (_, _, Some(Excluded::OwnState)) => {}
            (Node::Absent, Listed::Sparse(blob), _) => {
                // The user is told of the outermost absent folder, not of each file in it.
                let is_gone = |at: &RelPath| matches!(folders.get(at), Some((Access::Gone, _)));
                let outermost = path.parents().find(is_gone).unwrap_or(path.clone());
                scan.left_out.insert(outermost, LeftOutReason::Sparse);
                scan.sparse.insert(path, blob);
            }
            (Node::Absent | Node::Folder(_), Listed::Submodule(commit), _) => {
                scan.repositories.insert(path, Some(commit));
            }
            (Node::Unreadable | Node::Special, ..) | (_, Listed::Unreadable, _) => {
                scan.left_out.insert(path, LeftOutReason::Unreadable);
            }
            (Node::Folder(_), ..) if is_repository(&path.on(&self.root)) => {
                scan.repositories.insert(path, None);
            }
            // A tracked file that has been deleted, or replaced by a folder.
            (Node::Absent | Node::Folder(_), ..) => {}
            (Node::Saveable(..), _, Some(Excluded::Secret)) => {
                scan.left_out.insert(path, LeftOutReason::Secret);
            }
            (Node::Saveable(kind, stamp), _, None) => {
                let previous_folder = scan.files.last().map(|last| last.path.split().0);
                if previous_folder != Some(path.split().0) {
                    let with_mode = |at| folders.get(&at).map(|&(_, mode)| (at, mode));
                    scan.folders.extend(path.parents().filter_map(with_mode));
                }
                scan.files.push(ScannedFile { path, kind, stamp });
            }
        }
    }

    /// Notes the commit that each nested repository has checked out. Its files are left out.
    fn add_repository_heads(&self, scan: &mut Scan) {
        scan.repositories.par_iter_mut().for_each(|(path, commit)| {
            let folder = path.on(&self.root);
            let nested = is_repository(&folder).then(|| Repository::nested(&folder)).flatten();
            *commit = nested.and_then(|it| it.commit_id("HEAD").ok()?).or(commit.take());
        });
        let repositories = scan.repositories.keys().cloned();
        scan.left_out.extend(repositories.map(|path| (path, LeftOutReason::Repository)));
    }

    /// Looks at every folder above `paths`, and adds those that are repositories to `scan`.
    fn look_at_folders<'a>(
        &self,
        paths: impl Iterator<Item = &'a RelPath>,
        scan: &mut Scan,
    ) -> FolderInfo {
        let mut folders = BTreeMap::new();
        let mut previous = None;
        for path in paths {
            let parent = Some(path.split().0);
            if std::mem::replace(&mut previous, parent) != parent {
                folders.extend(path.parents().map(|folder| (folder, (Access::Open, 0))));
            }
        }
        let look = |folder: &RelPath| {
            let place = folder.on(&self.root);
            match Node::at(&place) {
                Node::Folder(mode) => (Access::Open, mode, is_repository(&place)),
                Node::Unreadable => (Access::Unreadable, 0, false),
                _ => (Access::Gone, 0, false),
            }
        };
        let names: Vec<RelPath> = folders.keys().cloned().collect();
        let looks: Vec<(Access, u32, bool)> = names.par_iter().map(look).collect();
        // A folder sorts after its parent, so the parent's access is known by the time it is needed.
        for (folder, (own, mode, is_repository)) in names.into_iter().zip(looks) {
            let above = folder.folders().next_back().and_then(|at| folders.get(at));
            let access = match above {
                Some(&(access @ (Access::Gone | Access::Unreadable), _)) => access,
                _ => own,
            };
            if access == Access::Open && is_repository {
                scan.repositories.insert(folder.clone(), None);
            }
            folders.insert(folder, (access, mode));
        }
        folders
    }
}

/// The paths of `listing` and `also`, sorted, each once.
fn candidates<'a>(
    listing: Listing,
    also: impl Iterator<Item = &'a RelPath>,
) -> Vec<(RelPath, Listed)> {
    let checked = |(path, origin)| match RelPath::new(path) {
        Ok(path) => Some((path, origin)),
        Err(name) => {
            Warning::ReservedName(name.into()).print();
            None
        }
    };
    let mut paths: Vec<(RelPath, Listed)> = listing.into_iter().filter_map(checked).collect();
    paths.extend(also.map(|path| (path.clone(), Listed::Untracked)));
    paths.sort();
    paths.dedup_by(|later, earlier| later.0 == earlier.0);
    paths
}
