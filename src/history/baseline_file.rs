//! A baseline as JSON, with one run a line so that a diff shows what was added.
//!
//! The stored types here are separate from [`Entry`], so that the format stays the same when the
//! code's own types change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Recorded;
use super::baseline::{Baseline, Entry, MAX_RUNS};
use super::packed::Values;
use super::store::MAX_FILE_BYTES;
use crate::error::{Code, Error, Result};
use crate::files::VersionedJson;
use crate::input::samples::{Direction, Environment, Run, Series, Unit};
use crate::input::text;

/// playcal 0.1.0 wrote no version. Its files are read too.
const FORMAT: VersionedJson = VersionedJson {
    name: "baseline",
    version: 1,
    damaged: (Code::Baseline, "this is no baseline, or a damaged one"),
};

#[derive(Deserialize)]
struct File<'a> {
    runs: Option<Vec<StoredRun<'a>>>,
    // playcal 0.1.0 keeps its one run in these three.
    samples: Option<BTreeMap<String, Vec<f64>>>,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    saved_at: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredRun<'a> {
    job: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit_time: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    from_ci: bool,
    source: String,
    saved_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    environment: Environment,
    #[serde(skip_serializing_if = "is_default")]
    accepted: Vec<(String, f64)>,
    #[serde(skip_serializing_if = "is_default")]
    warmup_frames: usize,
    #[serde(skip_serializing_if = "is_default")]
    thinned: bool,
    metrics: BTreeMap<String, StoredSeries<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredSeries<'a> {
    #[serde(skip_serializing_if = "is_default")]
    unit: Unit,
    #[serde(skip_serializing_if = "Option::is_none")]
    better: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    values: Values<'a>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Baseline {
    /// The caller adds the file's name to an error.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes)?;
        let file: File = FORMAT.parse(text.as_bytes())?;
        let first_format = file.samples.map(|samples| {
            let series = |values: Vec<f64>| StoredSeries {
                values: Values(values.into()),
                ..StoredSeries::default()
            };
            vec![StoredRun {
                source: as_text(file.source),
                saved_at: as_text(file.saved_at),
                metrics: samples.into_iter().map(|(name, values)| (name, series(values))).collect(),
                ..StoredRun::default()
            }]
        });
        let mut entries: Vec<Entry> =
            file.runs.or(first_format).into_iter().flatten().map(Entry::from).collect();
        entries.retain(|entry| !entry.recorded.run.metrics.is_empty());
        match entries.len() {
            0 => Err(Error::new(Code::Baseline, "the baseline holds no samples")),
            1..=MAX_RUNS => Ok(Self { entries }),
            _ => Err(too_many_runs()),
        }
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        if self.entries.len() > MAX_RUNS {
            return Err(too_many_runs());
        }
        let mut bytes = format!("{{\n\"version\": {}", FORMAT.version).into_bytes();
        append(&mut bytes, ",\n\"source\": ", &self.source())?;
        append(&mut bytes, ",\n\"saved_at\": ", &self.saved_at())?;
        // Only for people who review the file.
        append(&mut bytes, ",\n\"stats\": ", &self.stats())?;
        for (index, entry) in self.entries.iter().enumerate() {
            append(
                &mut bytes,
                if index == 0 { ",\n\"runs\": [\n" } else { ",\n" },
                &StoredRun::from(entry),
            )?;
        }
        bytes.extend(b"\n]}\n");
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let message = format!(
                "the baseline would be larger than the limit of {} MiB",
                MAX_FILE_BYTES / crate::files::MIB
            );
            return Err(Error::new(Code::Limit, message));
        }
        Ok(bytes)
    }
}

fn too_many_runs() -> Error {
    Error::new(Code::Limit, format!("a baseline holds at most {MAX_RUNS} runs"))
}

fn append(bytes: &mut Vec<u8>, prefix: &str, value: &impl Serialize) -> Result<()> {
    bytes.extend(prefix.as_bytes());
    serde_json::to_writer(bytes, value)
        .map_err(|cause| Error::new(Code::Bug, "cannot encode the baseline").caused_by(cause))
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

impl From<StoredRun<'_>> for Entry {
    fn from(stored: StoredRun) -> Self {
        let series = |(name, stored): (String, StoredSeries)| {
            let StoredSeries { unit, better, column, version, values: Values(values) } = stored;
            (!values.is_empty()).then(|| {
                (name, Series { values: values.into_owned(), unit, better, column, version })
            })
        };
        let metrics = stored.metrics.into_iter().filter_map(series).collect();
        Self {
            recorded: Recorded {
                run: Run { metrics, environment: stored.environment },
                source: stored.source,
                job: stored.job,
                commit: stored.commit,
                from_ci: stored.from_ci,
                key: stored.key,
                accepted: stored.accepted,
                thinned: stored.thinned,
            },
            saved_at: stored.saved_at,
            commit_time: stored.commit_time,
            parent: stored.parent,
            warmup_frames: stored.warmup_frames,
        }
    }
}

impl<'a> From<&'a Entry> for StoredRun<'a> {
    fn from(entry: &'a Entry) -> Self {
        let series = |(name, series): (&String, &'a Series)| {
            let Series { values, unit, better, column, version } = series;
            (
                name.clone(),
                StoredSeries {
                    unit: *unit,
                    better: *better,
                    column: column.clone(),
                    version: version.clone(),
                    values: Values(values.into()),
                },
            )
        };
        let recorded = &entry.recorded;
        Self {
            job: recorded.job,
            commit: recorded.commit.clone(),
            commit_time: entry.commit_time,
            parent: entry.parent.clone(),
            from_ci: recorded.from_ci,
            source: recorded.source.clone(),
            saved_at: entry.saved_at.clone(),
            key: recorded.key.clone(),
            environment: recorded.run.environment.clone(),
            accepted: recorded.accepted.clone(),
            warmup_frames: entry.warmup_frames,
            thinned: recorded.thinned,
            metrics: recorded.run.metrics.iter().map(series).collect(),
        }
    }
}
