//! Decides which of the bots' builds `ci` judges. Start at [`choose`].
//!
//! The bots' files hold at least two builds: the one that the panel played, which calibrates the
//! model, and the one that this job made. Judging the first in place of the second would pass every
//! change, so any doubt about the choice is a warning.

use std::cmp::Ordering;

use super::warning::Warning;
use crate::input::playtest::{Build, Playtest};

/// The build to judge: the newest of those that the last pattern of `difficulty.bot` found.
///
/// If that pattern found only builds that the panel played, the patterns may be in another order.
/// Then it is the newest of all.
pub fn choose<'a>(
    bots: &'a Playtest,
    humans: &Playtest,
    is_in_last_pattern: impl Fn(&Build) -> bool,
) -> Option<&'a Build> {
    let in_last: Vec<&Build> = bots.builds.iter().filter(|it| is_in_last_pattern(it)).collect();
    if in_last.iter().all(|build| is_played_by(humans, build)) {
        return newest(&bots.builds.iter().collect::<Vec<_>>());
    }
    newest(&in_last)
}

/// Warns of builds that neither are `judged` nor calibrate the model, unless they are plainly older.
pub fn overlooked(bots: &Playtest, humans: &Playtest, judged: &Build) -> Option<Warning> {
    let may_be_this_jobs = |build: &&Build| {
        let numbers =
            VersionNumber::parse(&build.version).zip(VersionNumber::parse(&judged.version));
        let times = build.last_played.zip(judged.last_played);
        // The panel seldom plays the very build that a job has just made.
        is_played_by(humans, judged)
            || numbers.is_some_and(|(own, judged)| own > judged)
            || times.is_some_and(|(own, judged)| own > judged)
    };
    let unused = bots.builds.iter().filter(|it| it.version != judged.version);
    let unused = unused.filter(|build| !is_played_by(humans, build));
    let others: Vec<String> =
        unused.filter(may_be_this_jobs).map(|it| it.version.clone()).collect();
    let judged = judged.version.clone();
    (!others.is_empty()).then_some(Warning::OtherBuildsNotJudged { judged, others })
}

pub fn is_played_by(humans: &Playtest, build: &Build) -> bool {
    humans.builds.iter().any(|played| played.version == build.version)
}

/// If every build has a version number, the highest. Playing an old build again must not make it
/// the newest. Otherwise, as with commit ids, the one with the latest event. Tables have no times,
/// and then it is the last one in the files.
fn newest<'a>(builds: &[&'a Build]) -> Option<&'a Build> {
    let all_numbered = builds.iter().all(|it| VersionNumber::parse(&it.version).is_some());
    let all_timed = builds.iter().all(|it| it.last_played.is_some());
    // Of equals, `max_by` returns the last.
    builds.iter().copied().max_by(|a, b| {
        let by_time = if all_timed { a.last_played.cmp(&b.last_played) } else { Ordering::Equal };
        if !all_numbered {
            return by_time;
        }
        let by_number = VersionNumber::parse(&a.version).cmp(&VersionNumber::parse(&b.version));
        by_number.then(by_time).then_with(|| alphanumeric_sort::compare_str(&a.version, &b.version))
    })
}

/// Sorts as versions do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct VersionNumber {
    /// Builds that CI makes between releases are often called `0.0.0` or `0.0.0-dev`. Such a build
    /// is newer than any release.
    is_placeholder: bool,
    /// Without zeros at the end, so that `2.0` equals `2.0.0`.
    parts: Vec<u64>,
    /// False for `1.2-rc1`, which comes before `1.2`. Another suffix, such as that of
    /// `git describe` in `1.2-14-g2414721`, does not make a version earlier.
    is_release: bool,
}

impl VersionNumber {
    /// Reads `1.10`, `v2.0-rc1`, `1.2.3f1` and `build-41`. A commit id gives `None`.
    fn parse(version: &str) -> Option<Self> {
        let (prefix, rest) = version.split_at(version.find(|c: char| c.is_ascii_digit())?);
        let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (digits, suffix) = rest.split_at(end.unwrap_or(rest.len()));
        let mut parts: Vec<u64> = digits.split('.').map_while(|part| part.parse().ok()).collect();
        // In `f1b23cd` and `1ab23cd`, the first digits touch a letter.
        let is_commit_id = prefix.ends_with(|c: char| c.is_ascii_hexdigit())
            || (parts.len() == 1 && suffix.starts_with(char::is_alphabetic));
        let is_placeholder = parts.len() > 1 && parts.iter().all(|&part| part == 0);
        while parts.pop_if(|part| *part == 0).is_some() {}
        let suffix = suffix.to_ascii_lowercase();
        let is_release =
            !["-alpha", "-beta", "-rc", "-pre"].iter().any(|it| suffix.starts_with(it));
        (!is_commit_id).then_some(Self { is_placeholder, parts, is_release })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_decide_and_else_time_and_else_order() {
        for (builds, expected) in [
            (&[("1.10", Some(1)), ("1.9", Some(2))][..], "1.10"),
            (&[("v2.0", Some(1)), ("v2.0.0-rc2", Some(2))], "v2.0"),
            (&[("2.0-rc10", None), ("2.0-rc2", None)], "2.0-rc10"),
            (&[("1.0", Some(1)), ("1.0-14-g2414721", Some(2))], "1.0-14-g2414721"),
            (&[("1.0", None), ("1.0-pr12", Some(2))], "1.0-pr12"),
            (&[("1.0", Some(1)), ("abc1234", None)], "abc1234"),
            (&[("0.0.0-dev", None), ("1.0", None)], "0.0.0-dev"),
            (&[("build-10", None), ("build-9", None)], "build-10"),
            (&[("1.0+a1", Some(2)), ("1.0+f3", Some(1))], "1.0+a1"),
            (&[("1ab23cd", Some(2)), ("9fe01aa", Some(1))], "1ab23cd"),
            (&[("f1b23cd", None), ("a9e01aa", None)], "a9e01aa"),
        ] {
            let build = |&(version, last_played): &(&str, _)| Build {
                version: version.to_owned(),
                last_played,
                ..Build::default()
            };
            let builds: Vec<Build> = builds.iter().map(build).collect();
            assert_eq!(newest(&builds.iter().collect::<Vec<_>>()).unwrap().version, expected);
        }
    }
}
