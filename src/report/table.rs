//! A table of plain text, which each rendering lays out and escapes in its own way.

use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use super::Tone;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    /// Put the worst rows first, because a comment that is too long loses the last ones.
    pub rows: Vec<Vec<Cell>>,
    /// Sentences below the table.
    pub notes: Vec<String>,
}

/// A table's cell. Make a plain one from a string, with `into()`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    pub style: CellStyle,
}

/// How `report.html` sets a cell. The other renderings show only its text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CellStyle {
    #[default]
    Text,
    Verdict(Tone),
    /// A small bar chart made of block characters.
    Sparkline,
}

impl Cell {
    pub fn verdict(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), style: CellStyle::Verdict(tone) }
    }

    pub fn sparkline(bars: String) -> Self {
        Self { text: bars, style: CellStyle::Sparkline }
    }
}

impl<Text: Into<String>> From<Text> for Cell {
    fn from(text: Text) -> Self {
        Self { text: text.into(), style: CellStyle::Text }
    }
}

/// A comment template sees a cell as its text.
impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl Table {
    /// Whether the table has verdicts, and all of them are good. The comment folds such a table away.
    pub fn is_all_good(&self) -> bool {
        let tones = self.rows.iter().flatten().filter_map(|cell| match cell.style {
            CellStyle::Verdict(tone) => Some(tone),
            CellStyle::Text | CellStyle::Sparkline => None,
        });
        let mut tones = tones.filter(|&tone| tone != Tone::Plain).peekable();
        tones.peek().is_some() && tones.all(|tone| tone == Tone::Good)
    }

    /// The table with aligned columns, for a terminal.
    pub fn to_text(&self) -> String {
        let header: Vec<Cell> = self.columns.iter().map(Cell::from).collect();
        let on_one_line = |cell: &Cell| cell.text.replace(['\n', '\r', '\t'], " ");
        let rows: Vec<Vec<String>> = (!self.rows.is_empty())
            .then_some(&header)
            .into_iter()
            .chain(&self.rows)
            .map(|row| row.iter().map(on_one_line).collect())
            .collect();
        let width = |column: usize| {
            rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max()
        };
        let widths: Vec<usize> =
            (0..self.columns.len()).map(|column| width(column).unwrap_or(0).min(80)).collect();
        let mut lines: Vec<String> = Vec::new();
        lines.extend((!self.title.is_empty()).then(|| self.title.clone()));
        for row in &rows {
            let cells = row.iter().zip(&widths);
            let line: String = cells
                .map(|(cell, width)| {
                    format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())))
                })
                .collect();
            lines.push(line.trim_end().to_owned());
        }
        lines.extend(self.notes.iter().map(|note| format!("  {note}")));
        lines.join("\n")
    }
}
