//! PresentMon's CSV, which OCAT, FrameView and CapFrameX write too.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::super::heading::Scale;
use super::super::{Capture, Environment, FRAME_MS, ReadOptions, Run, is_process, no_such_process};
use super::Sheet;
use super::pick::{self, Collector, Pick};
use crate::error::{Code, Error, Result};
use crate::input::table::{Row, among};
use crate::input::text::{excerpt, listed};

const MAX_SWAP_CHAINS: usize = 10_000;

/// Each column that can hold the frame time, best first, with what it measures.
const FRAME_TIMES: [(&str, &str); 3] = [
    ("MsBetweenPresents", "MsBetweenPresents"),
    ("FrameTime", "FrameTime"),
    ("MsBetweenAppStart", "FrameTime"),
];

/// Programs that present beside a game, often with more frames than it has.
const DESKTOP: &str = "dwm explorer csrss applicationframehost shellexperiencehost searchhost \
    startmenuexperiencehost textinputhost windowsterminal taskmgr steam steamwebhelper \
    epicwebhelper epicgameslauncher discord chrome msedge msedgewebview2 firefox devenv code \
    rider64 obs64 presentmon presentmonui capframex ocat vrcompositor ovrserver_x64 \
    nvidiaoverlay nvidiashare radeonsoftware gamebar unityhub";

pub fn recognises(sheet: &Sheet) -> bool {
    let has = |name: &str| sheet.column(name).is_some();
    has("Application") && (has("SwapChainAddress") || has("MsBetweenPresents"))
}

/// The frames of one swap chain.
struct Chain {
    application: String,
    process_id: String,
    address: String,
    frames: Collector,
}

pub fn read(sheet: Sheet, options: &ReadOptions) -> Result<Capture> {
    let picks = picks(&sheet, options)?;
    let mut capture = Capture::default();
    let run = Run { environment: environment(&sheet), ..Run::default() };
    if has_generated_frames(&sheet) && !options.columns.contains_key(FRAME_MS) {
        capture.warnings.push(
            "frame generation is on, so the time between presents is not what players see; \
             consider `columns: { frame_ms: MsBetweenDisplayChange }`"
                .to_owned(),
        );
    }
    let identity = ["Application", "ProcessID", "SwapChainAddress"].map(|it| sheet.column(it));
    let (mut chains, mut known) = (Vec::<Chain>::new(), FxHashMap::<String, usize>::default());
    let mut name = String::new();
    let skipped = sheet.rows(|row| {
        let parts = identity.map(|column| column.map_or("", |column| row.cell(column)));
        name.clear();
        name.extend(parts.into_iter().flat_map(|part| [part, "\n"]));
        name.make_ascii_lowercase();
        let index = match known.get(&name) {
            Some(&index) => index,
            None if chains.len() == MAX_SWAP_CHAINS => {
                let message = format!("the capture has more than {MAX_SWAP_CHAINS} swap chains");
                return Err(Error::new(Code::Limit, message).at_line(row.line));
            }
            None => {
                let [application, process_id, address] = parts.map(str::to_owned);
                known.insert(name.clone(), chains.len());
                chains.push(Chain {
                    application,
                    process_id,
                    address,
                    frames: Collector::default(),
                });
                chains.len() - 1
            }
        };
        chains[index].frames.push(&picks, row)
    })?;
    capture.warnings.extend(skipped);
    if !chains.is_empty() {
        let main = main_chain(chains, options.process.as_deref(), &mut capture)?;
        main.frames.finish(&picks, run, &mut capture)?;
    }
    Ok(capture)
}

