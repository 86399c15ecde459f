//! The search: which commit to measure next, and what the verdicts add up to.
//!
//! Every commit is compared with the good one, which stays built. All I/O goes through
//! [`Builds`], so the tests can run whole searches on a noise model.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::compare::{CommitComparison, ComparisonFailure, Question};
use super::{Builds, Progress, is_fault_of_commit};
use crate::config::Measure;
use crate::error::{Code, Error, Result};
use crate::gates::perf::{Settings, Verdict};
use crate::git::line::Line;

/// With this many inconclusive commits left in the range, the search gives up. They probably sit at
/// a level close to the threshold, and their neighbours would be inconclusive too.
const MAX_INCONCLUSIVE: usize = 3;

/// How a commit compares with the good one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CommitVerdict {
    Same,
    Slower,
    Inconclusive,
    /// It does not build, does not run, or does not record the metric.
    Broken,
}

/// One measurement of one commit.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub commit: String,
    pub verdict: CommitVerdict,
    /// The metric's relative change from the good commit, and its 95% interval.
    pub change: Option<f64>,
    pub ci95: Option<[f64; 2]>,
    pub pairs: usize,
}

/// How the search of one line ended.
#[derive(Debug)]
pub enum Answer {
    /// The index of the commit in the line, and its comparison with the good code before it.
    Culprit(usize, Option<Box<CommitComparison>>),
    /// The commits that may be the culprit, oldest first.
    Range(Vec<String>, Doubt),
    NotSlower,
}

/// Why no single commit can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Noise,
    BrokenCommits,
    /// The commit that crosses the threshold is hardly slower than the one before it.
    Gradual,
}

pub struct Search<'a, B> {
    builds: &'a mut B,
    good: String,
    question: Question,
    /// The latest verdict of each commit.
    verdicts: HashMap<String, CommitVerdict>,
    measured_twice: HashSet<String>,
    /// False once the measurements have contradicted [`Builds::reaches_check`].
    skips_unrelated: bool,
    /// The comparison of the bad commit with the good one.
    pub slowdown: CommitComparison,
    pub steps: Vec<Step>,
    /// The commits that were passed over because they cannot reach the check.
    pub unrelated: Vec<String>,
}

impl<'a, B: Builds> Search<'a, B> {
    /// Builds both ends and compares them, which chooses the metric and the threshold.
    pub fn start(
        builds: &'a mut B,
        [good, bad]: [&str; 2],
        settings: &Settings,
        measure: &Measure,
        metric: Option<&str>,
    ) -> Result<Self> {
        for (commit, flag) in [(good, "--good"), (bad, "--bad")] {
            builds.build(commit).map_err(|error| unusable_end(error, flag))?;
        }
        let first = Question::first(settings, measure, metric);
        let slowdown = match first.ask(builds, [good, bad]) {
            Ok(Ok(comparison)) => comparison,
            Ok(Err(ComparisonFailure::NoMetricInCommon)) => return Err(no_metric(metric)),
            Ok(Err(ComparisonFailure::HeadRun(error))) => return Err(unusable_end(error, "--bad")),
            Err(error) => return Err(unusable_end(error, "--good")),
        };
        let mut search = Self {
            builds,
            good: good.to_owned(),
            question: first.for_search(&slowdown, settings),
            verdicts: [(good.to_owned(), CommitVerdict::Same)].into(),
            measured_twice: HashSet::new(),
            skips_unrelated: true,
            slowdown: slowdown.clone(),
            steps: Vec::new(),
            unrelated: Vec::new(),
        };
        search.record(bad, Some(&slowdown));
        Ok(search)
    }

