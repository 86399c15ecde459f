//! A selection in plain sentences: what `affected` prints, and the selection's part of a report.

use crate::affected::{Mode, Plan, Run, TestAssembly};
use crate::words::count;

/// Longer lists end with a count of the rest.
const MAX_LISTED: usize = 20;

/// All that `affected` prints.
pub fn terminal(plan: &Plan, explain: bool) -> String {
    let mut lines = vec![summary(plan, "test")];
    for (mode, line) in Mode::BOTH.into_iter().zip(modes(plan)) {
        let args = &plan.modes.get(mode).args;
        lines.push(format!("  {line}"));
        lines.extend((!args.is_empty()).then(|| format!("    {}", for_shell(args))));
    }
    lines.extend(left_out(plan).map(|line| format!("  {line}")));
    for (index, shard) in plan.shards.iter().enumerate() {
        let filter =
            if shard.args.is_empty() { "no filter".to_owned() } else { for_shell(&shard.args) };
        lines.push(format!("  Shard {}, {}: {filter}", index + 1, shard.mode));
    }
    let needed = plan.checks.iter().map(|it| {
        format!(
            "  Performance check {}: {}",
            it.name,
            if it.run { "expected" } else { "not needed" }
        )
    });
    lines.extend(needed);
    lines.extend(fallbacks(plan));
    let traced = plan.without_audit();
    lines.extend(
        plan.audit
            .as_deref()
            .map(|would| format!("This is an audit. Without it: {}", summary(would, "test"))),
    );
    if explain {
        let to_hooks = traced.fallbacks.iter().filter(|it| !it.chain.is_empty());
        let to_hooks = to_hooks.map(|it| chain(&it.chain)).collect();
        let chains = [to_hooks, chains(traced), fixture_chains(&traced.test_assemblies)].concat();
        lines.extend((!chains.is_empty()).then(|| "Why:".to_owned()));
        lines.extend(chains.iter().map(|chain| format!("  {chain}")));
    }
    lines.extend(blind_spots(plan));
    lines.join("\n")
}

/// The sentence that heads the selection in a report.
///
/// A report also counts results, of which a method has one for each of its cases. So the selection's
/// numbers are called methods there, or the two would seem to disagree.
pub(super) fn report_summary(plan: &Plan) -> String {
    if plan.is_unknown() {
        "No selection was made.".to_owned()
    } else {
        summary(plan, "test method")
    }
}

/// The reasons below that sentence. The most useful come first, because a comment that is too long
/// loses the last.
pub(super) fn report_reasons(plan: &Plan) -> Vec<String> {
    if plan.is_unknown() {
        return Vec::new();
    }
    [
        if plan.runs_tests() { modes(plan) } else { left_out(plan).into_iter().collect() },
        fallbacks(plan),
        chains(plan),
        blind_spots(plan),
        // Where a whole assembly runs, its own chain says enough.
        fixture_chains(plan.test_assemblies.iter().filter(|it| it.selected == Run::Some)),
    ]
    .concat()
}

fn for_shell(args: &[String]) -> String {
    let is_plain = |arg: &str| arg.chars().all(|c| c.is_alphanumeric() || "-._".contains(c));
    let quote = |arg: &String| {
        if is_plain(arg) { arg.clone() } else { format!("'{}'", arg.replace('\'', "'\\''")) }
    };
    args.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// One sentence, such as "Selected 2 of 5 test assemblies (14 of 120 tests)."
fn summary(plan: &Plan, noun: &str) -> String {
    let known = plan.all_tests.len();
    if plan.project.is_none() {
        "No Unity project was found, so all results and samples are expected.".to_owned()
    } else if plan.run_all && !plan.runs_tests() {
        "There is no test to run, but Unity has to compile the change.".to_owned()
    } else if plan.run_all && plan.known_tests == 0 {
        "Selected everything, although no test was found in the project's own files.".to_owned()
    } else if plan.run_all {
        format!(
            "Selected everything: {} ({}).",
            count(known, "test assembly"),
            count(plan.known_tests, noun)
        )
    } else if plan.runs_tests() {
        format!(
            "Selected {} of {} ({} of {}).",
            plan.assemblies.len(),
            count(known, "test assembly"),
            plan.selected_tests,
            count(plan.known_tests, noun)
        )
    } else if plan.compile {
        "No test is affected, but Unity has to compile the change.".to_owned()
    } else {
        "No test is affected and nothing needs compiling, so Unity can be skipped.".to_owned()
    }
}

/// One line a mode, such as "EditMode: Game.Tests".
fn modes(plan: &Plan) -> Vec<String> {
    let line = |mode: Mode| {
        let selection = plan.modes.get(mode);
        let what = match (selection.run, selection.fixtures.len()) {
            (Run::None, _) => "none".to_owned(),
            (Run::All, _) => "all".to_owned(),
            (Run::Some, 0) => selection.assemblies.join(", "),
            (Run::Some, fixtures) => {
                format!("{} in {}", count(fixtures, "fixture"), selection.assemblies.join(", "))
            }
        };
        format!("{mode}: {what}")
    };
    Mode::BOTH.map(line).into_iter().chain(left_out(plan)).collect()
}

fn left_out(plan: &Plan) -> Option<String> {
    let tests = Some(plan.left_out.tests).filter(|&tests| tests > 0)?;
    Some(format!("Left out by tests.modes, exclude or categories: {}", count(tests, "test")))
}

/// The shortest chain to each selected assembly, such as "Sword.cs -> Game -> Game.Tests".
fn chains(plan: &Plan) -> Vec<String> {
    let traced = plan.reasons.iter().filter(|_| !plan.run_all);
    traced.map(|reason| chain(&reason.chain)).collect()
}

/// The shortest chain to each selected fixture of these assemblies.
fn fixture_chains<'a>(assemblies: impl IntoIterator<Item = &'a TestAssembly>) -> Vec<String> {
    let fixtures = assemblies.into_iter().flat_map(|it| &it.fixtures);
    let traced = fixtures.filter(|fixture| !fixture.chain.is_empty());
    traced.map(|fixture| chain(&fixture.chain)).collect()
}

/// Why more was selected than could be traced, each with the way to avoid it.
fn fallbacks(plan: &Plan) -> Vec<String> {
    abridged(plan.fallbacks.iter().map(|fallback| match &fallback.avoid {
        Some(avoid) => format!("{}. To avoid this: {avoid}", fallback.why),
        None => format!("{}.", fallback.why),
    }))
}

/// What selection cannot see of this change, each with the rule that closes it.
fn blind_spots(plan: &Plan) -> Vec<String> {
    let spots: Vec<_> = plan.blind_spots.iter().filter(|spot| !spot.standing).collect();
    abridged(spots.into_iter().map(|spot| {
        format!(
            "Blind spot: {}:{} calls {} on a place that is only known at run time. To close it, add to affected.rules: {}",
            spot.file, spot.line, spot.call, spot.rule
        )
    }))
}

/// The first file keeps its folder, so that it can be found; the steps after it are short.
fn chain(steps: &[String]) -> String {
    let mut steps = steps.iter().map(String::as_str);
    let first = steps.next();
    let rest = steps.map(|step| step.rsplit('/').next().unwrap_or(step));
    let steps: Vec<&str> = first.into_iter().chain(rest).collect();
    steps.join(" -> ")
}

fn abridged(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let rest = lines.len().saturating_sub(MAX_LISTED);
    let more = (rest > 0).then(|| format!("And {rest} more, which --json lists."));
    lines.take(MAX_LISTED).chain(more).collect()
}