fn picks(sheet: &Sheet, options: &ReadOptions) -> Result<Vec<Pick>> {
    let frame_time = FRAME_TIMES.iter().find_map(|(header, _)| sheet.column(header));
    let found = frame_time.map(|column| Pick::new(sheet, column, FRAME_MS));
    let mut picks = pick::merge(Pick::configured(sheet, options)?, Vec::from_iter(found));
    for pick in picks.iter_mut().filter(|pick| pick.metric == FRAME_MS) {
        let header = pick.heading.text.as_str();
        let known = FRAME_TIMES.iter().find(|it| it.0.eq_ignore_ascii_case(header));
        pick.measures = Some(known.map_or(header, |it| it.1).to_owned());
        pick.heading.scale.get_or_insert(Scale::MS);
    }
    if picks.is_empty() {
        let message = "the capture has neither `MsBetweenPresents` nor `FrameTime`";
        return Err(Error::new(Code::Samples, message)
            .with_hint("Name the frame time in the check: `columns: { frame_ms: HEADER }`."));
    }
    Ok(picks)
}

/// The busiest swap chain of `wanted`, or else of any program that is not part of the desktop.
fn main_chain(chains: Vec<Chain>, wanted: Option<&str>, capture: &mut Capture) -> Result<Chain> {
    let total = chains.len();
    let is_candidate = |chain: &Chain| match wanted {
        Some(wanted) => is_process(&chain.application, wanted) || chain.process_id == wanted,
        None => !among(
            chain.application.to_lowercase().replace(' ', "").trim_end_matches(".exe"),
            DESKTOP,
        ),
    };
    let (mut candidates, others): (Vec<_>, Vec<_>) = chains.into_iter().partition(is_candidate);
    // PresentMon writes `<error>` or `<unknown>` for a process that it may not look at.
    candidates.sort_by_key(|it| (it.application.starts_with('<'), Reverse(it.frames.rows)));
    let mut candidates = candidates.into_iter();
    let Some(main) = candidates.next() else {
        let present: BTreeSet<&str> = others.iter().map(|it| it.application.as_str()).collect();
        return Err(match wanted {
            Some(wanted) => no_such_process(wanted, present),
            None => {
                let message = format!("the capture has no game, only {}", listed(present));
                Error::new(Code::Samples, message).with_hint(
                    "Capture while the game runs, or name one of these as the check's `process`.",
                )
            }
        });
    };
    let [name, id, address] =
        [&main.application, &main.process_id, &main.address].map(|it| excerpt(it));
    let among_others = if total > 1 { format!(", of {total} swap chains") } else { String::new() };
    capture.notes.push(format!("took {name} (process {id}, swap chain {address}){among_others}"));
    let busy = candidates.filter(|it| it.frames.rows * 10 >= main.frames.rows);
    let (own, rivals): (Vec<_>, Vec<_>) = busy.partition(|it| it.process_id == main.process_id);
    let own: Vec<String> =
        own.iter().map(|it| format!("{} ({} frames)", it.address, it.frames.rows)).collect();
    capture
        .warn_of("left out other swap chains of the game, as a change of resolution makes:", &own);
    let rivals: Vec<String> =
        rivals.iter().map(|it| format!("{} ({})", it.application, it.process_id)).collect();
    capture.warn_of("set `process` if the game is one of these, which are busy too:", &rivals);
    Ok(main)
}

/// CapFrameX writes `//Processor=...` above the header; OCAT and FrameView fill columns.
fn environment(sheet: &Sheet) -> Environment {
    let field = |name: &str| {
        let prefix = format!("//{name}=");
        let above = sheet.preamble.iter().find_map(|row| row.cell(0).strip_prefix(&prefix));
        let first = sheet.table.head.front();
        above.or_else(|| {
            Some(
                first?
                    .cell(sheet.headings.iter().position(|it| it.text.eq_ignore_ascii_case(name))?),
            )
        })
    };
    Environment::of_parts([field("Processor").or_else(|| field("CPU")), field("GPU")])
}

fn has_generated_frames(sheet: &Sheet) -> bool {
    let any = |header: &str, holds: fn(&str) -> bool| {
        let in_row = |column| sheet.table.head.iter().any(|row: &Row| holds(row.cell(column)));
        sheet.column(header).is_some_and(in_row)
    };
    any("Frame Gen Multiplier", |cell| cell.parse().is_ok_and(|times: f64| times > 1.0))
        || any("FrameType", |cell| cell.contains("FG") || cell.contains("AFMF"))
}
