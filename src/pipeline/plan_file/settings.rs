//! The settings that decide what a plan selects, as `plan.json` records them.
//!
//! Suppose that the select job misses the config. Its plan then lacks what `affected.rules` would
//! have added, and a report job that trusted it would pass with those tests never run. So the plan
//! names the settings that it was made with, and `ci` compares them with its own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::{Config, DefaultBranch, Granularity, TestMode};
use crate::files::Glob;

const GRANULARITY: &str = "affected.granularity";

/// Each setting's value, by its key in the config.
#[derive(Debug, Serialize, Deserialize)]
pub struct SelectionSettings(BTreeMap<String, Value>);

impl SelectionSettings {
    pub fn of(config: &Config) -> Self {
        let affected = &config.affected;
        let rules = affected.rules.iter();
        let rules = rules.map(|rule| json!({ "paths": globs(&rule.paths), "select": rule.select }));
        let granularity = match affected.granularity {
            Granularity::Assembly => "assembly",
            Granularity::Fixture => "fixture",
        };
        let default_branch = match affected.default_branch {
            DefaultBranch::All => "all",
            DefaultBranch::Affected => "affected",
        };
        let modes = [("EditMode", TestMode::EditMode), ("PlayMode", TestMode::PlayMode)];
        let modes = modes.into_iter().filter(|(_, mode)| config.tests.modes.contains(mode));
        let mut settings = vec![
            (GRANULARITY.to_owned(), json!(granularity)),
            ("affected.default_branch".to_owned(), json!(default_branch)),
            ("affected.audit".to_owned(), json!(affected.audit)),
            ("affected.ignore".to_owned(), globs(&affected.ignore)),
            ("affected.run_all".to_owned(), globs(&affected.run_all)),
            ("affected.rules".to_owned(), rules.collect()),
            ("tests.modes".to_owned(), modes.map(|(name, _)| name).collect()),
            ("tests.exclude".to_owned(), globs(&config.tests.exclude)),
            ("tests.categories".to_owned(), json!(config.tests.categories)),
        ];
        // The plan says which performance checks have to run. One that was added to the config
        // after the plan was made would never be expected to have samples, so the checks count too.
        let checks = config.perf.checks.iter();
        settings.extend(checks.map(|it| (format!("perf.checks.{}.when", it.name), json!(it.when))));
        Self(settings.into_iter().collect())
    }

    /// For a plan made with `--granularity`. The user chose to differ from the config in that.
    pub fn without_granularity(mut self) -> Self {
        self.0.remove(GRANULARITY);
        self
    }

    /// The keys whose value in `config` is not the one that the plan was made with.
    pub fn differences(&self, config: &Config) -> Vec<String> {
        let differs = |(key, value): &(String, Value)| match self.0.get(key) {
            Some(planned) => planned != value,
            None => key != GRANULARITY,
        };
        Self::of(config).0.into_iter().filter(differs).map(|(key, _)| key).collect()
    }
}

/// Sorted, since their order has no effect.
fn globs(globs: &[Glob]) -> Value {
    let mut texts: Vec<&str> = globs.iter().map(Glob::as_str).collect();
    texts.sort_unstable();
    json!(texts)
}
