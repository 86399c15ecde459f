//! Where a command runs: the repository, the CI platform and the config.
//!
//! A pull request controls the config and can add symlinks, so paths from the config must stay
//! inside the workspace. The person who wrote the command line is trusted to name any path.

use std::path::{Component, Path, PathBuf};

use crate::checkpoint::WorkingTree;
use crate::config::{self, Config, HistoryStore};
use crate::error::{Code, Error, Result};
use crate::files::{self, Found, Glob, Workspace};
use crate::forge::{self, CiRun, Platform};
use crate::git::{Git, Network};
use crate::history::Store;

#[derive(Debug)]
pub struct Context {
    pub config: Config,
    /// Absolute. `None` when there is no config file.
    pub config_file: Option<PathBuf>,
    /// Whether reading the config failed. The settings are then mostly the defaults.
    pub config_is_refused: bool,
    /// The folder that the config's paths start from.
    pub config_dir: PathBuf,
    pub git: Option<Git>,
    pub workspace: Workspace,
    pub ci: Option<CiRun>,
    /// Use no network, start no configured command and store nothing.
    pub dry_run: bool,
}

impl Context {
    /// Without `config_flag`, the config is the nearest one from the current folder up to the root.
    pub fn load(config_flag: Option<&Path>) -> Result<Self> {
        let mut context = Self::without_config(Path::new("."))?;
        context.read_config(config_flag)?;
        Ok(context)
    }

    /// With every setting at its default.
    pub fn without_config(folder: &Path) -> Result<Self> {
        let folder = dunce::canonicalize(folder).map_err(|cause| Error::read(folder, cause))?;
        let git = Git::discover(&folder)?;
        let root = git.as_ref().map_or(folder.as_path(), |git| git.root());
        let workspace = Workspace::new(root)?;
        Self::new(folder, workspace, git)
    }

    /// As [`Self::without_config`], for a repository that git cannot open.
    pub fn without_git(folder: &Path) -> Result<Self> {
        let folder = dunce::canonicalize(folder).map_err(|cause| Error::read(folder, cause))?;
        let workspace = Workspace::new(Git::apparent_root(&folder).unwrap_or(&folder))?;
        Self::new(folder, workspace, None)
    }

    fn new(folder: PathBuf, mut workspace: Workspace, git: Option<Git>) -> Result<Self> {
        let ci = CiRun::detect()?;
        let listed = std::env::var_os("PLAYCAL_ALLOW_PATHS").unwrap_or_default();
        for allowed in
            std::env::split_paths(&listed).chain(ci.as_ref().and_then(|ci| ci.workspace.clone()))
        {
            workspace.allow(&allowed);
        }
        Ok(Self {
            config: Config::default(),
            config_file: None,
            config_is_refused: false,
            config_dir: folder,
            git,
            workspace,
            ci,
            dry_run: false,
        })
    }

    /// If the config is refused, what can be read of its `report` section still takes effect, so
    /// that the error is reported in the right folder and comment.
    pub fn read_config(&mut self, config_flag: Option<&Path>) -> Result<()> {
        self.find_and_parse_config(config_flag).inspect_err(|_| self.config_is_refused = true)
    }

    fn find_and_parse_config(&mut self, config_flag: Option<&Path>) -> Result<()> {
        let file = match config_flag {
            Some(flag) => self.allow_config(flag)?,
            None => match self.find_config(&self.config_dir) {
                Some(file) => file,
                None => return Ok(()),
            },
        };
        let bytes = files::read(&self.workspace.confine(&file)?, config::MAX_BYTES)?;
        self.config_dir = file.parent().unwrap_or(&file).to_owned();
        self.config = config::parse(&bytes).map_err(|error| {
            self.config.report = config::salvage_report(&bytes);
            error.in_file(self.workspace.name(&file))
        })?;
        self.config_file = Some(file);
        Ok(())
    }

    /// The real path of the config that `--config` names. If it lies outside the repository, its
    /// folder joins the workspace, so that the paths in it can be used.
    fn allow_config(&mut self, flag: &Path) -> Result<PathBuf> {
        let file = std::path::absolute(flag).map_err(|cause| Error::read(flag, cause))?;
        let folder = file.parent().unwrap_or(&file);
        let real = dunce::canonicalize(folder).map_err(|cause| Error::read(flag, cause))?;
        if self.is_beyond_root(folder) {
            self.workspace.allow(&real);
        }
        Ok(real.join(file.file_name().unwrap_or_default()))
    }

    /// The nearest config, from the folder `from` up to the root.
    pub fn find_config(&self, from: &Path) -> Option<PathBuf> {
        let root = self.workspace.root();
        from.ancestors().take_while(|folder| folder.starts_with(root)).find_map(Self::config_in)
    }

