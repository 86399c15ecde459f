//! Captures that are broken, of several scenes, of another build, or under another name.

use super::super::{CheckReport, CheckVerdict, Evidence, Verdict, judge};
use super::shapes::report;
use super::{Recorded, check, check_on_branch, recorded, remarks, run, run_at, settings, steady};
use crate::input::samples::Run;

#[test]
fn a_broken_capture_never_passes() {
    let base: Vec<Vec<f64>> = (0..5).map(|seed| steady(seed, 10.0)).collect();
    let cases = [
        ("frame_ms", steady(9, 7.0)[..200].to_vec(), "much shorter"),
        ("gc_bytes", steady(9, 10.0)[..3].to_vec(), "much shorter"),
        ("gpu_ms", vec![0.0; 600], "zero or less"),
        ("Menu.Open/Time", vec![-1.0; 600], "zero or less"),
        ("frame_ms", steady(9, 0.010), "seconds instead of milliseconds"),
    ];
    for (metric, broken, warning) in cases {
        for new in [vec![broken.clone()], vec![steady(8, 10.0), broken]] {
            let found = report("", metric, &base, &new);
            assert_eq!(found.metrics[metric].verdict, Verdict::Inconclusive, "{metric}");
            assert!(found.warnings[0].contains(warning), "{:?}", found.warnings);
        }
    }
}

#[test]
fn fewer_frames_in_the_same_time_are_a_slowdown_and_no_crash() {
    let found = report("", "frame_ms", &[steady(1, 10.0)], &[steady(2, 20.0)[..300].to_vec()]);
    assert_eq!((found.verdict, found.warnings), (CheckVerdict::Slower, vec![]));

    let scene = |ms: f64, frames: usize| {
        let mut all = run("boss/frame_ms", steady(1, ms)[..frames].to_vec());
        all.metrics.extend(run("boss/draw_calls", vec![90.0; frames]).metrics);
        all
    };
    assert_eq!(check("", &recorded([scene(10.0, 600)]), &[scene(20.0, 300)]).warnings, [""; 0]);
}

#[test]
fn broken_past_runs_are_no_baseline_until_they_are_the_rule() {
    let short = |seed| run("frame_ms", steady(seed, 5.0)[..200].to_vec());
    let history = |broken: u64| {
        recorded(
            (0..5).map(|seed| run("frame_ms", steady(seed, 10.0))).chain((0..broken).map(short)),
        )
    };
    let found = check("", &history(2), &[run("frame_ms", steady(9, 10.0))]);
    assert_eq!(
        (found.verdict, found.metrics["frame_ms"].runs),
        (CheckVerdict::SameOrFaster, [5, 1])
    );
    assert!(remarks(&found).contains("leaves out 2 recent runs"));
    assert_eq!(check("", &history(3), &[short(9)]).verdict, CheckVerdict::SameOrFaster);
}

#[test]
fn a_metric_that_most_new_runs_lack_is_no_clean_pass() {
    let (both, one) = (run_at(1, &[("cpu", 5.0), ("gpu", 5.0)]), run_at(2, &[("cpu", 5.0)]));
    let new = [both.clone(), one.clone(), one];
    let found = check("", &recorded(vec![both; 3]), &new);
    assert_eq!(
        ["cpu", "gpu"].map(|name| found.metrics[name].verdict),
        [Verdict::Same, Verdict::Inconclusive]
    );
    // Files that each have their own metrics are normal.
    assert_eq!(check("", &recorded(new.clone()), &new).warnings, [""; 0]);
}

const SCENES: [&str; 4] =
    ["perf/menu.json", "perf/forest.json", "perf/town.json", "perf/boss.json"];

/// Judges one file for each of the first scenes, at these `levels`, against four jobs at 8 ms.
fn judge_scenes(keys: &str, levels: &[f64]) -> CheckReport {
    let mut past = recorded((0..16).map(|seed| run_at(seed, &[("frame_ms", 8.0)])));
    for record in &mut past {
        (record.source, record.job) = (SCENES[record.job as usize % 4].to_owned(), record.job / 4);
    }
    let new: Vec<Run> = levels.iter().map(|&level| run_at(99, &[("frame_ms", level)])).collect();
    let sources = SCENES.map(str::to_owned);
    judge(
        &settings(keys),
        Evidence::History { past: &past, new: &new, sources: &sources, is_proposed: true },
    )
}

#[test]
fn split_judges_each_scene_and_is_suggested_where_it_is_lacking() {
    let levels = [8.0, 8.0, 8.0, 24.0];
    let unsplit = judge_scenes("", &levels);
    assert_eq!(unsplit.verdict, CheckVerdict::Inconclusive);
    assert!(
        remarks(&unsplit).contains("perf/boss.json")
            && remarks(&unsplit).contains("set `split: file`")
    );

    let split = judge_scenes("split: file", &levels);
    let failed: Vec<&String> =
        split.metrics.iter().filter(|it| it.1.fails()).map(|it| it.0).collect();
    assert_eq!((failed, split.warnings.len()), (vec![&"boss/frame_ms".to_owned()], 0));
    assert_eq!(judge_scenes("split: file", &levels[..3]).missing, ["boss/frame_ms"]);
}

