//! Metrics that changed their name, as all of a test's do when the test is renamed.
//!
//! A check's `renamed` setting joins the two histories for good. Without it, a metric that appears
//! just as another vanishes is compared with that one, on a guess that can warn but never fail.

use std::collections::{BTreeMap, BTreeSet};

use super::runs::{CheckRuns, metric_names};
use crate::gates::perf::names::last_part;
use crate::gates::perf::settings::Settings;

/// Two names with different last parts must be this alike, from 0 to 1, to be taken for one.
const LEAST_SIMILARITY: f64 = 0.5;
/// Past this many pairs of a new and a vanished name, nothing is guessed. That bounds the work.
const MAX_CANDIDATES: usize = 40_000;

/// The names that `renamed` says the metric had before, the latest first. An entry may name a
/// whole metric, or the test before its `/`.
pub fn configured_former_names(settings: &Settings, name: &str) -> Vec<String> {
    let renamed = &settings.check.renamed;
    let former = |name: &String| {
        renamed.iter().find_map(|(old, new)| {
            let rest = name
                .strip_prefix(new.as_str())
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(format!("{old}{rest}"))
        })
    };
    // The config may rename A to B and B to A, so the chain is cut at the number of entries.
    std::iter::successors(Some(name.to_owned()), former).skip(1).take(renamed.len()).collect()
}

/// For each metric that the history has never had, the vanished metric that it most resembles.
pub fn guess<'a>(settings: &Settings, runs: &CheckRuns<'a>) -> BTreeMap<&'a str, String> {
    let mut vanished = metric_names(runs.latest_base_job());
    let mut appeared = Vec::new();
    for name in metric_names(&runs.new) {
        let mut names = configured_former_names(settings, name);
        names.push(name.to_owned());
        let is_known = |name: &String| runs.base.iter().any(|it| it.run.metrics.contains_key(name));
        appeared.extend((settings.wants(name) && !names.iter().any(is_known)).then_some(name));
        for name in &names {
            vanished.remove(name.as_str());
        }
    }
    vanished.retain(|name| !settings.is_auxiliary(name));
    if appeared.len() * vanished.len() > MAX_CANDIDATES {
        return BTreeMap::new();
    }
    let pairs = appeared.iter().flat_map(|&new| vanished.iter().map(move |&old| (old, new)));
    let mut candidates: Vec<(f64, &str, &str)> =
        pairs.filter_map(|(old, new)| Some((similarity(old, new)?, old, new))).collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut guesses = BTreeMap::new();
    for (_, old, new) in candidates {
        if !guesses.contains_key(new) && vanished.remove(old) {
            guesses.insert(new, old.to_owned());
        }
    }
    guesses
}

/// How alike two names are, from 0 to 1. `None` unless they could be one metric: the same sample
/// group under another test, or a similarly named group of the same test.
fn similarity(old: &str, new: &str) -> Option<f64> {
    let score = strsim::normalized_levenshtein(&old.to_lowercase(), &new.to_lowercase());
    let is_same_group = last_part(old) == last_part(new);
    let is_same_test = old.strip_suffix(last_part(old)) == new.strip_suffix(last_part(new));
    let are_groups_alike =
        strsim::normalized_levenshtein(last_part(old), last_part(new)) >= LEAST_SIMILARITY;
    (is_same_group || (is_same_test && are_groups_alike)).then_some(score)
}

/// The `guesses` as old and new names for `renamed`. A renamed test needs only one entry.
pub fn as_config(guesses: &BTreeMap<&str, String>) -> Vec<(String, String)> {
    let entry = |(new, old): (&&str, &String)| match (old.rsplit_once('/'), new.rsplit_once('/')) {
        (Some((old_test, old_group)), Some((new_test, new_group))) if old_group == new_group => {
            (old_test.to_owned(), new_test.to_owned())
        }
        _ => (old.clone(), (*new).to_owned()),
    };
    Vec::from_iter(guesses.iter().map(entry).collect::<BTreeSet<(String, String)>>())
}