    /// The config file directly in `folder`, under either of its names.
    pub fn config_in(folder: &Path) -> Option<PathBuf> {
        config::FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
    }

    /// Resolves a path from the config against the config's folder. It must stay in the workspace.
    pub fn path(&self, configured: &Path) -> Result<PathBuf> {
        let portable = configured.to_string_lossy().replace('\\', "/");
        self.workspace.confine(&self.config_dir.join(portable))
    }

    /// Resolves a folder from the command line. It may lie outside the workspace, but one that
    /// looks to be inside must not lead out through a symlink, which a pull request could add.
    pub fn folder_from_flag(&self, flag: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(flag).map_err(|cause| Error::read(flag, cause))?;
        if self.is_beyond_root(&path) { Ok(path) } else { self.workspace.confine(&path) }
    }

    /// Whether `path` leaves the root as it is written, before any symlink is followed.
    fn is_beyond_root(&self, path: &Path) -> bool {
        !path.starts_with(self.workspace.root())
            || path.components().any(|part| part == Component::ParentDir)
    }

    /// Whether results for the commit `head` belong in the history. Only a CI run of the default
    /// branch records them, so that a pull request cannot move its own baseline.
    pub fn may_record(&self, head: Option<&str>) -> bool {
        self.ci.as_ref().is_some_and(|ci| ci.may_record(head))
    }

    /// Whether this is a CI job, even on a system whose events we cannot read, such as Jenkins.
    pub fn is_in_ci(&self) -> bool {
        self.ci.is_some() || forge::other_ci_system()
    }

    pub fn is_on_github(&self) -> bool {
        self.ci.as_ref().is_some_and(|ci| ci.platform == Platform::GitHub)
    }

    /// Whether git may fetch the objects that a partial clone lacks. A dry run never fetches.
    pub fn network(&self) -> Network {
        if self.dry_run { Network::Forbidden } else { Network::Allowed }
    }

    /// The full id of the commit that `revision` names. `None` if there is no such commit, or no
    /// repository.
    pub fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        self.git.as_ref().map_or(Ok(None), |git| git.commit_id(revision))
    }

    /// Whether this is a dry run on a developer's machine. Missing results and samples are no
    /// failure then, since nobody has run Unity.
    pub fn is_local_dry_run(&self) -> bool {
        self.dry_run && !self.is_in_ci()
    }

    /// The store of baselines and past runs that the config names.
    ///
    /// Opening it touches neither the disk nor the network; the first read does. A dry run never
    /// fetches.
    pub fn open_history(&self) -> Result<Store> {
        let history = &self.config.history;
        match (history.store, &self.git) {
            (HistoryStore::Dir, _) => {
                Ok(Store::in_folder(&self.path(&history.dir)?, Some(&self.workspace)))
            }
            (HistoryStore::Git, Some(git)) => Store::on_ref(git, &history.git_ref, self.dry_run),
            (HistoryStore::Git, None) => Err(Error::new(
                Code::History,
                "`history.store` is `git`, but this is no git repository",
            )
            .with_hint("Run inside the repository, or set `history.store: dir`.")),
        }
    }

    /// The working tree, for saving and restoring checkpoints.
    pub fn working_tree(&self) -> Result<WorkingTree> {
        let root = self.workspace.root();
        WorkingTree::open(
            self.git.as_ref(),
            root,
            &self.config_dir,
            &self.config,
            self.locating_flags(),
        )
    }

    /// The `--repo` and `--config` flags that a suggested command needs, so that it finds this same
    /// repository and config when it is pasted in the current folder.
    fn locating_flags(&self) -> String {
        let here = dunce::canonicalize(".").unwrap_or_default();
        let flag = |name: &str, path: &Path| {
            let path = path.strip_prefix(&here).unwrap_or(path).to_string_lossy();
            if path.contains(' ') {
                format!(" {name} \"{path}\"")
            } else {
                format!(" {name} {path}")
            }
        };
        let root = self.workspace.root();
        let is_inside = if self.git.is_some() { here.starts_with(root) } else { here == root };
        let repo = (!is_inside).then(|| flag("--repo", root));
        let found = self.find_config(if is_inside { &here } else { root });
        let config = self.config_file.as_ref().filter(|&file| Some(file) != found.as_ref());
        repo.into_iter().chain(config.map(|file| flag("--config", file))).collect()
    }

    /// The files that globs from the config match.
    pub fn find(&self, globs: &[Glob]) -> Result<Vec<Found>> {
        self.workspace.find(&self.config_dir, globs)
    }
}
