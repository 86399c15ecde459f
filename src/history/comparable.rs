//! Which runs may be compared: those of one device, platform and Unity version, or of one key.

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
}

impl Recorded {
    pub fn describe(&self) -> Option<String> {
        describe(self.key.as_deref(), &self.run.environment)
    }

    /// Whether the run may stand in a baseline for a run with this `key` and `environment`.
    pub fn matches(&self, key: Option<&str>, environment: &Environment) -> bool {
        match (self.key.as_deref(), key) {
            (Some(own), Some(key)) => own == key,
            _ => agree(&self.run.environment, environment),
        }
    }
}

fn parts(environment: &Environment) -> [Option<&str>; 3] {
    let Environment { device, platform, unity_version, .. } = environment;
    [device, platform, unity_version]
        .map(|part| part.as_deref().map(str::trim).filter(|part| !part.is_empty()))
}

/// Whether two runs may be from one setup. Many formats name no device, so a part that only one
/// of the runs states does not count as a difference.
fn agree(a: &Environment, b: &Environment) -> bool {
    let mut both = parts(a).into_iter().zip(parts(b)).filter_map(|(a, b)| a.zip(b));
    both.all(|(a, b)| a.eq_ignore_ascii_case(b))
}

pub fn describe(key: Option<&str>, environment: &Environment) -> Option<String> {
    let said: Vec<&str> = parts(environment).into_iter().flatten().collect();
    key.map(str::to_owned).or_else(|| (!said.is_empty()).then(|| said.join(", ")))
}

/// The runs to compare: of the new ones, the largest group that has a baseline.
pub struct Chosen<'a> {
    pub past: Vec<&'a Recorded>,
    pub new: Vec<&'a Run>,
    pub key: Option<String>,
}

pub fn choose<'a>(key: Option<&str>, past: &'a [Recorded], new: &'a [Run]) -> Chosen<'a> {
    let mut groups: Vec<Vec<&Run>> = Vec::new();
    for run in new {
        let fits = |group: &&mut Vec<&Run>| {
            key.is_some() || group.iter().all(|other| agree(&other.environment, &run.environment))
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    let with_past = |new: Vec<&'a Run>| {
        let said = new.iter().map(|run| &run.environment);
        let fullest = said
            .max_by_key(|said| parts(said).iter().flatten().count())
            .cloned()
            .unwrap_or_default();
        let mut past: Vec<&Recorded> =
            past.iter().filter(|run| run.matches(key, &fullest)).collect();
        // If the new runs name no device, they match the past runs of every device. Mixing those
        // would be noise, so only the runs that are like the latest one are kept.
        if let Some(&latest) = past.last() {
            let latest_key = key.or(latest.key.as_deref());
            past.retain(|run| run.matches(latest_key, &latest.run.environment));
        }
        Chosen { past, new, key: describe(key, &fullest) }
    };
    let choices = groups.into_iter().rev().map(with_past);
    let best = choices.max_by_key(|chosen| (!chosen.past.is_empty(), chosen.new.len()));
    best.unwrap_or(Chosen { past: Vec::new(), new: Vec::new(), key: None })
}
