//! Planning a restore: which files and folders to remove, make and write.
//!
//! Every step is checked here, before the first is taken. If one would fail, or would destroy
//! something that no save holds, it is an [`Obstacle`] and the whole restore is refused.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::Path;

use walkdir::WalkDir;

use super::compare::{ChangeKind, SaveDiff};
use crate::checkpoint::disk::{self, Node, is_repository};
use crate::checkpoint::model::FileKind;
use crate::checkpoint::path::{RelPath, first_ten};
use crate::error::{Code, Error, Result};

#[derive(Debug, Default)]
pub struct RestorePlan {
    pub remove: BTreeSet<RelPath>,
    /// Removed if they are empty by then.
    pub remove_folders: BTreeSet<RelPath>,
    pub make_folders: BTreeSet<RelPath>,
    pub write: Vec<RelPath>,
    /// The folders that exist now and will be removed or written into, with their modes.
    pub folders_now: BTreeMap<RelPath, u32>,
}

struct Planner<'a> {
    root: &'a Path,
    diff: &'a SaveDiff,
    plan: RestorePlan,
    /// Folders that a file will replace.
    in_the_way: BTreeSet<RelPath>,
    nodes: HashMap<RelPath, Node>,
}

/// Why a step cannot be taken.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    /// A folder that has to be written to. `None` is the root.
    ReadOnly(Option<RelPath>),
    /// A folder of the save has become something else.
    NowRepository(RelPath),
    NowUnsavedSymlink(RelPath),
    NowUnsavedFile(RelPath),
    /// A file that would be overwritten.
    UnreadableFile(RelPath),
    /// A file of the save has become a folder, which cannot be removed.
    UnreadableFolder(RelPath),
    FolderWithUnsavedFile {
        folder: RelPath,
        file: RelPath,
    },
    FolderWithRepository(RelPath),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReadOnly(Some(path)) => write!(f, "{path} is read-only"),
            Self::ReadOnly(None) => f.write_str("the root is read-only"),
            Self::NowRepository(path) => {
                write!(f, "{path} is now a nested repository or a submodule")
            }
            Self::NowUnsavedSymlink(path) => {
                write!(f, "{path} is now a symlink that no save covers")
            }
            Self::NowUnsavedFile(path) => write!(f, "{path} is now a file that no save covers"),
            Self::UnreadableFile(path) => {
                write!(f, "{path} cannot be read, so it cannot be saved first")
            }
            Self::UnreadableFolder(path) => write!(f, "{path} is now a folder that cannot be read"),
            Self::FolderWithUnsavedFile { folder, file } => {
                write!(f, "{folder} is now a folder, and no save covers {file} in it")
            }
            Self::FolderWithRepository(path) => {
                write!(f, "{path} now is or holds a nested repository")
            }
        }
    }
}

impl RestorePlan {
    pub fn new(root: &Path, diff: &SaveDiff) -> Result<Self> {
        let mut plan = Self::default();
        for change in &diff.changes {
            match change.kind {
                ChangeKind::Added => drop(plan.remove.insert(change.path.clone())),
                ChangeKind::Modified | ChangeKind::Deleted => plan.write.push(change.path.clone()),
            }
        }
        let mut planner =
            Planner { root, diff, plan, in_the_way: BTreeSet::new(), nodes: HashMap::new() };
        let check = |change: &super::FileChange| match change.kind {
            ChangeKind::Added => planner.check_writable(change.path.parents().next_back()),
            ChangeKind::Modified | ChangeKind::Deleted => planner.plan_file(&change.path),
        };
        let checks = diff.changes.iter().map(check);
        let obstacles: BTreeSet<Obstacle> = checks.filter_map(Result::err).collect();
        if !obstacles.is_empty() {
            let message = format!("cannot restore safely: {}", first_ten(obstacles));
            return Err(Error::new(Code::RestoreRefused, message));
        }
        for folder in &diff.target.details.folders {
            planner.plan_empty_folder(folder);
        }
        planner.plan_emptied_folders();
        Ok(planner.plan)
    }
}

