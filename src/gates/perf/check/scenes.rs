//! `split: file`, which makes each sample file's name a scene of its own.
//!
//! Without it, all of a check's files are runs of one scenario. Teams often point a check at one
//! file for each scene instead. One scene that triples then looks like an outlying run.

use std::collections::{BTreeMap, BTreeSet};

use super::runs::{CheckRuns, metric_names};
use super::{conclude, judge_scenario, markers};
use crate::gates::perf::metric::Metric;
use crate::gates::perf::metric::samples::SourcedRun;
use crate::gates::perf::not_judged::NotJudged;
use crate::gates::perf::report::CheckReport;
use crate::gates::perf::settings::Settings;
use crate::history::comparable::scene_of;

/// Files look like different scenes if the figure of one is this many times that of another.
const SCENE_FACTOR: f64 = 1.3;

/// One scene's settings and runs.
pub struct Scene<'a> {
    pub name: &'a str,
    pub settings: Settings,
    pub runs: CheckRuns<'a>,
}

/// The scenes of the new runs and of the baseline's latest job.
pub fn split<'a>(settings: &Settings, all: &CheckRuns<'a>) -> Vec<Scene<'a>> {
    let names: BTreeSet<&str> =
        all.new.iter().chain(all.latest_base_job()).map(|run| scene_of(run.source)).collect();
    let scene = |name: &'a str| {
        let own = |runs: &[SourcedRun<'a>]| {
            runs.iter().filter(|run| scene_of(run.source) == name).copied().collect()
        };
        let runs = CheckRuns { base: own(&all.base), new: own(&all.new), origin: all.origin };
        Some(Scene { name, settings: settings_for(settings, name, &names)?, runs })
    };
    names.iter().copied().filter_map(scene).collect()
}

/// The check's settings without what they say of other scenes. `None` if they choose only
/// metrics of other scenes.
fn settings_for(check: &Settings, scene: &str, all_scenes: &BTreeSet<&str>) -> Option<Settings> {
    let applies = |metric: &str| {
        metric
            .split_once('/')
            .is_none_or(|(first, _)| first == scene || !all_scenes.contains(first))
    };
    let mut own = Settings {
        scene: Some(scene.to_owned()),
        checks: check.checks * all_scenes.len(),
        ..check.clone()
    };
    own.listed.retain(|name| applies(name));
    own.required.retain(|name| applies(name));
    own.check.metrics.retain(|name, _| applies(name));
    own.check.accept =
        check.check.accept.iter().flat_map(|entry| entry.one_for_each_metric()).collect();
    own.check.accept.retain(|entry| applies(&entry.metric));
    (check.listed.is_empty() || !own.listed.is_empty()).then_some(own)
}

/// Judges each scene by itself, and joins the reports. A metric is then named `SCENE/METRIC`.
pub fn judge_each(settings: &Settings, all: CheckRuns) -> CheckReport {
    let mut whole = CheckReport { name: settings.check.name.to_string(), ..CheckReport::default() };
    let mut reports: Vec<(&str, CheckReport)> = Vec::new();
    for Scene { name, settings, runs } in split(settings, &all) {
        if runs.new.is_empty() {
            let vanished =
                metric_names(runs.latest_base_job()).into_iter().filter(|it| settings.wants(it));
            whole.missing.extend(vanished.map(|metric| format!("{name}/{metric}")));
        } else {
            reports.push((name, judge_scenario(&settings, runs)));
        }
    }
    whole.notes = joined(&reports, |report| &report.notes);
    whole.warnings = joined(&reports, |report| &report.warnings);
    if reports.iter().all(|(_, report)| report.not_judged.is_some()) {
        whole.not_judged =
            reports.iter_mut().filter_map(|(_, it)| it.not_judged.take()).reduce(|first, _| first);
    }
    for (scene, report) in reports {
        add_scene(&mut whole, scene, report);
    }
    markers::sort(&mut whole.markers);
    conclude(settings, &mut whole);
    whole
}

fn add_scene(whole: &mut CheckReport, scene: &str, report: CheckReport) {
    let prefix = format!("{scene}/");
    let in_scene = |name: &str| format!("{prefix}{}", name.strip_prefix(&prefix).unwrap_or(name));
    for (name, mut row) in report.metrics {
        row.derived_from = row.derived_from.as_deref().map(in_scene);
        whole.metrics.insert(format!("{prefix}{name}"), row);
    }
    whole.missing.extend(report.missing.iter().map(|name| in_scene(name)));
    for mut marker in report.markers {
        marker.name.insert_str(0, &prefix);
        whole.markers.push(marker);
    }
    let unjudged = report.not_judged.into_iter().chain(report.partly_judged);
    whole
        .partly_judged
        .extend(unjudged.map(|why| NotJudged::InScene(scene.to_owned(), Box::new(why))));
    whole.implausible.extend(report.implausible);
    whole.key = whole.key.take().or(report.key);
}

/// The scenes' remarks. One that every scene has is given once, and the others name their scene.
fn joined(
    reports: &[(&str, CheckReport)],
    remarks: fn(&CheckReport) -> &Vec<String>,
) -> Vec<String> {
    let mut scenes_with: BTreeMap<&String, usize> = BTreeMap::new();
    for remark in reports.iter().flat_map(|(_, report)| remarks(report)) {
        *scenes_with.entry(remark).or_default() += 1;
    }
    let mut joined = Vec::new();
    for (index, (scene, report)) in reports.iter().enumerate() {
        for remark in remarks(report) {
            match scenes_with[remark] >= reports.len() {
                true => joined.extend((index == 0).then(|| remark.clone())),
                false => joined.push(format!("{scene}: {remark}")),
            }
        }
    }
    joined
}

pub fn names_of(runs: &[SourcedRun]) -> Vec<String> {
    let names: BTreeSet<&str> = runs.iter().map(|run| scene_of(run.source)).collect();
    names.into_iter().map(str::to_owned).collect()
}

/// Whether the new files differ too much to be runs of one scenario, and their names suggest why.
///
/// `run1` and `run2` are usually repeats, and `menu` and `boss` are not. Numbered files count as
/// scenes only if the same file was also the odd one in the baseline's latest job.
pub fn files_look_like_scenes(runs: &CheckRuns, metrics: &[&Metric]) -> bool {
    let names = names_of(&runs.new);
    let words: BTreeSet<String> =
        names.iter().map(|name| name.replace(|it: char| it.is_ascii_digit(), "")).collect();
    let differs = |metric: &&Metric| {
        let (new, before) = (metric.new_figures_by_file(), metric.latest_figures_by_file());
        let worst = outlying_scene(&new);
        metric.rule.depends_on_speed
            && worst.is_some()
            && (words.len() > 1 || worst == outlying_scene(&before))
    };
    names.len() > 1 && metrics.iter().any(differs)
}

/// The scene of the file with the highest figure, if that is `SCENE_FACTOR` times another's.
fn outlying_scene<'a>(figures: &[(&'a str, f64)]) -> Option<&'a str> {
    let (file, highest) = figures.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    figures.iter().any(|(_, figure)| *highest > SCENE_FACTOR * figure).then(|| scene_of(file))
}
