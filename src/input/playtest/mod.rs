//! Reads playtest data, and reduces it to the attempts and passes at each level of each build.
//!
//! Make one [`Reader`] for the humans' files and one for the bots'. A file is either a log with one
//! JSON event on each line ([`event`]) or a table that has the counts already ([`count_table`]).
//! Both go into one [`Tally`].

mod count_table;
mod event;
mod tally;
mod warning;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Read;

pub use warning::Warning;

use self::event::Event;
use self::tally::Tally;
use self::warning::BadLine;
use super::text::Stream;
use crate::error::{Code, Error, Result};

/// The most bad lines, and the most games, that a warning names.
const MAX_NAMED: usize = 5;

/// Who played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Players {
    Humans,
    Bots,
}

/// As the config's key: `human` or `bot`.
impl fmt::Display for Players {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Humans => "human",
            Self::Bots => "bot",
        })
    }
}

/// All that the humans, or all that the bots, have played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Playtest {
    /// In the order in which they first occur in the files.
    pub builds: Vec<Build>,
    /// The number of event lines that could not be read.
    pub bad_lines: usize,
    pub warnings: Vec<Warning>,
}

/// What was played in one `game_version`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// Empty for a table with no `game_version`.
    pub version: String,
    /// The time of its latest event, in microseconds since 1970. Tables have no times.
    pub last_played: Option<i64>,
    /// The files that mention this build. The first file given to [`Reader::add`] is number 0.
    pub files: Vec<usize>,
    /// The levels that have a finished attempt, in no particular order.
    pub levels: Vec<(String, Count)>,
    /// For each level that has any, the attempts that started and never ended.
    pub unfinished: BTreeMap<String, u64>,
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

/// The name under which a level is counted. Spreadsheets and JSON libraries write the number 1 as
/// `1.0`, `1,00` or `1E+00`, and each of those is level `1`. Other names stay as they are, so `1.10`
/// is not `1.1`, and `2E1` is not 20.
pub fn level_name(written: &str) -> Cow<'_, str> {
    if written.contains(['.', ',', 'e', '+'])
        && let Ok(number) = written.replace(',', ".").parse::<f64>()
        && number.fract() == 0.0
        && number.abs() < 1e15
    {
        return Cow::Owned(number.to_string());
    }
    Cow::Borrowed(written)
}

/// Reads several files together, because an attempt may start in one file and end in the next.
#[derive(Default)]
pub struct Reader {
    tally: Tally,
    /// The first few values of `game`. More than one means that the wrong files were given.
    games: BTreeSet<String>,
    bad_lines: usize,
    first_bad_lines: Vec<BadLine>,
    warnings: Vec<Warning>,
}

impl Reader {
    /// Reads one file. `name` is what messages call it.
    pub fn add(&mut self, name: &str, source: impl Read) -> Result<()> {
        let added = Stream::open(source).and_then(|stream| self.add_text(name, stream));
        self.tally.next_file();
        added.map_err(|error| error.in_file(name))
    }

    fn add_text(&mut self, name: &str, stream: Stream) -> Result<()> {
        match stream.start() {
            [] => {
                self.warnings.push(Warning::EmptyFile(name.to_owned()));
                Ok(())
            }
            [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
                Err(Error::new(Code::Events, "the file is one JSON list, not an event a line")
                    .with_hint("Convert it with `jq -c '.[]'`."))
            }
            start if has_event_lines(start) => self.add_events(name, stream),
            _ => count_table::read(name, stream, &mut self.tally, &mut self.warnings),
        }
    }

    /// A bad line is counted and skipped. Logs from players' devices always have a few.
    fn add_events(&mut self, name: &str, stream: Stream) -> Result<()> {
        let mut lines = stream.lines();
        while let Some(line) = lines.next()? {
            let text = line.text.trim();
            if text.is_empty() {
                continue;
            }
            match Event::parse(text) {
                Ok(event) => self.add_event(&event).map_err(|error| error.at_line(line.number))?,
                Err(defect) => {
                    self.bad_lines += 1;
                    if self.first_bad_lines.len() < MAX_NAMED {
                        let (file, line) = (name.to_owned(), line.number);
                        self.first_bad_lines.push(BadLine { file, line, defect });
                    }
                }
            }
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event) -> Result<()> {
        if self.games.len() < MAX_NAMED && !self.games.contains(event.game.as_ref()) {
            self.games.insert(event.game.to_string());
        }
        self.tally.add_event(event)
    }

    /// Fails if the files held nothing valid at all.
    pub fn finish(self, players: Players) -> Result<Playtest> {
        let Self { tally, games, bad_lines, first_bad_lines, mut warnings } = self;
        let about_bad_lines = (bad_lines > 0).then_some(Warning::BadLines {
            players,
            count: bad_lines,
            first: first_bad_lines,
        });
        let builds = tally.into_builds();
        if builds.is_empty() {
            let reasons = about_bad_lines.iter().chain(&warnings);
            let reasons: String = reasons.map(|reason| format!("; {reason}")).collect();
            let message = format!("the {players} files hold no valid event or count{reasons}");
            return Err(Error::new(Code::Events, message));
        }
        warnings.extend(about_bad_lines);
        if games.len() > 1 {
            warnings.push(Warning::SeveralGames { players, games });
        }
        Ok(Playtest { builds, bad_lines, warnings })
    }
}

/// The first line of a log may be damaged like any other, so the first hundred are looked at.
fn has_event_lines(start: &[u8]) -> bool {
    let lines = start.split(|byte| b"\r\n".contains(byte));
    lines.take(100).any(|line| line.trim_ascii_start().starts_with(b"{"))
}

#[cfg(test)]
mod tests;
