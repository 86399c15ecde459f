//! Hitches, and frames that are locked to vsync.

use super::super::Verdict;
use super::shapes::{compare, report, spiked};
use super::steady;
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
