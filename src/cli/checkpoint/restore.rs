//! `playcal-ci checkpoint restore`.

use std::io::{self, IsTerminal};

use serde_json::{Value, json};

use super::save::dropped_line;
use super::{Output, change_line, changes_json, files, left_out_json, left_out_lines, title};
use crate::checkpoint::{ChangeKind, Preview, WorkingTree};
use crate::console;
use crate::error::{Code, Error, Result};

/// How many changes of each kind the preview lists. Beyond that, it lists only those that were
/// made outside the command of a `save --around`.
const SHOWN_CHANGES: usize = 100;

/// Put the files back as a save has them, after saving them as they are
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci checkpoint restore latest --dry-run
  playcal-ci checkpoint restore upgrade --yes")]
pub struct Args {
    /// latest, ~N, a name, or the start of an id
    id: String,
    /// Do not ask. Needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Show the preview, and change and store nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(tree: &WorkingTree, args: Args, output: Output) -> Result<()> {
    let show = |preview: &Preview| {
        match output.json {
            true => console::note(&text(preview)),
            false => console::out(&text(preview))?,
        }
        Ok(())
    };
    if args.dry_run {
        let preview = tree.preview(&args.id)?;
        show(&preview)?;
        return match output.json {
            true => console::json(&document(&preview, None)),
            false => console::out("This was a dry run: nothing was changed."),
        };
    }
    let (preview, undo) = if args.yes {
        tree.restore(&args.id, show)?
    } else {
        let shown = tree.preview(&args.id)?;
        show(&shown)?;
        ask()?;
        tree.restore(&shown.save.record.id, |now| match now.changes == shown.changes {
            true => Ok(()),
            false => {
                Err(Error::new(Code::RestoreRefused, "the tree has changed since the preview")
                    .with_hint("Nothing was changed. Run the command again for a new preview."))
            }
        })?
    };
    if let Some(line) = dropped_line(&undo) {
        console::note(&line);
    }
    let undo = undo.save.record.short_id();
    let (rewrote, removed) = counts(&preview);
    let summary = format!(
        "Restored {}: {rewrote} written, {removed} removed.\nTo undo: {}",
        preview.save.record.short_id(),
        tree.restore_command(undo)
    );
    match output.json {
        true => console::json(&document(&preview, Some(undo))),
        false => console::out(&summary),
    }
}

fn ask() -> Result<()> {
    if !io::stdin().is_terminal() {
        let message = "a restore needs approval, and there is no terminal to ask on";
        return Err(Error::new(Code::Approval, message));
    }
    console::note("Restore? [y/N]");
    let mut answer = String::new();
    let answered = io::stdin().read_line(&mut answer).is_ok();
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" if answered => Ok(()),
        _ => Err(Error::new(Code::Approval, "the restore was not approved")
            .with_hint("Nothing was changed.")),
    }
}

fn text(preview: &Preview) -> String {
    let mut lines = vec![format!("Checkpoint {}", title(&preview.save))];
    if preview.changes.is_empty() {
        lines.push("No file differs from it.".to_owned());
    }
    for (status, verb) in [
        (ChangeKind::Modified, "rewrite"),
        (ChangeKind::Deleted, "recreate"),
        (ChangeKind::Added, "remove"),
    ] {
        let changes = || preview.changes.iter().filter(move |it| it.kind == status);
        let shown = (changes().enumerate())
            .filter(|(at, change)| *at < SHOWN_CHANGES || change.is_outside_command == Some(true));
        let shown: Vec<String> = shown.map(|(_, it)| change_line(verb, it)).collect();
        let rest = changes().count() - shown.len();
        lines.extend(shown);
        if rest > 0 {
            lines.push(format!("  {verb:<9}{rest} more, which `checkpoint diff` lists"));
        }
    }
    let outside = preview.changes.iter().filter(|it| it.is_outside_command == Some(true));
    if let (Some(command), count @ 1..) = (&preview.command, outside.count()) {
        lines.push(format!(
            "This save was made around `{command}`. The restore also takes back changes made outside that command, in {}.",
            files(count)
        ));
    }
    lines.extend(left_out_lines("Left alone", &preview.left_alone));
    lines.extend(preview.notes.iter().map(ToString::to_string));
    lines.join("\n")
}

/// How many files are written, and how many removed.
fn counts(preview: &Preview) -> (usize, usize) {
    let removed = preview.changes.iter().filter(|it| it.kind == ChangeKind::Added).count();
    (preview.changes.len() - removed, removed)
}

fn document(preview: &Preview, undo: Option<&str>) -> Value {
    let (rewrote, removed) = counts(preview);
    json!({
        "restored": preview.save.record.short_id(),
        "undo": undo,
        "rewrote": rewrote,
        "removed": removed,
        "files": changes_json(&preview.changes),
        "left_out": left_out_json(&preview.left_alone),
        "notes": preview.notes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "dry_run": undo.is_none(),
    })
}
