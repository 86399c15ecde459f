//! Every key of `playcal.yml` and its default. The doc comments become the JSON Schema's help.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Amount, Argv, Band, Minutes, Name, Percent, Percentile};
use crate::files::Glob;
use crate::input::samples::{Column, Direction};

/// The settings of playcal-ci. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The config format's version.
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<u32>,
    /// The Unity project's folder. Found when left out.
    pub project: Option<PathBuf>,
    pub affected: Affected,
    pub tests: Tests,
    pub perf: Perf,
    pub difficulty: Option<Difficulty>,
    pub history: History,
    pub report: Report,
    pub checkpoint: Checkpoint,
}

/// Which tests a change selects. Globs here are relative to the repository's root.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Affected {
    pub granularity: Granularity,
    pub default_branch: DefaultBranch,
    /// Run everything, and report what selection would have missed.
    pub audit: bool,
    /// Changes that select nothing.
    pub ignore: Vec<Glob>,
    /// Changes that select everything.
    pub run_all: Vec<Glob>,
    /// Dependencies that no file shows.
    pub rules: Vec<Rule>,
}

/// The unit of selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Granularity {
    #[default]
    Assembly,
    Fixture,
}

/// What a CI run on the default branch selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DefaultBranch {
    #[default]
    All,
    Affected,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// A change to one of these files triggers the rule.
    pub paths: Vec<Glob>,
    /// The assemblies that it selects.
    pub select: Vec<String>,
}

/// The test gate, which is on when `results` or `command` is set.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// NUnit 3 or JUnit files.
    pub results: Vec<Glob>,
    /// Runs once per needed mode.
    pub command: Option<Argv>,
    /// The time limit of each run of the command. Default: 60.
    pub timeout_minutes: Minutes,
    /// Save a checkpoint around the command.
    pub checkpoint: bool,
    pub flaky: FlakyPolicy,
}

impl Tests {
    pub fn is_on(&self) -> bool {
        !self.results.is_empty() || self.command.is_some()
    }
}

const TIMEOUT: Minutes = Minutes(60.0);

impl Default for Tests {
    fn default() -> Self {
        Self {
            results: Vec::new(),
            command: None,
            timeout_minutes: TIMEOUT,
            checkpoint: false,
            flaky: FlakyPolicy::Fail,
        }
    }
}

/// Whether the failure of a test that is known to be flaky fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FlakyPolicy {
    Fail,
    Quarantine,
}

/// The performance gate.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Perf {
    /// The percentile that is compared. Default: 95.
    pub percentile: Percentile,
    /// The slowdown that is allowed, in percent. Default: 10.
    pub tolerance: Percent,
    /// The percent between runs that is assumed while there is one run a side. Default: 5.
    pub noise: Percent,
    /// What an inconclusive verdict does to the run. Default: warn.
    pub inconclusive: Severity,
    /// What a check with no baseline does to the run. Default: warn.
    pub missing_baseline: Severity,
    pub checks: Vec<Check>,
}

