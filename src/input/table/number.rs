//! Reads the number in one cell, as people and spreadsheets write it: with a decimal point or a
//! decimal comma, with thousands separators, or with a unit after it. Start at [`Cell::read`].

/// The character before the decimals. The other of the two then separates thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub(super) fn other(self) -> Self {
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

/// What one cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A finite number, and the unit that follows it or else `""`.
    Number(f64, &'a str),
    /// Such as `1,234`, where nothing shows which mark is the decimal one.
    Ambiguous,
    NotFinite,
    /// Empty, or a word such as `NA`.
    Missing,
    Text,
}

impl<'a> Cell<'a> {
    /// Reads a cell. `mark` is the column's decimal mark, and matters only for a cell such as
    /// `1,234` that could be read either way.
    pub fn read(text: &'a str, mark: Option<DecimalMark>) -> Self {
        // Nearly all cells are plain numbers, which need none of the work below.
        if mark == Some(DecimalMark::Point)
            && let Ok(number) = text.parse::<f64>()
            && number.is_finite()
        {
            return Self::Number(number, "");
        }
        let (digits, unit) = split_unit(text);
        let mark = match Spelling::of(digits) {
            Some(Spelling::Whole) => DecimalMark::Point,
            Some(Spelling::Decimal(mark)) => mark,
            Some(Spelling::Either(_)) => match mark {
                Some(mark) => mark,
                None => return Self::Ambiguous,
            },
            None => return Self::without_number(text),
        };
        match parse(digits, mark) {
            Some(number) if number.is_finite() => Self::Number(number, unit),
            Some(_) => Self::NotFinite,
            None => Self::Text,
        }
    }

    fn without_number(text: &str) -> Self {
        let is_any =
            |text: &str, words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(text));
        let unsigned = text.trim_start_matches(['-', '+', '–', '—']);
        if is_any(unsigned, &["", "NA", "N/A", "#N/A", "n.a.", "null", "none"]) {
            Self::Missing
        } else if is_any(unsigned, &["NaN", "inf", "infinity", "∞", "#DIV/0!"]) {
            Self::NotFinite
        } else {
            Self::Text
        }
    }

    /// Reads a cell whose column's decimal mark is not known yet, and takes it to be a point.
    /// That tells numbers from text, but the value itself may be wrong.
    pub fn guess(text: &'a str) -> Self {
        Self::read(text, Some(DecimalMark::Point))
    }

    /// Whether `text` is a number under either decimal mark.
    pub fn is_number(text: &str) -> bool {
        matches!(Cell::guess(text), Cell::Number(..))
    }
}

/// Units that may follow a number in its cell, in any letter case.
const UNITS: [&str; 18] = [
    "bytes", "kib", "mib", "gib", "sec", "fps", "µs", "μs", "ms", "us", "ns", "kb", "mb", "gb",
    "hz", "s", "b", "%",
];

/// Splits `16.7 ms` into `16.7` and `ms`.
pub(super) fn split_unit(text: &str) -> (&str, &str) {
    let digits = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    let unit = &text[digits.len()..];
    if UNITS.iter().any(|known| known.eq_ignore_ascii_case(unit)) {
        (digits.trim_end(), unit)
    } else {
        (text, "")
    }
}

/// French and Swiss spreadsheets separate thousands with a space or an apostrophe.
fn is_space_or_apostrophe(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
}

fn parse(digits: &str, mark: DecimalMark) -> Option<f64> {
    let kept = digits.chars().filter(|&c| c != mark.other().char() && !is_space_or_apostrophe(c));
    let plain = kept.map(|c| match c {
        ',' => '.',
        '−' => '-',
        c => c,
    });
    plain.collect::<String>().parse().ok()
}

/// What the way that a number is written shows about the decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    /// No mark at all: `1234`.
    Whole,
    /// Valid only with this decimal mark: `16,5` or `1.234,5`.
    Decimal(DecimalMark),
    /// Has this mark once, where it could start decimals or separate thousands: `1,234`.
    Either(DecimalMark),
}

impl Spelling {
    /// `None` for text that is no number under either mark.
    pub(super) fn of(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
        let (body, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        if !body.contains(|c: char| c.is_ascii_digit())
            || body.ends_with(',')
            || !(exponent.is_empty() || exponent[1..].parse::<i32>().is_ok())
        {
            return None;
        }
        let is_valid_with = |mark: DecimalMark| {
            let (whole, decimals) = body.split_once(mark.char()).unwrap_or((body, ""));
            let grouped = exponent.is_empty() && is_grouped(whole, mark.other());
            is_digits(decimals) && (is_digits(whole) || grouped)
        };
        match (is_valid_with(DecimalMark::Point), is_valid_with(DecimalMark::Comma)) {
            (true, true) if body.contains('.') => Some(Self::Either(DecimalMark::Point)),
            (true, true) if body.contains(',') => Some(Self::Either(DecimalMark::Comma)),
            (true, true) => Some(Self::Whole),
            (true, false) => Some(Self::Decimal(DecimalMark::Point)),
            (false, true) => Some(Self::Decimal(DecimalMark::Comma)),
            (false, false) => None,
        }
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is digits in groups of three, as in `1,234,567`, with `mark` or spaces between.
fn is_grouped(whole: &str, mark: DecimalMark) -> bool {
    let separator = |c: char| {
        if whole.contains(mark.char()) { c == mark.char() } else { is_space_or_apostrophe(c) }
    };
    let mut groups = whole.split(separator);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group))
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
            for mark in [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)] {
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
