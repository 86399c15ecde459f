//! The reading and writing of the results gate.
//!
//! Start at [`run`]. It starts `tests.command` if there is one, reads the result files, has them
//! judged, and on the default branch adds the run to the test history.

mod command;
pub mod history_file;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::GATE;
use super::flaky::Past;
use super::judge;
use super::warning::{Note, Warning};
use super::{Data, Evidence, Excuse, ResultFile, section};
use crate::affected::{Mode, Plan};
use crate::error::Result;
use crate::files::{self, Found};
use crate::gates::{Inputs, Judgement};
use crate::git::versions;
use crate::input::{results, text};
use crate::job::Context;
use crate::report::junit;
use crate::report::{Finding, Status};

/// As many as a command line surely holds.
const MAX_CHECKED_NAMES: usize = 20;

/// The evidence so far, and what went wrong in getting it.
#[derive(Default)]
struct Gathered {
    evidence: Evidence,
    errors: Vec<Finding>,
    notes: Vec<Note>,
    warnings: Vec<Warning>,
    actions: Vec<String>,
    /// For each launch, the seconds that Unity spent outside tests.
    startups: Vec<f64>,
}

pub fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
    let Inputs { context, change, plan, history: store, out, .. } = *inputs;
    let settings = &context.config.tests;
    if !settings.is_on() {
        let summary = "not checked: neither tests.results nor tests.command is set";
        let finding = Finding::new(GATE, Status::NotJudged, "tests", "", summary);
        let findings = vec![finding.with_short_reason("not checked")];
        return Judgement { findings, ..Judgement::default() };
    }
    let mut gathered = Gathered::default();
    if let Err(error) = gathered.gather(context, plan, out) {
        gathered.fail(&error, &Mode::BOTH);
    }
    let Gathered { evidence, errors, notes, mut warnings, mut actions, startups } = gathered;
    let commit = change.head.as_deref().filter(|_| !change.working_tree);
    let trusted = commit.filter(|&commit| context.may_record(Some(commit)));
    let record = if evidence.files.is_empty() {
        Default::default()
    } else {
        history_file::load(context, store).map_err(|it| warnings.push(it)).unwrap_or_default()
    };
    let past = Past {
        history: &record,
        policy: settings.flaky,
        commit,
        on_default_branch: trusted.is_some(),
    };
    let mut judgement = judge::judge(evidence, plan, &past);
    judgement.findings.extend(errors);
    judgement.summary.notes = notes.iter().map(Note::to_string).collect();
    match trusted.filter(|_| !judgement.tests.is_empty()) {
        Some(_) if context.dry_run => {
            actions.push("record the tests' durations and failures".to_owned())
        }
        Some(commit) => warnings.extend(
            history_file::update(context, store, |record| {
                record.add(commit, &judgement.tests, &judgement.summary.audit_misses);
                startups.iter().for_each(|&seconds| record.durations.add_startup(seconds));
            })
            .err(),
        ),
        None => {}
    }
    Judgement {
        data: Data { tests: judgement.summary },
        findings: judgement.findings,
        warnings: warnings.iter().map(Warning::to_string).collect(),
        test_cases: judgement.tests.into_iter().map(section::test_case).collect(),
        skipped_actions: actions,
    }
}

impl Gathered {
    fn gather(&mut self, context: &Context, plan: &Plan, out: &Path) -> Result<()> {
        let settings = &context.config.tests;
        // Our own report, in a folder that a broad glob matches, is no evidence.
        let is_own = |path: &Path| {
            let is_commands = settings.command.is_some()
                && Mode::BOTH.iter().any(|&mode| path == command::results_file(out, mode));
            is_commands || is_our_junit(path)
        };
        let find = || -> Result<Vec<Found>> {
            let found = context.find(&settings.results)?.into_iter();
            Ok(found.filter(|found| !is_own(&found.path)).collect())
        };
        let mut before: HashMap<PathBuf, Option<SystemTime>> = HashMap::new();
        if let Some(argv) = &settings.command {
            if !context.dry_run {
                before.extend(
                    find()?.into_iter().map(|found| (found.path.clone(), modified(&found.path))),
                );
            }
            command::run(self, context, argv, plan, out)?;
        }
        for found in find()? {
            let stale = before.get(&found.path) == Some(&modified(&found.path));
            self.read(&found, None, stale);
            if context.is_local_dry_run() {
                let age = modified(&found.path).and_then(|time| time.elapsed().ok());
                self.notes.extend(age.map(|age| Note::FileAge { file: found.name.clone(), age }));
            }
        }
        self.warnings.extend(committed(context, &self.evidence.files));
        if context.is_local_dry_run() {
            let not_run = Mode::BOTH
                .into_iter()
                .filter(|&mode| !self.evidence.files.iter().any(|file| file.may_cover(mode)));
            let not_run: Vec<_> = not_run.map(|mode| (mode, Excuse::NotRun)).collect();
            self.evidence.excused.extend(not_run);
        }
        Ok(())
    }

    fn read(&mut self, found: &Found, mode: Option<Mode>, stale: bool) {
        let mut file =
            ResultFile { name: found.name.clone(), mode, stale, results: Default::default() };
        match files::read(&found.path, results::MAX_BYTES)
            .and_then(|bytes| results::read(&text::decode(&bytes)?))
        {
            Ok(Some(results)) => {
                file.results = results;
                self.evidence.files.push(file);
            }
            Ok(None) => self.warnings.push(Warning::NotResults { file: found.name.clone() }),
            // A folder of artifacts holds Unity's logs too.
            Err(_) if found.name.ends_with(".log") => {}
            Err(error) => {
                let modes = file.likely_mode().map_or(Mode::BOTH.to_vec(), |mode| vec![mode]);
                self.fail(&error.in_file(&found.name), &modes);
            }
        }
    }

    /// Reports `error` in place of the results that it cost.
    fn fail(&mut self, error: &crate::error::Error, modes: &[Mode]) {
        self.errors.push(Finding::error(GATE, "tests", error));
        self.evidence.excused.extend(modes.iter().map(|&mode| (mode, Excuse::Broken)));
    }
}

/// In CI, a warning about results that came with the checkout, and would be there if Unity never ran.
fn committed(context: &Context, files: &[ResultFile]) -> Option<Warning> {
    let git = context.git.as_ref().filter(|_| context.ci.is_some())?;
    let fresh = files.iter().filter(|file| !file.stale && file.mode.is_none());
    let names: Vec<&str> = fresh.map(|file| file.name.as_str()).take(MAX_CHECKED_NAMES).collect();
    let committed = versions::as_committed(git, &names).ok().filter(|it| !it.is_empty())?;
    Some(Warning::CommittedResults { files: committed })
}

/// Whether the file at `path` is a `junit.xml` that playcal-ci wrote, and so is no test result.
pub fn is_our_junit(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(128).read_to_end(&mut start));
    read.is_ok() && junit::is_our_own(&start)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
