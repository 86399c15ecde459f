//! A log as JSON: one entry of `logs`, in the documents of `log` and of `ci`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::build_report::SizeRow;
use super::{Build, BuildReport, Cause, CompileError, Fault, Log, RunOutcome};

const LARGEST_ASSETS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub path: String,
    pub unity: Option<String>,
    pub outcome: RunOutcome,
    pub cause: Cause,
    pub fault: Option<Fault>,
    /// Whether another try could help.
    pub retry: bool,
    pub summary: String,
    pub advice: String,
    pub last_step: Option<String>,
    pub exit_code: Option<i64>,
    pub errors: Vec<CompileError>,
    /// `None` if the log has no sizes, as after an incremental build.
    pub build: Option<BuildEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildEntry {
    pub total_bytes: Option<u64>,
    pub user_assets_bytes: Option<u64>,
    pub categories: BTreeMap<String, u64>,
    pub listed_assets: usize,
    pub largest_assets: Vec<SizeRow>,
}

impl LogEntry {
    pub fn new(path: &str, log: &Log) -> Self {
        let diagnosis = &log.diagnosis;
        Self {
            path: path.to_owned(),
            unity: log.unity.clone(),
            outcome: diagnosis.outcome,
            cause: diagnosis.cause,
            fault: diagnosis.fault(),
            retry: diagnosis.may_pass_on_retry(),
            summary: diagnosis.to_string(),
            advice: diagnosis.advice().to_owned(),
            last_step: diagnosis.last_step.clone(),
            exit_code: diagnosis.exit_code,
            errors: diagnosis.errors.clone(),
            build: match &log.build {
                Build::Reported(report) => Some(BuildEntry::new(report)),
                Build::NotReported | Build::NotRebuilt => None,
            },
        }
    }
}

impl BuildEntry {
    fn new(report: &BuildReport) -> Self {
        Self {
            total_bytes: report.total_bytes,
            user_assets_bytes: report.user_assets_bytes,
            categories: report.categories.iter().map(|row| (row.name.clone(), row.bytes)).collect(),
            listed_assets: report.assets.len(),
            largest_assets: report.assets.iter().take(LARGEST_ASSETS).cloned().collect(),
        }
    }
}