impl Default for Perf {
    fn default() -> Self {
        Self {
            percentile: Percentile(95.0),
            tolerance: Percent(10.0),
            noise: Percent(5.0),
            inconclusive: Severity::Warn,
            missing_baseline: Severity::Warn,
            checks: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warn,
    Fail,
}

/// One scenario. It has either `samples` or `measure`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The baseline's name.
    pub name: Name,
    /// Sample files, each one run.
    #[serde(default)]
    pub samples: Vec<Glob>,
    /// Samples are expected only if one of these assemblies is affected.
    #[serde(default)]
    pub when: Vec<String>,
    /// Marks comparable runs. Default: the device, platform and Unity version in the files.
    pub key: Option<String>,
    /// Frames to drop from the start of each run.
    #[serde(default)]
    pub warmup_frames: usize,
    /// The process to take from a capture of several.
    pub process: Option<String>,
    /// Where a table holds each metric.
    #[serde(default)]
    pub columns: BTreeMap<String, Column>,
    /// Intended slowdowns. Once merged, each is the new level.
    #[serde(default)]
    pub accept: Vec<Accept>,
    /// The metrics to judge. Default: every metric that both sides have.
    #[serde(default)]
    pub metrics: BTreeMap<String, Metric>,
    /// Whether the hitch rate of `frame_ms` is judged. Default: true.
    pub hitches: Option<bool>,
    /// A frame longer than this many milliseconds is a hitch. Default: derived from the baseline.
    pub hitch_ms: Option<Amount>,
    pub measure: Option<Measure>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accept {
    pub metric: String,
    /// The worst value that is accepted, in the metric's unit.
    pub up_to: Amount,
    /// Shown to reviewers.
    pub reason: String,
}

/// Settings of one metric, over those of `perf`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Metric {
    pub percentile: Option<Percentile>,
    pub tolerance: Option<Percent>,
    /// A change smaller than this, in the metric's unit, never fails.
    pub floor: Option<Amount>,
    /// The worst value that is allowed, whatever the baseline.
    pub budget: Option<Amount>,
    pub better: Option<Direction>,
}

/// Measures base against head on this machine, in turns.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// Runs once per side.
    pub prepare: Option<Argv>,
    /// Writes one run to the file named by `PLAYCAL_SAMPLES`.
    pub run: Argv,
    /// Folders to copy into the base's tree, such as `Library`.
    #[serde(default)]
    pub copy: Vec<PathBuf>,
    /// Default: 10.
    #[serde(default = "Measure::max_pairs")]
    #[schemars(range(min = 2, max = 1000))]
    pub max_pairs: usize,
    /// No pair starts after this long. Default: 30.
    #[serde(default = "Measure::max_minutes")]
    pub max_minutes: Minutes,
    /// The time limit of each command. Default: 60.
    #[serde(default = "Measure::timeout_minutes")]
    pub timeout_minutes: Minutes,
}

impl Measure {
    fn max_pairs() -> usize {
        10
    }

    fn max_minutes() -> Minutes {
        Minutes(30.0)
    }

    fn timeout_minutes() -> Minutes {
        TIMEOUT
    }
}

/// The difficulty gate.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Difficulty {
    /// The human panel's events or counts.
    pub human: Vec<Glob>,
    /// The bots' events or counts.
    pub bot: Vec<Glob>,
    /// The pass rate band of each level, in percent.
    pub targets: BTreeMap<String, Band>,
    /// Human attempts that a level needs to calibrate the model. Default: 5.
    pub min_attempts: Option<std::num::NonZeroU64>,
    pub fail_on: FailOn,
}

/// What has to lie outside a band to fail the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Interval,
    Estimate,
}

/// Where baselines and past runs are kept.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    pub store: HistoryStore,
    /// For `store: dir`. Default: `.playcal`.
    pub dir: PathBuf,
    /// For `store: git`. Default: `refs/heads/playcal-history`.
    #[serde(rename = "ref")]
    pub git_ref: String,
}

impl Default for History {
    fn default() -> Self {
        Self {
            store: HistoryStore::Dir,
            dir: ".playcal".into(),
            git_ref: "refs/heads/playcal-history".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HistoryStore {
    Dir,
    Git,
}

/// The report's files and the pull request comment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// The folder for the report's files. Default: `playcal-out`.
    pub out: PathBuf,
    pub comment: CommentPolicy,
    /// Exit with code 4 when the comment cannot be posted.
    pub comment_required: bool,
    /// There is one sticky comment per id. Default: `default`.
    pub id: Name,
    /// A minijinja template that replaces the built-in comment.
    pub template: Option<PathBuf>,
}

impl Report {
    /// What `ci` writes into `out`, a folder that the user's own files may share.
    pub const FILES: [&str; 7] = [
        "junit.xml",
        "comment.md",
        "report.json",
        "report.html",
        "plan.json",
        "playcal.env",
        "metrics.txt",
    ];
}

impl Default for Report {
    fn default() -> Self {
        Self {
            out: "playcal-out".into(),
            comment: CommentPolicy::Always,
            comment_required: false,
            id: Name::default(),
            template: None,
        }
    }
}

/// When to comment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CommentPolicy {
    #[default]
    Always,
    Problems,
    Never,
}

/// Snapshots of the working tree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checkpoint {
    pub store: CheckpointStore,
    /// How many saves are kept. Default: 50.
    pub keep: NonZeroUsize,
    /// Files that are never saved, besides the built-in secrets.
    pub exclude: Vec<Glob>,
    /// Files that are saved although they look like built-in secrets.
    pub include: Vec<Glob>,
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self {
            store: CheckpointStore::Ref,
            keep: const { NonZeroUsize::new(50).unwrap() },
            exclude: Vec::new(),
            include: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointStore {
    Ref,
    Hidden,
}
