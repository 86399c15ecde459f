//! `playcal-ci checkpoint save`.

use std::ffi::OsString;

use serde_json::{Value, json};

use super::{
    OpenedTree, Output, changes_json, command_stdout, files, left_out_json, left_out_lines,
};
use crate::checkpoint::{self, Label, Saved, Warning};
use crate::console;
use crate::error::{Exit, Result};
use crate::process::{self, Command};

/// Save the tracked and the untracked, unignored files, without secrets
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci checkpoint save \"before the Unity upgrade\" --name upgrade
  playcal-ci checkpoint save --around -- ./ci/reserialize-assets.sh")]
pub struct Args {
    /// Shown by `checkpoint list`
    message: Option<String>,
    /// A name that works as this save's ID
    #[arg(long)]
    name: Option<String>,
    /// Then run COMMAND, record what it changes, and exit with its code
    #[arg(long, requires = "command")]
    around: bool,
    /// The command for --around
    #[arg(last = true, requires = "around")]
    command: Vec<OsString>,
}

pub(super) fn run(opened: &OpenedTree, args: Args, output: Output) -> Result<Exit> {
    let label = |default: &str| {
        Label::new(args.message.as_deref().unwrap_or(default), args.name.as_deref())
    };
    if opened.folder != opened.tree.root() && opened.tree.ignores(&opened.folder) {
        Warning::FolderIgnored.print();
    }
    if !args.around {
        let saved = opened.tree.save(&label("")?)?;
        match output.json {
            true => console::json(&document(&saved))?,
            false => console::out(&text(&saved))?,
        }
        return Ok(Exit::Ok);
    }
    // Only the program is stored, because an argument may be a password.
    let program = Command::new(args.command.iter().take(1), &opened.folder).shown();
    let label = label(&format!("before {program}"))?;
    let (code, recorded) = checkpoint::save_around(&opened.tree, &label, &program, |saved| {
        console::note(&text(saved));
        let command = Command::new(&args.command, &opened.folder);
        process::run_attached(&command, command_stdout(output))
    })?;
    let code = code?;
    console::note(&recorded.sentence());
    if output.json {
        let mut document = document(&recorded.saved);
        document["exit_code"] = code.into();
        document["changes"] = recorded.changes.as_deref().map(changes_json).into();
        console::json(&document)?;
    }
    Ok(Exit::Forwarded(code))
}

fn text(saved: &Saved) -> String {
    let id = saved.save.record.short_id();
    let mut lines = vec![match saved.is_new {
        true => format!("Saved {id}: {}.", files(saved.files)),
        false => format!("Nothing has changed since {id}."),
    }];
    lines.extend(left_out_lines("Left out", &saved.left_out));
    lines.extend(dropped_line(saved));
    lines.join("\n")
}

pub(super) fn dropped_line(Saved { dropped, .. }: &Saved) -> Option<String> {
    (*dropped > 0)
        .then(|| format!("Older saves dropped to stay within `checkpoint.keep`: {dropped}."))
}

fn document(saved: &Saved) -> Value {
    let record = &saved.save.record;
    let mut document = json!({
        "id": record.short_id(),
        "saved": saved.is_new,
        "message": record.message,
        "name": record.names().last(),
        "store": saved.save.store,
        "left_out": left_out_json(&saved.left_out),
        "dropped": saved.dropped,
    });
    if !saved.is_new {
        document["reason"] = "unchanged".into();
    }
    document
}
