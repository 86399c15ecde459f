//! Reads a check's sample files into runs, drops their warm-up frames, and collects what the
//! readers noted about them.

use std::path::Path;

use crate::config::Check;
use crate::error::{Code, Error, Result};
use crate::files::Found;
use crate::gates::perf::CheckReport;
use crate::input::samples::{self, Capture, ReadOptions, Run};
use crate::job::freshness;

/// The most new runs that one check may have, and the most metrics among them.
pub const MAX_NEW_RUNS: usize = 1000;
pub const MAX_METRICS: usize = 20_000;
/// More of the readers' remarks than this would bury the report.
const MAX_REMARKS: usize = 10;

#[derive(Debug, Default)]
pub struct Loaded {
    pub runs: Vec<Run>,
    /// The file of each run.
    pub sources: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Loaded {
    /// Each file comes with the name to show for it.
    pub fn read<'a>(
        files: impl Iterator<Item = (&'a Path, &'a str)>,
        check: &Check,
    ) -> Result<Self> {
        let mut loaded = Self::default();
        let mut said = std::collections::HashSet::new();
        for (path, name) in files {
            let capture = read_capture(path, check).map_err(|error| error.in_file(name))?;
            let (notes, warnings) = (worded(&capture.notes), worded(&capture.warnings));
            for (remarks, kept) in [(notes, &mut loaded.notes), (warnings, &mut loaded.warnings)] {
                let fresh = remarks.into_iter().filter(|remark| said.insert(remark.clone()));
                kept.extend(fresh.map(|remark| format!("{name}: {remark}")));
                kept.truncate(MAX_REMARKS);
            }
            loaded.sources.extend(capture.runs.iter().map(|_| name.to_owned()));
            loaded.runs.extend(capture.runs);
            if loaded.runs.len() > MAX_NEW_RUNS {
                return Err(Error::new(
                    Code::Limit,
                    format!("there are more runs than the limit of {MAX_NEW_RUNS}"),
                ));
            }
        }
        let metrics: std::collections::HashSet<&String> =
            loaded.runs.iter().flat_map(|run| run.metrics.keys()).collect();
        if metrics.len() > MAX_METRICS {
            return Err(Error::new(
                Code::Limit,
                format!("there are more metrics than the limit of {MAX_METRICS}"),
            ));
        }
        Ok(loaded)
    }

    /// Passes on what the readers said.
    pub fn annotate(&self, report: &mut CheckReport) {
        report.notes.extend(self.notes.iter().cloned());
        report.warnings.extend(self.warnings.iter().cloned());
    }
}

/// The runs in one file. What its reader says is added to `notes`, once.
pub fn read_runs(
    path: &Path,
    shown_name: &str,
    check: &Check,
    notes: &mut Vec<String>,
) -> Result<Vec<Run>> {
    let capture = read_capture(path, check).map_err(|error| error.in_file(shown_name))?;
    for remark in worded(&capture.notes).into_iter().chain(worded(&capture.warnings)) {
        if notes.len() < MAX_REMARKS && !notes.contains(&remark) {
            notes.push(remark);
        }
    }
    Ok(capture.runs)
}

fn worded(remarks: &[impl ToString]) -> Vec<String> {
    remarks.iter().map(ToString::to_string).collect()
}

fn read_capture(path: &Path, check: &Check) -> Result<Capture> {
    let options = ReadOptions { process: check.process.clone(), columns: check.columns.clone() };
    let mut capture = samples::read_file(path, &options)?;
    capture.runs.iter_mut().try_for_each(|run| run.drop_warmup(check.warmup_frames))?;
    Ok(capture)
}

/// A dry run outside CI may be judging the samples of an older build. This note gives the age of the
/// oldest file.
pub fn age(found: &[Found]) -> Option<String> {
    let age = |file: &Found| freshness::modified(&file.path)?.elapsed().ok();
    let (age, oldest) = found.iter().filter_map(|file| Some((age(file)?, &file.name))).max()?;
    Some(format!("{oldest} is {} old.", crate::words::spoken(age)))
}
