mod captures;
mod explanations;
mod history;
mod hitches;
mod machines;
mod rates;
mod shapes;

use super::{CheckReport, Evidence, Settings, judge};
use crate::config;
use crate::history::Recorded;
use crate::input::samples::{Run, Series};
use crate::stats::noise_model::Noise;

/// The settings of a check with these more keys, in YAML's flow style.
fn settings(keys: &str) -> Settings {
    let text = format!("perf: {{ checks: [{{ name: scene, samples: [x], {keys} }}] }}");
    let perf = config::parse(text.as_bytes()).unwrap().perf;
    Settings { pictures: false, ..Settings::new(&perf, &perf.checks[0]) }
}

fn run(metric: &str, values: Vec<f64>) -> Run {
    let series = Series { values, ..Series::default() };
    Run { metrics: [(metric.to_owned(), series)].into(), ..Run::default() }
}

/// A run whose metrics are each steady at their level.
fn run_at(seed: u64, levels: &[(&str, f64)]) -> Run {
    let mut all = Run::default();
    for (metric, level) in levels {
        all.metrics.extend(run(metric, steady(seed, *level)[..120].to_vec()).metrics);
    }
    all
}

/// Everything that the report says besides its verdicts.
fn remarks(report: &CheckReport) -> String {
    let unjudged = report.not_judged.iter().chain(&report.partly_judged).map(ToString::to_string);
    let all: Vec<String> =
        report.notes.iter().chain(&report.warnings).cloned().chain(unjudged).collect();
    all.join("\n")
}

/// Judges `new` as the next job of the default branch.
fn check_on_branch(keys: &str, past: &[Recorded], new: &[Run]) -> CheckReport {
    judge(&settings(keys), Evidence::History { past, new, sources: &[], is_proposed: false })
}

/// 600 independent frames within 5% of `level`.
fn steady(seed: u64, level: f64) -> Vec<f64> {
    let mut noise = Noise::new(seed);
    (0..600).map(|_| level * (0.95 + 0.1 * noise.uniform())).collect()
}

/// Each run as CI would record it, at the commits `c0`, `c1` and so on.
fn recorded(runs: impl IntoIterator<Item = Run>) -> Vec<Recorded> {
    let record = |(run, job)| Recorded {
        run,
        job,
        commit: Some(format!("c{job}")),
        from_ci: true,
        ..Recorded::default()
    };
    runs.into_iter().zip(0..).map(record).collect()
}

fn check(keys: &str, past: &[Recorded], new: &[Run]) -> CheckReport {
    judge(&settings(keys), Evidence::History { past, new, sources: &[], is_proposed: true })
}
