//! What a report adds to "slower": the markers, where it began, and how to accept it.

use super::super::{CheckReport, CheckVerdict, StepStatus, Verdict, trends};
use super::{Recorded, check, check_on_branch, recorded, run, run_at, settings};
use crate::input::samples::Run;
use crate::stats::noise_model::{Noise, SHARED};

#[test]
fn markers_are_ranked_and_never_judged() {
    let with = |seed, frame, ai, physics| {
        run_at(
            seed,
            &[("frame_ms", frame), ("marker/AI.Update", ai), ("marker/Physics/Step", physics)],
        )
    };
    let past = recorded((0..5).map(|seed| with(seed, 10.0, 1.0, 0.1)));
    let found = check("markers: ['marker/*']", &past, &[with(9, 13.1, 3.9, 0.3)]);
    let ranked: Vec<&str> = found.markers.iter().map(|marker| marker.name.as_str()).collect();
    assert_eq!(ranked, ["marker/AI.Update", "marker/Physics/Step"]);
    let sentence = found.metrics["frame_ms"].markers_sentence().unwrap();
    assert!(
        sentence.starts_with("+3.3")
            && sentence.contains("ms in all. The marker that rose most: AI.Update +2.")
            && !sentence.contains("Physics"),
        "{sentence}"
    );
    assert!(check("markers: ['marker/*']", &past, &[with(9, 10.0, 1.0, 5.0)]).ok);
}

#[test]
fn nested_markers_are_not_told_as_parts_of_the_total() {
    let with = |seed, added: f64| {
        let levels = [("frame_ms", 10.0), ("marker/PlayerLoop", 8.0), ("marker/Update", 2.0)];
        run_at(seed, &levels.map(|(name, level)| (name, level + added)))
    };
    let past = recorded((0..5).map(|seed| with(seed, 0.0)));
    let found = check("markers: ['marker/*']", &past, &[with(9, 4.0)]);
    let sentence = found.metrics["frame_ms"].markers_sentence().unwrap();
    assert!(sentence.contains("which may include one another: "), "{sentence}");
}

#[test]
fn a_scene_is_explained_by_its_own_markers() {
    let with = |seed, added: f64| {
        run_at(
            seed,
            &[
                ("boss/frame_ms", 10.0 + added),
                ("marker/boss/AI", 1.0 + added),
                ("marker/menu/UI", 1.0 + 2.0 * added),
            ],
        )
    };
    let found = check(
        "markers: ['marker/*']",
        &recorded((0..5).map(|seed| with(seed, 0.0))),
        &[with(9, 3.0)],
    );
    let causes: Vec<&str> =
        found.metrics["boss/frame_ms"].explained_by.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(causes, ["marker/boss/AI"]);
}

#[test]
fn five_hundred_markers_change_no_verdict() {
    let mut noise = Noise::new(2);
    let mut markers = Run::default();
    for index in 0..500 {
        markers.metrics.extend(run(&format!("marker/m{index}"), vec![noise.uniform(); 2]).metrics);
    }
    let with_markers = |mut run: Run, noise: &mut Noise| {
        run.metrics.extend(markers.metrics.clone());
        run.metrics
            .values_mut()
            .skip(1)
            .for_each(|marker| marker.values[0] *= 1.0 + noise.uniform());
        run
    };
    for factor in [1.0, 1.2, 1.3, 1.5] {
        let runs = [1.0, 1.0, 1.0, factor].map(|factor| run("frame_ms", noise.run(SHARED, factor)));
        let plain = check("", &recorded(runs[..3].to_vec()), &runs[3..]);
        let runs = runs.map(|run| with_markers(run, &mut noise));
        let mut marked = check("markers: ['marker/*']", &recorded(runs[..3].to_vec()), &runs[3..]);
        marked.metrics.values_mut().for_each(|row| row.explained_by.clear());
        assert_eq!((marked.metrics, marked.markers.len()), (plain.metrics, 500));
    }
}

/// So many jobs at each level.
fn history(stretches: &[(f64, usize)]) -> Vec<Recorded> {
    let levels = stretches.iter().flat_map(|&(level, count)| vec![level; count]);
    recorded(levels.zip(0..).map(|(level, seed)| run_at(seed, &[("frame_ms", level)])))
}

fn at(level: f64) -> [Run; 1] {
    [run_at(99, &[("frame_ms", level)])]
}

fn open_regressions(report: &CheckReport) -> usize {
    report.metrics.values().map(|row| row.open_regressions.len()).sum()
}

