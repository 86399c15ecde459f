//! `playcal-ci bisect`: finding the commit that made a `measure` check slower.
//!
//! It works like `git bisect run`, but a measurement is noisy and a Unity build is slow. So each
//! commit is built once and measured until its verdict is clear, the answer is confirmed by a fresh
//! comparison, and where doubt remains the answer is a range of commits.
//!
//! Start with [`run`]. [`search`] chooses the commits, [`compare`] measures two of them, and
//! [`trees`] builds them in scratch trees.

mod compare;
mod search;
#[cfg(test)]
mod tests;
mod trees;
mod wording;

pub use compare::CommitComparison;
pub use search::{Doubt, Step};
pub use wording::Note;

use crate::config::Measure;
use crate::error::{Code, Error, Result};
use crate::gates::perf::{Settings, Verdict};
use crate::git::Git;
use crate::git::line::Line;
use crate::input::samples::Run;
use crate::job::Context;
use search::{Answer, Search};
use trees::ScratchBuilds;
use wording::Progress;

/// Says whether the change from a parent to a commit can affect the check.
pub type ReachesCheck<'a> = &'a mut dyn FnMut(&str, &str) -> bool;

/// What a search needs from the world. Commits are given by their full ids.
trait Builds {
    fn reaches_check(&mut self, parent: &str, commit: &str) -> bool;
    /// Checks the commit out and prepares it. No commit is built twice.
    fn build(&mut self, commit: &str) -> Result<()>;
    fn is_built(&self, commit: &str) -> bool;
    /// One run of a commit that is built.
    fn run(&mut self, commit: &str) -> Result<Run>;
    /// Discards all other builds. Each can take tens of gigabytes.
    fn keep_only(&mut self, commits: &[&str]);
    fn show(&mut self, progress: Progress);
}

/// Whether `error` says that one commit is unusable. Other errors, such as Ctrl-C or a full disk,
/// would happen at any commit, and end the search.
fn is_fault_of_commit(error: &Error) -> bool {
    use Code::{Command, CommandTimeout, Encoding, Revision, Samples};
    matches!(error.code(), Command | CommandTimeout | Encoding | Revision | Samples)
}

/// What to search.
pub struct Request<'a> {
    pub settings: &'a Settings,
    pub measure: &'a Measure,
    /// From the good commit to the bad one.
    pub line: Line,
    /// `None` to follow the metric that got worst.
    pub metric: Option<&'a str>,
}

/// The result of a bisection.
pub struct Bisection {
    pub culprit: Option<String>,
    /// The commits that may be the cause, oldest first. It is the culprit alone if there is one,
    /// and empty if the bad commit is not slower.
    pub range: Vec<String>,
    pub doubt: Option<Doubt>,
    /// The bad commit against the good one.
    pub slowdown: CommitComparison,
    /// The culprit against the good code before it.
    pub culprit_slowdown: Option<CommitComparison>,
    pub steps: Vec<Step>,
    pub unrelated: Vec<String>,
    pub notes: Vec<Note>,
    pub warnings: Vec<String>,
}

pub fn run(
    context: &Context,
    git: &Git,
    request: Request,
    reaches_check: ReachesCheck,
) -> Result<Bisection> {
    let Request { settings, measure, line, metric } = request;
    let good = line.start.clone();
    let bad = line.commits.last().unwrap_or(&good).clone();
    let tree = context.working_tree()?;
    let commands = (&settings.check, measure);
    let mut builds = ScratchBuilds::new(context, &tree, commands, &good, reaches_check);
    let mut search = Search::start(&mut builds, [&good, &bad], settings, measure, metric)?;
    let answer = search.run(&line)?;
    let mut notes = Vec::new();
    let (line, answer) = follow_merges(git, &mut search, line, answer, &mut notes)?;

    let Search { slowdown, steps, unrelated, .. } = search;
    let mut result = Bisection {
        culprit: None,
        range: Vec::new(),
        doubt: None,
        slowdown,
        culprit_slowdown: None,
        steps,
        unrelated,
        notes,
        warnings: Vec::from_iter(builds.warnings),
    };
    match answer {
        Answer::Culprit(index, own_slowdown) => {
            let culprit = line.commits[index].clone();
            if result.is_only_partly_due_to(&culprit) {
                result.notes.push(Note::MoreAfter(culprit.clone()));
            }
            result.culprit_slowdown = own_slowdown.map(|it| *it);
            result.range = vec![culprit.clone()];
            result.culprit = Some(culprit);
        }
        Answer::Range(commits, doubt) => {
            (result.range, result.doubt) = (commits, Some(doubt));
            result.notes.push(Note::NoSingleCommit(doubt));
        }
        Answer::NotSlower => result.notes.push(Note::NotSlower),
    }
    if metric.is_none() {
        result.notes.extend(result.other_slower_metrics());
    }
    Ok(result)
}

/// While the culprit is a merge, searches the branch that it merged. Returns the last line that has
/// a single culprit, with that answer.
fn follow_merges(
    git: &Git,
    search: &mut Search<impl Builds>,
    mut line: Line,
    mut answer: Answer,
    notes: &mut Vec<Note>,
) -> Result<(Line, Answer)> {
    while let Answer::Culprit(index, _) = answer
        && let Some(branch) = line.merged_branch(git, index)?
    {
        match search.run_on_branch(&line, &branch)? {
            Some(inner @ Answer::Culprit(..)) => {
                notes.push(Note::MergedBy(line.commits[index].clone()));
                (line, answer) = (branch, inner);
                continue;
            }
            Some(Answer::Range(commits, _)) => notes.push(Note::SomewhereInBranch(commits)),
            Some(Answer::NotSlower) | None => notes.push(Note::BranchNotSlower),
        }
        break;
    }
    Ok((line, answer))
}

impl Bisection {
    /// Whether the bad commit is clearly slower still than `culprit`.
    fn is_only_partly_due_to(&self, culprit: &str) -> bool {
        let own = self.steps.iter().rfind(|step| step.commit == culprit).and_then(|step| step.ci95);
        let Some((own, whole)) = own.zip(self.slowdown.metric.ci95) else {
            return false;
        };
        // For a frame rate, the changes are negative.
        let ([a, b], [c, d]) = (own.map(f64::abs), whole.map(f64::abs));
        c.min(d) - a.max(b) > self.slowdown.metric.tolerance
    }

    fn other_slower_metrics(&self) -> Option<Note> {
        let slower = self.slowdown.report.metrics.iter().filter(|(name, metric)| {
            metric.verdict == Verdict::Slower && **name != self.slowdown.name
        });
        let names: Vec<String> = slower.map(|(name, _)| name.clone()).collect();
        (!names.is_empty()).then_some(Note::OtherMetrics(names))
    }
}
