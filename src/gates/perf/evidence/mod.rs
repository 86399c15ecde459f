//! The performance gate's input and output: finds each check's sample files and history, has them
//! judged, and records the runs of the default branch. Start at [`run`].

mod new_runs;
mod past;
mod processor;
mod suspects;

pub use new_runs::NewRuns;
pub use suspects::add_suspects;

use bstr::ByteSlice;

use super::Data;
use super::GATE;
use super::remarks::Warning;
use super::sample_files::{self, Loaded};
use crate::config::{Check, Severity};
use crate::error::{Code, Error, Result};
use crate::files::{self, Found};
use crate::gates::perf::{self, CheckReport, Evidence, MetricReport, NotJudged, Settings};
use crate::gates::{Inputs, Judgement, unmeasured};
use crate::history::{Baselines, Saving, Store};
use crate::input::results;
use crate::job::Context;
use crate::job::change::Change;
use crate::job::freshness;
use crate::report::Finding;
use crate::words::count;

/// One check's error does not stop the others.
pub fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
    let Inputs { context, change, plan, history: store, .. } = *inputs;
    let is_recording = context.may_record(change.head.as_deref());
    let mut runner =
        CheckRunner { context, change, store, is_recording, judgement: Judgement::default() };
    let warnings = &mut runner.judgement.warnings;
    let all = context.config.perf.checks.iter().map(|it| (it, find_samples(inputs, it, warnings)));
    // A check that the change did not select is still judged if its samples exist.
    let is_due = |(check, found): &(&Check, Result<Vec<Found>>)| {
        plan.runs_check(check.name.as_str()) || found.as_ref().is_ok_and(|found| !found.is_empty())
    };
    let due: Vec<(&Check, Result<Vec<Found>>)> = all.filter(is_due).collect();
    let checks = due.len();
    for (check, found) in due {
        let mut settings = Settings { checks, ..Settings::new(&context.config.perf, check) };
        match found.and_then(|found| runner.judge(&mut settings, &found)) {
            Ok(report) => {
                runner.judgement.findings.extend(perf::findings(&report, &settings));
                runner.judgement.warnings.extend(
                    report.warnings.iter().map(|warning| format!("{}: {warning}", check.name)),
                );
                runner.judgement.data.perf.push(report);
            }
            Err(error) => {
                let finding = finding_for_error(inputs, check, &error);
                let why = finding.summary.clone().into();
                let report = CheckReport::not_judged(check.name.as_str(), why);
                runner.judgement.findings.push(finding);
                runner.judgement.data.perf.push(CheckReport { ok: false, ..report });
            }
        }
    }
    runner.judgement
}

fn finding_for_error(inputs: &Inputs<'_>, check: &Check, error: &Error) -> Finding {
    // A `measure` check makes its own samples, so its error knows best why there are none.
    let awaited_samples = error.code() == Code::SamplesMissing && check.measure.is_none();
    match inputs.unity_stop.filter(|_| awaited_samples) {
        Some(stop) => stop.finding(GATE, check.name.as_str(), "samples"),
        None => Finding::error(GATE, check.name.as_str(), error),
    }
}

/// The sample files of `check`. In CI, those that are not from this run are left out.
fn find_samples(
    inputs: &Inputs<'_>,
    check: &Check,
    warnings: &mut Vec<String>,
) -> Result<Vec<Found>> {
    let mut found = inputs.context.find(&check.samples)?;
    if !inputs.plan.runs_check(check.name.as_str()) {
        found.retain(|file| !is_results_without_samples(file));
    }
    match freshness::screen_samples(inputs.context, inputs.change, &mut found) {
        Ok(stale) => warnings.extend(stale.map(|warning| format!("{}: {warning}", check.name))),
        // All of them are stale, which only matters if the check needs samples.
        Err(error) if inputs.plan.runs_check(check.name.as_str()) => return Err(error),
        Err(_) => {}
    }
    Ok(found)
}

/// A check may take its samples from Unity's test results. If the change selected no performance
/// test, the result file still exists, and must not be mistaken for a sample file.
fn is_results_without_samples(file: &Found) -> bool {
    let has_no_record = |bytes: Vec<u8>| !bytes.contains_str("##performancetestresult");
    file.name.ends_with(".xml")
        && files::read(&file.path, results::MAX_BYTES).is_ok_and(has_no_record)
}

struct CheckRunner<'a> {
    context: &'a Context,
    change: &'a Change,
    store: &'a Store,
    /// Whether this is CI on the default branch, whose runs are added to the history.
    is_recording: bool,
    judgement: Judgement<Data>,
}

