//! The real [`Builds`]: each commit checked out and prepared in a scratch tree of its own.

use std::collections::{BTreeSet, HashMap};

use super::{Builds, Progress, ReachesCheck, is_fault_of_commit};
use crate::checkpoint::{Scratch, WorkingTree};
use crate::config::{Check, Measure};
use crate::console;
use crate::error::{Code, Error, Result};
use crate::gates::perf::measure::commands::{Commands, Side};
use crate::gates::perf::measure::turns::Role;
use crate::gates::perf::measure::{Warning, copy_folders};
use crate::input::samples::Run;
use crate::job::Context;
use crate::words::short_commit;

pub struct ScratchBuilds<'a> {
    context: &'a Context,
    tree: &'a WorkingTree,
    check: &'a Check,
    measure: &'a Measure,
    reaches_check: ReachesCheck<'a>,
    /// The commands see this commit as the side `base`, and every other as `head`.
    good: &'a str,
    built: HashMap<String, Scratch<'a>>,
    /// How many runs have started. It gives each run's sample file a new name.
    runs: usize,
    /// What the scratch trees lacked and what the sample readers said, each once.
    pub warnings: BTreeSet<String>,
}

impl<'a> ScratchBuilds<'a> {
    pub fn new(
        context: &'a Context,
        tree: &'a WorkingTree,
        (check, measure): (&'a Check, &'a Measure),
        good: &'a str,
        reaches_check: ReachesCheck<'a>,
    ) -> Self {
        let (built, warnings) = Default::default();
        Self { context, tree, check, measure, reaches_check, good, built, runs: 0, warnings }
    }

    fn commands_in<'s>(&self, commit: &str, scratch: &'s Scratch) -> (Commands<'a>, Side<'s>) {
        let Self { context, check, measure, .. } = *self;
        let role = if commit == self.good { Role::Base } else { Role::Head };
        let samples = scratch.beside("samples");
        (
            Commands { context, check, measure, samples, notes: Vec::new() },
            Side::new(role, context, Some(scratch))
                .titled(format!("commit {}", short_commit(commit))),
        )
    }

    fn run_once(&mut self, commit: &str) -> Result<Run> {
        self.runs += 1;
        let scratch = self.built.get(commit);
        let scratch = scratch.ok_or_else(|| Error::new(Code::Bug, "a commit was not built"))?;
        let (mut commands, side) = self.commands_in(commit, scratch);
        let run = commands.run(&side, self.runs);
        self.warnings.extend(commands.notes);
        run
    }
}

impl Builds for ScratchBuilds<'_> {
    fn reaches_check(&mut self, parent: &str, commit: &str) -> bool {
        (self.reaches_check)(parent, commit)
    }

    fn build(&mut self, commit: &str) -> Result<()> {
        self.show(Progress::Building(commit));
        let scratch = self.tree.scratch_at_commit(commit)?;
        if let Some(gap) = scratch.gaps().iter().find(|gap| gap.is_in_live_tree()) {
            let message =
                format!("commit {} cannot be checked out whole: {gap}", short_commit(commit));
            return Err(Error::new(Code::Revision, message));
        }
        let mut warnings: Vec<Warning> = scratch.gaps().iter().cloned().map(Warning::Gap).collect();
        let name = self.check.name.as_str();
        warnings.extend(copy_folders(self.context, name, self.measure, &[&scratch])?);
        self.warnings.extend(warnings.iter().map(ToString::to_string));
        let (commands, side) = self.commands_in(commit, &scratch);
        commands.prepare(&side)?;
        self.built.insert(commit.to_owned(), scratch);
        Ok(())
    }

    fn is_built(&self, commit: &str) -> bool {
        self.built.contains_key(commit)
    }

    /// A game can crash once by chance, which should not end hours of work. So it gets a second try.
    fn run(&mut self, commit: &str) -> Result<Run> {
        match self.run_once(commit) {
            Err(error) if is_fault_of_commit(&error) => {
                self.show(Progress::Retrying(&error));
                self.run_once(commit)
            }
            run => run,
        }
    }

    fn keep_only(&mut self, commits: &[&str]) {
        self.built.retain(|commit, _| commits.contains(&commit.as_str()));
    }

    fn show(&mut self, progress: Progress) {
        console::note(&format!("{}: {progress}", self.check.name));
    }
}
