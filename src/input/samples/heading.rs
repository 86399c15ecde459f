//! What a column's header says: its name, its unit, and whether it is a measurement at all.

use super::{Direction, TimeUnit, Unit};
use crate::input::table::{Expect, among, key};

/// A unit that values are written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Time(TimeUnit),
    /// Of so many bytes.
    Size(f64),
}

impl Scale {
    pub const MS: Self = Self::Time(TimeUnit::Ms);

    pub fn parse(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        Some(match word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word) {
            "ns" | "nsec" | "nanosecond" => Self::Time(TimeUnit::Ns),
            "us" | "µs" | "μs" | "usec" | "microsecond" => Self::Time(TimeUnit::Us),
            "ms" | "msec" | "milli" | "millisecond" => Self::MS,
            "s" | "sec" | "second" => Self::Time(TimeUnit::S),
            "b" | "byte" => Self::Size(1.0),
            "kb" | "kib" | "kilobyte" => Self::Size(1024.0),
            "mb" | "mib" | "megabyte" => Self::Size(1024.0 * 1024.0),
            "gb" | "gib" | "gigabyte" => Self::Size(1024.0 * 1024.0 * 1024.0),
            _ => return None,
        })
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
}

/// Names of the frame time, best first. `frame` and `delta` count only with a unit of time.
const FRAME_TIMES: &str = "frame frametime frametimes frameduration framedelta framedeltatime \
    frameinterval betweenpresents totalframetime cputotalframetime framezeit unscaleddeltatime \
    timeunscaleddeltatime deltatime timedeltatime dt delta";
const IDENTIFIERS: &str = "frame frameno framenr framenum frameid frameindex framenumber no nr n i \
    pid processid threadid timestamp date datetime run iteration sample row line seed build \
    version level scene unnamed0";
const IDENTIFIER_ENDINGS: &str = "id idx index number timestamp qpc x y z";
const CLOCKS: &str = "t time times zeit clock elapsed elapsedtime timeelapsed realtime gametime \
    timetime timesincestartup realtimesincestartup timestamps frames framecount tick ticks step";
/// Parts of names that are measurements even when they only rise, as leaking memory does.
const MEASUREMENTS: &str =
    "cpu gpu draw batch tri vert render physics mem alloc heap fps load temp object instance entit";

#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// As the file has it.
    pub text: String,
    /// In lower case with underscores, and without the unit.
    stem: String,
    /// The stem's last word, which may be the last hump of a camel-case name.
    ending: String,
    pub scale: Option<Scale>,
}

struct Word {
    text: String,
    /// What stands between it and the word before.
    gap: String,
}

fn words(text: &str) -> Vec<Word> {
    let (mut words, mut gap, mut previous) = (Vec::<Word>::new(), String::new(), ' ');
    for c in text.chars() {
        let hump = previous.is_lowercase() && c.is_uppercase();
        match words.last_mut() {
            _ if !c.is_alphanumeric() => gap.push(c),
            Some(word) if gap.is_empty() && !hump => word.text.extend(c.to_lowercase()),
            _ => {
                words.push(Word { text: c.to_lowercase().collect(), gap: std::mem::take(&mut gap) })
            }
        }
        previous = c;
    }
    words
}

/// Removes the unit from `words`, as in `GPU (ms)`, `gpu_ms`, `LatencyInMs` and `MsGPUBusy`.
fn take_unit(words: &mut Vec<Word>) -> Option<Scale> {
    // In a rate such as `bytes/s`, neither word is the column's unit.
    let divides = |word: &Word| word.gap.trim() == "/" && Scale::parse(&word.text).is_some();
    let is_rate = words.windows(2).any(|pair| {
        (divides(&pair[1]) && (Scale::parse(&pair[0].text).is_some() || pair[1].text == "s"))
            || (pair[0].text == "per" && Scale::parse(&pair[1].text).is_some())
    });
    let is_unit = |at: &usize| {
        let word = &words[*at];
        let placed = word.gap.ends_with(['(', '['])
            || (at + 1 == words.len() && word.text != "b")
            || (*at == 0 && word.text == "ms");
        placed && !is_rate && Scale::parse(&word.text).is_some()
    };
    let at = (0..words.len()).rfind(is_unit)?;
    let unit = words.remove(at);
    if at > 1 && words[at - 1].text == "in" {
        words.remove(at - 1);
    }
    Scale::parse(&unit.text)
}

impl Heading {
    pub fn new(text: &str) -> Self {
        let mut words = words(text);
        let mut scale = take_unit(&mut words);
        let mut stem = String::new();
        for word in &words {
            if !stem.is_empty() && !word.gap.is_empty() {
                stem.push('_');
            }
            stem.push_str(&word.text);
        }
        // `FRAMETIMEMS` has no humps left to show its unit.
        let bare = stem.strip_suffix("inms").or_else(|| stem.strip_suffix("ms"));
        if let Some(bare) = bare.filter(|bare| among(bare, FRAME_TIMES) || *bare == "latency") {
            (stem, scale) = (bare.to_owned(), scale.or(Some(Scale::MS)));
        }
        Self {
            text: text.to_owned(),
            stem,
            ending: words.pop().map(|word| word.text).unwrap_or_default(),
            scale,
        }
    }

