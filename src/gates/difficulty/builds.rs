//! Which build is the newest.

use std::cmp::Ordering;

use crate::input::playtest::Build;

/// By version number where every build has one, so that playing an old build again does not make
/// it new. Otherwise, as with commit ids, by the latest event and then by place in the files.
pub fn newest(builds: &[Build]) -> Option<&Build> {
    let numbered = builds.iter().all(|it| Number::of(&it.version).is_some());
    let timed = builds.iter().all(|it| it.last_played.is_some());
    builds.iter().max_by(|a, b| {
        let by_time = if timed { a.last_played.cmp(&b.last_played) } else { Ordering::Equal };
        if !numbered {
            return by_time;
        }
        let by_name = || alphanumeric_sort::compare_str(&a.version, &b.version);
        (Number::of(&a.version).cmp(&Number::of(&b.version))).then(by_time).then_with(by_name)
    })
}

/// A warning if the bots played another build after `newest`, whose number then may mislead.
pub fn played_later(builds: &[Build], newest: &Build) -> Option<String> {
    let latest = builds.iter().max_by_key(|it| it.last_played)?;
    (newest.last_played.is_some() && latest.last_played > newest.last_played).then(|| {
        format!(
            "build {} was judged for its higher version, although the bots played {} later",
            newest.version, latest.version
        )
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Number {
    parts: Vec<u64>,
    /// `1.2-rc1` comes before `1.2`, unlike git's `1.2-14-g2414721`.
    is_release: bool,
}

impl Number {
    /// Reads `1.10`, `v2.0-rc1`, `1.2.3f1` and `build-41`.
    fn of(version: &str) -> Option<Self> {
        let (prefix, rest) = version.split_at(version.find(|c: char| c.is_ascii_digit())?);
        let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (digits, suffix) = rest.split_at(end.unwrap_or(rest.len()));
        let parts = digits.split('.').map_while(|part| part.parse().ok());
        let mut parts: Vec<u64> = parts.collect();
        let is_commit = prefix.ends_with(|c: char| c.is_ascii_hexdigit())
            || (parts.len() == 1 && suffix.starts_with(char::is_alphabetic));
        while parts.pop_if(|part| *part == 0).is_some() {}
        let suffix = suffix.to_ascii_lowercase();
        let is_early = ["-alpha", "-beta", "-rc", "-pre"].iter().any(|it| suffix.starts_with(it));
        (!is_commit).then_some(Self { parts, is_release: !is_early })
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
            assert_eq!(newest(&builds).unwrap().version, expected);
        }
    }
}
