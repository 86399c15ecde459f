//! A table of plain text, which each rendering lays out and escapes in its own way.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    /// Worst first, because a comment that is too long loses the last rows.
    pub rows: Vec<Vec<String>>,
    /// Sentences below the table.
    pub notes: Vec<String>,
}

impl Table {
    /// The table with aligned columns, for a terminal.
    pub fn to_text(&self) -> String {
        let header = (!self.rows.is_empty()).then_some(&self.columns);
        let rows: Vec<Vec<String>> = (header.into_iter().chain(&self.rows))
            .map(|row| row.iter().map(|cell| cell.replace(['\n', '\r', '\t'], " ")).collect())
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
