//! Hitches, and frames that are locked to vsync.

use super::super::Verdict;
use super::shapes::{compare, report, spiked};
use super::{remarks, steady};
use crate::stats::noise_model::{Noise, QUIET};

#[test]
fn vsync_does_not_turn_a_few_more_missed_frames_into_a_doubling() {
    let mut noise = Noise::new(5);
    let mut frames = |missed: f64| -> Vec<f64> {
        (0..600).map(|_| if noise.uniform() < missed { 33.33 } else { 16.67 }).collect()
    };
    for trial in 0..60 {
        let base: Vec<Vec<f64>> = (0..[1, 3, 10][trial % 3]).map(|_| frames(0.045)).collect();
        assert!(report("", "frame_ms", &base, &[frames(0.045)]).ok, "{trial}");
    }
    let base: Vec<Vec<f64>> = (0..3).map(|_| frames(0.002)).collect();
    assert_eq!(compare("frame_ms", &base, &[frames(0.2)]).verdict, Verdict::Slower);
    assert_eq!(
        report("", "frame_ms", &base, &[spiked(frames(0.002), 28, 33.33)]).metrics["hitch_rate"]
            .verdict,
        Verdict::Slower
    );
}

#[test]
fn hitches_fail_although_the_percentile_does_not_move() {
    let mut noise = Noise::new(6);
    let mut stalled = noise.run_at(QUIET, 0.0, 1.0);
    stalled[900..954].fill(100.0);
    for new in [spiked(steady(20, 12.0), 33, 100.0), stalled] {
        for count in [1, 2, 10] {
            let base: Vec<Vec<f64>> = (0..count).map(|_| noise.run(QUIET, 1.0)).collect();
            let found = report("", "frame_ms", &base, std::slice::from_ref(&new));
            assert_ne!(found.metrics["frame_ms"].verdict, Verdict::Slower);
            assert_eq!(
                (found.metrics["hitch_rate"].verdict, found.ok),
                (Verdict::Slower, false),
                "{count}"
            );
            assert!(report("hitches: false", "frame_ms", &base, std::slice::from_ref(&new)).ok);
        }
    }
}

#[test]
fn what_is_not_more_hitching_passes() {
    let hitches = |base: Vec<f64>, new: Vec<f64>| {
        report("", "frame_ms", &[base], &[new]).metrics["hitch_rate"].verdict
    };
    let calm = || steady(1, 12.0);
    assert_eq!(hitches(calm(), spiked(calm(), 600, 200.0)), Verdict::Same);
    assert_eq!(hitches(spiked(calm(), 33, 100.0), spiked(calm(), 30, 100.0)), Verdict::Same);
    assert_eq!(hitches(calm(), steady(1, 40.0)), Verdict::Same);
    assert_eq!(hitches(spiked(steady(1, 20.0), 33, 30.0), spiked(calm(), 33, 30.0)), Verdict::Same);
    assert_eq!(hitches(spiked(calm(), 25, 25.5), spiked(calm(), 25, 26.5)), Verdict::Inconclusive);
}

#[test]
fn one_stretch_of_mildly_long_frames_is_not_a_failure() {
    let mut busy = steady(9, 12.0);
    busy[200..225].fill(35.0);
    let base: Vec<Vec<f64>> = (0..10).map(|seed| steady(seed, 12.0)).collect();
    assert!(report("", "frame_ms", &base, &[busy]).ok);
}

/// 1,800 frames at 60 Hz, of which the share `missed` take two refreshes.
fn under_vsync(noise: &mut Noise, missed: f64) -> Vec<f64> {
    let mut frame =
        |_| (if noise.uniform() < missed { 33.33 } else { 16.67 }) + 0.05 * noise.normal();
    (0..1800).map(&mut frame).collect()
}

#[test]
fn the_typical_frame_shows_what_the_percentile_hides() {
    let mut noise = Noise::new(7);
    let base: Vec<Vec<f64>> = (0..5).map(|_| under_vsync(&mut noise, 0.08)).collect();
    for missed in [0.45, 1.0] {
        let found = report("", "frame_ms", &base, &[under_vsync(&mut noise, missed)]);
        let verdicts = ["frame_ms", "typical_frame_ms"].map(|name| found.metrics[name].verdict);
        assert_eq!(verdicts, [Verdict::Same, Verdict::Slower], "{missed}");
    }
    let unchanged = report("", "frame_ms", &base, &[under_vsync(&mut noise, 0.08)]);
    assert!(unchanged.ok && !unchanged.metrics.contains_key("typical_frame_ms"));

    let with_heavy_phase =
        |seed, light| [steady(seed, light), steady(seed, 30.0)[..150].to_vec()].concat();
    for count in [1, 5] {
        let base: Vec<Vec<f64>> = (0..count).map(|seed| with_heavy_phase(seed, 8.0)).collect();
        assert!(
            report("", "frame_ms", &base, &[with_heavy_phase(9, 11.5)]).metrics["typical_frame_ms"]
                .fails()
        );
    }
}

#[test]
fn a_unity_test_has_its_own_hitch_rate_and_the_general_budget() {
    let (base, new) = ([steady(1, 12.0)], [spiked(steady(2, 12.0), 33, 100.0)]);
    let found =
        report("metrics: { hitch_rate: { budget: 1 } }", "Crowd.Walk/FrameTime", &base, &new);
    let hitches = &found.metrics["Crowd.Walk/hitch_rate"];
    assert!(hitches.verdict == Verdict::Slower && hitches.is_over_budget());
    assert_eq!(found.partly_judged, []);
}

#[test]
fn a_budget_for_hitches_is_judged_or_the_report_says_why_not() {
    let budget = "metrics: { hitch_rate: { budget: 1 } }";
    let hitchy = spiked(steady(2, 9.0), 25, 80.0);
    let base = [steady(1, 9.0)[..50].to_vec(), steady(3, 9.0)];
    assert!(
        report(budget, "frame_ms", &base, std::slice::from_ref(&hitchy)).metrics["hitch_rate"]
            .is_over_budget()
    );

    let short = report(budget, "frame_ms", &base[..1], &[hitchy[..50].to_vec()]);
    assert!(remarks(&short).contains("not checked, because no new run has 100 frame times"));
    let off = report(&format!("{budget}, hitches: false"), "frame_ms", &base, &[hitchy]);
    assert!(remarks(&off).contains("not checked, because hitches are switched off"));
}

#[test]
fn rare_allocations_that_stay_rare_are_the_same() {
    let mut noise = Noise::new(8);
    let mut allocating = |share: f64| -> Vec<f64> {
        (0..600).map(|_| if noise.uniform() < share { 4096.0 } else { 0.0 }).collect()
    };
    let base: Vec<Vec<f64>> = (0..10).map(|_| allocating(0.03)).collect();
    let same =
        (0..20).filter(|_| compare("gc", &base, &[allocating(0.03)]).verdict == Verdict::Same);
    assert!(same.count() >= 19);
    assert_eq!(compare("gc", &base, &[allocating(0.3)]).verdict, Verdict::Slower);
}
