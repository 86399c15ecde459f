//! Verdicts on samples of every shape.

use super::super::{BudgetVerdict, CheckReport, CheckVerdict, MetricReport, Verdict};
use super::{check, recorded, run, steady};
use crate::input::samples::{Run, Unit};
use crate::stats::noise_model::Noise;

pub fn report(keys: &str, metric: &str, base: &[Vec<f64>], new: &[Vec<f64>]) -> CheckReport {
    let runs = |side: &[Vec<f64>]| {
        side.iter().map(|values| run(metric, values.clone())).collect::<Vec<Run>>()
    };
    let mut past = recorded(runs(base));
    past.iter_mut().for_each(|record| (record.job, record.from_ci) = (0, false));
    check(keys, &past, &runs(new))
}

pub fn compare(metric: &str, base: &[Vec<f64>], new: &[Vec<f64>]) -> MetricReport {
    report("", metric, base, new).metrics[metric].clone()
}

fn runs_at(level: f64, count: u64) -> Vec<Vec<f64>> {
    (0..count).map(|seed| steady(seed, level)).collect()
}

/// `frames` with every `period`-th one replaced.
pub fn spiked(mut frames: Vec<f64>, period: usize, ms: f64) -> Vec<f64> {
    frames.iter_mut().step_by(period).for_each(|frame| *frame = ms);
    frames
}

#[test]
fn one_run_a_side() {
    use Verdict::*;
    for (level, verdict) in [
        (10.0, Same),
        (10.7, Same),
        (11.5, Inconclusive),
        (12.5, Slower),
        (9.0, Same),
        (7.0, Faster),
    ] {
        assert_eq!(
            compare("frame_ms", &[steady(1, 10.0)], &[steady(2, level)]).verdict,
            verdict,
            "{level}"
        );
    }
}

#[test]
fn a_frame_rate_is_judged_at_its_low_end_and_is_better_higher() {
    let halved = compare("fps", &runs_at(60.0, 1), &runs_at(30.0, 1));
    assert_eq!((halved.verdict, halved.change), (Verdict::Slower, Some(-0.5)));
    assert_eq!(compare("Menu/FPS", &runs_at(60.0, 1), &runs_at(120.0, 1)).verdict, Verdict::Faster);
    assert_eq!(
        compare("fps", &runs_at(60.0, 3), &[spiked(steady(9, 60.0), 8, 20.0)]).verdict,
        Verdict::Slower
    );
    assert_eq!(compare("fps", &runs_at(60.0, 3), &[vec![0.0; 60]]).verdict, Verdict::Slower);
    assert_eq!(
        compare("FpsTest/Time", &runs_at(6.0, 1), &runs_at(12.0, 1)).verdict,
        Verdict::Slower
    );
    let score = report(
        "metrics: { score: { better: higher } }",
        "score",
        &runs_at(60.0, 1),
        &runs_at(30.0, 1),
    );
    assert_eq!(score.verdict, CheckVerdict::Slower);
}

#[test]
fn a_zero_baseline_has_a_verdict_and_no_ratio() {
    for count in [1, 2, 10] {
        let zeros = vec![vec![0.0; 50]; count];
        let grown = compare("gc", &zeros, &[vec![64.0; 50]]);
        assert_eq!((grown.verdict, grown.change, grown.ci95), (Verdict::Slower, None, None));
        assert_eq!(compare("gc", &zeros, &[vec![0.0; 50]]).verdict, Verdict::Same);
        let floored = report("metrics: { gc: { floor: 100 } }", "gc", &zeros, &[vec![64.0; 50]]);
        assert_eq!(floored.verdict, CheckVerdict::SameOrFaster);
    }
    let gone = compare("gc", &[vec![64.0; 50]], &[vec![0.0; 50]]);
    assert_eq!((gone.verdict, gone.change), (Verdict::Faster, Some(-1.0)));
}

