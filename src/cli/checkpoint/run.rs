//! `playcal-ci checkpoint run`.

use std::ffi::OsString;

use serde_json::json;

use super::{OpenedTree, Output, command_stdout};
use crate::checkpoint::{RelPath, Scratch};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::job::change::{self, Request, Scope};
use crate::process::{self, Command};

/// Run a command in a scratch copy of a save, a commit or the change's base, and exit with its code
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci checkpoint run base -- ./ci/unity-test.sh
  playcal-ci checkpoint run v1.2 --guest-root /project -- docker exec -w '{guest_tree}' unity ./ci/build.sh

The tree's path is in PLAYCAL_TREE and PLAYCAL_GUEST_TREE, and replaces {tree} and {guest_tree} in COMMAND.")]
pub struct Args {
    /// A save's ID, any commit, or `base`
    id: String,
    /// Where a container or virtual machine has the repository's root
    #[arg(long, value_name = "DIR")]
    guest_root: Option<String>,
    /// Take `base` to be the merge base with this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(super) fn run(opened: &OpenedTree, args: Args, output: Output) -> Result<Exit> {
    let (id, scratch) = scratch(opened, &args.id, args.base)?;
    let gaps: Vec<String> = scratch.gaps().iter().map(ToString::to_string).collect();
    console::warn_each(&gaps);
    let folder = match scratch.folder_for(&opened.folder) {
        Some(folder) => folder,
        None => {
            let name = opened.context.workspace.name(&opened.folder);
            console::warn(&format!(
                "{id} has no folder {name}, so the command starts in an empty one"
            ));
            scratch.make_folder_for(&opened.folder)?
        }
    };
    let host = scratch.root().to_string_lossy().into_owned();
    let inner = RelPath::below(opened.tree.root(), scratch.root());
    let guest = (args.guest_root.zip(inner)).map(|(root, inner)| guest_path(&root, &inner.text()));
    let guest_or_host = guest.as_deref().unwrap_or(&host);
    let shown = guest.as_ref().map(|guest| format!(" ({guest} in the guest)"));
    console::note(&format!("Running at {id} in {host}{}", shown.unwrap_or_default()));

    let fill = |word: OsString| match word.to_str() {
        Some(text) => text.replace("{tree}", &host).replace("{guest_tree}", guest_or_host).into(),
        None => word,
    };
    let command = Command::new(args.command.into_iter().map(fill), &folder);
    let command = scratch.confine(command).env("PLAYCAL_GUEST_TREE", guest_or_host);
    let code = process::run_attached(&command, command_stdout(output))?;
    drop(scratch);
    if output.json {
        console::json(&json!({
            "id": id, "exit_code": code, "tree": host, "guest_tree": guest, "warnings": gaps,
        }))?;
    }
    Ok(Exit::Forwarded(code))
}

/// The tree that `id` means, and its short id. A save comes before a branch of the same name.
fn scratch<'a>(
    opened: &'a OpenedTree,
    id: &str,
    base: Option<String>,
) -> Result<(String, Scratch<'a>)> {
    let OpenedTree { context, tree, .. } = opened;
    let commit = if id == "base" {
        let change = change::resolve(context, Request::Revisions { base, head: None })?;
        change.base.ok_or_else(|| {
            let why = match change.scope {
                Scope::Everything(why) => format!(": {why}"),
                _ => String::new(),
            };
            Error::new(Code::Revision, format!("this change has no base{why}"))
                .with_hint("Name a branch with --base, or give a commit in place of `base`.")
        })?
    } else if base.is_some() {
        return Err(Error::new(Code::Usage, "--base goes with the ID `base`"));
    } else if let Some(save) = tree.find(id)? {
        return Ok((save.record.short_id().to_owned(), tree.scratch_at_save(&save)?));
    } else {
        context.commit_id(id)?.ok_or_else(|| {
            Error::new(Code::Checkpoint, format!("`{id}` is neither a checkpoint nor a commit"))
        })?
    };
    Ok((crate::words::short_commit(&commit).to_owned(), tree.scratch_at_commit(&commit)?))
}

/// The guest may be another system than the host, so its root says which separator it uses.
fn guest_path(root: &str, inner: &str) -> String {
    let path = format!("{}/{inner}", root.trim_end_matches(['/', '\\']));
    match root.contains('\\') {
        true => path.replace('/', "\\"),
        false => path,
    }
}
