//! The history that the config names.

use crate::config::HistoryStore;
use crate::error::{Code, Error, Result};
use crate::history::Store;
use crate::pipeline::Context;

/// Touches neither the disk nor the network until the first read. A dry run never fetches.
pub fn open_store(context: &Context) -> Result<Store> {
    let history = &context.config.history;
    match (history.store, &context.git) {
        (HistoryStore::Dir, _) => Ok(Store::in_folder(
            &context.path(&history.dir)?,
            Some(&context.workspace),
        )),
        (HistoryStore::Git, Some(git)) => Store::on_ref(git, &history.git_ref, context.dry_run),
        (HistoryStore::Git, None) => Err(Error::new(
            Code::History,
            "`history.store` is `git`, but this is no git repository",
        )
        .with_hint("Run inside the repository, or set `history.store: dir`.")),
    }
}
