//! What a reader tells the user about a file that it did read.
//!
//! A [`Note`] is a choice that the reader made and that is probably right. A [`Warning`] is data
//! that it left out, or a reason to doubt the numbers. Both are worded here and nowhere else. The
//! caller puts the file's name in front, so each starts in lower case.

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

#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    FrameTimesLookLikeSeconds,
    /// Columns, lists or sample groups that are there, and hold no value.
    NoSamples(Vec<String>),
    /// JSON lists below the top level, each as `object.list`.
    NestedLists(Vec<String>),
    /// Performance tests that failed, and so may have stopped early.
    FailedTests(Vec<String>),
    /// Entries of the check's `columns` that name nothing in this file.
    UnusedColumnSettings(Vec<String>),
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
    /// The name and the number of frames of each other window in Android's dump.
    OtherWindows(Vec<(String, usize)>),
    /// The number of columns that Unreal's profiler added after it wrote its header.
    LateColumns(usize),
    /// JSON lists of objects that were not read.
    UnreadRecordLists(Vec<String>),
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

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FrameTimesLookLikeSeconds => {
                f.write_str("most frames take under 0.05 ms: are these seconds?")
            }
            Self::NoSamples(names) => write!(f, "no samples in {}", listed(names)),
            Self::NestedLists(names) => {
                write!(f, "left out lists that are not at the top level: {}", listed(names))
            }
            Self::UnreadRecordLists(names) => write!(
                f,
                "left out lists of objects, as only one list of frames is read: {}",
                listed(names)
            ),
            Self::FailedTests(tests) => {
                write!(f, "the samples may be incomplete, as the test failed: {}", listed(tests))
            }
            Self::UnusedColumnSettings(metrics) => write!(
                f,
                "what the check's `columns` gives for {} is not the name of a metric in this file",
                listed(metrics)
            ),
            Self::FewerSamplesThanCounted(metrics) => {
                write!(f, "fewer samples than `SampleCount` says in {}", listed(metrics))
            }
            Self::UnnamedSampleGroups(count) => {
                write!(f, "left out {} with no name", words::count(*count, "sample group"))
            }
            Self::SkippedRows { count, line, first_cell } => {
                let start = excerpt(first_cell);
                write!(f, "skipped line {line} (`{start}`), which is not a whole row of data")?;
                if *count > 1 {
                    write!(f, ", and {} more", count - 1)?;
                }
                Ok(())
            }
            Self::LateColumns(count) => write!(
                f,
                "left out {} that the profiler added after it wrote the header",
                words::count(*count, "column")
            ),
            Self::DuplicateHeader { header, metric } => {
                write!(f, "two columns are called `{}`; the later is `{metric}`", excerpt(header))
            }
            Self::UnreadableColumn { reason } => write!(f, "left out a column: {reason}"),
            Self::EmptyCells(columns) => {
                let columns = columns.iter().map(|(header, count)| format!("{header} ({count})"));
                write!(f, "skipped empty cells in {}", listed(columns))
            }
            Self::FrameGeneration => f.write_str(
                "frame generation is on, so the time between presents is not what players see; \
                 consider `columns: { frame_ms: MsBetweenDisplayChange }`",
            ),
            Self::OtherSwapChains(chains) => write!(
                f,
                "left out the game's other swap chains (a change of resolution makes a new one): {}",
                with_frames(chains)
            ),
            Self::OtherWindows(windows) => write!(
                f,
                "took the window with the most frames, and left out {}",
                with_frames(windows)
            ),
            Self::OtherBusyProcesses(processes) => write!(
                f,
                "other programs drew many frames too; if the game is one of them, name it as the \
                 check's `process`: {}",
                listed(processes.iter().map(|(name, id)| format!("{name} ({id})")))
            ),
            Self::MangoHudSkipsFrames { interval_ms } => write!(
                f,
                "the log has a row every {interval_ms:.0} ms and not every frame, so it misses \
                 hitches; set MangoHud's `log_interval=0`"
            ),
            Self::GpuTimesAtCap { cap_ms, count } => write!(
                f,
                "the GPU time is at the tool's cap of {cap_ms} ms in {}, and was really longer",
                words::count(*count, "row")
            ),
        }
    }
}

fn with_frames(names: &[(String, usize)]) -> String {
    let counted =
        |(name, n): &(String, usize)| format!("{} ({})", excerpt(name), words::count(*n, "frame"));
    words::listed(names.iter().map(counted), 12)
}