impl CheckRunner<'_> {
    fn judge(&mut self, settings: &mut Settings, found: &[Found]) -> Result<CheckReport> {
        if found.is_empty() {
            settings.missing_baseline = None;
        } else if self.is_recording {
            // A missing baseline must not fail the very run that records the first one.
            settings.missing_baseline = Some(Severity::Warn);
            // `perf.unaccepted` applies only on the default branch, because a regression that is
            // already there is not the fault of a pull request.
            settings.unaccepted = self.context.config.perf.unaccepted;
        }
        match &settings.check.measure {
            Some(_) => self.measure(settings),
            None if found.is_empty() => self.without_samples(&settings.check),
            None => self.compare(settings, found),
        }
    }

    fn measure(&mut self, settings: &Settings) -> Result<CheckReport> {
        let check = &settings.check;
        if let Some(measure) = check.measure.as_ref().filter(|_| !self.context.dry_run) {
            return super::measure::run(self.context, self.change, settings, measure);
        }
        self.judgement
            .skipped_actions
            .push(format!("measure {} on base and head, in turns", check.name));
        Ok(CheckReport::not_judged(
            check.name.as_str(),
            NotJudged::NotRun("a dry run starts no command".to_owned()),
        ))
    }

    fn without_samples(&self, check: &Check) -> Result<CheckReport> {
        let globs: Vec<&str> = check.samples.iter().map(|glob| glob.as_str()).collect();
        let absent = format!("no sample file matches `{}`", globs.join("` or `"));
        let context = self.context;
        if context.is_local_dry_run() || (context.dry_run && context.config.tests.command.is_some())
        {
            return Ok(CheckReport::not_judged(check.name.as_str(), NotJudged::NotRun(absent)));
        }
        Err(Error::new(Code::SamplesMissing, absent))
    }

    fn compare(&mut self, settings: &Settings, found: &[Found]) -> Result<CheckReport> {
        let (context, check) = (self.context, &settings.check);
        let baselines = Baselines::in_history(self.store);
        let baseline = baselines.load(check)?.unwrap_or_default();
        let stored = baseline.entries.len();
        let past = past::before(context, self.change, self.is_recording, baseline)?;
        let mut loaded = Loaded::read(
            found.iter().map(|file| (file.path.as_path(), file.name.as_str())),
            check,
        )?;
        if context.config.tests.command.is_some() && !context.dry_run {
            processor::name_this_machine_in(&mut loaded.runs);
        }
        let mut report = perf::judge(
            settings,
            Evidence::History {
                past: &past,
                new: &loaded.runs,
                sources: &loaded.sources,
                is_proposed: !self.is_recording,
            },
        );
        loaded.annotate(&mut report);
        let recorded = past.iter().filter_map(|run| run.commit.as_deref());
        report.unmeasured_branch = unmeasured::branch_of_base(context, self.change, recorded);
        for onset in report.metrics.values_mut().filter_map(|row| row.onset.as_mut()) {
            // A slowdown that begins with the new runs has no commit in the history yet.
            if onset.runs == 0 {
                onset.commit = self.change.head.clone();
            }
        }
        add_suspects(context, report.metrics.values_mut().flat_map(MetricReport::shifts_mut));
        if past.is_empty() && stored > 0 {
            report.not_judged = Some(NotJudged::NothingBeforeBase);
        }
        if let Some(command) = self.store.fetch_needed()? {
            report.not_judged = Some(NotJudged::HistoryNotFetched(command));
        }
        if context.is_local_dry_run() {
            report.notes.extend(sample_files::age(found));
        }
        if self.is_recording {
            self.record(check, loaded, &mut report);
        }
        Ok(report)
    }

    /// Slower runs are recorded too. Leaving them out would hide a step, and understate the noise.
    fn record(&mut self, check: &Check, loaded: Loaded, report: &mut CheckReport) {
        let baselines = Baselines::in_history(self.store);
        let what = format!(
            "{} of {} in {}",
            count(loaded.runs.len(), "run"),
            check.name,
            baselines.describe(&check.name)
        );
        if self.context.dry_run {
            return self.judgement.skipped_actions.push(format!("record {what}"));
        }
        let used = report.metrics.values().filter_map(|row| row.accepted.as_ref());
        let accepted = used.map(|entry| (entry.metric.clone(), entry.up_to));
        let runs = NewRuns {
            commit: self.change.head.clone(),
            from_ci: true,
            accepted: accepted.collect(),
            loaded,
        };
        let entries = runs.into_entries(self.context, check);
        match entries.and_then(|entries| baselines.save(check, entries, Saving::Record)) {
            Ok(_) => {
                crate::console::note(&format!("Recorded {what}."));
                if !report.implausible.is_empty() {
                    report.warn(Warning::RecordedImplausible(report.implausible.clone()));
                }
            }
            Err(error) => self.judgement.warnings.push(format!(
                "cannot record {what}: {} {}",
                error.describe(),
                error.hint()
            )),
        }
    }
}
