//! Playtest events and tables of counts, reduced to attempts and passes for each level.

mod counts;
mod event;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::io::Read;

use rustc_hash::FxHashMap;

use self::event::Event;
use super::text::{Stream, excerpt, listed};
use crate::error::{Code, Error, Result};

/// Levels of all builds together, and builds.
const MAX_LEVELS: usize = 100_000;
const MAX_ATTEMPTS: usize = 25_000_000;
const MAX_NAME_BYTES: usize = 500;
const SHOWN_BAD_LINES: usize = 5;

/// What one side, the humans or the bots, has played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Playtest {
    /// In the order in which they first occur.
    pub builds: Vec<Build>,
    pub bad_lines: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// Empty for a table with no `game_version`.
    pub version: String,
    /// The time of its latest event, in microseconds since 1970.
    pub last_played: Option<i64>,
    /// The files that tell of it, by the order in which they were added.
    pub files: Vec<usize>,
    /// Only levels with attempts, in no order.
    pub levels: Vec<(String, Count)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub attempts: u64,
    pub passed: u64,
}

impl Count {
    pub fn rate(self) -> f64 {
        self.passed as f64 / self.attempts as f64
    }
}

/// When an attempt ended and whether it passed, in one word, as there are millions.
#[derive(Clone, Copy)]
struct Ending(i64);

impl Ending {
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

#[derive(Default)]
struct LevelTally {
    /// By a hash of the player and the attempt's number, so that no identifier is kept.
    endings: FxHashMap<u64, Ending>,
    from_tables: Count,
}

#[derive(Default)]
struct BuildTally {
    order: usize,
    files: Vec<usize>,
    last_played: Option<i64>,
    levels: FxHashMap<String, LevelTally>,
}

/// Gathers the files of one side. An attempt may go on in another file.
#[derive(Default)]
pub struct Reader {
    builds: FxHashMap<String, BuildTally>,
    games: BTreeSet<String>,
    files_added: usize,
    entries: usize,
    attempts: usize,
    bad_lines: usize,
    first_bad_lines: Vec<String>,
    warnings: Vec<String>,
}

impl Reader {
    /// `name` is the file's name in messages.
    pub fn add(&mut self, name: &str, source: impl Read) -> Result<()> {
        let added = Stream::open(source).and_then(|stream| {
            // The first line of a log may be damaged, like any other.
            let mut lines = stream
                .start()
                .split(|byte| b"\r\n".contains(byte))
                .take(100);
            if stream.start().is_empty() {
                self.warnings.push(format!("{name} is empty"));
                Ok(())
            } else if matches!(stream.start(), [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{")) {
                Err(Error::new(Code::Events, "the file is one JSON list, not an event a line")
                    .with_hint("Convert it with `jq -c '.[]'`."))
            } else if lines.any(|line| line.trim_ascii_start().starts_with(b"{")) {
                self.add_events(name, stream)
            } else {
                counts::read(name, stream, self)
            }
        });
        self.files_added += 1;
        added.map_err(|error| error.in_file(name))
    }

    fn add_events(&mut self, name: &str, stream: Stream) -> Result<()> {
        let mut lines = stream.lines();
        while let Some(line) = lines.next()? {
            let text = line.text.trim();
            if text.is_empty() {
                continue;
            }
            match Event::parse(text) {
                Ok(event) => self.add_event(&event).map_err(|error| error.at_line(line.number))?,
                Err(reason) => {
                    self.bad_lines += 1;
                    if self.first_bad_lines.len() < SHOWN_BAD_LINES {
                        self.first_bad_lines.push(format!("{name}:{}: {reason}", line.number));
                    }
                }
            }
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event) -> Result<()> {
        if self.games.len() < SHOWN_BAD_LINES && !self.games.contains(event.game.as_ref()) {
            self.games.insert(event.game.to_string());
        }
        let build = entry(&mut self.builds, &event.version, &mut self.entries)?;
        build.occurs(self.entries, self.files_added);
        build.last_played = build.last_played.max(Some(event.time));
        let Some(end) = &event.end else {
            return Ok(());
        };
        let ending = Ending::new(event.time, end.passed);
        let level = entry(&mut build.levels, &end.level, &mut self.entries)?;
        match level.endings.entry(end.attempt) {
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

    fn add_count(&mut self, version: &str, level: &str, count: Count) -> Result<()> {
        let build = entry(&mut self.builds, version, &mut self.entries)?;
        build.occurs(self.entries, self.files_added);
        let total = &mut entry(&mut build.levels, level, &mut self.entries)?.from_tables;
        total.attempts = total.attempts.saturating_add(count.attempts);
        total.passed = total.passed.saturating_add(count.passed);
        Ok(())
    }

    /// `side` is `human` or `bot`.
    pub fn finish(mut self, side: &str) -> Result<Playtest> {
        let bad = (self.bad_lines > 0).then(|| {
            let (count, shown) = (self.bad_lines, self.first_bad_lines.join("; "));
            let lines = if count == 1 { "line" } else { "lines" };
            let more = if count > SHOWN_BAD_LINES { "; and more" } else { "" };
            format!("passed over {count} bad {lines} in the {side} files: {shown}{more}")
        });
        if self.builds.is_empty() {
            let reasons = bad.iter().chain(&self.warnings).map(|it| format!("; {it}"));
            let reasons: String = reasons.collect();
            let message = format!("the {side} files hold no valid event or count{reasons}");
            return Err(Error::new(Code::Events, message));
        }
        self.warnings.extend(bad);
        if self.games.len() > 1 {
            let games = listed(&self.games);
            self.warnings.push(format!("the {side} files mix several games: {games}"));
        }
        let mut builds: Vec<_> = self.builds.into_iter().collect();
        builds.sort_by_key(|(_, build)| build.order);
        Ok(Playtest {
            builds: builds.into_iter().map(|(version, it)| it.finish(version)).collect(),
            bad_lines: self.bad_lines,
            warnings: self.warnings,
        })
    }
}

impl BuildTally {
    fn occurs(&mut self, order: usize, file: usize) {
        if self.files.is_empty() {
            self.order = order;
        }
        if self.files.last() != Some(&file) {
            self.files.push(file);
        }
    }

    fn finish(self, version: String) -> Build {
        let count = |(level, tally): (String, LevelTally)| {
            let passed = tally.endings.values().filter(|it| it.passed()).count();
            let count = Count {
                attempts: tally.from_tables.attempts.saturating_add(tally.endings.len() as u64),
                passed: tally.from_tables.passed.saturating_add(passed as u64),
            };
            (count.attempts > 0).then_some((level, count))
        };
        Build {
            version,
            last_played: self.last_played,
            files: self.files,
            levels: self.levels.into_iter().filter_map(count).collect(),
        }
    }
}

/// Like `HashMap::entry`, but copies the name only when it is new, and counts those.
fn entry<'a, T: Default>(
    map: &'a mut FxHashMap<String, T>,
    name: &str,
    entries: &mut usize,
) -> Result<&'a mut T> {
    if !map.contains_key(name) {
        *entries += 1;
        if *entries > MAX_LEVELS {
            let message = format!("there are more than {MAX_LEVELS} builds and levels");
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
mod tests;