    /// Searches `line`, whose start is good and whose last commit has been measured.
    pub fn run(&mut self, line: &Line) -> Result<Answer> {
        loop {
            // 1. The suspects lie after the last commit that is the same, up to the first slower one.
            let Some(high) = self.first_slower(line) else {
                return Ok(self.without_slower_commit(line));
            };
            let low = (0..high).rfind(|&at| self.has_verdict(line, at, CommitVerdict::Same));
            let first_suspect = low.map_or(0, |low| low + 1);
            let ends = [line.parent_of(first_suspect), &line.commits[high]];
            self.builds.keep_only(&[&self.good, ends[0], ends[1]]);
            let suspects = self.related(line, first_suspect..high + 1);

            // 2. While there are several, measure one that splits them.
            if suspects.len() > 1 {
                let Some(next) = self.next_to_measure(line, &suspects) else {
                    return Ok(self.range(line, &suspects));
                };
                if self.skips_unrelated && !self.reaches_check(line, next) {
                    self.unrelated.push(line.commits[next].clone());
                } else {
                    self.builds.show(Progress::Narrowed { suspects: suspects.len(), ends });
                    self.build_and_measure(&line.commits[next])?;
                }
                continue;
            }

            // 3. The bad end was measured without asking whether it can reach the check. If it
            // cannot, and is the one suspect, then the commits that were passed over are suspect too.
            if self.skips_unrelated && first_suspect < high && !self.reaches_check(line, high) {
                self.skips_unrelated = false;
                self.unrelated.clear();
                continue;
            }

            // 4. Confirm the one suspect. If that overturns a verdict, the search goes on.
            if let Some(answer) = self.confirm(line, high, ends)? {
                return Ok(answer);
            }
        }
    }

    /// Searches a `branch` that the culprit on `line` merged. `None` unless the branch starts at
    /// the good level and ends slower. Otherwise it is the merge itself that is to blame.
    pub fn run_on_branch(&mut self, line: &Line, branch: &Line) -> Result<Option<Answer>> {
        let Some(tip) = branch.commits.last() else {
            return Ok(None);
        };
        self.builds.keep_only(&[&self.good, &branch.start]);
        if self.verdict_of(tip)? != CommitVerdict::Slower {
            return Ok(None);
        }
        let forks_from_line = line.start == branch.start || line.commits.contains(&branch.start);
        if !forks_from_line && self.verdict_of(&branch.start)? != CommitVerdict::Same {
            return Ok(None);
        }
        self.run(branch).map(Some)
    }

    fn verdict_of(&mut self, commit: &str) -> Result<CommitVerdict> {
        match self.verdicts.get(commit) {
            Some(&verdict) => Ok(verdict),
            None => self.build_and_measure(commit),
        }
    }

    fn has_verdict(&self, line: &Line, at: usize, verdict: CommitVerdict) -> bool {
        self.verdicts.get(&line.commits[at]) == Some(&verdict)
    }

    fn first_slower(&self, line: &Line) -> Option<usize> {
        (0..line.commits.len()).find(|&at| self.has_verdict(line, at, CommitVerdict::Slower))
    }

    fn reaches_check(&mut self, line: &Line, at: usize) -> bool {
        self.builds.reaches_check(line.parent_of(at), &line.commits[at])
    }

    /// Those of `indices` that are not known to be unrelated.
    fn related(&self, line: &Line, indices: std::ops::Range<usize>) -> Vec<usize> {
        let unrelated: HashSet<&String> = self.unrelated.iter().collect();
        indices.filter(|&at| !unrelated.contains(&line.commits[at])).collect()
    }

    /// The middle of the longest stretch of suspects that have not been measured. Without broken or
    /// inconclusive commits there is only one stretch, and this is plain bisection.
    fn next_to_measure(&self, line: &Line, suspects: &[usize]) -> Option<usize> {
        let is_inconclusive =
            |&&at: &&usize| self.has_verdict(line, at, CommitVerdict::Inconclusive);
        if suspects.iter().filter(is_inconclusive).count() >= MAX_INCONCLUSIVE {
            return None;
        }
        let stretches = suspects.split(|&at| self.verdicts.contains_key(&line.commits[at]));
        let longest = stretches.max_by_key(|stretch| stretch.len())?;
        longest.get(longest.len() / 2).copied()
    }

    fn range(&self, line: &Line, suspects: &[usize]) -> Answer {
        let has_noise =
            suspects.iter().any(|&at| self.has_verdict(line, at, CommitVerdict::Inconclusive));
        let commits = suspects.iter().map(|&at| line.commits[at].clone()).collect();
        Answer::Range(commits, if has_noise { Doubt::Noise } else { Doubt::BrokenCommits })
    }