impl Planner<'_> {
    fn node(&mut self, path: &RelPath) -> Node {
        let look = || Node::below(self.root, path);
        *self.nodes.entry(path.clone()).or_insert_with(look)
    }

    fn check_writable(&self, folder: Option<RelPath>) -> Result<(), Obstacle> {
        let on_disk = folder.as_ref().map_or(self.root.to_owned(), |it| it.on(self.root));
        if disk::is_writable(&on_disk) { Ok(()) } else { Err(Obstacle::ReadOnly(folder)) }
    }

    /// Plans the folders above `path`.
    fn plan_way_to(&mut self, path: &RelPath) -> Result<(), Obstacle> {
        let SaveDiff { target, live, .. } = self.diff;
        let (mut existing, mut missing) = (Vec::new(), Vec::new());
        for folder in path.parents() {
            if live.scan.repositories.contains_key(&folder)
                && !target.details.repositories.contains_key(&folder)
            {
                return Err(Obstacle::NowRepository(folder));
            }
            match self.node(&folder) {
                Node::Folder(mode) => existing.push((folder, mode)),
                Node::Absent => missing.push(folder),
                _ if self.plan.remove.contains(&folder) => missing.push(folder),
                Node::Saveable(FileKind::Symlink, _) => {
                    return Err(Obstacle::NowUnsavedSymlink(folder));
                }
                _ => return Err(Obstacle::NowUnsavedFile(folder)),
            }
        }
        self.check_writable(existing.last().map(|(folder, _)| folder.clone()))?;
        self.plan.folders_now.extend(existing);
        self.plan.make_folders.extend(missing);
        Ok(())
    }

    fn plan_file(&mut self, path: &RelPath) -> Result<(), Obstacle> {
        self.plan_way_to(path)?;
        match self.node(path) {
            Node::Absent => Ok(()),
            Node::Saveable(..) if self.diff.live.files.contains_key(path) => Ok(()),
            Node::Folder(_) => self.plan_clearing(path),
            _ => Err(Obstacle::UnreadableFile(path.clone())),
        }
    }

    /// The save has a file where the live tree has `folder`. The folder may go only if the restore
    /// removes everything in it anyway.
    fn plan_clearing(&mut self, folder: &RelPath) -> Result<(), Obstacle> {
        for entry in WalkDir::new(folder.on(self.root)) {
            let entry = entry.map_err(|_| Obstacle::UnreadableFolder(folder.clone()))?;
            let is_folder = entry.file_type().is_dir();
            match RelPath::below(self.root, entry.path()) {
                Some(path) if is_folder && !is_repository(entry.path()) => {
                    self.in_the_way.insert(path);
                }
                Some(path) if self.plan.remove.contains(&path) => {}
                Some(path) if !is_folder => {
                    let folder = folder.clone();
                    return Err(Obstacle::FolderWithUnsavedFile { folder, file: path });
                }
                _ => return Err(Obstacle::FolderWithRepository(folder.clone())),
            }
        }
        Ok(())
    }

    /// An empty folder is not worth a refusal, so one that cannot be made is passed over.
    fn plan_empty_folder(&mut self, folder: &RelPath) {
        let is_free = self.node(folder) == Node::Absent || self.plan.remove.contains(folder);
        if is_free && self.plan_way_to(folder).is_ok() {
            self.plan.make_folders.insert(folder.clone());
        }
    }

    /// Plans to remove the folders that the restore empties. If they stayed, Unity would make a new
    /// `.meta` for each. A folder stays if the save has it, or has its `.meta`.
    fn plan_emptied_folders(&mut self) {
        let SaveDiff { target, live, .. } = self.diff;
        let absent = target.details.absent.as_ref();
        let wanted: HashSet<&[u8]> = (target.files.keys().flat_map(RelPath::folders))
            .chain(target.details.folders.iter().flat_map(RelPath::prefixes))
            .collect();
        let is_kept = |folder: &RelPath| {
            let was_absent = absent.is_some_and(|absent| absent.contains(folder));
            wanted.contains(folder.bytes())
                || live.scan.repositories.contains_key(folder)
                || !was_absent && target.files.contains_key(&folder.meta())
        };
        let removed = self.plan.remove.iter();
        let mut folders: BTreeSet<RelPath> = (removed.clone().flat_map(RelPath::parents))
            .chain(removed.filter_map(RelPath::asset))
            .chain(absent.into_iter().flatten().cloned())
            .filter(|folder| !is_kept(folder))
            .collect();
        folders.append(&mut self.in_the_way);
        for folder in folders {
            if let Node::Folder(mode) = self.node(&folder) {
                self.plan.folders_now.insert(folder.clone(), mode);
                self.plan.remove_folders.insert(folder);
            }
        }
    }
}
