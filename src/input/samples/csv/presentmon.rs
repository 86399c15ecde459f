//! PresentMon's CSV, which OCAT, FrameView and CapFrameX write too.
//!
//! PresentMon records every program that draws, with one row for each frame of each swap chain.
//! [`read`] sorts the rows by swap chain, and [`choose_game`] takes the one that is the game.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::CsvFile;
use super::collector::Collector;
use super::metric_column::{self, MetricColumn};
use crate::error::{Code, Error, Result};
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Environment, FRAME_MS, MAX_VALUES, Note, ReadOptions, Warning, process,
};
use crate::input::table::{Row, is_one_of};
use crate::input::text::listed;

const MAX_SWAP_CHAINS: usize = 10_000;

/// The headers that can hold the frame time, the preferred one first, each with what it measures.
/// `MsBetweenAppStart` is a newer name for `FrameTime`.
const FRAME_TIMES: [(&str, &str); 3] = [
    ("MsBetweenPresents", "MsBetweenPresents"),
    ("FrameTime", "FrameTime"),
    ("MsBetweenAppStart", "FrameTime"),
];

/// Programs that draw while a game runs, often with more frames than the game has.
const DESKTOP_PROGRAMS: &str = "dwm explorer csrss applicationframehost shellexperiencehost \
    searchhost startmenuexperiencehost textinputhost windowsterminal taskmgr steam steamwebhelper \
    epicwebhelper epicgameslauncher discord chrome msedge msedgewebview2 firefox devenv code \
    rider64 obs64 presentmon presentmonui capframex ocat vrcompositor ovrserver_x64 \
    nvidiaoverlay nvidiashare radeonsoftware gamebar unityhub";

pub fn recognises(file: &CsvFile) -> bool {
    file.has_column("Application")
        && (file.has_column("SwapChainAddress") || file.has_column("MsBetweenPresents"))
}

pub fn read(file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let columns = metric_columns(&file, options)?;
    let environment = environment(&file);
    let mut capture = Capture::default();
    if has_generated_frames(&file) && !options.columns.contains_key(FRAME_MS) {
        capture.warnings.push(Warning::FrameGeneration);
    }
    let unread = file.unread_columns(&columns);
    let mut swap_chains = SwapChains::new(&file);
    let skipped = file.for_each_row(|row| swap_chains.of_row(row)?.frames.push(&columns, row))?;
    capture.warnings.extend(skipped);
    if !swap_chains.all.is_empty() {
        let game = choose_game(swap_chains.all, options.process.as_deref(), &mut capture)?;
        game.frames.finish(&columns, environment, &mut capture)?;
        capture.note_about(unread, Note::ColumnsNotRead);
    }
    Ok(capture)
}

/// The frame times, and the columns that the config names.
fn metric_columns(file: &CsvFile, options: &ReadOptions) -> Result<Vec<MetricColumn>> {
    let frame_time = FRAME_TIMES.iter().find_map(|(header, _)| file.column(header));
    let found = Vec::from_iter(frame_time.map(|index| MetricColumn::new(file, index, FRAME_MS)));
    let mut columns = metric_column::merge(MetricColumn::configured(file, options)?, found);
    for column in columns.iter_mut().filter(|column| column.metric == FRAME_MS) {
        let known =
            FRAME_TIMES.iter().find(|(header, _)| header.eq_ignore_ascii_case(&column.name));
        column.measured_as = Some(known.map_or(&column.name[..], |(_, what)| what).to_owned());
        column.scale.get_or_insert(Scale::MS);
    }
    if columns.is_empty() {
        let message = "the capture has neither `MsBetweenPresents` nor `FrameTime`";
        return Err(Error::new(Code::Samples, message)
            .with_hint("Name the frame time in the check: `columns: { frame_ms: HEADER }`."));
    }
    Ok(columns)
}

struct SwapChain {
    application: String,
    process_id: String,
    address: String,
    frames: Collector,
}

impl SwapChain {
    /// Whether this is the `wanted` process or, with none given, any program but the desktop's.
    fn may_be_the_game(&self, wanted: Option<&str>) -> bool {
        if let Some(wanted) = wanted {
            return process::matches(&self.application, wanted) || self.process_id == wanted;
        }
        let name = self.application.to_lowercase().replace(' ', "");
        !is_one_of(name.trim_end_matches(".exe"), DESKTOP_PROGRAMS)
    }

    /// PresentMon writes `<error>` or `<unknown>` for a process that it may not inspect.
    fn is_unnamed(&self) -> bool {
        self.application.starts_with('<')
    }
}

/// The swap chains that have occurred so far.
struct SwapChains {
    /// Where a row has its application, process id and address.
    identity_columns: [Option<usize>; 3],
    all: Vec<SwapChain>,
    index_by_identity: FxHashMap<String, usize>,
    /// The identity of the current row. It is kept so that no row needs an allocation.
    identity: String,
    rows: usize,
}

