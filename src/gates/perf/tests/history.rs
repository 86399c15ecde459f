//! Steps, drift, accepted slowdowns and comparable runs.

use super::super::{CheckVerdict, Evidence, MetricReport, Verdict, judge};
use super::{check, recorded, run, settings, steady};
use crate::history::Recorded;
use crate::input::samples::Run;
use crate::stats::noise_model::Noise;

/// Runs at these levels, with 2% of noise between them.
fn runs(levels: impl IntoIterator<Item = f64>) -> Vec<Run> {
    let mut noise = Noise::new(11);
    let at = |(level, seed): (f64, u64)| {
        run("cpu", steady(seed, level * (0.02 * noise.normal()).exp())[..60].to_vec())
    };
    levels.into_iter().zip(0..).map(at).collect()
}

fn history(stretches: &[(f64, usize)]) -> Vec<Recorded> {
    recorded(runs(stretches.iter().flat_map(|&(level, count)| vec![level; count])))
}

fn judged(keys: &str, past: &[Recorded], level: f64) -> MetricReport {
    check(keys, past, &[run("cpu", steady(99, level))]).metrics["cpu"].clone()
}

#[test]
fn a_lasting_step_names_its_commit_and_becomes_the_level() {
    for (before, after, lasting) in [(10.0, 13.0, 3), (10.0, 13.0, 25), (13.0, 10.0, 4)] {
        let past = history(&[(before, 12), (after, lasting)]);
        let same = judged("", &past, after);
        assert_eq!(
            (same.verdict, same.step.unwrap().commit.as_deref()),
            (Verdict::Same, Some("c12"))
        );
        assert_eq!((same.runs[0], same.drift), (lasting.min(20), None));
        assert_eq!(judged("", &past, after * 1.25).verdict, Verdict::Slower);
    }
}

#[test]
fn a_reverted_step_leaves_no_noise_behind() {
    let found = judged("", &history(&[(10.0, 8), (14.0, 6), (10.0, 3)]), 12.5);
    assert_eq!(
        (found.verdict, found.step.unwrap().commit.as_deref()),
        (Verdict::Slower, Some("c14"))
    );
}

#[test]
fn a_blip_is_no_step() {
    for past in [history(&[(10.0, 6), (20.0, 1), (10.0, 6)]), history(&[(10.0, 10), (20.0, 1)])] {
        let found = judged("", &past, 12.5);
        assert_eq!((found.verdict, found.step), (Verdict::Slower, None));
    }
}

#[test]
fn a_change_is_not_blamed_for_what_just_landed_on_its_base() {
    let past = history(&[(10.0, 10), (14.0, 1)]);
    let inherited = judged("", &past, 14.0);
    assert_eq!(inherited.verdict, Verdict::Inconclusive);
    assert!(inherited.why.contains("commit c10"), "{}", inherited.why);
    assert_eq!(judged("", &past, 18.0).verdict, Verdict::Slower);
    let on_branch =
        Evidence::History { past: &past, new: &runs([14.0]), sources: &[], is_proposed: false };
    assert_eq!(judge(&settings(""), on_branch).verdict, CheckVerdict::Slower);
}

#[test]
fn slow_drift_is_reported_and_is_no_step() {
    let past = recorded(runs((0..30).map(|commit| 10.0 * 1.01_f64.powi(commit))));
    let found = judged("", &past, 13.4);
    let drift = found.drift.unwrap();
    assert!((drift.to / drift.from - 1.33).abs() < 0.06, "{drift:?}");
    assert_eq!((found.step, found.verdict == Verdict::Slower), (None, false));
    assert_eq!(judged("", &history(&[(10.0, 30)]), 10.0).drift, None);
}

#[test]
fn an_accepted_slowdown_passes_once_and_is_the_level_at_once() {
    let accept = "accept: [{ metric: cpu, up_to: 19, reason: Fog }]";
    let mut past = history(&[(10.0, 10), (14.0, 1)]);
    let accepted = judged(accept, &past[..10], 14.0);
    assert!(
        !accepted.fails() && accepted.why.ends_with("accepted up to 19: Fog."),
        "{}",
        accepted.why
    );
    assert!(judged(accept, &past[..10], 25.0).fails());
    assert_eq!(judged(accept, &past[..10], 10.0).accepted, None);

    past[10].accepted = vec![("cpu".to_owned(), 19.0)];
    let after = judged(accept, &past, 14.0);
    assert_eq!((after.verdict, after.accepted, after.runs[0]), (Verdict::Same, None, 1));
    assert!(judged(accept, &past, 17.5).fails());
}

