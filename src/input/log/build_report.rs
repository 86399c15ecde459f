//! The table of sizes that Unity prints after it has built a player.
//!
//! ```text
//! Textures               2.7 mb   94.9%
//! Total User Assets      2.8 mb   100.0%
//! Complete build size    109.2 mb
//! Used Assets and files from the Resources folder, sorted by uncompressed size:
//!  2.7 mb   2.4% Assets/Art/Logo.png
//! ```

use bstr::ByteSlice;

use super::lines::text_of;
use super::private::PrivateData;

/// Rows past this much text are dropped. They are sorted by size, so those are the smallest assets.
const MAX_TABLE_BYTES: usize = 16 * 1024 * 1024;
const ASSETS_HEADING: &[u8] = b"Used Assets";

/// What a log says about the size of the last player that it built.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Build {
    /// The log has no build report.
    #[default]
    NotReported,
    /// An incremental build reused its data and printed no numbers. The sizes are unknown, not zero.
    NotRebuilt,
    Reported(BuildReport),
}

/// Sizes before compression. The log rounds each to a tenth of its unit, so 2.7 mb is within 52 kB.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildReport {
    /// Unity's "complete" size. It counts intermediate files too, and can be many times the
    /// download. `None` if the log gives none, or zero.
    pub total_bytes: Option<u64>,
    /// The sum of the categories, which newer editors print.
    pub user_assets_bytes: Option<u64>,
    /// Such as `Textures`, in the log's order. Which ones there are depends on the editor.
    pub categories: Vec<SizeRow>,
    /// Largest first. A name is mostly a path, but may be `Built-in Texture2D: ...`, and may repeat.
    pub assets: Vec<SizeRow>,
    /// Whether the list of assets was too long to keep whole.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SizeRow {
    pub name: String,
    pub bytes: u64,
}

/// The lines of a report. Only the last report of a log counts, so parsing waits until its end.
#[derive(Default)]
pub struct ReportLines {
    text: Vec<u8>,
    is_cut_short: bool,
}

impl ReportLines {
    /// Starts a report, if `line` really is its `Textures` row.
    pub fn starting_with(line: &[u8]) -> Option<Self> {
        category_row(&text_of(line))?;
        let mut lines = Self::default();
        lines.add(line).then_some(lines)
    }

    /// Takes the next line of the log. False if it is no longer part of the report.
    pub fn add(&mut self, line: &[u8]) -> bool {
        let is_row = line.starts_with(b"Complete ") || memchr::memchr(b'%', line).is_some();
        if !is_row && !line.starts_with(ASSETS_HEADING) {
            return false;
        }
        self.is_cut_short |= self.text.len() + line.len() > MAX_TABLE_BYTES;
        if !self.is_cut_short {
            self.text.extend_from_slice(line);
            self.text.push(b'\n');
        }
        true
    }

    pub fn parse(&self, private: &PrivateData) -> BuildReport {
        let mut report = BuildReport { is_cut_short: self.is_cut_short, ..BuildReport::default() };
        let mut lines = self.text.lines();
        let categories = lines.by_ref().take_while(|line| !line.starts_with(ASSETS_HEADING));
        for row in categories.filter_map(|line| category_row(&text_of(line))) {
            match row.name.as_str() {
                "Complete size" | "Complete build size" => {
                    report.total_bytes = Some(row.bytes).filter(|&bytes| bytes > 0);
                }
                "Total User Assets" => report.user_assets_bytes = Some(row.bytes),
                name => report.categories.push(SizeRow { name: private.remove_from(name), ..row }),
            }
        }
        for row in lines.filter_map(|line| asset_row(&text_of(line))) {
            report.assets.push(SizeRow { name: private.remove_from_path(&row.name), ..row });
        }
        report
    }
}

/// `Other Assets  2.3 kb  0.1%`.
fn category_row(line: &str) -> Option<SizeRow> {
    let (name, size) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
    Some(SizeRow { name: name.trim().to_owned(), bytes: bytes_of(size)? })
}

/// `2.7 mb  2.4% Assets/Art/Logo.png`.
fn asset_row(line: &str) -> Option<SizeRow> {
    let (size, name) = line.split_once('%')?;
    Some(SizeRow { name: name.trim().replace('\\', "/"), bytes: bytes_of(size)? })
}

/// The size that `text` starts with. The number is in the machine's culture, so `2,7 mb` occurs.
fn bytes_of(text: &str) -> Option<u64> {
    let mut words = text.split_whitespace();
    let number: f64 = words.next()?.replace(',', ".").parse().ok()?;
    let unit = words.next()?;
    let power =
        ["b", "kb", "mb", "gb", "tb"].iter().position(|it| it.eq_ignore_ascii_case(unit))?;
    let bytes = number * (1_u64 << (10 * power)) as f64;
    (bytes.is_finite() && bytes >= 0.0).then(|| bytes.round() as u64)
}
