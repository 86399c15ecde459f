//! The log of Meta's OVR Metrics Tool, for Quest headsets. It has one row a second.

use super::metric_column::{self, MetricColumn};
use super::{CsvFile, collector};
use crate::error::Result;
use crate::input::samples::{Capture, Environment, Note, ReadOptions, Tool, Warning};

/// The columns that are read. The other hundred or so are settings and sensors, which a commit does
/// not change.
const METRICS: [&str; 4] =
    ["average_frame_rate", "app_gpu_time_microseconds", "app_pss_MB", "stale_frame_count"];
/// The tool keeps the GPU time in microseconds in 16 bits, and writes this for any longer time.
const GPU_TIME_CAP_MS: f64 = 65.535;

pub fn recognises(file: &CsvFile) -> bool {
    file.has_column("Time Stamp") && file.has_column("average_frame_rate")
}

pub fn read(file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let indices = METRICS.iter().filter_map(|header| file.column(header));
    let found = indices.map(|it| MetricColumn::new(&file, it, &file.headings[it].metric_name()));
    let columns = metric_column::merge(MetricColumn::configured(&file, options)?, found.collect());
    let mut capture = Capture::default();
    capture.notes.push(Note::NoFrameTimes(Tool::OvrMetrics));
    capture.note_about(file.unread_columns(&columns), Note::ColumnsNotRead);
    collector::read_run(file, &columns, Environment::default(), &mut capture)?;

    let gpu_times = capture.runs.iter().filter_map(|run| run.metrics.get("app_gpu_time_ms"));
    let count = gpu_times.flat_map(|it| &it.values).filter(|&&ms| ms == GPU_TIME_CAP_MS).count();
    if count > 0 {
        capture.warnings.push(Warning::GpuTimesAtCap { cap_ms: GPU_TIME_CAP_MS, count });
    }
    Ok(capture)
}
