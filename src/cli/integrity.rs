//! `playcal-ci integrity`: the integrity gate by itself. With `--fix` it also repairs the working tree.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Output;
use super::change::ChangeArgs;
use crate::checkpoint::Label;
use crate::config::OnDamage;
use crate::console::{self, GREEN, RED, YELLOW};
use crate::error::{Exit, Result};
use crate::gates::integrity::{self, Judged, OldDamage, Report, fix, section};
use crate::job::Context;
use crate::job::change::{self, Change, Request, Scope};
use crate::pipeline::{deliver, select};
use crate::project::Comparison;

/// Find what a change breaks in the project, such as references to a deleted asset. Needs no Unity
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci integrity            what differs from the default branch
  playcal-ci integrity --all      list old damage too")]
pub struct Args {
    /// The config [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The Unity project's folder [default: the config's, or the only one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Save a checkpoint, and then make the repairs that are certain in the working tree
    #[arg(long, conflicts_with_all = ["head", "gate"])]
    fix: bool,
    /// Follow `integrity.damage` as `ci` does, so that an error exits with 1 only under `fail`
    #[arg(long)]
    gate: bool,
    /// Write code-quality.json, GitLab's Code Quality report, into DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    change: ChangeArgs,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    fixed: Option<&'a Fixed>,
}

/// What `--fix` did.
#[derive(Default, Serialize)]
struct Fixed {
    fixed: Vec<String>,
    checkpoint: Option<String>,
    /// The command that takes the repairs back.
    undo: Option<String>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let context = select::context_for(args.project.as_deref(), args.config.as_deref())?;
    let on_damage = if args.gate { context.config.integrity.damage } else { OnDamage::Fail };
    let request = args.change.request()?;
    let asks_for_all = matches!(request, Request::All);
    let out = args.out.map(|flag| context.folder_from_flag(&flag)).transpose()?;
    if on_damage == OnDamage::Off {
        let report = Report { ok: true, ..Report::default() };
        deliver::integrity(&context, &report, on_damage, out.as_deref())?;
        print(&report, None, "Nothing was checked, because `integrity.damage` is off.", output)?;
        return Ok(Exit::Ok);
    }

    let mut change = change::resolve(&context, request)?;
    change.working_tree |= args.fix;
    // Without a base, new damage cannot be told from old. A person then wants to see all of it.
    // With `--gate` it is only counted, since a change must not fail for damage that it did not do.
    let no_base = integrity::missing_base(&change).filter(|_| !asks_for_all);
    let lists_all = asks_for_all || (no_base.is_some() && !args.gate);
    if lists_all && change.head.is_some() {
        // Listing all damage needs no base. But with the last commit as one, a reference to an
        // asset that was deleted since is still recognised, by the GUID that the asset had there.
        change = Change { base: change.head.clone(), scope: Scope::Diff, ..change };
    }
    let old = if lists_all { OldDamage::Listed } else { OldDamage::Counted };
    let project = args.project.as_deref();
    let (comparison, mut judged) = check(&context, &change, project, old)?;
    let fixed = args.fix.then(|| repair(&context, &comparison, &judged)).transpose()?;
    if fixed.as_ref().is_some_and(|it| !it.fixed.is_empty()) {
        judged = check(&context, &change, project, old)?.1;
    }
    // Freeing a large project takes a while, and nothing has to wait for it.
    rayon::spawn(move || drop(comparison));

    let mut report = judged.report;
    report.notes.splice(0..0, no_base.filter(|_| lists_all).map(|note| note.to_string()));
    let headline = section::headline(&report, if lists_all { "damage" } else { "new damage" });
    deliver::integrity(&context, &report, on_damage, out.as_deref())?;
    print(&report, fixed.as_ref(), &headline, output)?;
    Ok(if report.ok || on_damage == OnDamage::Warn { Exit::Ok } else { Exit::GateFailed })
}

fn check(
    context: &Context,
    change: &Change,
    project: Option<&Path>,
    old: OldDamage,
) -> Result<(Comparison, Judged)> {
    let comparison = select::read(context, change, project)?;
    let judged = integrity::check(context, change, &comparison, old)?;
    Ok((comparison, judged))
}

fn repair(context: &Context, comparison: &Comparison, judged: &Judged) -> Result<Fixed> {
    let repairs = fix::plan(context, comparison, judged)?;
    if repairs.is_empty() {
        return Ok(Fixed::default());
    }
    let tree = context.working_tree()?;
    let saved = tree.save(&Label::new("before integrity --fix", None)?)?;
    let id = saved.save.record.short_id().to_owned();
    let undo = tree.restore_command(&id);
    for repair in &repairs {
        repair.apply(context).map_err(|error| {
            error.with_hint(format!("Some repairs may have been made. `{undo}` takes them back."))
        })?;
    }
    Ok(Fixed {
        fixed: repairs.iter().map(ToString::to_string).collect(),
        checkpoint: Some(id),
        undo: Some(undo),
    })
}

fn print(report: &Report, fixed: Option<&Fixed>, headline: &str, output: Output) -> Result<()> {
    if output.json {
        return console::json(&Document { report, fixed });
    }
    match fixed {
        Some(Fixed { fixed, undo: Some(undo), .. }) => {
            console::out(&format!("{}\nTo undo this, run `{undo}`.\n", fixed.join("\n")))?;
        }
        Some(_) => console::out("Nothing could be repaired with certainty.\n")?,
        None => {}
    }
    let style = match report.findings.first() {
        None => GREEN,
        Some(_) if report.ok => YELLOW,
        Some(_) => RED,
    };
    console::out_styled(style, headline)?;
    section::paragraphs(report).iter().try_for_each(|it| console::out(&format!("\n{it}")))
}
