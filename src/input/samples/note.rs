//! The choices that a reader made in a file, and that are probably right.
//!
//! Each is worded here and nowhere else. The caller puts the file's name in front, so the wording
//! starts in lower case. Data that a reader could not use is a [`Warning`](super::Warning) instead.

use std::fmt;

use super::direction::Meaning;
use super::scale::Scale;
use super::{Direction, TimeUnit};
use crate::input::text::{excerpt, listed};
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// The one process that a CapFrameX file recorded.
    ProcessTaken(String),
    /// The swap chain that was taken as the game, out of `swap_chains` in the capture.
    SwapChainTaken {
        application: String,
        process_id: String,
        address: String,
        swap_chains: usize,
    },
    /// Columns or lists that number the rows, or tell the time, and measure nothing.
    CountersAndClocks(Vec<String>),
    /// A table has no column with a known name for the frame time.
    NoFrameTimeColumn,
    /// A JSON list has a name like `frameTimes`, but only `frame_ms` counts as frame times there.
    FrameTimesUnderOtherName(String),
    /// A file without a header has lines such as `16,7`.
    CommaTakenAsDecimalMark {
        cell: String,
    },
    /// A time has only whole numbers, so these two `cells` could be one number such as `16,7`.
    CommaTakenAsDelimiter {
        cells: String,
        header: String,
    },
    /// The header of the frame times has no unit, so the size of the values decided.
    UnitFromValues {
        header: String,
        unit: TimeUnit,
    },
    /// Each header whose unit made the reader convert the values, with that unit.
    UnitsFromNames(Vec<(String, Scale)>),
    /// The direction of these metrics was guessed from their names.
    Direction {
        meaning: Meaning,
        metrics: Vec<String>,
    },
    BareNumbersTakenAsMilliseconds,
    ClockTakenAsFrameTimes {
        header: String,
    },
    /// Metrics that never fall. Each may be a leak, or a counter with a name that is not known.
    OnlyRising(Vec<String>),
    ColumnsWithoutNumbers(Vec<String>),
    FieldsNotInFirstRecord(Vec<String>),
    /// Columns that this format's reader takes only if the check's `columns` names them.
    ColumnsNotRead(Vec<String>),
    NoFrameTimes(Tool),
    /// The number of Afterburner's rows that have no frame rate.
    RowsWithoutGame(usize),
    FrapsSummary,
    MarkerMedians,
    /// `left_out` counts the rows that Android flagged, or had not finished.
    AndroidViewFrames {
        left_out: usize,
    },
}

/// A tool that logs once a second, and not once a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    OvrMetrics,
    Afterburner,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ProcessTaken(name) => write!(f, "took {}", excerpt(name)),
            Self::SwapChainTaken { application, process_id, address, swap_chains } => {
                let [name, id, address] = [application, process_id, address].map(|it| excerpt(it));
                write!(f, "took {name} (process {id}, swap chain {address})")?;
                if *swap_chains > 1 {
                    write!(f, ", of {swap_chains} swap chains")?;
                }
                Ok(())
            }
            Self::CountersAndClocks(names) => {
                write!(f, "left out as counters, clocks or ids: {}", listed(names))
            }
            Self::NoFrameTimeColumn => f.write_str(
                "no header names the frame time, so hitches are not counted; if a column holds \
                 it, add `columns: { frame_ms: HEADER }` to the check",
            ),
            Self::FrameTimesUnderOtherName(name) => write!(
                f,
                "if `{0}` holds frame times, add `columns: {{ frame_ms: {0} }}` to the check, so \
                 that hitches are counted",
                excerpt(name)
            ),
            Self::CommaTakenAsDecimalMark { cell } => {
                write!(f, "read `{}` as one number, not as two columns", excerpt(cell))
            }
            Self::CommaTakenAsDelimiter { cells, header } => write!(
                f,
                "`{}` has only whole numbers, and `{}` was read as two cells; if that is a decimal \
                 comma, write the numbers with CultureInfo.InvariantCulture",
                excerpt(header),
                excerpt(cells)
            ),
            Self::UnitFromValues { header, unit } => {
                let (header, unit) = (excerpt(header), unit.plural());
                write!(f, "read `{header}` as {unit}, judging by the size of its values")
            }
            Self::UnitsFromNames(columns) => {
                let read_as = |(name, scale): &(String, Scale)| format!("{name} as {}", scale.plural());
                write!(f, "judging by the header, read {}", words::listed(columns.iter().map(read_as), 12))
            }
            Self::Direction { meaning, metrics } => write_direction(f, *meaning, metrics),
            Self::BareNumbersTakenAsMilliseconds => f.write_str(
                "the numbers have no header, and were read as frame times in milliseconds; if they \
                 are frame rates, add `columns: { fps: 1 }` to the check",
            ),
            Self::ClockTakenAsFrameTimes { header } => write!(
                f,
                "`{}` is a running clock, so the time from each row to the next is the frame time",
                excerpt(header)
            ),
            Self::OnlyRising(metrics) => write!(
                f,
                "the values only rise in {}, as in a leak; if that is a counter or a clock, list \
                 the real metrics under the check's `metrics`",
                listed(metrics)
            ),
            Self::ColumnsWithoutNumbers(names) => {
                write!(f, "left out because they are empty or hold text: {}", listed(names))
            }
            Self::FieldsNotInFirstRecord(names) => {
                write!(f, "left out because the first record has no number for them: {}", listed(names))
            }
            Self::ColumnsNotRead(names) => {
                write!(f, "not read unless the check's `columns` names them: {}", listed(names))
            }
            Self::NoFrameTimes(tool) => {
                let name = match tool {
                    Tool::OvrMetrics => "OVR Metrics",
                    Tool::Afterburner => "Afterburner",
                };
                write!(f, "{name} logs once a second and not each frame, so hitches are not counted")
            }
            Self::RowsWithoutGame(rows) => {
                let rows = words::count(*rows, "row");
                write!(f, "left out {rows} with no frame rate, when no game was running")
            }
            Self::FrapsSummary => f.write_str(
                "read Avg as `fps` and Min as `min_fps`, and left out the rest of this FRAPS \
                 summary; its frametimes.csv would also show hitches",
            ),
            Self::MarkerMedians => f.write_str(
                "read each marker's Median Time as `marker/NAME`, in milliseconds, and left out the \
                 other columns",
            ),
            Self::AndroidViewFrames { left_out } => {
                f.write_str(
                    "read FrameCompleted minus IntendedVsync as the frame time; gfxinfo lists the \
                     frames of Android's own views, not those that Unity draws",
                )?;
                if *left_out > 0 {
                    let rows = words::count(*left_out, "row");
                    write!(f, "; left out {rows} that Android flagged or had not finished")?;
                }
                Ok(())
            }
        }
    }
}

fn write_direction(f: &mut fmt::Formatter, meaning: Meaning, metrics: &[String]) -> fmt::Result {
    let because = match meaning {
        Meaning::FrameRate => "is that of a frame rate",
        Meaning::FreeMemory => "is that of free memory",
        Meaning::Throughput => "is that of a throughput",
        Meaning::OnlyMentionsFrameRate => "mentions a frame rate but counts something else",
        Meaning::UnknownRate => "could be that of a cost or of a throughput",
    };
    let direction = match meaning.direction() {
        Direction::Higher => "higher",
        Direction::Lower => "lower",
    };
    write!(
        f,
        "{direction} is taken as better for {}, since the name {because}; the metric's `better` \
         setting overrides this",
        listed(metrics)
    )
}
