//! Tells whether a file of evidence was made for the commit that is being judged.
//!
//! Results and samples can outlive their run: someone commits them, or a self-hosted runner keeps
//! its folder between jobs. Such a file is there even if Unity never started, and would pass any
//! change. So in CI a stale file does not count. Outside CI it counts with a warning, because people
//! do judge an older capture on purpose.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Context;
use super::change::Change;
use crate::error::{Code, Error, Result};
use crate::files::Found;
use crate::git::{lineage, versions};
use crate::words::{listed, spoken};

/// The clocks of the machines that made the commit and the file may differ by this much.
const CLOCK_SKEW: Duration = Duration::from_secs(15 * 60);
/// With no commit to compare with, a file that `tests.command` left alone is stale at this age.
const ONE_DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// As many paths as a command line surely holds.
const PATHS_PER_GIT_CALL: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staleness {
    /// The file is in git, unchanged, so it came with the checkout.
    Committed,
    /// The file was made this long before the commit.
    OlderThanCommit(Duration),
    /// The file was there before `tests.command` started, and the command did not write it.
    LeftOver,
}

#[derive(Clone, Debug)]
pub struct StaleFile {
    pub name: String,
    pub why: Staleness,
}

/// Stale files of one kind, and what became of them.
#[derive(Debug)]
pub struct StaleWarning {
    pub files: Vec<StaleFile>,
    pub are_counted: bool,
}

/// What is needed to check a list of files.
pub struct Freshness {
    committed: HashSet<String>,
    commit_time: Option<SystemTime>,
}

/// The moment of the first call, which the results gate makes before it starts Unity. A file that
/// was written later is from this run, whatever it holds.
pub fn gathering_began() -> SystemTime {
    static BEGAN: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);
    *BEGAN
}

impl Freshness {
    /// If git cannot answer, the files get the benefit of the doubt.
    pub fn of(context: &Context, change: &Change, files: &[Found]) -> Self {
        let mut freshness = Self { committed: HashSet::new(), commit_time: None };
        let Some(git) = context.git.as_ref().filter(|_| !files.is_empty()) else {
            return freshness;
        };
        let in_repository = files.iter().filter(|file| Path::new(&file.name).is_relative());
        let names: Vec<&str> = in_repository.map(|file| file.name.as_str()).collect();
        for names in names.chunks(PATHS_PER_GIT_CALL) {
            freshness.committed.extend(versions::as_committed(git, names).unwrap_or_default());
        }
        let stamp = change.head.as_ref().and_then(|head| lineage::stamp(git, head).ok().flatten());
        // A commit that is dated in the future was made with a wrong clock, and proves nothing.
        freshness.commit_time =
            stamp.and_then(|stamp| time_of(stamp.time)).filter(|time| *time <= gathering_began());
        freshness
    }

    /// `None` if the file is fresh. `made_at` is a time that the file states itself, in seconds
    /// since 1970. It matters because downloading an artifact gives the file a new date.
    pub fn check(&self, file: &Found, made_at: Option<i64>) -> Option<StaleFile> {
        let modified = modified(&file.path);
        if modified.is_some_and(|time| time > gathering_began()) {
            return None;
        }
        let why = if self.committed.contains(&file.name) {
            Staleness::Committed
        } else {
            let made = modified.into_iter().chain(made_at.and_then(time_of)).min()?;
            let lead = self.commit_time?.duration_since(made).ok()?;
            (lead > CLOCK_SKEW).then_some(Staleness::OlderThanCommit(lead))?
        };
        Some(StaleFile { name: file.name.clone(), why })
    }
}

/// Takes the stale files out of a check's `samples` in CI, and returns a warning about them. It is
/// an error if that leaves none.
pub fn screen_samples(
    context: &Context,
    change: &Change,
    samples: &mut Vec<Found>,
) -> Result<Option<StaleWarning>> {
    let freshness = Freshness::of(context, change, samples);
    let check =
        |file| freshness.check(file, None).or_else(|| left_over_sample(context, &freshness, file));
    let files: Vec<StaleFile> = samples.iter().filter_map(check).collect();
    if files.is_empty() {
        return Ok(None);
    }
    let are_counted = !context.is_in_ci();
    if !are_counted {
        samples.retain(|sample| files.iter().all(|stale| stale.name != sample.name));
    }
    if samples.is_empty() {
        let message = format!("the samples are not from this run: {}", listed(&files, 3));
        return Err(Error::new(Code::SamplesMissing, message).with_hint(
            "Record the samples in this pipeline, before this step, and keep them out of git.",
        ));
    }
    Ok(Some(StaleWarning { files, are_counted }))
}

/// A sample file that `tests.command` should have written, and did not.
///
/// An earlier step of the job may have recorded the samples, so being older than the command is not
/// enough. The file must also be one that Unity's tests write, or be old with no commit to date it by.
fn left_over_sample(context: &Context, freshness: &Freshness, file: &Found) -> Option<StaleFile> {
    context.config.tests.command.as_ref().filter(|_| !context.dry_run)?;
    let age = gathering_began().duration_since(modified(&file.path)?).ok()?;
    let is_undated_and_old = freshness.commit_time.is_none() && age > ONE_DAY;
    (is_undated_and_old || crate::affected::suite::is_written_by_tests(&file.name))
        .then(|| StaleFile { name: file.name.clone(), why: Staleness::LeftOver })
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// A runner that has no time to give writes the year 1, which is `None` here.
fn time_of(seconds_since_1970: i64) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds_since_1970.try_into().ok()?))
}

impl fmt::Display for StaleFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match self.why {
            Staleness::Committed => write!(f, "{name} is committed to git"),
            Staleness::OlderThanCommit(lead) => {
                write!(f, "{name} is {} older than the commit", spoken(lead))
            }
            Staleness::LeftOver => write!(f, "{name} was there before tests.command started"),
        }
    }
}

impl fmt::Display for StaleWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = listed(&self.files, 3);
        if self.are_counted {
            write!(f, "Some files may not be from this change, and would not count in CI: {files}.")
        } else {
            write!(
                f,
                "Some files are not from this run, and were left out: {files}. Keep such files out of git, and delete them before a run."
            )
        }
    }
}
