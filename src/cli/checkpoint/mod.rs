//! `playcal-ci checkpoint`: opens the working tree, and prints for `list`, `diff` and `prune`.
//! The larger subcommands have a file each. The work itself is done in `crate::checkpoint`.

mod restore;
mod run;
mod save;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Output;
use crate::checkpoint::{FileChange, LeftOut, Save, Warning, WorkingTree, first_ten};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::git::Git;
use crate::job::Context;
use crate::process::Stdout;

/// Save the working tree, bring a save back, or run a command at another tree
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci checkpoint save --name clean --around -- ./ci/upgrade-packages.sh
  playcal-ci checkpoint restore clean

An ID is latest, ~N for N saves back, a --name, or the start of an id.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Work as if started in this folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The config [default: the nearest playcal.yml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    Save(save::Args),
    /// List the saves, newest first
    #[command(after_help = "Example:\n  playcal-ci checkpoint list --limit 5")]
    List {
        /// How many to list
        #[arg(long, default_value = "20")]
        limit: std::num::NonZeroUsize,
    },
    /// List the files that have changed since a save
    #[command(after_help = "Example:\n  playcal-ci checkpoint diff '~1'")]
    Diff {
        /// latest, ~N, a name, or the start of an id
        #[arg(default_value = "latest")]
        id: String,
    },
    Restore(restore::Args),
    Run(run::Args),
    /// Drop the saves beyond `checkpoint.keep`, and the scratch trees of killed runs
    #[command(after_help = "Example:\n  playcal-ci checkpoint prune")]
    Prune,
}

/// What every checkpoint command works with.
struct OpenedTree {
    context: Context,
    tree: WorkingTree,
    /// The caller's folder, absolute.
    folder: PathBuf,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let folder = dunce::canonicalize(&args.repo).map_err(|cause| Error::read(&args.repo, cause))?;
    if !folder.is_dir() {
        return Err(Error::new(Code::Usage, "--repo takes a folder").in_file(args.repo.display()));
    }
    let mut context =
        Context::without_config(&folder).or_else(|error| without_git(&folder, error))?;
    match context.read_config(args.config.as_deref()) {
        // `list` can do without the config. The other commands need it to know which files are secret.
        Err(error) if matches!(args.action, Action::List { .. }) => {
            console::warn(&error.describe())
        }
        Err(error) => {
            let hint = format!("{} Or name a sound copy with --config.", error.hint());
            return Err(error.with_hint(hint));
        }
        Ok(()) => {}
    }
    let tree = context.working_tree()?;
    if let Some(interruption) = tree.interruption()? {
        interruption.print();
    }
    let opened = OpenedTree { context, tree, folder };
    match args.action {
        Action::Save(args) => save::run(&opened, args, output),
        Action::List { limit } => list(&opened.tree, limit.get(), output).map(|()| Exit::Ok),
        Action::Diff { id } => diff(&opened.tree, &id, output).map(|()| Exit::Ok),
        Action::Restore(args) => restore::run(&opened.tree, args, output).map(|()| Exit::Ok),
        Action::Run(args) => run::run(&opened, args, output),
        Action::Prune => prune(&opened.tree, output).map(|()| Exit::Ok),
    }
}

/// A repository that git cannot open can still be saved, as a plain folder.
fn without_git(folder: &Path, error: Error) -> Result<Context> {
    if error.code() != Code::Git || Git::apparent_root(folder).is_none() {
        return Err(error);
    }
    Warning::GitUnusable(error).print();
    Context::without_git(folder)
}

fn list(tree: &WorkingTree, limit: usize, output: Output) -> Result<()> {
    let saves = tree.list(limit)?;
    if output.json {
        let row = |save: &Save| {
            json!({
                "id": save.record.short_id(),
                "back": save.saves_back,
                "time": save.record.time.to_rfc3339(),
                "message": save.record.subject(),
                "name": save.record.names().last(),
                "names": save.record.names(),
                "base": save.record.base,
                "store": save.store,
            })
        };
        return console::json(&saves.iter().map(row).collect::<Vec<Value>>());
    }
    if saves.is_empty() {
        console::note("There are no checkpoints. Make one with `playcal-ci checkpoint save`.");
    }
    saves.iter().try_for_each(|save| console::out(&title(save)))
}

fn diff(tree: &WorkingTree, id: &str, output: Output) -> Result<()> {
    let save = tree.resolve(id)?;
    let (changes, left_alone) = tree.changes(&save)?;
    let id = save.record.short_id();
    if output.json {
        let (changes, left_out) = (changes_json(&changes), left_out_json(&left_alone));
        return console::json(&json!({ "id": id, "changes": changes, "left_out": left_out }));
    }
    let mut lines: Vec<String> =
        (changes.iter()).map(|change| change_line(change.kind.name(), change)).collect();
    lines.push(format!("{} changed since {id}.", files(changes.len())));
    lines.extend(left_out_lines("Not compared", &left_alone));
    console::out(&lines.join("\n"))
}

fn prune(tree: &WorkingTree, output: Output) -> Result<()> {
    let (dropped, kept) = tree.prune()?;
    match output.json {
        true => console::json(&json!({ "dropped": dropped, "kept": kept })),
        false => console::out(&format!("Saves dropped: {dropped}. Kept: {kept}.")),
    }
}

/// A save on one line: its id, `~N`, time, names and message.
fn title(Save { record, saves_back, .. }: &Save) -> String {
    let back = saves_back.map_or_else(String::new, |back| format!("~{back}"));
    let names: String = record.names().iter().map(|it| format!("[{it}] ")).collect();
    let (id, time) = (record.short_id(), record.time.to_rfc3339());
    format!("{id}  {back:<4} {time}  {names}{}", record.subject())
}

fn files(count: usize) -> String {
    crate::words::count(count, "file")
}

fn change_line(word: &str, change: &FileChange) -> String {
    let mark = match change.is_outside_command {
        Some(true) => "  (changed outside the command)",
        _ => "",
    };
    format!("  {word:<9}{}{mark}", change.path)
}

fn changes_json(changes: &[FileChange]) -> Vec<Value> {
    let row = |change: &FileChange| {
        let mut row = json!({ "status": change.kind.name(), "path": change.path.text() });
        if let Some(outside) = change.is_outside_command {
            row["outside"] = outside.into();
        }
        row
    };
    changes.iter().map(row).collect()
}

fn left_out_lines(heading: &str, left_out: &LeftOut) -> Vec<String> {
    let mut by_reason = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (path, reason) in left_out {
        by_reason.entry(reason).or_default().push(path);
    }
    (by_reason.into_iter())
        .map(|(reason, paths)| format!("{heading} ({}): {}", reason.describe(), first_ten(paths)))
        .collect()
}

fn left_out_json(left_out: &LeftOut) -> Vec<Value> {
    (left_out.iter())
        .map(|(path, reason)| json!({ "path": path.text(), "reason": reason }))
        .collect()
}

/// With `--json`, standard output is for the JSON document alone.
fn command_stdout(output: Output) -> Stdout {
    match output.json {
        true => Stdout::ToStderr,
        false => Stdout::Inherited,
    }
}