#[test]
fn a_slowdown_of_the_default_branch_is_traced_to_the_last_good_job() {
    let range = |slow_jobs| {
        let found = check_on_branch("", &history(&[(10.0, 6), (14.0, slow_jobs)]), &at(14.0));
        let row = &found.metrics["frame_ms"];
        let shift = row.onset.iter().chain(&row.open_regressions).next().unwrap().clone();
        (row.verdict, shift.last_good.unwrap(), shift.commit)
    };
    let first_slow = Some("c6".to_owned());
    assert_eq!(range(0), (Verdict::Slower, "c5".to_owned(), None));
    assert_eq!(range(1), (Verdict::Slower, "c5".to_owned(), first_slow.clone()));
    assert_eq!(range(2), (Verdict::Same, "c5".to_owned(), first_slow.clone()));
    assert_eq!(range(40), (Verdict::Same, "c5".to_owned(), first_slow));
}

#[test]
fn a_regression_is_open_until_it_is_fixed_or_accepted() {
    let mut past = history(&[(10.0, 6), (14.0, 6)]);
    let open = check("", &past, &at(14.0));
    assert_eq!((open.ok, open_regressions(&open)), (true, 1));
    assert_eq!(open_regressions(&check_on_branch("", &past, &at(10.0))), 0);
    assert_eq!(
        open_regressions(&check("", &history(&[(10.0, 6), (14.0, 6), (12.0, 4)]), &at(12.0))),
        1
    );
    let fixed = trends(&settings(""), &history(&[(10.0, 6), (14.0, 6), (10.0, 4)]));
    let statuses: Vec<StepStatus> =
        fixed.iter().flat_map(|it| &it.steps).map(|step| step.status).collect();
    assert_eq!(statuses, [StepStatus::Fixed, StepStatus::Gain]);

    let accept = format!("accept: [{}]", open.accept_entry.unwrap().trim_start_matches("- "));
    let accepted = check_on_branch(&accept, &past, &at(14.0));
    let entry = accepted.metrics["frame_ms"].accepted.clone().unwrap();
    assert_eq!(open_regressions(&accepted), 0);
    // Once the default branch has used the entry, it can be deleted.
    past[11].accepted = vec![(entry.metric, entry.up_to)];
    assert_eq!(open_regressions(&check("", &past, &at(14.0))), 0);
}

#[test]
fn the_one_printed_entry_accepts_every_slower_metric() {
    let job = |seed, factor: f64| {
        run_at(
            seed,
            &[
                ("frame_ms", 10.0 * factor),
                ("Crowd.Spawn(1, \"a\")/Time", 0.02 * factor),
                ("fps", 90.0 / factor),
            ],
        )
    };
    let past = recorded((0..6).map(|seed| job(seed, 1.0)));
    let entry = check("", &past, &[job(9, 1.5)]).accept_entry.unwrap();
    assert!(entry.starts_with("- { metric: frame_ms, up_to: 17.4, also: {"), "{entry}");
    let accept = format!("accept: [{}]", entry.trim_start_matches("- "));
    let verdicts = [1.55, 2.0].map(|factor| check(&accept, &past, &[job(10, factor)]).verdict);
    assert_eq!(verdicts, [CheckVerdict::SameOrFaster, CheckVerdict::Slower]);
}

#[test]
fn advice_never_asks_for_more_than_a_few_runs() {
    let mut noise = Noise::new(4);
    let mut job = |level: f64| run_at(1, &[("cpu", level * (0.08 * noise.normal()).exp())]);
    let past = recorded((0..10).map(|_| job(10.0)));
    let rows: Vec<_> =
        (0..30).map(|_| check("", &past, &[job(11.0)]).metrics["cpu"].clone()).collect();
    assert!(rows.iter().filter_map(|row| row.more_runs).all(|[base, new]| base + new <= 10));
    assert!(rows.iter().any(|row| row.more_runs.is_none() && row.why.contains("use `measure`")));
}

#[test]
fn a_size_that_repeats_exactly_needs_no_margin_for_noise() {
    let sizes = |bytes: f64| run("bundle_bytes", vec![bytes]);
    let past = recorded([sizes(1000.0), sizes(1000.0)]);
    let verdicts = [1100.0, 1101.0].map(|bytes| check("", &past, &[sizes(bytes)]).verdict);
    assert_eq!(verdicts, [CheckVerdict::SameOrFaster, CheckVerdict::Slower]);
}
