//! Counts attempts and passes by build and level, in bounded memory.
//!
//! A log may repeat an event, and its lines may be out of order. So the tally remembers how each
//! attempt ended, and counts only when all files have been read.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::event::{AttemptStep, Event};
use super::{Build, Count, level_name};
use crate::error::{Code, Error, Result};
use crate::input::text::excerpt;

/// The most builds and levels together. A level counts once for each build that has it.
const MAX_NAMES: usize = 100_000;
const MAX_ATTEMPTS: usize = 25_000_000;
const MAX_NAME_BYTES: usize = 500;

#[derive(Default)]
pub struct Tally {
    builds: FxHashMap<String, BuildTally>,
    /// The number of the file that is being read.
    file: usize,
    /// Builds and levels so far, towards [`MAX_NAMES`].
    names: usize,
    /// Attempts in event logs so far, towards [`MAX_ATTEMPTS`].
    attempts: usize,
}

#[derive(Default)]
struct BuildTally {
    /// Lower for a build that occurred earlier.
    order: usize,
    files: Vec<usize>,
    last_played: Option<i64>,
    levels: FxHashMap<String, LevelTally>,
}

#[derive(Default)]
struct LevelTally {
    /// By a hash of the player and the attempt's number, so that no player's id is kept.
    endings: FxHashMap<u64, Ending>,
    from_tables: Count,
}

/// When an attempt ended, and in the lowest bit whether it passed. Packing both into eight bytes
/// matters because there can be millions.
#[derive(Clone, Copy, PartialEq)]
struct Ending(i64);

impl Ending {
    /// For an attempt that has only started. Its time is before that of any real ending.
    const NOT_YET: Self = Self(i64::MIN);

    fn new(time: i64, passed: bool) -> Self {
        Self(time << 1 | i64::from(passed))
    }

    fn time(self) -> i64 {
        self.0 >> 1
    }

    fn passed(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Tally {
    pub fn next_file(&mut self) {
        self.file += 1;
    }

    /// If an attempt has several endings, the one with the latest time counts.
    pub fn add_event(&mut self, event: &Event) -> Result<()> {
        let build = get_or_add(&mut self.builds, &event.version, &mut self.names)?;
        build.mentioned_in(self.file, self.names);
        build.last_played = build.last_played.max(Some(event.time));
        let Some(attempt) = &event.attempt else {
            return Ok(());
        };
        let ending = match attempt.step {
            AttemptStep::Started => Ending::NOT_YET,
            AttemptStep::Ended { passed } => Ending::new(event.time, passed),
        };
        let level = get_or_add(&mut build.levels, &level_name(&attempt.level), &mut self.names)?;
        match level.endings.entry(attempt.id) {
            Entry::Occupied(known) if known.get().time() > ending.time() => {}
            Entry::Occupied(mut known) => drop(known.insert(ending)),
            Entry::Vacant(_) if self.attempts >= MAX_ATTEMPTS => {
                let message = format!("there are more than {MAX_ATTEMPTS} attempts");
                return Err(Error::new(Code::Limit, message));
            }
            Entry::Vacant(free) => {
                free.insert(ending);
                self.attempts += 1;
            }
        }
        Ok(())
    }

    /// Adds one row of a table.
    pub fn add_count(&mut self, version: &str, level: &str, count: Count) -> Result<()> {
        let build = get_or_add(&mut self.builds, version, &mut self.names)?;
        build.mentioned_in(self.file, self.names);
        let total =
            &mut get_or_add(&mut build.levels, &level_name(level), &mut self.names)?.from_tables;
        total.attempts = total.attempts.saturating_add(count.attempts);
        total.passed = total.passed.saturating_add(count.passed);
        Ok(())
    }

    /// In the order in which they first occurred.
    pub fn into_builds(self) -> Vec<Build> {
        let mut builds: Vec<_> = self.builds.into_iter().collect();
        builds.sort_by_key(|(_, build)| build.order);
        builds.into_iter().map(|(version, build)| build.into_build(version)).collect()
    }
}

impl BuildTally {
    fn mentioned_in(&mut self, file: usize, order: usize) {
        if self.files.is_empty() {
            self.order = order;
        }
        if self.files.last() != Some(&file) {
            self.files.push(file);
        }
    }

    fn into_build(self, version: String) -> Build {
        let unfinished = self.levels.iter().map(|(name, level)| (name.clone(), level.unfinished()));
        let unfinished = unfinished.filter(|(_, attempts)| *attempts > 0).collect();
        let levels = self.levels.into_iter().map(|(name, level)| (name, level.count()));
        Build {
            version,
            last_played: self.last_played,
            files: self.files,
            unfinished,
            levels: levels.filter(|(_, count)| count.attempts > 0).collect(),
        }
    }
}

impl LevelTally {
    fn unfinished(&self) -> u64 {
        self.endings.values().filter(|&&ending| ending == Ending::NOT_YET).count() as u64
    }

    /// Counts the attempts that ended.
    fn count(&self) -> Count {
        let passed = self.endings.values().filter(|ending| ending.passed()).count();
        let ended = self.endings.len() as u64 - self.unfinished();
        Count {
            attempts: self.from_tables.attempts.saturating_add(ended),
            passed: self.from_tables.passed.saturating_add(passed as u64),
        }
    }
}

/// Like `HashMap::entry(..).or_default()`, but copies the name only when it is new. `names` counts
/// the new ones.
fn get_or_add<'a, T: Default>(
    map: &'a mut FxHashMap<String, T>,
    name: &str,
    names: &mut usize,
) -> Result<&'a mut T> {
    if !map.contains_key(name) {
        *names += 1;
        if *names > MAX_NAMES {
            let message = format!("there are more than {MAX_NAMES} builds and levels");
            return Err(Error::new(Code::Limit, message));
        } else if name.len() > MAX_NAME_BYTES {
            let message = format!("`{}` is longer than {MAX_NAME_BYTES} bytes", excerpt(name));
            return Err(Error::new(Code::Limit, message));
        }
        map.insert(name.to_owned(), T::default());
    }
    map.get_mut(name).ok_or_else(|| Error::new(Code::Bug, "a level was lost"))
}

#[cfg(test)]
mod tests {
    use super::super::Reader;
    use super::super::tests::event;
    use super::*;

    #[test]
    fn reading_stops_at_each_limit() {
        let line = event(1, "a", 1, "level_fail");
        let long_name = line.replace("1.0", &"9".repeat(501));
        for (names, attempts, line) in
            [(MAX_NAMES, 0, &line), (0, MAX_ATTEMPTS, &line), (0, 0, &long_name)]
        {
            let tally = Tally { names, attempts, ..Tally::default() };
            let mut reader = Reader { tally, ..Reader::default() };
            assert_eq!(reader.add("f", line.as_bytes()).unwrap_err().code(), Code::Limit);
        }
    }
}
