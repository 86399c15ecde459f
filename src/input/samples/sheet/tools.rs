//! Logs of MangoHud and of Meta's OVR Metrics Tool.

use super::super::heading::Scale;
use super::super::{Capture, Environment, FRAME_MS, ReadOptions, Run, TimeUnit, frames};
use super::Sheet;
use super::pick::{self, Pick};
use crate::error::{Code, Error, Result};
use crate::input::table::{Row, key};

/// The rest of its hundred or so columns are settings and sensors, which no commit changes.
const OVR_COLUMNS: [&str; 4] =
    ["average_frame_rate", "app_gpu_time_microseconds", "app_pss_MB", "stale_frame_count"];
/// The tool keeps GPU time in 16 bits of microseconds.
const OVR_GPU_CAP_MS: f64 = 65.535;

fn is_system_header(row: &Row) -> bool {
    row.cells().take(3).map(key).eq(["os", "cpu", "gpu"])
}

/// MSI Afterburner's rows of settings would be read as data.
pub fn refuse_sensor_logs(rows: &[Row]) -> Result<()> {
    let is_title = |cell: &str| cell.starts_with("Hardware monitoring log");
    if rows.first().is_some_and(|row| row.cells().any(is_title)) {
        let message =
            "this is an MSI Afterburner log, which has a row a second and not a row a frame";
        return Err(Error::new(Code::Samples, message)
            .with_hint("Record with PresentMon or CapFrameX instead."));
    }
    Ok(())
}

pub fn is_mangohud(sheet: &Sheet) -> bool {
    let has = |name: &str| sheet.column(name).is_some();
    (has("fps") && has("frametime") && has("cpu_load") && has("gpu_load"))
        || sheet.preamble.iter().chain(&sheet.header).any(is_system_header)
}

pub fn read_mangohud(sheet: Sheet, options: &ReadOptions) -> Result<Capture> {
    let Some(column) = sheet.column("frametime") else {
        let message = "the MangoHud log has no `frametime` column";
        return Err(Error::new(Code::Samples, message).with_hint("Record with a newer MangoHud."));
    };
    let typical =
        |name: &str| sheet.column(name).map(|it| frames::typical(&sheet.first_values(it)));
    let (time, rate) = (typical("frametime").unwrap_or(0.0), typical("fps"));
    // Logs from 2021 are in microseconds, so the rate times the time is a million.
    let in_microseconds = rate.map_or(time >= 1000.0, |rate| rate * time > 30_000.0);
    let scale = Scale::Time(if in_microseconds { TimeUnit::Us } else { TimeUnit::Ms });
    let mut capture = Capture::default();
    let elapsed = sheet.column("elapsed").map(|it| sheet.first_values(it)).unwrap_or_default();
    let steps: Vec<f64> = elapsed.windows(2).map(|it| (it[1] - it[0]) / 1e6).collect();
    let step = frames::typical(&steps);
    if step > 2.5 * scale.convert(time) {
        capture.warnings.push(format!(
            "the log has a row every {step:.0} ms and not every frame, so it misses hitches; \
             set MangoHud's `log_interval=0`"
        ));
    }
    let system = sheet.preamble.iter().skip_while(|row| !is_system_header(row)).nth(1);
    let run = Run {
        environment: Environment::of_parts([1, 2].map(|it| system.map(|row| row.cell(it)))),
        ..Run::default()
    };
    let found = vec![Pick::new(&sheet, column, FRAME_MS).or_in(scale)];
    let picks = pick::merge(Pick::configured(&sheet, options)?, found);
    pick::collect(sheet, &picks, run, &mut capture)?;
    capture.runs.iter_mut().for_each(Run::derive_fps);
    Ok(capture)
}

pub fn is_ovr_metrics(sheet: &Sheet) -> bool {
    sheet.column("Time Stamp").is_some() && sheet.column(OVR_COLUMNS[0]).is_some()
}

pub fn read_ovr_metrics(sheet: Sheet, options: &ReadOptions) -> Result<Capture> {
    let columns = OVR_COLUMNS.iter().filter_map(|header| sheet.column(header));
    let found = columns.map(|it| Pick::new(&sheet, it, &sheet.headings[it].metric()));
    let picks = pick::merge(Pick::configured(&sheet, options)?, found.collect());
    let mut capture = Capture::default();
    let note = "OVR Metrics logs once a second, so there are no frame times and no hitch rate";
    capture.notes.push(note.to_owned());
    pick::collect(sheet, &picks, Run::default(), &mut capture)?;
    let gpu = capture.runs.iter().filter_map(|run| run.metrics.get("app_gpu_time_ms"));
    let capped = gpu.flat_map(|series| &series.values).filter(|&&ms| ms == OVR_GPU_CAP_MS).count();
    if capped > 0 {
        capture.warnings.push(format!(
            "GPU times at the tool's cap of {OVR_GPU_CAP_MS} ms were really longer: {capped}"
        ));
    }
    Ok(capture)
}
