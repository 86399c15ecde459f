//! Tells the reviewer when a change edits the settings or the history that it is judged by.
//!
//! A pull request could pass by raising a tolerance or replacing a baseline. That is allowed, since
//! it is also how a team changes them on purpose, but it must not go unseen.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::diff::{self, Edit};
use crate::config::{self, HistoryStore};
use crate::error::Result;
use crate::files;
use crate::git::versions;
use crate::input::text::excerpt;
use crate::job::Context;
use crate::job::change::{Change, Scope};
use crate::report::{Finding, GateName, Report, Status};
use crate::words::listed;

const MAX_LISTED_EDITS: usize = 8;
const MAX_LISTED_FILES: usize = 5;
/// Each folder of the history, and the notice's words for what it holds.
const HISTORY_FOLDERS: [(&str, &str); 3] = [
    ("baselines", "the baselines that it is compared with"),
    ("sizes", "the build sizes that it is compared with"),
    ("tests", "the record of which tests are flaky"),
];

pub fn add_notices(context: &Context, change: &Change, report: &mut Report) {
    // On the default branch the edit has been reviewed already.
    if context.may_record(change.head.as_deref()) {
        return;
    }
    match notices(context, change) {
        Ok(notices) => report.findings.extend(notices),
        Err(error) => report.add_warnings([format!(
            "cannot tell whether this change edits its own gate: {}",
            error.describe()
        )]),
    }
}

fn notices(context: &Context, change: &Change) -> Result<Vec<Finding>> {
    // A file outside the repository cannot be part of a change.
    let from_root = |path: &Path| {
        path.starts_with(context.workspace.root()).then(|| context.workspace.name(path))
    };
    // If there is no config, this change may have deleted it. So both of its names are looked for.
    let configs: Vec<String> = match &context.config_file {
        Some(file) => from_root(file).into_iter().collect(),
        None => config::FILE_NAMES
            .iter()
            .filter_map(|name| from_root(&context.config_dir.join(name)))
            .collect(),
    };
    let history = &context.config.history;
    let history_dir =
        (history.store == HistoryStore::Dir).then(|| context.path(&history.dir)).transpose()?;
    let folders =
        HISTORY_FOLDERS.map(|(name, _)| Some(from_root(&history_dir.as_ref()?.join(name))? + "/"));
    let paths: Vec<&str> =
        configs.iter().chain(folders.iter().flatten()).map(String::as_str).collect();
    let changed = changed_among(context, change, &paths)?;

    let changed_configs = changed.iter().filter(|file| configs.contains(file));
    let of_configs = changed_configs.filter_map(|file| config_notice(context, change, file));
    let of_history =
        folders.iter().zip(HISTORY_FOLDERS).filter_map(|(folder, (name, contents))| {
            let folder = folder.as_ref()?;
            let edited: Vec<&String> = changed.iter().filter(|it| it.starts_with(folder)).collect();
            let files = listed(edited.iter().map(|file| format!("`{file}`")), MAX_LISTED_FILES);
            Some(notice(name, edited.first()?, format!("This change edits {contents}: {files}.")))
        });
    Ok(of_configs.chain(of_history).collect())
}

/// `None` if no setting of a gate differs, as when only a comment was edited.
fn config_notice(context: &Context, change: &Change, file: &str) -> Option<Finding> {
    let details = match edits(context, change, file) {
        Some(edits) if edits.is_empty() => return None,
        Some(edits) => format!(": {}", describe(&edits)),
        None => String::new(),
    };
    let summary = format!("This change edits its own gate settings in {file}{details}.");
    Some(notice("settings", file, summary))
}

fn notice(subject: &str, file: &str, summary: String) -> Finding {
    Finding {
        file: Some(file.to_owned()),
        ..Finding::new(GateName::RUN, Status::Notice, "gate", subject, summary)
    }
}

/// The changed files, or at least those at or below `paths`.
fn changed_among(context: &Context, change: &Change, paths: &[&str]) -> Result<BTreeSet<String>> {
    let mut changed = BTreeSet::new();
    if let Scope::Paths(named) = &change.scope {
        changed.extend(named.iter().cloned());
    } else if let (Some(git), Some(base), Some(head), false) =
        (&context.git, &change.base, &change.head, paths.is_empty())
    {
        if base != head {
            changed.extend(versions::changed(git, context.network(), [base, head], paths)?);
        }
        if change.working_tree {
            changed.extend(versions::edited(git, context.network(), paths)?);
        }
    }
    Ok(changed)
}

/// `None` when the old version cannot be had. The file is then reported without details.
fn edits(context: &Context, change: &Change, file: &str) -> Option<Vec<Edit>> {
    let git = context.git.as_ref()?;
    let stored =
        |commit: &str| versions::read(git, context.network(), commit, file, config::MAX_BYTES);
    let old = stored(change.base.as_deref()?)?;
    let new = if change.working_tree {
        let path = context.workspace.confine(&git.root().join(file)).ok()?;
        files::read_if_present(&path, config::MAX_BYTES).ok()?
    } else {
        stored(change.head.as_deref()?)
    };
    let mut edits = diff::edits(&old, &new.unwrap_or_default()).ok()?;
    edits.retain(|edit| !edit.key.starts_with("checkpoint."));
    Some(edits)
}

fn describe(edits: &[Edit]) -> String {
    let one = |Edit { key, old, new }: &Edit| match (
        old.as_deref().map(excerpt),
        new.as_deref().map(excerpt),
    ) {
        (Some(old), Some(new)) => format!("`{key}` from {old} to {new}"),
        (None, Some(new)) => format!("`{key}` set to {new}"),
        (_, None) => format!("`{key}` removed"),
    };
    let mut shown: Vec<String> = edits.iter().take(MAX_LISTED_EDITS).map(one).collect();
    shown.extend(
        (edits.len() > MAX_LISTED_EDITS)
            .then(|| format!("and {} more", edits.len() - MAX_LISTED_EDITS)),
    );
    shown.join("; ")
}
