//! Opening the history that a `baseline` command works on: the config's store, or `--dir`.

use std::path::PathBuf;

use crate::config::{HistoryStore, Name};
use crate::error::{Code, Error, Result};
use crate::history::{Baselines, SizeHistory, Store};
use crate::job::Context;
use crate::words::listed;

#[derive(Debug, clap::Args)]
pub struct LocationFlags {
    /// The folder that holds NAME.json [default: the config's history, or .playcal/baselines]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The config file [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct OpenedHistory {
    pub context: Context,
    pub store: Store,
    /// True with `--dir`, whose folder holds baselines and no other history.
    is_own_folder: bool,
}

impl LocationFlags {
    pub fn open(&self) -> Result<OpenedHistory> {
        let context = Context::load(self.config.as_deref())?;
        let store = match &self.dir {
            Some(folder) => Store::in_folder(folder, None),
            None => context.open_history()?,
        };
        Ok(OpenedHistory { context, store, is_own_folder: self.dir.is_some() })
    }
}

impl OpenedHistory {
    pub fn baselines(&self) -> Baselines<'_> {
        match self.is_own_folder {
            true => Baselines::in_own_folder(&self.store),
            false => Baselines::in_history(&self.store),
        }
    }

    /// The store, unless it holds only baselines.
    pub fn whole_store(&self) -> Option<&Store> {
        (!self.is_own_folder).then_some(&self.store)
    }

    pub fn size_names(&self) -> Result<Vec<Name>> {
        self.whole_store().map_or(Ok(Vec::new()), |store| store.names_in(SizeHistory::FOLDER))
    }

    /// Where the history is, for messages.
    pub fn describe(&self) -> String {
        self.store.describe_whole()
    }

    /// The history on a git ref is shared by all jobs. If a pull request's job could write to it,
    /// that pull request could choose the baseline that it and all others are judged by.
    pub fn check_may_write(&self) -> Result<()> {
        let context = &self.context;
        let is_shared = !self.is_own_folder && context.config.history.store == HistoryStore::Git;
        if is_shared
            && context.ci.is_some()
            && !context.may_record(context.commit_id("HEAD")?.as_deref())
        {
            let message = "in CI, only a run of the default branch may write to the shared history";
            return Err(Error::new(Code::Usage, message)
                .with_hint("Pass --dir DIR to keep a baseline for this job alone."));
        }
        Ok(())
    }

    /// The error for a `name` that nothing is stored under. It lists the names that exist.
    pub fn unknown_name(&self, name: &Name) -> Result<Error> {
        let names = [self.baselines().names()?, self.size_names()?].concat();
        let hint = match names.is_empty() {
            true => "Nothing is stored there. Check `history` in the config, or --dir.".to_owned(),
            false => format!("It has: {}.", listed(names, 20)),
        };
        let message = format!("there is no baseline `{name}` in {}", self.describe());
        Ok(Error::new(Code::BaselineMissing, message).with_hint(hint))
    }
}