    fn without_slower_commit(&self, line: &Line) -> Answer {
        match line.commits.last().and_then(|last| self.verdicts.get(last)) {
            Some(CommitVerdict::Same) => Answer::NotSlower,
            _ => Answer::Range(line.commits.clone(), Doubt::Noise),
        }
    }

    /// One wrong verdict would make the search end at an innocent commit. So the `suspect` is
    /// compared afresh with the last good commit `before` it. If that shows no slowdown, both are
    /// measured again. `None` if one of them then gets another verdict.
    fn confirm(
        &mut self,
        line: &Line,
        index: usize,
        [before, suspect]: [&str; 2],
    ) -> Result<Option<Answer>> {
        // After an overturned verdict, the search can end at a commit whose build is gone.
        if !self.builds.is_built(suspect) {
            return Ok(Some(Answer::Culprit(index, None)));
        }
        let base = if self.builds.is_built(before) { before } else { &self.good }.to_owned();
        self.builds.show(Progress::Confirming { suspect, base: &base });
        // One commit among several that slow the game need not cross the whole threshold alone.
        let own_share = self.question.at_half_tolerance().ask(self.builds, [&base, suspect])?;
        if let Some(step) = own_share.ok().filter(|it| it.metric.verdict == Verdict::Slower) {
            return Ok(Some(Answer::Culprit(index, Some(Box::new(step)))));
        }
        for (commit, earlier) in [(suspect, CommitVerdict::Slower), (&base, CommitVerdict::Same)] {
            if commit != self.good
                && self.measured_twice.insert(commit.to_owned())
                && self.measure(commit)? != earlier
            {
                return Ok(None);
            }
        }
        // Against the good commit, the suspect has now been slower in two comparisons out of three.
        if base == self.good {
            return Ok(Some(Answer::Culprit(index, None)));
        }
        let all = self.related(line, 0..line.commits.len()).into_iter();
        Ok(Some(Answer::Range(all.map(|at| line.commits[at].clone()).collect(), Doubt::Gradual)))
    }

    fn build_and_measure(&mut self, commit: &str) -> Result<CommitVerdict> {
        match self.builds.build(commit) {
            Ok(()) => self.measure(commit),
            Err(error) if is_fault_of_commit(&error) => {
                self.builds.show(Progress::Failed(&error));
                Ok(self.record(commit, None))
            }
            Err(error) => Err(error),
        }
    }

    fn measure(&mut self, commit: &str) -> Result<CommitVerdict> {
        let comparison = self.question.ask(self.builds, [&self.good, commit])?;
        if let Err(ComparisonFailure::HeadRun(error)) = &comparison {
            self.builds.show(Progress::Failed(error));
        }
        Ok(self.record(commit, comparison.ok().as_ref()))
    }

    fn record(&mut self, commit: &str, comparison: Option<&CommitComparison>) -> CommitVerdict {
        let metric = comparison.map(|comparison| &comparison.metric);
        let verdict = match metric.map(|metric| metric.verdict) {
            Some(Verdict::Slower) => CommitVerdict::Slower,
            Some(Verdict::Same | Verdict::Faster) => CommitVerdict::Same,
            Some(Verdict::Inconclusive) => CommitVerdict::Inconclusive,
            None => CommitVerdict::Broken,
        };
        let step = Step {
            commit: commit.to_owned(),
            verdict,
            change: metric.and_then(|metric| metric.change),
            ci95: metric.and_then(|metric| metric.ci95),
            pairs: comparison.and_then(|it| it.report.pairs).unwrap_or(0),
        };
        self.builds.show(Progress::Judged(&step));
        self.steps.push(step);
        self.verdicts.insert(commit.to_owned(), verdict);
        verdict
    }
}

/// A commit in between can be skipped, but both ends have to work.
fn unusable_end(error: Error, flag: &str) -> Error {
    if !matches!(error.code(), Code::Command | Code::CommandTimeout) {
        return error;
    }
    error.with_hint(format!("Give {flag} a commit at which the check's `measure` commands work."))
}

fn no_metric(asked: Option<&str>) -> Error {
    let message = match asked {
        Some(name) => format!("the good and the bad commit do not both record `{name}`"),
        None => "the good and the bad commit record no metric in common".to_owned(),
    };
    Error::new(Code::Samples, message)
        .with_hint("Check the metric's name, or give --good a later commit that records it.")
}
