//! Named files that outlive a run, in a folder or on a git ref.
//!
//! Both kinds of [`Store`] let many jobs update one file at once without losing an update.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::folder;
use crate::config::Name;
use crate::error::{Code, Error, Result};
use crate::files::{self, Workspace};
use crate::git::Git;
use crate::git::data_ref::{DataRef, Edit};

pub const MAX_FILE_BYTES: u64 = 1024 * files::MIB;

/// A file's name in the store is a `/`-separated relative path, such as `baselines/menu.json`.
#[derive(Debug)]
pub struct Store(Location);

#[derive(Debug)]
enum Location {
    Folder {
        path: PathBuf,
        /// Set when a pull request could have put symlinks there.
        workspace: Option<Workspace>,
    },
    Ref {
        data: DataRef,
        offline: bool,
        /// Looked up at the first read, so that a run that reads nothing fetches nothing.
        tip: RefCell<Option<Option<String>>>,
        /// `COMMIT:NAME` of the last file read, if a partial clone lacks it and may not fetch it.
        unfetched: RefCell<Option<String>>,
    },
}

impl Store {
    pub fn in_folder(path: &Path, workspace: Option<&Workspace>) -> Self {
        Self(Location::Folder { path: path.to_owned(), workspace: workspace.cloned() })
    }

    /// With `offline`, reads see what was last fetched.
    pub fn on_ref(git: &Git, name: &str, offline: bool) -> Result<Self> {
        let data = DataRef::open(git, name)?;
        Ok(Self(Location::Ref {
            data,
            offline,
            tip: RefCell::default(),
            unfetched: RefCell::default(),
        }))
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match &self.0 {
            Location::Folder { path, workspace } => {
                files::read_if_present(&confined(path, workspace.as_ref(), name)?, MAX_FILE_BYTES)
            }
            Location::Ref { data, offline, unfetched, .. } => {
                let Some(tip) = self.tip()? else {
                    return Ok(None);
                };
                let read = data.read(&tip, name, MAX_FILE_BYTES, *offline);
                let is_unfetched =
                    *offline && read.as_ref().is_err_and(|error| error.code() == Code::Git);
                unfetched.replace(is_unfetched.then(|| format!("{tip}:{name}")));
                if is_unfetched { Ok(None) } else { read }
            }
        }
    }

    /// Replaces a file with what `change` makes of it, losing no other writer's update.
    /// `change` may be called again, with newer contents.
    pub fn update(
        &self,
        name: &str,
        mut change: impl FnMut(Option<Vec<u8>>) -> Result<Vec<u8>>,
    ) -> Result<()> {
        self.update_or_remove(name, |old| change(old).map(Some))
    }

    /// Like [`Self::update`], but the file is removed if `change` returns `None`.
    pub fn update_or_remove(
        &self,
        name: &str,
        mut change: impl FnMut(Option<Vec<u8>>) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        match &self.0 {
            Location::Folder { path, workspace } => {
                let file = confined(path, workspace.as_ref(), name)?;
                folder::replace(&file, || change(self.read(name)?))
            }
            Location::Ref { data, tip, .. } => {
                let commit = data.update(name, |old| {
                    let old = old.map(|old| data.read(old, name, MAX_FILE_BYTES, false));
                    Ok(change(old.transpose()?.flatten())?.map_or(Edit::Remove, Edit::Write))
                })?;
                tip.replace(Some(commit));
                Ok(())
            }
        }
    }

    /// Renames a file within its folder, in one step. It is refused if `to` exists.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        let taken = || Error::new(Code::Usage, format!("{} exists already", self.describe(to)));
        match &self.0 {
            Location::Folder { path, workspace } => {
                // Only the folder is resolved, so that a symlink is renamed and not its target.
                let folder = confined(
                    path,
                    workspace.as_ref(),
                    from.rsplit_once('/').map_or("", |it| it.0),
                )?;
                let [from, to] =
                    [from, to].map(|name| folder.join(name.rsplit('/').next().unwrap_or(name)));
                folder::rename(&from, &to)?.then_some(()).ok_or_else(taken)
            }
            Location::Ref { data, tip, .. } => {
                let commit = data.update(from, |old| {
                    let files = old.map(|old| data.files(old)).transpose()?.unwrap_or_default();
                    match files.iter().any(|file| file == to) {
                        true => Err(taken()),
                        false => Ok(Edit::RenameTo(to.to_owned())),
                    }
                })?;
                tip.replace(Some(commit));
                Ok(())
            }
        }
    }

    /// The sorted NAMEs of the files `FOLDER/NAME.json`. `folder` is empty, or ends with a slash.
    pub fn names_in(&self, folder: &str) -> Result<Vec<Name>> {
        let mut files = match &self.0 {
            Location::Folder { path, workspace } => {
                folder::list(&confined(path, workspace.as_ref(), folder)?)?
            }
            Location::Ref { data, .. } => {
                let all = self.tip()?.map(|tip| data.files(&tip)).transpose()?.unwrap_or_default();
                all.iter().filter_map(|file| file.strip_prefix(folder)).map(str::to_owned).collect()
            }
        };
        files.sort();
        Ok(files.iter().filter_map(|file| file.strip_suffix(".json")?.parse().ok()).collect())
    }

    /// Where the file `name` is, for messages.
    pub fn describe(&self, name: &str) -> String {
        match &self.0 {
            Location::Folder { path, workspace: Some(workspace) } => {
                workspace.name(&path.join(name))
            }
            Location::Folder { path, .. } => path.join(name).display().to_string(),
            Location::Ref { data, .. } => format!("{name} in {}", data.describe()),
        }
    }

    /// Where the store is, for messages.
    pub fn describe_whole(&self) -> String {
        match &self.0 {
            Location::Folder { .. } => self.describe("").trim_end_matches(['/', '\\']).to_owned(),
            Location::Ref { data, .. } => data.describe(),
        }
    }

    /// A dry run fetches nothing, so a read can find nothing although the remote has the file.
    /// If that happened in the last read, this is the git command that fetches it.
    pub fn fetch_needed(&self) -> Result<Option<String>> {
        match &self.0 {
            Location::Ref { data, offline: true, .. } if self.tip()?.is_none() => {
                Ok(data.fetch_command())
            }
            // Asking for the file's size is enough to make a partial clone fetch it.
            Location::Ref { unfetched, .. } => {
                Ok(unfetched.borrow().as_ref().map(|file| format!("git cat-file -s {file}")))
            }
            Location::Folder { .. } => Ok(None),
        }
    }

    fn tip(&self) -> Result<Option<String>> {
        let Location::Ref { data, offline, tip, .. } = &self.0 else {
            return Ok(None);
        };
        let mut tip = tip.borrow_mut();
        if tip.is_none() {
            *tip = Some(if *offline { data.local_tip()? } else { data.tip()? });
        }
        Ok(tip.clone().flatten())
    }
}

fn confined(folder: &Path, workspace: Option<&Workspace>, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    workspace.map_or(Ok(path.clone()), |workspace| workspace.confine(&path))
}