#[test]
fn a_split_check_takes_settings_for_all_scenes_or_for_one() {
    let levels = [8.0, 8.0, 8.0, 24.0];
    let accepted = judge_scenes(
        "split: file, accept: [{ metric: boss/frame_ms, up_to: 27, reason: Fog }]",
        &levels,
    );
    assert!(accepted.ok && accepted.warnings.is_empty(), "{accepted:?}");
    let budgets = judge_scenes(
        "split: file, metrics: { frame_ms: { budget: 30 }, menu/frame_ms: { budget: 5 } }",
        &[8.0; 4],
    );
    let is_over =
        ["menu/frame_ms", "town/frame_ms"].map(|name| budgets.metrics[name].is_over_budget());
    assert_eq!(
        (is_over, budgets.missing.len(), budgets.partly_judged.len()),
        ([true, false], 0, 0)
    );
}

fn built_with(version: &str, backend: &str, level: f64) -> Run {
    let mut run = run_at(level as u64, &[("frame_ms", level)]);
    run.environment.unity_version = Some(version.to_owned());
    run.environment.scripting_backend = Some(backend.to_owned());
    run
}

#[test]
fn a_unity_upgrade_is_compared_and_named_until_it_is_a_step() {
    let upgraded = [built_with("6000.0.1", "Mono", 20.0)];
    let history = |since: usize| -> Vec<Recorded> {
        recorded(
            [vec![built_with("2022.3.1", "Mono", 10.0); 5], vec![upgraded[0].clone(); since]]
                .concat(),
        )
    };
    for since in [0, 1] {
        let found = check_on_branch("", &history(since), &upgraded);
        assert!(
            !found.ok
                && remarks(&found).contains("Unity version changed from 2022.3.1 to 6000.0.1")
        );
    }
    assert_eq!(check("", &history(4), &upgraded).metrics["frame_ms"].open_regressions.len(), 1);
}

#[test]
fn builds_that_are_measured_side_by_side_keep_their_own_baselines() {
    let (mono, il2cpp) = (built_with("6000", "Mono", 20.0), built_with("6000", "IL2CPP", 10.0));
    let past =
        recorded((0..12).map(|job| if job % 2 == 0 { mono.clone() } else { il2cpp.clone() }));
    assert!(check("", &past, &[mono]).ok);
    assert!(!check("", &past, &[built_with("6000", "IL2CPP", 20.0)]).ok);
}

#[test]
fn a_new_test_version_starts_afresh_and_says_so() {
    let version = |version: &str, level| {
        let mut run = run_at(1, &[("Crowd.Spawn/Time", level)]);
        run.metrics.values_mut().for_each(|series| series.version = Some(version.to_owned()));
        run
    };
    let mut past = recorded([run_at(1, &[("Crowd.Spawn/Time", 5.0)]), version("1", 5.0)]);
    assert_eq!(check("", &past, &[version("1", 5.0)]).metrics["Crowd.Spawn/Time"].runs, [2, 1]);
    let afresh = check("", &past, &[version("2", 10.0)]);
    assert!(afresh.ok && afresh.not_judged.unwrap().to_string().contains("is now 2"));
    past.push(Recorded { run: version("2", 10.0), job: 2, ..Recorded::default() });
    assert_eq!(check("", &past, &[version("2", 10.0)]).metrics["Crowd.Spawn/Time"].runs, [1, 1]);
}

#[test]
fn a_renamed_test_is_pointed_out_and_fails_once_the_config_confirms_it() {
    let past = recorded(
        (0..5).map(|seed| run_at(seed, &[("Crowd.Spawn/Time", 5.0), ("Menu.Open/Time", 1.0)])),
    );
    let new = [run_at(9, &[("Crowd.SpawnAll/Time", 10.0), ("Menu.Open/Time", 1.0)])];
    let guessed = check("", &past, &new);
    assert_eq!(
        (guessed.ok, guessed.metrics["Crowd.SpawnAll/Time"].verdict),
        (true, Verdict::Inconclusive)
    );
    let setting = "renamed: { Crowd.Spawn: Crowd.SpawnAll }";
    assert!(guessed.warnings[0].contains(setting), "{:?}", guessed.warnings);
    let confirmed = check(setting, &past, &new);
    assert_eq!(
        (confirmed.verdict, confirmed.missing.len(), confirmed.warnings.len()),
        (CheckVerdict::Slower, 0, 0)
    );
}

#[test]
fn a_guessed_rename_does_not_fail_even_if_the_capture_looks_cut_short() {
    // One test was deleted, and an unrelated one with fewer and slower samples was added.
    let past = recorded((0..5).map(|seed| run("Crowd.Spawn/Time", steady(seed, 5.0))));
    let report = check("", &past, &[run_at(9, &[("Boss.Fight/Time", 10.0)])]);
    assert!(remarks(&report).contains("much shorter than usual"), "{}", remarks(&report));
    let verdict = report.metrics["Boss.Fight/Time"].verdict;
    assert_eq!((report.ok, verdict), (true, Verdict::Inconclusive));
}