#[test]
fn the_runs_of_one_job_share_its_machine() {
    let machines = [10.0, 11.2, 9.1, 10.6, 8.9, 11.0];
    let mut past = recorded(runs(machines.into_iter().flat_map(|level| [level; 5])));
    past.iter_mut().for_each(|record| record.job /= 5);
    let verdict = |level| check("", &past, &runs([level; 5])).verdict;
    assert_eq!([12.6, 17.0].map(verdict), [CheckVerdict::Inconclusive, CheckVerdict::Slower]);
}

#[test]
fn only_runs_of_the_same_device_or_key_are_compared() {
    let on = |device: &str, level: f64| {
        let mut one = run("cpu", steady(1, level));
        one.environment.device = Some(device.to_owned());
        one
    };
    let mut past = recorded([on("Phone", 20.0), on("Desk", 10.0)]);
    assert_eq!(check("", &past, &[on("Phone", 20.0)]).verdict, CheckVerdict::SameOrFaster);
    let other = check("", &past, &[on("Tablet", 30.0)]);
    assert!(other.ok && other.not_judged.unwrap().to_string().starts_with("not comparable"));
    let mixed = check("", &past, &[on("Tablet", 30.0), on("Tablet", 30.0), on("Desk", 20.0)]);
    assert!(!mixed.ok && mixed.warnings[0].contains("left out 2 new runs"));

    past.iter_mut().zip(["old", "lab"]).for_each(|(record, key)| record.key = Some(key.to_owned()));
    assert_eq!(check("key: lab", &past, &[on("Tablet", 30.0)]).verdict, CheckVerdict::Slower);
    assert!(check("key: new", &past, &[on("Desk", 30.0)]).not_judged.is_some());
}

#[test]
fn a_vanished_metric_is_reported_until_the_history_loses_it_too() {
    let mut past = history(&[(10.0, 3)]);
    past[1].run.metrics.extend(run("gpu", vec![1.0]).metrics);
    let missing = |past| check("", past, &runs([10.0])).missing;
    assert_eq!((missing(&past[..2]), missing(&past)), (vec!["gpu".to_owned()], vec![]));
}

#[test]
fn a_slow_base_excuses_only_its_own_level() {
    let verdict = |past: &[Recorded], level| check("", past, &runs([level; 5])).verdict;
    let mut past = history(&[(10.0, 8), (20.0, 1)]);
    let inherited = check("", &past, &runs([20.0; 5]));
    assert!(inherited.metrics["cpu"].why.contains("2 more runs of the default branch"));
    assert_eq!(verdict(&past, 27.0), CheckVerdict::Slower);

    // A retry of that job was as quick as ever.
    past.push(Recorded { job: 8, ..history(&[(10.0, 1)]).remove(0) });
    assert_eq!(verdict(&past, 15.0), CheckVerdict::Slower);
}

#[test]
fn undoing_a_fresh_gain_is_not_called_the_same() {
    let mut past = history(&[(20.0, 24), (10.0, 3)]);
    past.iter_mut().for_each(|record| record.job /= 3);
    let undone = check("", &past, &runs([20.0; 3]));
    assert_eq!(undone.verdict, CheckVerdict::Inconclusive);
    assert!(undone.metrics["cpu"].why.contains("were far better"));
    assert_eq!(check("", &past, &runs([10.0; 3])).verdict, CheckVerdict::SameOrFaster);
}

#[test]
fn a_derived_frame_rate_follows_an_accepted_frame_time() {
    let at = |level: f64, seed| {
        let rows: String = steady(seed, level).iter().map(|ms| format!("{ms},60\n")).collect();
        let table = format!("frame_ms,fps\n{rows}");
        crate::input::samples::read(table.as_bytes(), &Default::default()).unwrap().runs.remove(0)
    };
    let accept = "accept: [{ metric: frame_ms, up_to: 19, reason: Fog }]";
    let mut past = recorded((0..8).map(|seed| at(if seed < 7 { 10.0 } else { 14.0 }, seed)));
    assert!(check("", &past[..7], &[at(14.0, 9)]).metrics["fps"].fails());
    assert!(check(accept, &past[..7], &[at(14.0, 9)]).ok);
    past[7].accepted = vec![("frame_ms".to_owned(), 19.0)];
    assert_eq!(check(accept, &past, &[at(14.0, 9)]).verdict, CheckVerdict::SameOrFaster);
}