impl SwapChains {
    fn new(file: &CsvFile) -> Self {
        let headers = ["Application", "ProcessID", "SwapChainAddress"];
        Self {
            identity_columns: headers.map(|header| file.column(header)),
            all: Vec::new(),
            index_by_identity: FxHashMap::default(),
            identity: String::new(),
            rows: 0,
        }
    }

    /// The swap chain that `row` belongs to, which is added if it is new.
    fn of_row(&mut self, row: &Row) -> Result<&mut SwapChain> {
        self.rows += 1;
        if self.rows > MAX_VALUES {
            return Err(super::too_many_values());
        }
        let parts = self.identity_columns.map(|column| column.map_or("", |it| row.cell(it)));
        self.identity.clear();
        self.identity.extend(parts.into_iter().flat_map(|part| [part, "\n"]));
        self.identity.make_ascii_lowercase();
        if let Some(&index) = self.index_by_identity.get(&self.identity) {
            return Ok(&mut self.all[index]);
        }
        let index = self.all.len();
        if index == MAX_SWAP_CHAINS {
            let message = format!("the capture has more than {MAX_SWAP_CHAINS} swap chains");
            return Err(Error::new(Code::Limit, message).at_line(row.line));
        }
        let [application, process_id, address] = parts.map(str::to_owned);
        self.index_by_identity.insert(self.identity.clone(), index);
        self.all.push(SwapChain { application, process_id, address, frames: Collector::default() });
        Ok(&mut self.all[index])
    }
}

/// Of the swap chains that may be the game, takes the one with the most frames, and says so.
fn choose_game(
    swap_chains: Vec<SwapChain>,
    wanted: Option<&str>,
    capture: &mut Capture,
) -> Result<SwapChain> {
    let total = swap_chains.len();
    let (mut candidates, others): (Vec<_>, Vec<_>) =
        swap_chains.into_iter().partition(|chain| chain.may_be_the_game(wanted));
    if candidates.is_empty() {
        return Err(no_game(&others, wanted));
    }
    candidates.sort_by_key(|chain| (chain.is_unnamed(), Reverse(chain.frames.rows)));
    let game = candidates.remove(0);
    capture.notes.push(Note::SwapChainTaken {
        application: game.application.clone(),
        process_id: game.process_id.clone(),
        address: game.address.clone(),
        swap_chains: total,
    });

    // A swap chain with a tenth of the game's frames is more than a splash screen.
    let busy = candidates.into_iter().filter(|chain| chain.frames.rows * 10 >= game.frames.rows);
    let (own, foreign): (Vec<_>, Vec<_>) = busy.partition(|it| it.process_id == game.process_id);
    let own = own.into_iter().map(|chain| (chain.address, chain.frames.rows));
    capture.warn_about(own.collect(), Warning::OtherSwapChains);
    let foreign = foreign.into_iter().map(|chain| (chain.application, chain.process_id));
    capture.warn_about(foreign.collect(), Warning::OtherBusyProcesses);
    Ok(game)
}

fn no_game(swap_chains: &[SwapChain], wanted: Option<&str>) -> Error {
    let present: BTreeSet<&str> = swap_chains.iter().map(|it| it.application.as_str()).collect();
    if let Some(wanted) = wanted {
        return process::not_found(wanted, present);
    }
    Error::new(Code::Samples, format!("the capture has no game, only {}", listed(present)))
        .with_hint("Capture while the game runs, or name one of these as the check's `process`.")
}

fn environment(file: &CsvFile) -> Environment {
    let processor = system_field(file, "Processor").or_else(|| system_field(file, "CPU"));
    let mut environment = Environment::of_device_parts([processor, system_field(file, "GPU")]);
    file.add_facts_to(&mut environment);
    environment
}

/// CapFrameX writes a fact about the machine as `//NAME=VALUE` above the header. OCAT and FrameView
/// give it a column, which is filled at least in the first row.
fn system_field<'a>(file: &'a CsvFile, name: &str) -> Option<&'a str> {
    let prefix = format!("//{name}=");
    let in_preamble = file.preamble.iter().find_map(|row| row.cell(0).strip_prefix(&prefix));
    in_preamble.or_else(|| {
        // Punctuation counts here, because OCAT has both `GPU #` and `GPU`.
        let index = file.headings.iter().position(|it| it.text.eq_ignore_ascii_case(name))?;
        Some(file.table.first_rows.front()?.cell(index))
    })
}

/// Whether DLSS, FSR or the like put frames of their own between the game's.
fn has_generated_frames(file: &CsvFile) -> bool {
    let cells = |header: &str| {
        let index = file.column(header);
        file.table.first_rows.iter().filter_map(move |row| Some(row.cell(index?)))
    };
    cells("Frame Gen Multiplier").any(|cell| cell.parse().is_ok_and(|times: f64| times > 1.0))
        || cells("FrameType").any(|cell| cell.contains("FG") || cell.contains("AFMF"))
}
