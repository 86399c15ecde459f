//! Numbers as people and spreadsheets write them.

use super::{Delimiter, Row};

/// The mark before the decimals. The other one groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn char(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// With the unit that follows it, if any.
    Number(f64, &'a str),
    /// Such as `1,234`, where nothing shows which mark is the decimal one.
    Ambiguous,
    NotFinite,
    Missing,
    Text,
}

impl<'a> Cell<'a> {
    /// `mark` decides only the cells that could be read either way.
    pub fn read(text: &'a str, mark: Option<Mark>) -> Self {
        if mark == Some(Mark::Point)
            && let Ok(number) = text.parse::<f64>()
            && number.is_finite()
        {
            return Self::Number(number, "");
        }
        let (digits, unit) = split_unit(text);
        let mark = match Shape::of(digits) {
            Some(Shape::Whole) => Mark::Point,
            Some(Shape::Decimal(mark)) => mark,
            Some(Shape::Either(_)) => match mark {
                Some(mark) => mark,
                None => return Self::Ambiguous,
            },
            None => return Self::word(text),
        };
        match value(digits, mark) {
            Some(number) if number.is_finite() => Self::Number(number, unit),
            Some(_) => Self::NotFinite,
            None => Self::Text,
        }
    }

    fn word(text: &str) -> Self {
        let among = |text: &str, words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(text));
        let unsigned = text.trim_start_matches(['-', '+', '–', '—']);
        if among(unsigned, &["", "NA", "N/A", "#N/A", "n.a.", "null", "none"]) {
            Self::Missing
        } else if among(unsigned, &["NaN", "inf", "infinity", "∞", "#DIV/0!"]) {
            Self::NotFinite
        } else {
            Self::Text
        }
    }

    /// Whether `text` is a number under either mark.
    pub fn is_number(text: &str) -> bool {
        matches!(Cell::read(text, Some(Mark::Point)), Cell::Number(..))
    }
}

/// Units that may follow a number in its cell, in lower case and longest first.
const UNITS: [&str; 18] = [
    "bytes", "kib", "mib", "gib", "sec", "fps", "µs", "μs", "ms", "us", "ns", "kb", "mb", "gb",
    "hz", "s", "b", "%",
];

fn split_unit(text: &str) -> (&str, &str) {
    let digits = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    let unit = &text[digits.len()..];
    if UNITS.iter().any(|known| known.eq_ignore_ascii_case(unit)) {
        (digits.trim_end(), unit)
    } else {
        (text, "")
    }
}

fn is_space_mark(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
}

fn value(digits: &str, mark: Mark) -> Option<f64> {
    let kept = digits.chars().filter(|&c| c != mark.other().char() && !is_space_mark(c));
    let plain = kept.map(|c| match c {
        ',' => '.',
        '−' => '-',
        c => c,
    });
    plain.collect::<String>().parse().ok()
}

/// What a number's spelling shows of the decimal mark.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Whole,
    Decimal(Mark),
    /// This mark, once, with one to three digits before it and three after it.
    Either(Mark),
}

