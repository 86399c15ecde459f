//! MSI Afterburner's hardware monitoring log (`.hml`), which has about one row a second.
//!
//! Each row starts with its [`RowType`] and a time. Afterburner appends to its log, so a file can
//! hold several sessions, each with a header of its own. Each session is one run.

use super::CsvFile;
use super::collector::Collector;
use super::metric_column::{self, MetricColumn};
use crate::error::{Code, Error, Result};
use crate::input::samples::scale::Scale;
use crate::input::samples::{Capture, Environment, FPS, Note, ReadOptions, Tool};
use crate::input::table::{Cell, Row, Table};

/// The row's type and its time come before the sensors.
const FIRST_SENSOR_COLUMN: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum RowType {
    GraphicsCard,
    Header,
    /// Describes one sensor: its index, its unit, and how Afterburner draws it.
    Sensor,
    Data,
    Other,
}

impl RowType {
    fn of(row: &Row) -> Self {
        // Afterburner writes `02`, and a spreadsheet saves that as `2`.
        match row.cell(0).parse() {
            Ok(1_u8) => Self::GraphicsCard,
            Ok(2) => Self::Header,
            Ok(3) => Self::Sensor,
            Ok(80) => Self::Data,
            _ => Self::Other,
        }
    }
}

pub fn recognises(table: &Table) -> bool {
    let is_title = |cell: &str| cell.to_lowercase().starts_with("hardware monitoring log");
    table.first_rows.front().is_some_and(|row| row.cells().any(is_title))
}

pub fn read(table: Table, options: &ReadOptions) -> Result<Capture> {
    let mut file = open(table)?;
    let columns = metric_columns(&file, options)?;
    let card = file.preamble.iter().find(|row| RowType::of(row) == RowType::GraphicsCard);
    let environment = Environment::of_device_parts([card.map(|it| it.cell(FIRST_SENSOR_COLUMN))]);
    let mut capture = Capture::default();
    capture.notes.push(Note::NoFrameTimes(Tool::Afterburner));
    capture.note_about(file.unread_columns(&columns), Note::ColumnsNotRead);

    let frame_rate = file.column("Framerate");
    let (mut sessions, mut idle_rows, mut row) = (vec![Collector::default()], 0, Row::default());
    while file.table.next_row(&mut row)? {
        match (RowType::of(&row), sessions.last_mut()) {
            (RowType::Header, _) => {
                require_same_sensors(&file, &row)?;
                sessions.push(Collector::default());
            }
            (RowType::Data, _) if frame_rate.is_some_and(|it| shows_no_game(row.cell(it))) => {
                idle_rows += 1;
            }
            (RowType::Data, Some(session)) => session.push(&columns, &row)?,
            _ => {}
        }
    }
    if idle_rows > 0 {
        capture.notes.push(Note::RowsWithoutGame(idle_rows));
    }
    for session in sessions.into_iter().filter(|session| session.rows > 0) {
        session.finish(&columns, environment.clone(), &mut capture)?;
    }
    Ok(capture)
}

/// Takes the header and the sensors' units from the rows above the first data.
fn open(mut table: Table) -> Result<CsvFile> {
    let first_data = table.first_rows.iter().position(|row| RowType::of(row) == RowType::Data);
    let preamble: Vec<Row> = table.first_rows.drain(..first_data.unwrap_or(0)).collect();
    let Some(header) = preamble.iter().rfind(|row| RowType::of(row) == RowType::Header) else {
        return Err(Error::new(Code::Samples, "the Afterburner log has no header or no data")
            .with_hint("Log again while the game runs, and pass the whole file."));
    };
    let mut file = CsvFile::with_header(table, Some(header.clone()), &Row::default())?;
    for sensor in preamble.iter().filter(|row| RowType::of(row) == RowType::Sensor) {
        let index = sensor.cell(2).parse::<usize>().ok();
        let sensors = file.headings.get_mut(FIRST_SENSOR_COLUMN..).unwrap_or_default();
        if let Some(heading) = index.and_then(|index| sensors.get_mut(index)) {
            heading.scale = Scale::parse(sensor.cell(3));
        }
    }
    // The first two cells of the header are its type and its time, and name nothing.
    file.headings.iter_mut().take(FIRST_SENSOR_COLUMN).for_each(|heading| heading.text.clear());
    file.preamble = preamble;
    Ok(file)
}

/// The other columns are temperatures, clocks and fans, which a commit hardly changes.
fn metric_columns(file: &CsvFile, options: &ReadOptions) -> Result<Vec<MetricColumn>> {
    let frame_rate = file.column("Framerate").map(|index| MetricColumn::new(file, index, FPS));
    // One value a second is no series of frames, so this is not `frame_ms`.
    let frame_time = file
        .column("Frametime")
        .map(|index| MetricColumn::new(file, index, "frametime_ms").with_default_scale(Scale::MS));
    let found = frame_rate.into_iter().chain(frame_time).collect();
    let columns = metric_column::merge(MetricColumn::configured(file, options)?, found);
    if columns.is_empty() {
        let message = "the Afterburner log has neither `Framerate` nor `Frametime`";
        return Err(Error::new(Code::Samples, message).with_hint(
            "Tick Framerate in Afterburner's monitoring settings, or name a sensor in the check's \
             `columns`.",
        ));
    }
    Ok(columns)
}

/// Afterburner logs on while no game is running, with a frame rate of `N/A` or 0.
fn shows_no_game(frame_rate: &str) -> bool {
    matches!(Cell::guess(frame_rate), Cell::Missing | Cell::Number(0.0, _))
}

fn require_same_sensors(file: &CsvFile, header: &Row) -> Result<()> {
    let mut headings = file.headings.iter().enumerate().skip(FIRST_SENSOR_COLUMN);
    if headings.all(|(index, heading)| heading.text == header.cell(index)) {
        return Ok(());
    }
    Err(Error::new(Code::Samples, "a session with other sensors starts here")
        .at_line(header.line)
        .with_hint("Give each session a file of its own."))
}
