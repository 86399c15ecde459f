//! A recorded run, and which runs may be compared: those of one device and platform, or of one key.

use crate::input::samples::{Environment, Run};

/// A run in the history.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    pub run: Run,
    /// The file that the run came from.
    pub source: String,
    /// Shared by the runs of one save, and by those that CI made of one commit.
    pub job: u64,
    pub commit: Option<String>,
    /// Whether CI recorded it on the default branch, and not `baseline save`.
    pub from_ci: bool,
    /// The check's `key` at the time.
    pub key: Option<String>,
    /// The metric and `up_to` of each `accept` entry that had taken effect by then.
    pub accepted: Vec<(String, f64)>,
    /// Whether only an even selection of its samples is left.
    pub thinned: bool,
}

impl Recorded {
    pub fn describe(&self) -> Option<String> {
        describe(self.key.as_deref(), &self.run.environment)
    }

    /// Whether the run may stand in a baseline for a run with this `key` and `environment`.
    pub fn matches(&self, key: Option<&str>, environment: &Environment) -> bool {
        match (self.key.as_deref(), key) {
            (Some(own), Some(key)) => own == key,
            _ => is_same_device(&self.run.environment, environment),
        }
    }
}

fn stated(part: &Option<String>) -> Option<&str> {
    part.as_deref().map(str::trim).filter(|part| !part.is_empty())
}

/// Whether two runs may be from one device and platform. Many formats name no device, so a part
/// that only one of the runs states does not count as a difference.
pub fn is_same_device(a: &Environment, b: &Environment) -> bool {
    let differs = |a: &Option<String>, b: &Option<String>| {
        stated(a).zip(stated(b)).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b))
    };
    // A device's name includes its graphics card's, which each graphics API spells its own way.
    let is_only_renamed = differs(&a.graphics_api, &b.graphics_api)
        && a.processor.is_some()
        && a.processor == b.processor;
    !differs(&a.platform, &b.platform) && (!differs(&a.device, &b.device) || is_only_renamed)
}

pub fn describe(key: Option<&str>, environment: &Environment) -> Option<String> {
    let Environment { device, platform, unity_version, .. } = environment;
    let said: Vec<&str> =
        [device, platform, unity_version].into_iter().filter_map(stated).collect();
    key.map(str::to_owned).or_else(|| (!said.is_empty()).then(|| said.join(", ")))
}

/// The scene that a run belongs to when its check is split by file: the name of the file `source`,
/// without its folder and its extension.
pub fn scene_of(source: &str) -> &str {
    let name = source.rsplit(['/', '\\']).next().unwrap_or(source);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
