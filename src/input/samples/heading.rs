//! What the name of a column, or of a JSON list, says about its values: their unit, whether they
//! are frame times, and whether they measure anything at all.
//!
//! [`Heading::new`] splits the name from its unit. The other methods compare the name with the
//! word lists below, which are in lower case and without punctuation.

use super::scale::Scale;
use super::{FPS, TimeUnit, Unit};
use crate::input::table::{Magnitude, is_one_of, normalized};

/// Names of the frame time, the most certain first.
const FRAME_TIMES: &str = "frame frametime frametimes frameduration framedelta framedeltatime \
    frameinterval betweenpresents totalframetime cputotalframetime framezeit unscaleddeltatime \
    timeunscaleddeltatime deltatime timedeltatime dt delta";
/// Of those, the names that mean the frame time only beside a unit of time, as in `Frame (ms)`.
const FRAME_TIMES_NEEDING_A_UNIT: &str = "frame delta";
const FRAME_RATES: &str = "fps framerate frameratefps framespersecond";
/// Names of columns that say which row this is.
const IDENTIFIERS: &str = "frame frameno framenr framenum frameid frameindex framenumber no nr n i \
    pid processid threadid timestamp date datetime run iteration sample row line seed build \
    version level scene unnamed0";
/// Last words of ids and positions, as in `RunId` and `pos_x`.
const IDENTIFIER_ENDINGS: &str = "id idx index offset number timestamp qpc x y z";
/// Names of columns that tell the time since the start, if their values rise.
const CLOCKS: &str = "t time times zeit clock elapsed elapsedtime timeelapsed realtime gametime \
    timetime timesincestartup realtimesincestartup timestamps frames framecount tick ticks step";
/// Parts of other names for a clock.
const WORDS_OF_TIME: &str = "time zeit clock elapsed stamp stempel";

/// The header of one column.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// As the file has it: `GC Alloc (KB)`.
    pub text: String,
    /// In lower case with underscores, and without the unit: `gc_alloc`.
    stem: String,
    /// The last word of the stem. A capital starts a word too, so that of `RunId` is `id`.
    last_word: String,
    pub scale: Option<Scale>,
}

/// How certainly a header names the frame time. The most certain sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameTimeRank {
    /// A name at this position in [`FRAME_TIMES`].
    Named(usize),
    /// A header such as `ms`, which could also stand above a running clock.
    OnlyAUnit,
}

impl Heading {
    pub fn new(text: &str) -> Self {
        let mut words = split_words(text);
        let mut scale = take_unit(&mut words);
        let mut stem = String::new();
        for word in &words {
            if !stem.is_empty() && !word.separator.is_empty() {
                stem.push('_');
            }
            stem.push_str(&word.text);
        }
        // In `FRAMETIMEMS`, no capital or separator shows where the unit starts.
        let without_ms = stem.strip_suffix("inms").or_else(|| stem.strip_suffix("ms"));
        if let Some(name) = without_ms.filter(|it| is_one_of(it, FRAME_TIMES) || *it == "latency") {
            (stem, scale) = (name.to_owned(), scale.or(Some(Scale::MS)));
        }
        let last_word = words.pop().map(|word| word.text).unwrap_or_default();
        Self { text: text.to_owned(), stem, last_word, scale }
    }

    /// The name without its unit, letter case and punctuation: `gcalloc`.
    pub fn bare_name(&self) -> String {
        normalized(&self.stem)
    }

    /// The name of the column's metric. It ends in the unit after conversion: `gc_alloc_bytes`.
    pub fn metric_name(&self) -> String {
        if self.is_frame_rate() {
            return FPS.to_owned();
        }
        let unit = match self.scale.map(Scale::unit) {
            Some(Unit::Ms) => "ms",
            Some(Unit::Bytes) => "bytes",
            _ => "",
        };
        format!("{}_{unit}", self.stem).trim_matches('_').to_owned()
    }

    /// `None` for a header that does not name the frame time.
    pub fn frame_time_rank(&self) -> Option<FrameTimeRank> {
        let name = self.bare_name();
        if name.is_empty() && self.scale == Some(Scale::MS) {
            return Some(FrameTimeRank::OnlyAUnit);
        }
        let unit_fits = match self.scale {
            Some(scale) => scale.unit() == Unit::Ms,
            None => !is_one_of(&name, FRAME_TIMES_NEEDING_A_UNIT),
        };
        let position = FRAME_TIMES.split(' ').position(|known| known == name);
        position.filter(|_| unit_fits).map(FrameTimeRank::Named)
    }

    pub fn is_frame_time(&self) -> bool {
        self.frame_time_rank().is_some()
    }

    pub fn is_frame_rate(&self) -> bool {
        is_one_of(&self.bare_name(), FRAME_RATES)
    }

    /// What the header says about the size of the numbers, which helps to read a cell like `1,024`.
    pub fn magnitude(&self) -> Magnitude {
        match self.scale {
            Some(Scale::Size(1.0) | Scale::Time(TimeUnit::Ns)) => Magnitude::Whole,
            Some(Scale::Time(TimeUnit::Ms | TimeUnit::S)) => Magnitude::Small,
            None if self.is_frame_time() || self.is_frame_rate() => Magnitude::Small,
            _ => Magnitude::Unknown,
        }
    }

