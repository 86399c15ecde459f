//! The sizes of the default branch's builds: one file in the [`Store`] for each size check.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Store;
use crate::config::Name;
use crate::error::{Code, Error, Result};
use crate::files::VersionedJson;

const FORMAT: VersionedJson = VersionedJson {
    name: "history of sizes",
    version: 1,
    damaged: (Code::History, "this is no history of build sizes, or a damaged one"),
};
const MAX_BUILDS: usize = 1000;
/// A build's list of assets is large, and is needed only while a pull request is based on that
/// build. So only this many of the latest builds keep theirs.
const MAX_BUILDS_WITH_CONTENTS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct SizeHistory {
    /// Oldest first, with one build for each commit.
    pub builds: Vec<RecordedSize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedSize {
    pub commit: String,
    /// In seconds since 1970.
    pub commit_time: Option<i64>,
    /// In RFC 3339.
    pub saved_at: String,
    pub bytes: u64,
    /// `None` if there was no log, or the log had no build report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contents: Option<BuildContents>,
}

/// What Unity's build report says is in a build. These are bytes before compression.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildContents {
    pub categories: BTreeMap<String, u64>,
    /// The largest assets.
    pub assets: BTreeMap<String, u64>,
    /// No asset that is missing from `assets` is larger than this. Zero if none is missing.
    #[serde(default)]
    pub unlisted_at_most: u64,
}

impl SizeHistory {
    pub const FOLDER: &str = "sizes/";

    /// The name in the store of the file for the check `name`.
    pub fn file(name: &Name) -> String {
        format!("{}{name}.json", Self::FOLDER)
    }

    /// The history is empty if the store has no file for this check.
    pub fn load(store: &Store, name: &Name) -> Result<Self> {
        let file = Self::file(name);
        Self::parse_if_present(store.read(&file)?).map_err(|it| it.in_file(store.describe(&file)))
    }

    /// Adds a build to the stored history, in place of an earlier build of the same commit.
    pub fn record(store: &Store, name: &Name, build: &RecordedSize) -> Result<()> {
        store.update(&Self::file(name), |stored| {
            let mut history = Self::parse_if_present(stored)?;
            history.add(build.clone());
            history.to_json()
        })
    }

    /// The caller adds the file's name to an error.
    pub fn parse(json: &[u8]) -> Result<Self> {
        FORMAT.parse(json)
    }

    pub(super) fn parse_if_present(json: Option<Vec<u8>>) -> Result<Self> {
        json.map_or(Ok(Self::default()), |json| Self::parse(&json))
    }

    /// Writes one build on each line, so that a diff shows what was added.
    pub fn to_json(&self) -> Result<Vec<u8>> {
        let lines: serde_json::Result<Vec<String>> =
            self.builds.iter().map(serde_json::to_string).collect();
        let lines =
            lines.map_err(|it| Error::new(Code::Bug, "cannot encode a size").caused_by(it))?;
        let (version, builds) = (FORMAT.version, lines.join(",\n"));
        Ok(format!("{{\"version\": {version}, \"builds\": [\n{builds}\n]}}\n").into_bytes())
    }

    fn add(&mut self, mut build: RecordedSize) {
        if let Some(earlier) = self.builds.iter_mut().find(|it| it.commit == build.commit) {
            // A job that is run again often builds incrementally, and then has no report.
            build.contents = build.contents.or(earlier.contents.take());
            *earlier = build;
        } else {
            self.builds.push(build);
        }
        // Jobs can finish out of order.
        self.builds.sort_by_key(|build| build.commit_time);
        self.builds.drain(..self.builds.len().saturating_sub(MAX_BUILDS));
        let with_contents = self.builds.iter_mut().rev().filter(|it| it.contents.is_some());
        with_contents.skip(MAX_BUILDS_WITH_CONTENTS).for_each(|build| build.contents = None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(number: i64, contents: Option<BuildContents>) -> RecordedSize {
        let (commit, commit_time) = (number.to_string(), Some(number));
        RecordedSize { commit, commit_time, contents, ..RecordedSize::default() }
    }

    #[test]
    fn the_history_stays_ordered_and_bounded() {
        let mut history = SizeHistory::default();
        for number in (0..1010).map(|number| number ^ 1) {
            history.add(build(number, Some(BuildContents::default())));
        }
        history.add(RecordedSize { bytes: 7, ..build(1009, None) });
        let history = SizeHistory::parse(&history.to_json().unwrap()).unwrap();
        assert!(history.builds.iter().map(|it| it.commit_time.unwrap()).eq(10..1010));
        assert_eq!(history.builds.iter().filter(|it| it.contents.is_some()).count(), 30);
        let rebuilt = history.builds.last().unwrap();
        assert_eq!((rebuilt.bytes, rebuilt.contents.is_some()), (7, true));
    }
}
