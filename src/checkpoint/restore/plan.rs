//! The steps of a restore, each known to be possible and to lose nothing before the first is taken.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use walkdir::WalkDir;

use super::compare::{Comparison, Status};
use crate::checkpoint::disk::{self, Node};
use crate::checkpoint::model::Kind;
use crate::checkpoint::path::{RelPath, some_of};
use crate::checkpoint::scan::is_repository;
use crate::error::{Code, Error, Result};

#[derive(Debug, Default)]
pub struct Plan {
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
    comparison: &'a Comparison,
    plan: Plan,
    /// Folders that a file will replace.
    in_the_way: BTreeSet<RelPath>,
    nodes: HashMap<RelPath, Node>,
}

/// Why a step cannot be taken.
type Obstacle = String;

impl Plan {
    pub fn new(root: &Path, comparison: &Comparison) -> Result<Self> {
        let mut plan = Self::default();
        for change in &comparison.changes {
            match change.status {
                Status::Added => drop(plan.remove.insert(change.path.clone())),
                Status::Modified | Status::Deleted => plan.write.push(change.path.clone()),
            }
        }
        let mut planner =
            Planner { root, comparison, plan, in_the_way: BTreeSet::new(), nodes: HashMap::new() };
        let check = |change: &super::Change| match change.status {
            Status::Added => planner.check_writable(change.path.parents().next_back()),
            Status::Modified | Status::Deleted => planner.plan_file(&change.path),
        };
        let checks = comparison.changes.iter().map(check);
        let obstacles: BTreeSet<Obstacle> = checks.filter_map(Result::err).collect();
        if !obstacles.is_empty() {
            let message = format!("cannot restore safely: {}", some_of(obstacles));
            return Err(Error::new(Code::RestoreRefused, message));
        }
        for folder in &comparison.target.details.folders {
            planner.plan_bare_folder(folder);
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
        match folder {
            Some(it) if !disk::is_writable(&it.on(self.root)) => Err(format!("{it} is read-only")),
            None if !disk::is_writable(self.root) => Err("the root is read-only".to_owned()),
            _ => Ok(()),
        }
    }

    /// Plans the folders above `path`.
    fn plan_way_to(&mut self, path: &RelPath) -> Result<(), Obstacle> {
        let Comparison { target, live, .. } = self.comparison;
        let (mut existing, mut missing) = (Vec::new(), Vec::new());
        for folder in path.parents() {
            if live.scan.repositories.contains_key(&folder)
                && !target.details.repositories.contains_key(&folder)
            {
                return Err(format!("{folder} is now a nested repository or a submodule"));
            }
            match self.node(&folder) {
                Node::Folder(mode) => existing.push((folder, mode)),
                Node::Absent => missing.push(folder),
                _ if self.plan.remove.contains(&folder) => missing.push(folder),
                Node::Saveable(Kind::Symlink, _) => {
                    return Err(format!("{folder} is now a symlink that no save covers"));
                }
                _ => return Err(format!("{folder} is now a file that no save covers")),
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
            Node::Saveable(..) if self.comparison.live.files.contains_key(path) => Ok(()),
            Node::Folder(_) => self.plan_clearing(path),
            _ => Err(format!("{path} cannot be read, so it cannot be saved first")),
        }
    }

    /// A folder gives way to a file only if the restore removes all that is in it anyway.
    fn plan_clearing(&mut self, folder: &RelPath) -> Result<(), Obstacle> {
        for entry in WalkDir::new(folder.on(self.root)) {
            let entry =
                entry.map_err(|_| format!("{folder} is now a folder that cannot be read"))?;
            let is_folder = entry.file_type().is_dir();
            match RelPath::below(self.root, entry.path()) {
                Some(path) if is_folder && !is_repository(entry.path()) => {
                    self.in_the_way.insert(path);
                }
                Some(path) if self.plan.remove.contains(&path) => {}
                Some(path) if !is_folder => {
                    return Err(format!(
                        "{folder} is now a folder, and no save covers {path} in it"
                    ));
                }
                _ => return Err(format!("{folder} now is or holds a nested repository")),
            }
        }
        Ok(())
    }

    /// An empty folder is not worth a refusal, so one that cannot be made is passed over.
    fn plan_bare_folder(&mut self, folder: &RelPath) {
        let is_free = self.node(folder) == Node::Absent || self.plan.remove.contains(folder);
        if is_free && self.plan_way_to(folder).is_ok() {
            self.plan.make_folders.insert(folder.clone());
        }
    }

    /// Unity would give each folder that is left empty a new `.meta`.
    fn plan_emptied_folders(&mut self) {
        let Comparison { target, live, .. } = self.comparison;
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