    fn names_an_identifier(&self) -> bool {
        is_one_of(&self.bare_name(), IDENTIFIERS) || is_one_of(&self.last_word, IDENTIFIER_ENDINGS)
    }

    /// Whether the name alone shows a frame counter or a clock, as `Frame` and `Time` do.
    pub fn names_a_frame_counter_or_clock(&self) -> bool {
        let name = self.bare_name();
        let counts_frames = name.starts_with("frame") && self.names_an_identifier();
        self.scale.is_none() && (counts_frames || is_one_of(&name, CLOCKS))
    }

    /// Whether the name is that of a counter or a clock, and `values` rise as those do.
    /// `Time (ms)` can hold durations too, so the name alone is not enough.
    pub fn is_counter_or_clock(&self, values: &[f64]) -> bool {
        let name = self.bare_name();
        let name_fits = self.names_an_identifier()
            || is_one_of(&name, CLOCKS)
            || (name.is_empty() && values.len() > 8);
        let (rises, falls) = rises_and_falls(values);
        // A few falls are allowed, because a clock may start again with each scene.
        name_fits && rises > 0 && falls * 10 <= rises
    }

    /// Whether the name shows that a column is a counter, a clock, an id or a position.
    /// `values` are the column's first, and settle the names that could be either.
    pub fn measures_nothing(&self, values: &[f64]) -> bool {
        let is_unnamed = self.bare_name().is_empty();
        let is_identifier = self.scale.is_none() && (self.names_an_identifier() || is_unnamed);
        // `Uptime` and `Time from first frame` are clocks if they always rise. A duration such as
        // `LoadTime` does not.
        let mentions_time = WORDS_OF_TIME.split(' ').any(|word| self.stem.contains(word));
        is_identifier
            || self.is_counter_or_clock(values)
            || (mentions_time && values.len() > 8 && values.is_sorted_by(|a, b| a < b))
    }
}

/// Whether the values keep rising and never fall, as those of a counter or of a leak do.
pub fn only_rise(values: &[f64]) -> bool {
    let (rises, falls) = rises_and_falls(values);
    rises >= 8 && falls == 0
}

fn rises_and_falls(values: &[f64]) -> (usize, usize) {
    let rises = values.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let falls = values.windows(2).filter(|pair| pair[0] > pair[1]).count();
    (rises, falls)
}

/// The words of a name. Punctuation, spaces and capitals separate them.
pub fn lowercase_words(name: &str) -> Vec<String> {
    split_words(name).into_iter().map(|word| word.text).collect()
}

struct Word {
    /// In lower case.
    text: String,
    /// The spaces and punctuation before the word. Empty where only a capital starts it.
    separator: String,
}

fn split_words(text: &str) -> Vec<Word> {
    let (mut words, mut separator, mut previous) = (Vec::<Word>::new(), String::new(), ' ');
    for c in text.chars() {
        let starts_word = !separator.is_empty() || (previous.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => separator.push(c),
            Some(word) if !starts_word => word.text.extend(c.to_lowercase()),
            _ => words.push(Word {
                text: c.to_lowercase().collect(),
                separator: std::mem::take(&mut separator),
            }),
        }
        previous = c;
    }
    words
}

/// Removes the unit from `words`, as in `GPU (ms)`, `gpu_ms`, `LatencyInMs` and `MsGPUBusy`.
fn take_unit(words: &mut Vec<Word>) -> Option<Scale> {
    if is_per_unit(words) {
        return None;
    }
    let position = (0..words.len()).rfind(|&position| is_unit_at(words, position))?;
    let unit = words.remove(position);
    if position > 1 && words[position - 1].text == "in" {
        words.remove(position - 1);
    }
    Scale::parse(&unit.text)
}

/// Whether the words name a rate such as `bytes/s` or `shots per second`, which is neither a size
/// nor a time.
fn is_per_unit(words: &[Word]) -> bool {
    words.windows(2).any(|pair| {
        let (before, after) = (&pair[0], &pair[1]);
        let has_slash = after.separator.trim() == "/"
            && (Scale::parse(&before.text).is_some() || after.text == "s");
        (has_slash || before.text == "per") && Scale::parse(&after.text).is_some()
    })
}

/// A unit stands in brackets or at the end, and `Ms` also at the start. A last `b` is no unit,
/// because `team_b` is more likely than bytes.
fn is_unit_at(words: &[Word], position: usize) -> bool {
    let word = &words[position];
    let stands_as_unit = word.separator.ends_with(['(', '['])
        || (position + 1 == words.len() && word.text != "b")
        || (position == 0 && word.text == "ms");
    stands_as_unit && Scale::parse(&word.text).is_some()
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
            assert_eq!(heading.metric_name(), metric);
            assert_eq!(heading.scale.map_or(1.0, |scale| scale.convert(1.0)), one);
        }
    }

    #[test]
    fn frame_times_are_told_from_their_neighbours() {
        let is_frame_time = |header| Heading::new(header).is_frame_time();
        for header in ["frame_ms", "FRAMETIMEMS", "Frame Time", "deltaTime", "ms"] {
            assert!(is_frame_time(header), "{header}");
        }
        for header in ["Frame", "delta", "GPU Frame Time (ms)", "Time (ms)"] {
            assert!(!is_frame_time(header), "{header}");
        }
    }
}
