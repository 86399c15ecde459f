//! The measure step: base against head on this machine, in turns.

mod side;
mod turns;

use crate::checkpoint::{Scratch, short};
use crate::config::Measure;
use crate::console;
use crate::error::{Code, Error, Result};
use crate::gates::perf::{self, CheckReport, Evidence, Settings};
use crate::job::Context;
use crate::job::change::{self, Change, Request, Scope};
use side::{Bench, Side};
use turns::Role;

pub fn run(
    context: &Context,
    change: &Change,
    settings: &Settings,
    measure: &Measure,
) -> Result<CheckReport> {
    let name = settings.check.name.as_str();
    let base = match (&change.base, &change.scope) {
        // A list of changed files names no base, but the branch has one.
        (None, Scope::Paths(_)) => {
            change::resolve(context, Request::Revisions { base: None, head: None })?.base
        }
        (base, _) => base.clone(),
    };
    let Some(base) = base else {
        let why = match &change.scope {
            Scope::Everything(cause) => {
                format!("not run: there is no base to measure against, since {cause}")
            }
            _ => "not run: there is no base to measure against; name one with --base".to_owned(),
        };
        return Ok(CheckReport::not_judged(name, why));
    };
    let tree = context.working_tree()?;
    console::note(&format!("{name}: checking out the base, {}", short(&base)));
    let base_tree = tree.scratch_at_commit(&base)?;
    let head_tree =
        other_head(context, change)?.map(|head| tree.scratch_at_commit(head)).transpose()?;
    let scratches = || std::iter::once(&base_tree).chain(&head_tree);
    let gaps = || scratches().flat_map(Scratch::gaps);
    if let Some(gap) = gaps().find(|gap| gap.is_lopsided) {
        return Ok(CheckReport::not_judged(name, format!("not comparable: {gap}")));
    }
    let mut warnings: Vec<String> = gaps().map(ToString::to_string).collect();
    for folder in &measure.copy {
        let source = context.path(folder)?;
        if !source.exists() {
            warnings.push(format!("there is no {} to copy", folder.display()));
            continue;
        }
        console::note(&format!("{name}: copying {}", folder.display()));
        scratches()
            .try_for_each(|scratch| scratch.copy_in(&source, &context.config_dir.join(folder)))?;
    }
    let mut bench = Bench {
        context,
        tree: &tree,
        check: &settings.check,
        measure,
        samples: base_tree.beside("samples"),
        notes: Vec::new(),
    };
    let base = Side::new(Role::Base, context, Some(&base_tree));
    let head = Side::new(Role::Head, context, head_tree.as_ref());
    let mut report = compare(&mut bench, settings, &base, &head)?;
    report.notes.extend(bench.notes);
    report.warnings.extend(warnings);
    Ok(report)
}

/// The commit that is judged, when the live tree is not it.
fn other_head<'a>(context: &Context, change: &'a Change) -> Result<Option<&'a str>> {
    let (Some(git), false) = (&context.git, change.working_tree) else {
        return Ok(None);
    };
    let is_live = context.ci.is_some() && git.commit_id("HEAD")? == change.head;
    Ok(change.head.as_deref().filter(|_| !is_live))
}

fn compare(
    bench: &mut Bench,
    settings: &Settings,
    base: &Side,
    head: &Side,
) -> Result<CheckReport> {
    let name = settings.check.name.as_str();
    // Looked for now, before any command has made files that the other side lacks.
    let novelty = bench.novelty(base, head);
    let excuse = |sign: Option<String>, error: Error| match error.code() {
        Code::CommandTimeout | Code::Interrupted => Err(error),
        _ => sign.ok_or(error),
    };
    let failed = bench.prepare(base).err();
    let prepared = failed.map(|error| excuse(novelty.clone(), error)).transpose()?;
    bench.prepare(head)?;
    let started = std::time::Instant::now();
    let first = match prepared {
        Some(why) => Err(why),
        None => match bench.try_run(base, 1) {
            Ok(Ok(run)) => Ok(run),
            Ok(Err(_)) => Err("the command writes no samples on the base".to_owned()),
            Err(error) => {
                Err(excuse(novelty.or_else(|| bench.missing_program(base, head)), error)?)
            }
        },
    };
    let mut first = match first {
        Ok(run) => Some(run),
        Err(why) => {
            let head = [bench.run(head, 1)?];
            let evidence = Evidence::Paired { base: &[], head: &head, max_pairs: 1 };
            let not_judged = Some(format!("new: {why}, so there is nothing to compare with yet"));
            return Ok(CheckReport { not_judged, ..perf::judge(settings, evidence) });
        }
    };
    let measure = bench.measure;
    turns::take(
        settings,
        measure.max_pairs,
        || started.elapsed() >= measure.max_minutes.duration(),
        |role, pair| match role {
            Role::Base => first.take().map_or_else(|| bench.run(base, pair), Ok),
            Role::Head => bench.run(head, pair),
        },
        |progress| console::note(&format!("{name}: {progress}")),
    )
}
