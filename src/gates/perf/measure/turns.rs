//! Measuring base and head in pairs of runs, until the verdict is clear.
//!
//! Start with [`take`]. It does no I/O itself, so the tests can measure its error rates on a noise
//! model.

use std::fmt;

use crate::error::Result;
use crate::gates::perf::{self, CheckReport, CheckVerdict, Evidence, NotJudged, Settings, percent};
use crate::input::samples::Run;
use crate::stats::paired::FIRST_LOOK;
use crate::words::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Base,
    Head,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Head => "head",
        }
    }
}

/// The order alternates: base, head, then head, base. So a machine that steadily warms up or slows
/// down favours neither side.
fn order(pair: usize) -> [Role; 2] {
    match pair % 2 {
        1 => [Role::Base, Role::Head],
        _ => [Role::Head, Role::Base],
    }
}

/// The runs of one comparison so far.
#[derive(Default)]
pub struct Pairs {
    base: Vec<Run>,
    head: Vec<Run>,
}

impl Pairs {
    pub fn count(&self) -> usize {
        self.base.len()
    }

    /// Calls `run` once for each side, with the pair's number. Pairs count from 1.
    pub fn add(&mut self, mut run: impl FnMut(Role, usize) -> Result<Run>) -> Result<()> {
        let pair = self.count() + 1;
        for role in order(pair) {
            let side = if role == Role::Base { &mut self.base } else { &mut self.head };
            side.push(run(role, pair)?);
        }
        Ok(())
    }

    pub fn judge(&self, settings: &Settings, max_pairs: usize) -> CheckReport {
        perf::judge(settings, Evidence::Paired { base: &self.base, head: &self.head, max_pairs })
    }
}

/// Measures pairs with `run` until there is a reason to stop. `show` gets a line of progress
/// after each pair.
pub fn take(
    settings: &Settings,
    max_pairs: usize,
    is_out_of_time: impl Fn() -> bool,
    mut run: impl FnMut(Role, usize) -> Result<Run>,
    mut show: impl FnMut(&str),
) -> Result<CheckReport> {
    let mut pairs = Pairs::default();
    loop {
        pairs.add(&mut run)?;
        let pair = pairs.count();
        let mut report = pairs.judge(settings, max_pairs);
        show(&format!("pair {pair} of at most {max_pairs}{}", worst_change(&report)));
        let is_settled =
            report.verdict != CheckVerdict::Inconclusive && pair >= FIRST_LOOK.min(max_pairs);
        let reason = if is_settled {
            StopReason::Settled
        } else if report.not_judged.is_some() {
            report.not_judged =
                Some(NotJudged::NewBenchmark("the base has none of the head's metrics".to_owned()));
            StopReason::NothingToCompare
        } else if pair >= max_pairs {
            StopReason::MaxPairs
        } else if is_out_of_time() {
            StopReason::MaxMinutes
        } else {
            continue;
        };
        let sentence = format!("Stopped after {}: {reason}.", count(pair, "pair"));
        show(&sentence);
        report.notes.insert(0, sentence);
        return Ok(report);
    }
}

enum StopReason {
    Settled,
    NothingToCompare,
    MaxPairs,
    MaxMinutes,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Settled => "the verdict was settled",
            Self::NothingToCompare => "there was nothing to compare",
            Self::MaxPairs => "`max_pairs` was reached",
            Self::MaxMinutes => "`max_minutes` had passed",
        })
    }
}

/// The change of the worst metric so far, for the line of progress.
fn worst_change(report: &CheckReport) -> String {
    let changed = report.metrics.iter().filter(|(_, metric)| metric.change.is_some());
    let Some((name, metric)) = changed.min_by_key(|(_, metric)| metric.rank()) else {
        return String::new();
    };
    let change = metric.change.map(percent).unwrap_or_default();
    match (metric.ci95, report.pairs) {
        (Some([low, high]), Some(FIRST_LOOK..)) => {
            format!(": {name} {change} ({} to {})", percent(low), percent(high))
        }
        _ => format!(": {name} {change}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::samples::{FRAME_MS, Series, Unit};
    use crate::stats::noise_model::{HARSH, Noise, Profile, SHARED};

    const MAX_PAIRS: usize = 10;

    fn settings() -> Settings {
        let config = b"perf: {checks: [{name: a, measure: {run: [bench]}}]}";
        let perf = crate::config::parse(config).unwrap().perf;
        Settings { pictures: false, ..Settings::new(&perf, &perf.checks[0]) }
    }

    fn run_of(values: Vec<f64>) -> Run {
        let series = Series { values, unit: Unit::Ms, ..Series::default() };
        Run { metrics: [(FRAME_MS.to_owned(), series)].into(), ..Run::default() }
    }

    /// The share of `slower` verdicts, and the mean number of pairs. The machine's speed is common
    /// to both sides and drifts by 0.01 a pair, and each run adds noise of 0.02.
    fn rates(profile: Profile, factor: f64, trials: usize) -> (f64, f64) {
        let (settings, mut noise) = (settings(), Noise::new(1));
        let (mut slower, mut pairs) = (0, 0);
        for _ in 0..trials {
            let mut machine = profile.sigma * noise.normal();
            let run = |role, pair| {
                if role == order(pair)[0] {
                    machine += 0.01 * noise.normal();
                }
                let r = machine + 0.02 * noise.normal();
                let factor = if role == Role::Head { factor } else { 1.0 };
                Ok(run_of(noise.run_at(profile, r, factor)))
            };
            let report = take(&settings, MAX_PAIRS, || false, run, |_| ()).unwrap();
            slower += usize::from(report.verdict == CheckVerdict::Slower);
            pairs += report.pairs.unwrap();
        }
        (slower as f64 / trials as f64, pairs as f64 / trials as f64)
    }

    /// With `PLAYCAL_TRIALS=400` and `--nocapture`, this prints the table in docs/measure.md.
    #[test]
    fn error_rates_on_the_noise_model() {
        let trials = std::env::var("PLAYCAL_TRIALS").ok().map(|text| text.parse().unwrap());
        for profile in [SHARED, HARSH] {
            let (false_alarms, unchanged_pairs) = rates(profile, 1.0, trials.unwrap_or(30));
            let (caught, slower_pairs) = rates(profile, 1.25, trials.unwrap_or(30));
            let at_tolerance = trials.map(|trials| rates(profile, 1.1, trials));
            println!(
                "{}: {false_alarms} in {unchanged_pairs}; +10% {at_tolerance:?}; +25% {caught} in {slower_pairs}",
                profile.name
            );
            assert!(false_alarms <= 0.01 && at_tolerance.is_none_or(|(rate, _)| rate <= 0.035));
            if profile.bursts == 0.0 {
                assert!(caught >= 0.95 && unchanged_pairs <= 5.0 && slower_pairs <= 5.0);
            } else {
                assert!(caught >= 0.85);
            }
        }
    }

    #[test]
    fn sides_alternate_and_time_runs_out_only_between_pairs() {
        let turns = std::cell::RefCell::new(String::new());
        let run = |role: Role, pair: usize| {
            turns.borrow_mut().push_str(&role.name()[..1]);
            let level = if role == Role::Head { 5.0 * pair as f64 } else { 10.0 };
            Ok(run_of(vec![level; 50]))
        };
        let is_late = || turns.borrow().len() >= 7;
        let report = take(&settings(), MAX_PAIRS, is_late, run, |_| ()).unwrap();
        assert_eq!(*turns.borrow(), "bhhbbhhb");
        assert_eq!(report.notes[0], "Stopped after 4 pairs: `max_minutes` had passed.");
    }
}
