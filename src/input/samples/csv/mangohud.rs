//! MangoHud's log. Two rows name the machine, and the table below them has `frametime`.

use super::metric_column::{self, MetricColumn};
use super::{CsvFile, collector};
use crate::error::{Code, Error, Result};
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Environment, FPS, FRAME_MS, Note, ReadOptions, Run, TimeUnit, Warning, frames,
};
use crate::input::table::{Row, normalized};

pub fn recognises(file: &CsvFile) -> bool {
    ["fps", "frametime", "cpu_load", "gpu_load"].iter().all(|name| file.has_column(name))
        || file.preamble.iter().chain(&file.header).any(is_system_header)
}

fn is_system_header(row: &Row) -> bool {
    row.cells().take(3).map(normalized).eq(["os", "cpu", "gpu"])
}

pub fn read(file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let Some(index) = file.column("frametime") else {
        let message = "the MangoHud log has no `frametime` column";
        return Err(Error::new(Code::Samples, message).with_hint("Record with a newer MangoHud."));
    };
    let typical_frame = frames::typical(&file.first_values(index));
    let scale = Scale::Time(frame_time_unit(&file, typical_frame));
    let mut capture = Capture::default();
    let interval_ms = row_interval_ms(&file);
    if interval_ms > 2.5 * scale.convert(typical_frame) {
        capture.warnings.push(Warning::MangoHudSkipsFrames { interval_ms });
    }
    let found = vec![MetricColumn::new(&file, index, FRAME_MS).with_default_scale(scale)];
    let columns = metric_column::merge(MetricColumn::configured(&file, options)?, found);
    // `fps` is not left out. It is computed from the frame times below.
    let mut unread = file.unread_columns(&columns);
    unread.retain(|name| !name.eq_ignore_ascii_case(FPS));
    capture.note_about(unread, Note::ColumnsNotRead);
    let environment = environment(&file);
    collector::read_run(file, &columns, environment, &mut capture)?;
    capture.runs.iter_mut().for_each(Run::derive_fps);
    Ok(capture)
}

/// Logs from 2021 have microseconds, and later ones milliseconds. The frame rate times the frame
/// time is about a million in the first case, and about a thousand in the second.
fn frame_time_unit(file: &CsvFile, typical_frame: f64) -> TimeUnit {
    let in_microseconds = match file.column("fps") {
        Some(index) => frames::typical(&file.first_values(index)) * typical_frame > 30_000.0,
        None => typical_frame >= 1000.0,
    };
    if in_microseconds { TimeUnit::Us } else { TimeUnit::Ms }
}

/// The usual time from one row to the next. `elapsed` is in nanoseconds.
fn row_interval_ms(file: &CsvFile) -> f64 {
    let elapsed = file.column("elapsed").map(|it| file.first_values(it)).unwrap_or_default();
    Scale::Time(TimeUnit::Ns).convert(frames::typical(&frames::steps(&elapsed)))
}

fn environment(file: &CsvFile) -> Environment {
    let values = file.preamble.iter().skip_while(|row| !is_system_header(row)).nth(1);
    let [cpu, gpu] = [1, 2].map(|index| values.map(|row| row.cell(index)));
    let mut environment = Environment::of_device_parts([cpu, gpu]);
    environment.learn("cpu", cpu.unwrap_or_default());
    environment
}
