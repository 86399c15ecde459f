//! The units that files write values in, and their conversion to milliseconds and bytes.

use super::{TimeUnit, Unit};

/// A unit as a file has it. A [`Unit`] is what the values are in once they are converted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Time(TimeUnit),
    /// A size, with the number of bytes in one unit.
    Size(f64),
}

impl Scale {
    pub const MS: Self = Self::Time(TimeUnit::Ms);
    pub const BYTES: Self = Self::Size(1.0);

    /// Reads a unit's symbol or name, singular or plural, in any letter case.
    pub fn parse(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        // The `s` of `bytes` makes a plural, but that of `ms` does not.
        let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word);
        Some(match singular {
            "ns" | "nsec" | "nanosecond" => Self::Time(TimeUnit::Ns),
            "us" | "µs" | "μs" | "usec" | "microsecond" => Self::Time(TimeUnit::Us),
            "ms" | "msec" | "milli" | "millisecond" => Self::MS,
            "s" | "sec" | "second" => Self::Time(TimeUnit::S),
            "b" | "byte" => Self::BYTES,
            "kb" | "kib" | "kilobyte" => Self::Size(1024.0),
            "mb" | "mib" | "megabyte" => Self::Size(1024.0 * 1024.0),
            "gb" | "gib" | "gigabyte" => Self::Size(1024.0 * 1024.0 * 1024.0),
            _ => return None,
        })
    }

    /// Whether values in this unit are already milliseconds or bytes.
    pub fn needs_no_conversion(self) -> bool {
        self == Self::MS || self == Self::BYTES
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Time(unit) => unit.plural(),
            Self::Size(..1e3) => "bytes",
            Self::Size(..1e6) => "kilobytes",
            Self::Size(..1e9) => "megabytes",
            Self::Size(_) => "gigabytes",
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Time(_) => Unit::Ms,
            Self::Size(_) => Unit::Bytes,
        }
    }

    /// `value` in milliseconds or bytes.
    pub fn convert(self, value: f64) -> f64 {
        match self {
            Self::Time(TimeUnit::Ns) => value / 1e6,
            Self::Time(TimeUnit::Us) => value / 1e3,
            Self::Time(TimeUnit::Ms) => value,
            Self::Time(TimeUnit::S) => value * 1e3,
            Self::Size(bytes) => value * bytes,
        }
    }

    pub fn convert_all(self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = self.convert(*value));
    }
}
