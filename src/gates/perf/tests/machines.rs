//! Runners of several speeds, and the control that corrects for them.

use super::super::{CheckReport, CheckVerdict, Verdict};
use super::{Recorded, check, check_on_branch, recorded, remarks, run_at};
use crate::input::samples::Run;
use crate::stats::noise_model::Noise;

/// One job for each of `levels`, with 1% of noise between them.
fn jobs(levels: &[f64]) -> Vec<Recorded> {
    let mut noise = Noise::new(3);
    let job = |(level, seed): (&f64, u64)| {
        run_at(seed, &[("cpu_ms", level * (0.01 * noise.normal()).exp())])
    };
    recorded(levels.iter().zip(0..).map(job))
}

fn at(past: &[Recorded], level: f64) -> CheckReport {
    check("", past, &[run_at(99, &[("cpu_ms", level)])])
}

#[test]
fn a_streak_of_fast_machines_is_no_step() {
    for streak in 2..=4 {
        let past = jobs(
            &[&[10.0, 10.0, 8.0, 10.0, 10.0, 10.0, 8.0, 10.0, 10.0][..], &vec![8.0; streak]]
                .concat(),
        );
        let found = at(&past, 10.0);
        assert_eq!(
            (found.verdict, &found.metrics["cpu_ms"].step),
            (CheckVerdict::SameOrFaster, &None)
        );
    }
}

#[test]
fn a_slow_kind_of_machine_is_a_second_baseline() {
    let past = jobs(&[10.0, 12.0, 10.0, 10.0, 12.0, 10.0, 12.0, 10.0, 10.0, 10.0]);
    let verdicts = [10.0, 12.0, 15.0].map(|level| at(&past, level).verdict);
    assert_eq!(
        verdicts,
        [CheckVerdict::SameOrFaster, CheckVerdict::Inconclusive, CheckVerdict::Slower]
    );
    assert!(at(&past, 12.0).metrics["cpu_ms"].why.contains("Give the check a `control`"));
}

#[test]
fn the_kinds_of_machine_outlast_a_step_in_the_game() {
    let past = jobs(&[10.0, 12.0, 10.0, 10.0, 12.0, 10.0, 10.0, 10.0, 20.0, 20.0, 20.0]);
    assert_eq!([24.0, 30.0].map(|level| at(&past, level).ok), [true, false]);
}

#[test]
fn one_cold_run_does_not_hide_a_slowdown() {
    for place in [0, 5, 9] {
        let mut levels = [10.0; 10];
        levels[place] = 11.3;
        assert_eq!(at(&jobs(&levels), 12.5).verdict, CheckVerdict::Slower, "{place}");
    }
}

#[test]
fn a_slow_job_before_a_step_does_not_blur_it() {
    let past = jobs(&[10.0, 10.0, 10.0, 10.0, 10.0, 12.8, 10.0, 13.0, 13.0, 13.0, 13.0]);
    let found = at(&past, 13.0).metrics["cpu_ms"].clone();
    assert_eq!((found.verdict, found.step.unwrap().commit.as_deref()), (Verdict::Same, Some("c7")));
    assert!((found.levels.base.unwrap() / found.levels.new - 1.0).abs() < 0.02);
}

#[test]
fn runs_of_the_same_processor_are_preferred_and_a_new_one_is_named() {
    let on = |processor: &str, level: f64| {
        let mut run = run_at(level as u64, &[("cpu_ms", level)]);
        run.environment.processor = Some(processor.to_owned());
        run
    };
    let past =
        recorded((0..8).map(|job| if job % 2 == 0 { on("Fast", 10.0) } else { on("Slow", 12.5) }));
    let verdict = |run: Run| check("", &past, &[run]).verdict;
    assert_eq!(
        [on("Fast", 12.5), on("Slow", 12.5)].map(verdict),
        [CheckVerdict::Slower, CheckVerdict::SameOrFaster]
    );
    assert!(
        check("", &past, &[on("Old", 16.0)]).metrics["cpu_ms"].why.contains("this processor (Old)")
    );
}

/// Jobs on machines of three speeds. `cpu_ms` follows the control, and `gpu_ms` does not.
fn controlled(machine: f64, slowdown: f64, seed: u64) -> Run {
    run_at(
        seed,
        &[
            ("cpu_ms", 10.0 * machine * slowdown),
            ("gpu_ms", 6.0 * slowdown),
            ("probe_ms", 2.0 * machine),
        ],
    )
}

#[test]
fn a_control_corrects_only_what_follows_it() {
    let past = recorded((0..9).map(|job| controlled([1.0, 1.2, 0.85][job as usize % 3], 1.0, job)));
    let verdicts = |machine, slowdown| {
        let found = check("control: [probe_ms]", &past, &[controlled(machine, slowdown, 50)]);
        assert!(
            !found.metrics.contains_key("probe_ms") && remarks(&found).contains("is corrected")
        );
        ["cpu_ms", "gpu_ms"].map(|name| found.metrics[name].verdict)
    };
    assert_eq!(verdicts(1.35, 1.0), [Verdict::Same; 2]);
    assert_eq!(verdicts(0.85, 1.25), [Verdict::Slower; 2]);
    assert_eq!(verdicts(1.35, 1.25), [Verdict::Slower; 2]);
}

#[test]
fn a_control_that_has_never_moved_excuses_a_slow_machine_but_proves_nothing() {
    let past = recorded((0..9).map(|job| controlled(1.0, 1.0, job)));
    let found = check("control: [probe_ms]", &past, &[controlled(1.3, 1.0, 50)]);
    assert_eq!((found.ok, found.metrics["cpu_ms"].verdict), (true, Verdict::Inconclusive));
    let lacking = check("control: [typo]", &past, &[controlled(1.3, 1.0, 50)]);
    assert!(!lacking.ok && remarks(&lacking).contains("nothing is corrected"));
}

#[test]
fn times_that_move_together_over_flat_counts_look_like_the_machine() {
    let job = |seed, cpu: f64, gpu: f64, calls: f64| {
        run_at(
            seed,
            &[("cpu_ms", 10.0 * cpu), ("gpu_ms", 6.0 * gpu), ("draw_calls", 500.0 * calls)],
        )
    };
    let past = recorded((0..6).map(|seed| job(seed, 1.0, 1.0, 1.0)));
    let is_hinted =
        |new| remarks(&check_on_branch("", &past, &[new])).contains("looks like a slower machine");
    let cases = [
        job(9, 1.28, 1.27, 1.0),
        job(9, 1.28, 1.0, 1.0),
        job(9, 1.28, 1.27, 1.3),
        job(9, 1.02, 1.02, 1.0),
    ];
    assert_eq!(cases.map(is_hinted), [true, false, false, false]);
}

#[test]
fn a_burst_in_the_latest_job_does_not_excuse_a_slowdown_of_every_frame() {
    let mut past = jobs(&[10.0; 8]);
    past[7].run.metrics.values_mut().for_each(|series| series.values[40..70].fill(13.5));
    assert_eq!(at(&past, 13.0).verdict, CheckVerdict::Slower);
}
