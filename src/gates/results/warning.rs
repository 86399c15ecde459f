//! What the results gate tells the reader besides its verdicts.

use std::fmt;
use std::time::Duration;

use crate::error::Error;
use crate::input::text;
use crate::process;

/// Trouble that changes no verdict.
#[derive(Debug)]
pub enum Warning {
    /// A file that `tests.results` matches is XML of another kind.
    NotResults {
        file: String,
    },
    /// These result files came with the checkout, so they would be there if Unity had never run.
    CommittedResults {
        files: Vec<String>,
    },
    HistoryNotRead(Error),
    HistoryNotUpdated(Error),
    /// A warning of the checkpoint around `tests.command`, in the checkpoint's words.
    Checkpoint(String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotResults { file } => {
                write!(f, "{file} is XML but holds no test results, so it was passed over")
            }
            Self::CommittedResults { files } => write!(
                f,
                "These results are as the commit has them, so they may not be from this run: {}. Take them out of git.",
                text::listed(files)
            ),
            Self::HistoryNotRead(error) => write_history_error(f, "was not read", error),
            Self::HistoryNotUpdated(error) => write_history_error(f, "was not updated", error),
            Self::Checkpoint(text) => f.write_str(text),
        }
    }
}

fn write_history_error(f: &mut fmt::Formatter<'_>, what: &str, error: &Error) -> fmt::Result {
    let code = error.code().name();
    write!(f, "the test history {what} ({code}): {}. {}", error.describe(), error.hint())
}

/// A sentence that follows the counts of tests.
#[derive(Debug)]
pub enum Note {
    /// A dry run at a desk judges the files that happen to be there, so it shows how old they are.
    FileAge { file: String, age: Duration },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FileAge { file, age } => write!(f, "{file} is {} old.", process::spoken(*age)),
        }
    }
}