    /// The name without its unit, letter case and punctuation.
    pub fn key(&self) -> String {
        key(&self.stem)
    }

    /// The metric's name, which ends in the unit that its values are held in.
    pub fn metric(&self) -> String {
        let unit = match self.scale.map(Scale::unit) {
            _ if self.is_fps() => return super::FPS.to_owned(),
            Some(Unit::Ms) => "ms",
            Some(Unit::Bytes) => "bytes",
            _ => "",
        };
        format!("{}_{unit}", self.stem).trim_matches('_').to_owned()
    }

    fn is_time(&self) -> bool {
        matches!(self.scale, Some(Scale::Time(_)))
    }

    /// How well the header names the frame time: lower is better.
    pub fn frame_time_rank(&self) -> Option<usize> {
        let key = self.key();
        if key.is_empty() && self.scale == Some(Scale::MS) {
            return Some(usize::MAX);
        }
        let fits = self.is_time() || (self.scale.is_none() && !among(&key, "frame delta"));
        let rank = FRAME_TIMES.split(' ').position(|name| name == key);
        rank.filter(|_| fits)
    }

    pub fn is_fps(&self) -> bool {
        among(&self.key(), "fps framerate frameratefps framespersecond")
    }

    pub fn better(&self) -> Option<Direction> {
        let key = self.key();
        let is_rate = self.is_fps()
            || key.contains("fps")
            || key.contains("framerate")
            || among(&key, "1low 01low 1percentlow");
        (is_rate && self.scale.is_none()).then_some(Direction::Higher)
    }

    pub fn expects(&self) -> Expect {
        match self.scale {
            Some(Scale::Size(1.0) | Scale::Time(TimeUnit::Ns)) => Expect::Whole,
            Some(Scale::Time(TimeUnit::Ms | TimeUnit::S)) => Expect::Small,
            None if self.frame_time_rank().is_some() || self.is_fps() => Expect::Small,
            _ => Expect::Anything,
        }
    }

    fn is_identifier(&self) -> bool {
        among(&self.key(), IDENTIFIERS) || among(&self.ending, IDENTIFIER_ENDINGS)
    }

    pub fn counts_frames_or_time(&self) -> bool {
        let key = self.key();
        let is_counter = key.starts_with("frame") && self.scale.is_none() && self.is_identifier();
        is_counter || (among(&key, CLOCKS) && self.scale.is_none())
    }

    /// Whether the name is a counter's or a clock's, and `values` run like one.
    pub fn is_named_clock(&self, values: &[f64]) -> bool {
        let key = self.key();
        let named =
            self.is_identifier() || among(&key, CLOCKS) || (key.is_empty() && values.len() > 8);
        let (ups, downs) = steps(values);
        // A clock starts again with each scene or run.
        named && ups > 0 && downs * 10 <= ups
    }

    /// Whether a column that starts with `values` is a counter, a clock, an id or a position.
    pub fn is_bookkeeping(&self, values: &[f64]) -> bool {
        let key = self.key();
        let measures = matches!(self.scale, Some(Scale::Size(_)))
            || MEASUREMENTS.split(' ').any(|part| key.contains(part));
        let (ups, downs) = steps(values);
        let counts = values.len() > 2 && values.is_sorted_by(|a, b| a + 1.0 == *b);
        (self.scale.is_none() && (self.is_identifier() || key.is_empty()))
            || self.is_named_clock(values)
            || (!measures && (counts || (ups >= 8 && downs == 0)))
    }
}

/// How many steps go up, and how many down.
fn steps(values: &[f64]) -> (usize, usize) {
    let count = |goes: fn(&&[f64]) -> bool| values.windows(2).filter(goes).count();
    (count(|it| it[0] < it[1]), count(|it| it[0] > it[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_metric_is_named_after_its_header_and_held_unit() {
        for (header, metric, one) in [
            ("GC Alloc (bytes)", "gc_alloc_bytes", 1.0),
            ("app_pss_MB", "app_pss_bytes", 1_048_576.0),
            ("GPU [µs]", "gpu_ms", 0.001),
            ("app_gpu_time_microseconds", "app_gpu_time_ms", 0.001),
            ("LoadInSeconds", "load_ms", 1000.0),
            ("MsGPUBusy", "gpubusy_ms", 1.0),
            ("Draw Calls", "draw_calls", 1.0),
            ("Upload (bytes/s)", "upload_bytes_s", 1.0),
            ("shots_per_second", "shots_per_second", 1.0),
            ("Frame Rate", "fps", 1.0),
            ("items", "items", 1.0),
        ] {
            let heading = Heading::new(header);
            assert_eq!(heading.metric(), metric);
            assert_eq!(heading.scale.map_or(1.0, |scale| scale.convert(1.0)), one);
        }
    }

    #[test]
    fn frame_times_are_told_from_their_neighbours() {
        let is_frame_time = |header| Heading::new(header).frame_time_rank().is_some();
        for header in ["frame_ms", "FRAMETIMEMS", "Frame Time", "deltaTime", "ms"] {
            assert!(is_frame_time(header), "{header}");
        }
        for header in ["Frame", "delta", "GPU Frame Time (ms)", "Time (ms)"] {
            assert!(!is_frame_time(header), "{header}");
        }
    }
}
