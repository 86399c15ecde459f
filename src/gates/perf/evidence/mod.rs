//! The performance step: finds each check's samples and history, judges them, and records trusted runs.

mod baselines;
mod past;
mod samples;
mod self_edits;

pub use baselines::{Baselines, Job, Saving};
pub use samples::{Loaded, read_runs};

use super::Data;
use super::GATE;
use crate::config::{Check, Severity};
use crate::error::{Code, Error, Result};
use crate::files::Found;
use crate::gates::perf::{self, CheckReport, Evidence, Settings};
use crate::gates::{Inputs, Judgement};
use crate::history::Store;
use crate::job::Context;
use crate::job::change::Change;
use crate::report::Finding;
use crate::words::count;

/// One check's error does not stop the others.
pub fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
    let Inputs { context, change, plan, history: store, .. } = *inputs;
    let records = context.may_record(change.head.as_deref());
    let mut step = Step { context, change, store, records, judgement: Judgement::default() };
    let all = context.config.perf.checks.iter().map(|check| (check, context.find(&check.samples)));
    // Samples that no one expected are evidence all the same.
    let is_due = |(check, found): &(&Check, Result<Vec<Found>>)| {
        plan.runs_check(check.name.as_str()) || found.as_ref().is_ok_and(|found| !found.is_empty())
    };
    let due: Vec<(&Check, Result<Vec<Found>>)> = all.filter(is_due).collect();
    let checks = due.len();
    for (check, found) in due {
        let mut settings = Settings { checks, ..Settings::new(&context.config.perf, check) };
        match found.and_then(|found| step.judge(&mut settings, &found)) {
            Ok(report) => {
                step.judgement.findings.extend(perf::findings(&report, &settings));
                step.judgement.warnings.extend(
                    report.warnings.iter().map(|warning| format!("{}: {warning}", check.name)),
                );
                step.judgement.data.perf.push(report);
            }
            Err(error) => {
                step.judgement.findings.push(Finding::error(GATE, check.name.as_str(), &error));
                let report = CheckReport::not_judged(check.name.as_str(), error.describe());
                step.judgement.data.perf.push(CheckReport { ok: false, ..report });
            }
        }
    }
    if !records {
        match self_edits::find(context, change) {
            Ok(findings) => step.judgement.findings.extend(findings),
            Err(error) => step.judgement.warnings.push(format!(
                "cannot tell whether this change edits its own gate: {}",
                error.describe()
            )),
        }
    }
    step.judgement
}

struct Step<'a> {
    context: &'a Context,
    change: &'a Change,
    store: &'a Store,
    /// Whether this is a trusted run of the default branch.
    records: bool,
    judgement: Judgement<Data>,
}

impl Step<'_> {
    fn judge(&mut self, settings: &mut Settings, found: &[Found]) -> Result<CheckReport> {
        if found.is_empty() {
            settings.missing_baseline = None;
        } else if self.records {
            // This is the run that makes one.
            settings.missing_baseline = Some(Severity::Warn);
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
        Ok(CheckReport::not_judged(check.name.as_str(), "not run: a dry run starts no command"))
    }

    fn without_samples(&self, check: &Check) -> Result<CheckReport> {
        let globs: Vec<&str> = check.samples.iter().map(|glob| glob.as_str()).collect();
        let absent = format!("no sample file matches `{}`", globs.join("` or `"));
        let context = self.context;
        if context.is_local_dry_run() || (context.dry_run && context.config.tests.command.is_some())
        {
            return Ok(CheckReport::not_judged(check.name.as_str(), format!("not run: {absent}")));
        }
        Err(Error::new(Code::SamplesMissing, absent))
    }

    fn compare(&mut self, settings: &Settings, found: &[Found]) -> Result<CheckReport> {
        let (context, check) = (self.context, &settings.check);
        let baselines = Baselines::in_history(self.store);
        let baseline = baselines.load(check)?.unwrap_or_default();
        let stored = baseline.entries.len();
        let past = past::before(context, self.change, self.records, baseline)?;
        let loaded = Loaded::read(
            found.iter().map(|file| (file.path.as_path(), file.name.as_str())),
            check,
        )?;
        let mut report = perf::judge(
            settings,
            Evidence::History { past: &past, new: &loaded.runs, is_proposed: !self.records },
        );
        loaded.annotate(&mut report);
        if past.is_empty() && stored > 0 {
            report.not_judged = Some("no baseline: no recorded run is from this change's base or before it; merge or rebase onto the default branch".to_owned());
        }
        if let Some(command) = self.store.fetch_needed()? {
            report.not_judged = Some(format!(
                "no baseline: the history is not fetched, and a dry run uses no network; run `{command}`"
            ));
        }
        if context.is_local_dry_run() {
            report.notes.extend(samples::age(found));
        }
        if self.records {
            self.record(check, loaded, &report);
        }
        Ok(report)
    }

    /// Slower runs too: leaving them out would hide a step, and understate the noise.
    fn record(&mut self, check: &Check, loaded: Loaded, report: &CheckReport) {
        let baselines = Baselines::in_history(self.store);
        let what = format!(
            "{} of {} in {}",
            count(loaded.runs.len(), "run"),
            check.name,
            baselines.describe(check)
        );
        if self.context.dry_run {
            return self.judgement.skipped_actions.push(format!("record {what}"));
        }
        let accepted = report
            .metrics
            .iter()
            .filter_map(|(name, metric)| Some((name.clone(), metric.accepted.as_ref()?.up_to)));
        let job = Job {
            commit: self.change.head.clone(),
            from_ci: true,
            accepted: accepted.collect(),
            loaded,
        };
        match baselines.save(self.context, check, job, Saving::Record) {
            Ok(_) => crate::console::note(&format!("Recorded {what}.")),
            Err(error) => self.judgement.warnings.push(format!(
                "cannot record {what}: {} {}",
                error.describe(),
                error.hint()
            )),
        }
    }
}