impl Shape {
    fn of(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
        let (body, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        if !body.contains(|c: char| c.is_ascii_digit())
            || body.ends_with(',')
            || !(exponent.is_empty() || exponent[1..].parse::<i32>().is_ok())
        {
            return None;
        }
        let fits = |mark: Mark| {
            let (whole, decimals) = body.split_once(mark.char()).unwrap_or((body, ""));
            let grouped = exponent.is_empty() && is_grouped(whole, mark.other());
            is_digits(decimals) && (is_digits(whole) || grouped)
        };
        match (fits(Mark::Point), fits(Mark::Comma)) {
            (true, true) if body.contains('.') => Some(Self::Either(Mark::Point)),
            (true, true) if body.contains(',') => Some(Self::Either(Mark::Comma)),
            (true, true) => Some(Self::Whole),
            (true, false) => Some(Self::Decimal(Mark::Point)),
            (false, true) => Some(Self::Decimal(Mark::Comma)),
            (false, false) => None,
        }
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped(whole: &str, mark: Mark) -> bool {
    let separator = |c: char| {
        if whole.contains(mark.char()) { c == mark.char() } else { is_space_mark(c) }
    };
    let mut groups = whole.split(separator);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// What a column's header says of its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Such as bytes, so `1,024` is a thousand and more.
    Whole,
    /// Such as milliseconds, which are never all in the thousands.
    Small,
    Anything,
}

/// The decimal mark of each column: from its own cells, else from the other columns, else from
/// the delimiter. `None` where a cell such as `1,234` has to be refused.
pub fn marks(rows: &[Row], expected: &[Expect], delimiter: Delimiter) -> Vec<Option<Mark>> {
    let shapes = |column: usize| -> Vec<Shape> {
        let cells = rows.iter().map(|row| split_unit(row.cell(column)).0);
        cells.filter_map(Shape::of).collect()
    };
    let columns: Vec<Vec<Shape>> = (0..expected.len()).map(shapes).collect();
    let shown: Vec<Vec<Mark>> = (columns.iter().zip(expected))
        .map(|(shapes, &expected)| shown_marks(shapes, expected))
        .collect();
    let in_file = |mark: &Mark| shown.iter().any(|marks| marks.contains(mark));
    let file: Vec<Mark> = BOTH.into_iter().filter(in_file).collect();
    let decide = |column: usize| match (&shown[column][..], &file[..]) {
        ([mark], _) | ([], [mark]) => Some(*mark),
        ([], _) => assumed_mark(&columns[column], expected[column], delimiter, file.is_empty()),
        _ => None,
    };
    (0..columns.len()).map(decide).collect()
}

/// For a column that shows no mark, in a file that shows none or both.
fn assumed_mark(
    shapes: &[Shape],
    expected: Expect,
    delimiter: Delimiter,
    file_is_silent: bool,
) -> Option<Mark> {
    // Semicolons separate the cells where commas mark the decimals.
    let usual = if delimiter == Delimiter::Semicolon { Mark::Comma } else { Mark::Point };
    if shapes.contains(&Shape::Either(usual.other())) {
        (expected == Expect::Whole).then_some(usual)
    } else {
        file_is_silent.then_some(usual)
    }
}

const BOTH: [Mark; 2] = [Mark::Point, Mark::Comma];

fn mostly(shapes: &[Shape], mark: Mark) -> bool {
    let either = shapes.iter().filter(|&&shape| shape == Shape::Either(mark));
    either.count() * 2 > shapes.len()
}

/// The decimal marks that a column shows by itself.
fn shown_marks(shapes: &[Shape], expected: Expect) -> Vec<Mark> {
    let those = |shows: &dyn Fn(Mark) -> bool| -> Vec<Mark> {
        BOTH.into_iter().filter(|&mark| shows(mark)).collect()
    };
    let certain = those(&|mark| shapes.contains(&Shape::Decimal(mark)));
    if certain.is_empty() && expected == Expect::Small {
        return those(&|mark| mostly(shapes, mark));
    }
    certain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_need_no_context() {
        for (text, number) in [
            ("16", 16.0),
            ("16,5", 16.5),
            (".5", 0.5),
            ("0,125", 0.125),
            ("1234,567", 1234.567),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("1\u{a0}234,5", 1234.5),
            ("1'234", 1234.0),
            ("−2", -2.0),
            ("+1,65E+01", 16.5),
        ] {
            for mark in [None, Some(Mark::Point), Some(Mark::Comma)] {
                assert_eq!(Cell::read(text, mark), Cell::Number(number, ""), "{text}");
            }
        }
        assert_eq!(Cell::read("16,5 ms", None), Cell::Number(16.5, "ms"));
    }

    #[test]
    fn what_is_no_number() {
        for (cell, texts) in [
            (Cell::Ambiguous, &["1,234", "16.667"][..]),
            (Cell::Missing, &["", "NA", "n/a", "-", "---"]),
            (Cell::NotFinite, &["NaN", "-Infinity", "∞", "1e999"]),
            (Cell::Text, &["1,2,3", "24.10.2025", "0x1F", "12:30", "1e", "4K"]),
        ] {
            for text in texts {
                assert_eq!(Cell::read(text, None), cell, "{text}");
            }
        }
    }
}
