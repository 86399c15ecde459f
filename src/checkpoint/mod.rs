//! Checkpoints: saving the working tree, restoring a save, and scratch copies of a save or a commit.
//!
//! Start with [`WorkingTree`], whose methods are spread over this folder.
//!
//! - To save, [`scan`] finds the files, [`snapshot`] gives each content an id, and [`save`] writes
//!   a record of them to a [`store`]. [`save_list`] merges the stores' records into one list.
//! - To [`restore`], the live tree is compared with a save. No file changes until every step is
//!   known to be possible, and the live files are in a new save that undoes the restore.
//! - [`scratch`] exports a save or a commit into a temporary folder, for a command to run in.

mod around;
mod cache;
mod disk;
mod exclude;
mod lock;
mod model;
mod own_folder;
mod path;
mod restore;
mod save;
mod save_list;
mod scan;
mod scratch;
mod snapshot;
mod store;
mod walk;
mod warning;

use std::path::{Path, PathBuf};

pub use around::save_around;
use model::short;
pub use path::{RelPath, first_ten};
pub use restore::{ChangeKind, FileChange, Preview};
pub use save::{Label, Saved};
pub use save_list::Save;
pub use scan::LeftOut;
pub use scratch::{Gap, Scratch};
pub use warning::Warning;

use crate::config::{CheckpointStore, Config};
use crate::error::Result;
use crate::git::Git;
use crate::git::repository::Repository;
use exclude::Exclusions;
use store::{FolderStore, GitStore, Store, StoreKind};

/// A live working tree, and where its saves are.
pub struct WorkingTree {
    root: PathBuf,
    repository: Option<Repository>,
    exclusions: Exclusions,
    keep: usize,
    /// The folder for the lock, the caches and an unfinished restore.
    state: PathBuf,
    /// The store that the config asks for.
    preferred: StoreKind,
    git_stores: Vec<GitStore>,
    folder_store: FolderStore,
    /// The flags, such as ` --repo Game`, that a suggested command needs to find this tree again.
    flags: String,
}

impl WorkingTree {
    /// `root` is the repository's root, or the project's folder outside one. Nothing is written.
    pub fn open(
        git: Option<&Git>,
        root: &Path,
        config_dir: &Path,
        config: &Config,
        flags: String,
    ) -> Result<Self> {
        let repository = git.map(Repository::open).transpose()?;
        let folder_store = FolderStore::new(root);
        let git_dir = repository.as_ref().map(Repository::git_dir);
        let state = match git_dir.filter(|folder| disk::is_writable(folder)) {
            Some(git_dir) => git_dir.join("playcal"),
            None => folder_store.folder().to_owned(),
        };
        Ok(Self {
            root: root.to_owned(),
            exclusions: Exclusions::new(root, config_dir, config),
            keep: config.checkpoint.keep.get(),
            state,
            preferred: match (&repository, config.checkpoint.store) {
                (None, _) => StoreKind::Folder,
                (Some(_), CheckpointStore::Ref) => StoreKind::Ref,
                (Some(_), CheckpointStore::Hidden) => StoreKind::Hidden,
            },
            git_stores: (repository.iter())
                .flat_map(|repository| [GitStore::on_ref(repository), GitStore::hidden(repository)])
                .collect(),
            repository,
            folder_store,
            flags,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether git ignores `path`. False outside a repository.
    pub fn ignores(&self, path: &Path) -> bool {
        (self.repository.as_ref()).is_some_and(|repository| repository.ignores(path))
    }

    pub fn tracks(&self, path: &Path) -> bool {
        (self.repository.as_ref()).is_some_and(|repository| repository.tracks(path))
    }

    /// For a message: the command that restores the save `id` with this tree's settings.
    pub fn restore_command(&self, id: &str) -> String {
        format!("playcal-ci checkpoint restore {}{}", short(id), self.flags)
    }

    /// Every store, not only the preferred one. Otherwise older saves would vanish from the list
    /// when the user changes `checkpoint.store`.
    fn stores(&self) -> impl Iterator<Item = &dyn Store> {
        let git = self.git_stores.iter().map(|store| store as &dyn Store);
        git.chain([&self.folder_store as &dyn Store])
    }

    fn store(&self, kind: StoreKind) -> &dyn Store {
        let found = self.stores().find(|store| store.kind() == kind);
        found.unwrap_or(&self.folder_store)
    }
}
