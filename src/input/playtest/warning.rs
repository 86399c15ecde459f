//! What the playtest reader tells the user about files that it did read.

use std::collections::BTreeSet;
use std::fmt;

use super::Players;
use super::event::Defect;
use crate::input::text::listed;

#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    EmptyFile(String),
    FileOfHumansAndBots(String),
    /// A row of a table that starts with a word such as `Total`.
    SummaryRow {
        file: String,
        line: usize,
        label: String,
    },
    /// `first` holds the first few of the `count` event lines that could not be read.
    BadLines {
        players: Players,
        count: usize,
        first: Vec<BadLine>,
    },
    SeveralGames {
        players: Players,
        games: BTreeSet<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct BadLine {
    pub file: String,
    pub line: usize,
    pub defect: Defect,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyFile(file) => write!(f, "{file} is empty"),
            Self::FileOfHumansAndBots(file) => {
                write!(f, "{file} is among both the human and the bot files")
            }
            Self::SummaryRow { file, line, label } => {
                write!(f, "{file}:{line}: skipped the row `{label}` as a summary")
            }
            Self::BadLines { players, count, first } => {
                let shown =
                    first.iter().map(|it| format!("{}:{}: {}", it.file, it.line, it.defect));
                let shown = shown.collect::<Vec<_>>().join("; ");
                let lines = crate::words::count(*count, "bad line");
                let more = if *count > first.len() { "; and more" } else { "" };
                write!(f, "skipped {lines} in the {players} files: {shown}{more}")
            }
            Self::SeveralGames { players, games } => {
                write!(f, "the {players} files mix several games: {}", listed(games))
            }
        }
    }
}