#[test]
fn too_few_samples_are_inconclusive_until_there_are_enough_runs() {
    let single = compare("load", &[vec![10.0]], &[vec![20.0]]);
    let [low, high] = single.ci95.unwrap();
    assert!(
        single.verdict == Verdict::Inconclusive && low < high && single.more_runs.is_some(),
        "{single:?}"
    );
    assert_eq!(
        compare("load", &[steady(1, 10.0)], &[vec![20.0, 21.0]]).verdict,
        Verdict::Inconclusive
    );
    let history = [10.0, 10.2, 9.9, 10.1, 9.8].map(|value| vec![value]);
    assert_eq!(compare("load", &history, &[vec![20.0]]).verdict, Verdict::Slower);
    assert_eq!(compare("load", &history, &[vec![10.1]]).verdict, Verdict::Same);
}

#[test]
fn constant_series_are_judged_exactly() {
    for count in [1, 8] {
        let verdict = |value: f64| {
            compare("calls", &vec![vec![100.0; 20]; count], &[vec![value; 20]]).verdict
        };
        assert_eq!(
            [100.0, 110.0, 130.0].map(verdict),
            [Verdict::Same, Verdict::Same, Verdict::Slower]
        );
    }
}

#[test]
fn an_outlying_run_neither_blinds_the_gate_nor_fails_a_build() {
    for (count, outlier) in [(2, 14.0), (2, 30.0), (2, 5.0), (4, 20.0), (9, 20.0)] {
        let base = [runs_at(10.0, count), runs_at(outlier, 1)].concat();
        let slower = report("", "frame_ms", &base, &[steady(50, 12.5)]);
        assert_eq!(slower.verdict, CheckVerdict::Slower, "{count} {outlier}");
        assert!(slower.notes[0].contains("1 outlying baseline run"));
        assert_eq!(compare("frame_ms", &base, &[steady(50, 10.0)]).verdict, Verdict::Same);
    }
}

#[test]
fn an_outlying_new_run_is_named_and_a_slow_one_is_no_clean_pass() {
    for (outlier, verdict) in
        [(30.0, CheckVerdict::Inconclusive), (5.0, CheckVerdict::SameOrFaster)]
    {
        let new = [runs_at(10.0, 4), runs_at(outlier, 1)].concat();
        let found = report("", "frame_ms", &runs_at(10.0, 5), &new);
        assert_eq!((found.verdict, found.ok), (verdict, true));
        assert!(found.warnings[0].contains("leaves out `run 5`"), "{:?}", found.warnings);
    }
}

#[test]
fn a_mode_that_the_baseline_knows_is_no_regression() {
    let base = [runs_at(10.0, 7), runs_at(15.0, 3)].concat();
    assert_eq!(compare("frame_ms", &base, &[steady(50, 15.0)]).verdict, Verdict::Inconclusive);
}

#[test]
fn a_scripted_heavy_phase_is_no_noise_but_a_burst_is() {
    let with_phase = |seed, level: f64, factor: f64| {
        let mut frames = steady(seed, level);
        frames[300..345].iter_mut().for_each(|frame| *frame *= factor);
        frames
    };
    let scripted: Vec<Vec<f64>> = (0..5).map(|seed| with_phase(seed, 10.0, 1.5)).collect();
    assert_eq!(
        compare("frame_ms", &scripted, &[with_phase(9, 10.0, 1.9)]).verdict,
        Verdict::Slower
    );
    assert_eq!(
        compare("frame_ms", &runs_at(10.0, 5), &scripted[..1]).verdict,
        Verdict::Inconclusive
    );
    assert_eq!(compare("frame_ms", &runs_at(10.0, 5), &scripted[..3]).verdict, Verdict::Slower);
}

#[test]
fn budgets_bind_whatever_the_baseline() {
    let budget = |metric: &str, base: &[Vec<f64>], new: Vec<f64>| {
        let found =
            report(&format!("metrics: {{ {metric}: {{ budget: 16.7 }} }}"), metric, base, &[new]);
        (found.metrics[metric].budget.unwrap().verdict, found.ok)
    };
    assert_eq!(
        budget("frame_ms", &runs_at(17.0, 1), steady(1, 17.0)),
        (BudgetVerdict::Over, false)
    );
    assert_eq!(budget("frame_ms", &[], steady(1, 17.0)), (BudgetVerdict::Over, false));
    assert_eq!(budget("frame_ms", &[vec![16.7; 9]], vec![16.7; 9]), (BudgetVerdict::Within, true));
    assert_eq!(
        budget("frame_ms", &[], spiked(steady(1, 12.0), 19, 20.0)),
        (BudgetVerdict::Inconclusive, true)
    );
    assert_eq!(budget("fps", &[], steady(1, 15.0)), (BudgetVerdict::Over, false));
    assert_eq!(budget("fps", &[], steady(1, 30.0)), (BudgetVerdict::Within, true));
}

