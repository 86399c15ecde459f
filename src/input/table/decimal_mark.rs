//! Decides each column's decimal mark, so that `1,024` is read as its writer meant it.
//!
//! The evidence is taken in this order:
//! 1. The column's own cells. One cell such as `16,5` settles it.
//! 2. The other columns, if they all show the same mark.
//! 3. The delimiter: files with semicolons have decimal commas, and others have points.

use super::number::{DecimalMark, Spelling, split_unit};
use super::{Delimiter, Row};

const BOTH_MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

/// What a column's header says about the size of its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Magnitude {
    /// Large whole numbers such as bytes, where `1,024` is over a thousand.
    Whole,
    /// Numbers such as frame times in milliseconds, which are never mostly in the thousands.
    Small,
    Unknown,
}

/// The decimal mark of each column that `magnitudes` describes. It is `None` where the evidence is
/// lacking or conflicts, and a cell such as `1,234` in that column is then refused.
pub fn decimal_marks(
    rows: &[Row],
    magnitudes: &[Magnitude],
    delimiter: Delimiter,
) -> Vec<Option<DecimalMark>> {
    let columns = magnitudes.iter().enumerate();
    let columns: Vec<Evidence> = columns.map(|(at, &size)| Evidence::of(rows, at, size)).collect();
    let is_shown = |mark: &DecimalMark| columns.iter().any(|it| it.shown_marks.contains(mark));
    let in_file: Vec<DecimalMark> = BOTH_MARKS.into_iter().filter(is_shown).collect();
    columns.iter().map(|column| column.decide(&in_file, delimiter)).collect()
}

/// What one column shows.
struct Evidence {
    spellings: Vec<Spelling>,
    magnitude: Magnitude,
    /// The decimal marks that the column shows by itself. Two of them contradict each other.
    shown_marks: Vec<DecimalMark>,
}

impl Evidence {
    fn of(rows: &[Row], column: usize, magnitude: Magnitude) -> Self {
        let numbers = rows.iter().map(|row| split_unit(row.cell(column)).0);
        let spellings: Vec<Spelling> = numbers.filter_map(Spelling::of).collect();
        let is_certain = |mark: &DecimalMark| spellings.contains(&Spelling::Decimal(*mark));
        let mut shown_marks: Vec<DecimalMark> = BOTH_MARKS.into_iter().filter(is_certain).collect();
        // Frame times that are mostly written like `16,667` are not mostly sixteen seconds.
        if shown_marks.is_empty() && magnitude == Magnitude::Small {
            shown_marks.extend(BOTH_MARKS.into_iter().filter(|&mark| {
                let ambiguous = spellings.iter().filter(|&&it| it == Spelling::Either(mark));
                ambiguous.count() * 2 > spellings.len()
            }));
        }
        Self { spellings, magnitude, shown_marks }
    }

    /// `in_file` are the marks that any column shows.
    fn decide(&self, in_file: &[DecimalMark], delimiter: Delimiter) -> Option<DecimalMark> {
        match (&self.shown_marks[..], in_file) {
            ([mark], _) | ([], [mark]) => Some(*mark),
            ([], _) => self.mark_by_delimiter(in_file, delimiter),
            _ => None,
        }
    }

    fn mark_by_delimiter(
        &self,
        in_file: &[DecimalMark],
        delimiter: Delimiter,
    ) -> Option<DecimalMark> {
        let usual = delimiter.usual_decimal_mark();
        if self.spellings.contains(&Spelling::Either(usual.other())) {
            // The usual mark would make these cells thousands. A wrong guess is then off by a
            // factor of 1000, so it is made only where the header promises large numbers.
            (self.magnitude == Magnitude::Whole).then_some(usual)
        } else {
            in_file.is_empty().then_some(usual)
        }
    }
}
