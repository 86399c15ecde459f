//! Data that a reader had to leave out of a file, and reasons to doubt what it did read.
//!
//! Each is worded here and nowhere else. The caller puts the file's name in front, so the wording
//! starts in lower case.

use std::fmt;

use crate::input::text::{excerpt, listed};
use crate::words;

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