#[test]
fn the_runs_that_an_inconclusive_verdict_asks_for_settle_it() {
    let scattered = |level: f64, count: usize| -> Vec<Vec<f64>> {
        (0..count).map(|index| steady(index as u64, level * [1.0, 0.94, 1.06][index % 3])).collect()
    };
    let open = compare("frame_ms", &scattered(10.0, 6), &scattered(12.0, 1));
    assert_eq!(open.verdict, Verdict::Inconclusive);
    let [base, new] = open.more_runs.unwrap();
    assert!(base + new <= 6 && open.why.contains("should settle it"), "{}", open.why);
    assert_eq!(
        compare("frame_ms", &scattered(10.0, 6 + base), &scattered(12.0, 1 + new)).verdict,
        Verdict::Slower
    );
}

#[test]
fn one_real_slowdown_among_hundreds_of_metrics_is_found() {
    let mut noise = Noise::new(7);
    let mut many = |slowed: f64| {
        let mut all = Run::default();
        for index in 0..200 {
            let level =
                10.0 * (0.03 * noise.normal()).exp() * if index == 7 { slowed } else { 1.0 };
            let values = (0..20).map(|_| level * (0.03 * noise.normal()).exp()).collect();
            all.metrics.extend(run(&format!("m{index}"), values).metrics);
        }
        all
    };
    for count in [1, 6] {
        let past = recorded((0..count).map(|_| many(1.0)));
        let found = check("", &past, &[many(1.8)]);
        let failed: Vec<&String> = found
            .metrics
            .iter()
            .filter(|(_, metric)| metric.fails())
            .map(|(name, _)| name)
            .collect();
        assert_eq!(failed, ["m7"]);
    }
}

#[test]
fn another_unit_is_not_compared() {
    let in_unit = |unit, level| {
        let mut one = run("size", steady(1, level));
        one.metrics.values_mut().for_each(|series| series.unit = unit);
        one
    };
    let found = check("", &recorded([in_unit(Unit::Ms, 1.0)]), &[in_unit(Unit::Bytes, 900.0)]);
    assert!(found.ok && found.not_judged.is_some() && found.warnings[0].contains("another unit"));
}

#[test]
fn any_finite_samples_give_a_report_that_reads_back_the_same() {
    let kinds = [0.0, 1.0, -1.0, 16.7, 1e-310, 1e-200, 1e200, f64::MAX, f64::MIN];
    let mut noise = Noise::new(8);
    let mut pick = |count: usize| (noise.uniform() * count as f64) as usize;
    for _ in 0..250 {
        let (metric, length, mixed) =
            (["frame_ms", "fps"][pick(2)], [1, 2, 7, 120][pick(4)], pick(2));
        let counts = [1 + pick(9), 1 + pick(3)];
        let [base, new] = counts.map(|count| {
            let usual = kinds[pick(kinds.len())];
            let mut value = || {
                if mixed == 1 && pick(4) == 0 { kinds[pick(kinds.len())] } else { usual }
            };
            (0..count)
                .map(|_| run(metric, (0..length).map(|_| value()).collect()))
                .collect::<Vec<Run>>()
        });
        let keys = format!(
            "metrics: {{ {metric}: {{ budget: 1, percentile: {} }} }}",
            [0.1, 50.0, 95.0, 100.0][pick(4)]
        );
        let found = check(&keys, &recorded(base), &new);
        let text = serde_json::to_string(&found).unwrap();
        assert_eq!(
            serde_json::from_str::<CheckReport>(&text).ok().as_ref(),
            Some(&found),
            "{text}"
        );
        assert!(!text.contains("NaN"), "{text}");
    }
}
