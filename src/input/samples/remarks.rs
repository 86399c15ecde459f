//! What a reader tells the user about a file that it did read.
//!
//! A [`Note`] is a choice that the reader made and that is probably right. A [`Warning`] is data
//! that it left out, or a reason to doubt the numbers. Both are worded here and nowhere else. The
//! caller puts the file's name in front, so each starts in lower case.

use std::fmt;

use super::TimeUnit;
use crate::input::text::{excerpt, listed};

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
    /// The header of the frame times has no unit, so the size of the values decided.
    UnitFromValues {
        header: String,
        unit: TimeUnit,
    },
    OvrMetricsHasNoFrameTimes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    FrameTimesLookLikeSeconds,
    /// Columns, lists or sample groups that are there, and hold no value.
    NoSamples(Vec<String>),
    /// JSON lists below the top level, each as `object.list`.
    NestedLists(Vec<String>),
    /// Performance tests that failed, and so may have stopped early.
    FailedTests(Vec<String>),
    /// Metrics in the check's `columns` whose sample group is not in the file.
    UnknownSampleGroups(Vec<String>),
    FewerSamplesThanCounted(Vec<String>),
    UnnamedSampleGroups(usize),
    /// Rows that are summaries, remarks or cut off. `line` and `first_cell` are of the first one.
    SkippedRows {
        count: usize,
        line: usize,
        first_cell: String,
    },
    /// The second column with this header became `metric`.
    DuplicateHeader {
        header: String,
        metric: String,
    },
    /// A column that the config does not name has a cell that is no number.
    UnreadableColumn {
        reason: String,
    },
    /// Each header, with its number of empty cells.
    EmptyCells(Vec<(String, usize)>),
    FrameGeneration,
    /// The address and the number of frames of the game's other busy swap chains.
    OtherSwapChains(Vec<(String, usize)>),
    /// The name and the id of other processes that could be the game.
    OtherBusyProcesses(Vec<(String, String)>),
    MangoHudSkipsFrames {
        interval_ms: f64,
    },
    GpuTimesAtCap {
        cap_ms: f64,
        count: usize,
    },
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
                write!(f, "not metrics, but counters, clocks or ids: {}", listed(names))
            }
            Self::NoFrameTimeColumn => f.write_str(
                "no column is known to hold frame times; `columns` can name one as frame_ms",
            ),
            Self::FrameTimesUnderOtherName(name) => write!(
                f,
                "`{0}` has no hitch rate; `columns: {{ frame_ms: {0} }}` gives it one",
                excerpt(name)
            ),
            Self::CommaTakenAsDecimalMark { cell } => {
                write!(f, "read `{}` as one number, not as two columns", excerpt(cell))
            }
            Self::UnitFromValues { header, unit } => {
                let (header, unit) = (excerpt(header), unit.plural());
                write!(f, "read `{header}` as {unit}, by the size of its values")
            }
            Self::OvrMetricsHasNoFrameTimes => f.write_str(
                "OVR Metrics logs once a second, so there are no frame times and no hitch rate",
            ),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FrameTimesLookLikeSeconds => {
                f.write_str("most frames take under 0.05 ms: are these seconds?")
            }
            Self::NoSamples(names) => write!(f, "no samples in {}", listed(names)),
            Self::NestedLists(names) => {
                write!(f, "passed over lists that are inside an object: {}", listed(names))
            }
            Self::FailedTests(tests) => {
                write!(f, "the samples may be incomplete, as the test failed: {}", listed(tests))
            }
            Self::UnknownSampleGroups(metrics) => {
                write!(f, "`columns` names no TEST/GROUP of this file for {}", listed(metrics))
            }
            Self::FewerSamplesThanCounted(metrics) => {
                write!(f, "fewer samples than `SampleCount` says in {}", listed(metrics))
            }
            Self::UnnamedSampleGroups(count) => {
                write!(f, "passed over sample groups with no name: {count}")
            }
            Self::SkippedRows { count, line, first_cell } => {
                let start = excerpt(first_cell);
                write!(f, "passed over line {line} (`{start}`), which is not a whole row of data")?;
                if *count > 1 {
                    write!(f, ", and {} more", count - 1)?;
                }
                Ok(())
            }
            Self::DuplicateHeader { header, metric } => {
                write!(f, "two columns are called `{}`; the later is `{metric}`", excerpt(header))
            }
            Self::UnreadableColumn { reason } => write!(f, "passed over a column: {reason}"),
            Self::EmptyCells(columns) => {
                let columns = columns.iter().map(|(header, count)| format!("{header} ({count})"));
                write!(f, "passed over empty cells in {}", listed(columns))
            }
            Self::FrameGeneration => f.write_str(
                "frame generation is on, so the time between presents is not what players see; \
                 consider `columns: { frame_ms: MsBetweenDisplayChange }`",
            ),
            Self::OtherSwapChains(chains) => write!(
                f,
                "left out other swap chains of the game, as a change of resolution makes: {}",
                listed(chains.iter().map(|(address, n)| format!("{address} ({n} frames)")))
            ),
            Self::OtherBusyProcesses(processes) => write!(
                f,
                "set `process` if the game is one of these, which are busy too: {}",
                listed(processes.iter().map(|(name, id)| format!("{name} ({id})")))
            ),
            Self::MangoHudSkipsFrames { interval_ms } => write!(
                f,
                "the log has a row every {interval_ms:.0} ms and not every frame, so it misses \
                 hitches; set MangoHud's `log_interval=0`"
            ),
            Self::GpuTimesAtCap { cap_ms, count } => {
                write!(f, "GPU times at the tool's cap of {cap_ms} ms were really longer: {count}")
            }
        }
    }
}
