//! Guesses from a metric's name whether higher or lower is better. Start at [`Meaning::of`].
//!
//! Nearly every metric is a cost, so lower is the default. A wrong guess reports every regression
//! as a gain. Therefore each guess that departs from the default, or that could have, is told to
//! the user in a [`Note`].

use std::collections::{BTreeMap, BTreeSet};

use super::heading::{Heading, lowercase_words};
use super::{Capture, Direction, MARKER_PREFIX, Note, Unit};
use crate::input::table::is_one_of;

/// Beside "fps", these words show that something else is counted, as in `time_below_30fps`.
const NOT_THE_RATE_ITSELF: &str = "drop drops dropped dip dips spike spikes stutter stutters hitch \
    hitches jank janky lag miss missed misses lost loss below under variance variation var jitter \
    stddev stdev std sd deviation spread range delta diff gap error deficit penalty cost overhead \
    count num violations";
/// Words that end in `s` and still describe a frame rate, as in `fps_1_percent_lows`.
const PLURALS_OF_A_RATE: &str = "fps lows highs values samples stats";
const UNUSED: &str = "free available avail remaining headroom";
const MEMORY: &str = "mem memory ram vram heap disk space storage";
/// Names of throughput that need no "per second".
const THROUGHPUTS: &str = "throughput tps ups ips qps rps iops flops gflops tflops";
/// Work of which more in a second is better. Allocations and hitches per second are not.
const USEFUL_WORK: &str = "op ops operation operations iteration iterations item items request \
    requests query queries tick ticks step steps update updates job jobs task tasks ray rays \
    sample samples path paths entity entities simulations transactions processed";

/// What a name says that the values are, where that bears on their direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    FrameRate,
    FreeMemory,
    Throughput,
    /// A name such as `fps_drops`.
    OnlyMentionsFrameRate,
    /// A name such as `upload_bytes_per_second`, which may be a cost or a throughput.
    UnknownRate,
}

impl Meaning {
    /// `None` for an ordinary cost.
    pub fn of(name: &str) -> Option<Self> {
        // A marker is a time, whatever its code is called.
        if name.starts_with(MARKER_PREFIX) {
            return None;
        }
        let heading = Heading::new(own_name(name));
        let (words, unit) = (words(&heading.text), heading.scale.map(|scale| scale.unit()));
        let has_any = |list: &str| words.iter().any(|word| is_one_of(word, list));
        if let Some(position) = words.iter().position(|word| word == "fps") {
            let is_rate = unit.is_none()
                && !has_any(NOT_THE_RATE_ITSELF)
                && !words[position..].iter().any(|word| names_other_things(word));
            return Some(if is_rate { Self::FrameRate } else { Self::OnlyMentionsFrameRate });
        }
        if unit == Some(Unit::Ms) {
            None
        } else if is_one_of(&heading.bare_name(), "1low 01low 1percentlow") {
            Some(Self::FrameRate)
        } else if has_any(UNUSED) && (unit == Some(Unit::Bytes) || has_any(MEMORY)) {
            Some(Self::FreeMemory)
        } else if has_any(THROUGHPUTS) || (is_per_second(&words) && has_any(USEFUL_WORK)) {
            Some(Self::Throughput)
        } else {
            is_per_second(&words).then_some(Self::UnknownRate)
        }
    }

    pub fn direction(self) -> Direction {
        match self {
            Self::FrameRate | Self::FreeMemory | Self::Throughput => Direction::Higher,
            Self::OnlyMentionsFrameRate | Self::UnknownRate => Direction::Lower,
        }
    }
}

/// Which way is better for a metric whose file did not say, judging by its name.
pub fn direction_of(metric: &str) -> Direction {
    Meaning::of(metric).map_or(Direction::Lower, Meaning::direction)
}

/// The guesses made for one file, so that each kind of guess gets one note.
#[derive(Default)]
pub struct Guesses(BTreeMap<Meaning, BTreeSet<String>>);

impl Guesses {
    /// The direction of `metric`, judging by `name`. That is its header, where it has one: the
    /// capitals of `MemoryFreeMB` show its words, and the metric's name has lost them.
    pub fn direction(&mut self, metric: &str, name: &str) -> Option<Direction> {
        let meaning = Meaning::of(name)?;
        self.0.entry(meaning).or_default().insert(metric.to_owned());
        Some(meaning.direction())
    }

    pub fn add_notes(self, capture: &mut Capture) {
        for (meaning, metrics) in self.0 {
            capture.notes.push(Note::Direction { meaning, metrics: Vec::from_iter(metrics) });
        }
    }
}

impl Capture {
    /// Guesses the direction of each series that has none from its metric's name.
    pub(super) fn guess_directions(&mut self) {
        let mut guesses = Guesses::default();
        for (metric, series) in self.runs.iter_mut().flat_map(|run| &mut run.metrics) {
            series.better = series.better.or_else(|| guesses.direction(metric, metric));
        }
        guesses.add_notes(self);
    }
}

/// The part after a scene's or a test's name, as in `Arena/fps`. The slash of `ops/s` stays.
fn own_name(name: &str) -> &str {
    let divides = |rest: &str| lowercase_words(rest).first().is_some_and(|it| is_second(it));
    let slashes = name.rmatch_indices('/').map(|(index, _)| &name[index + 1..]);
    slashes.into_iter().find(|rest| !divides(rest)).unwrap_or(name)
}

/// The words of a name, with every way to write a frame rate as the one word `fps`.
fn words(name: &str) -> Vec<String> {
    let mut text = lowercase_words(&name.replace('/', " per ")).join(" ");
    let rates =
        ["frames per second", "frames per sec", "framespersecond", "frame rate", "framerate"];
    for spelling in rates {
        text = text.replace(spelling, "fps");
    }
    let spaced = text.replace("fps", " fps ");
    let words = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// After "fps", a plural or a time names what is counted, as in `low_fps_frames`. Other words
/// say where or how the rate was taken, as in `fps_menu` and `fps_p99`.
fn names_other_things(word: &str) -> bool {
    let is_plural = word.len() > 3 && word.ends_with('s') && !word.ends_with("ss");
    (is_plural && !is_one_of(word, PLURALS_OF_A_RATE)) || is_one_of(word, "time duration")
}

fn is_per_second(words: &[String]) -> bool {
    words.windows(2).any(|pair| pair[0] == "per" && is_second(&pair[1]))
}

fn is_second(word: &str) -> bool {
    is_one_of(word, "s sec second")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_by_its_words() {
        let cases: [(Option<Meaning>, &[&str]); 6] = [
            (
                Some(Meaning::FrameRate),
                &[
                    "fps",
                    "AvgFPS",
                    "Frame Rate",
                    "average_frame_rate",
                    "fps_p99",
                    "fps_boss",
                    "underwater_fps",
                    "Arena/fps",
                    "1% Low",
                    "FPS 1% lows",
                    "Framerate (Presented) [FPS]",
                ],
            ),
            (
                Some(Meaning::OnlyMentionsFrameRate),
                &[
                    "fps_drops",
                    "FPSDrops",
                    "low_fps_frames",
                    "FramesBelow30FPS",
                    "fps_variance",
                    "time_under_30fps",
                    "framerate_hitches",
                    "fps_overlay_ms",
                    "fps_slumps",
                ],
            ),
            (
                Some(Meaning::FreeMemory),
                &["MemoryFreeMB", "free_bytes", "Physical Memory Available [MB]", "vram_headroom"],
            ),
            (
                Some(Meaning::Throughput),
                &[
                    "throughput",
                    "Throughput (MB/s)",
                    "ops/s",
                    "Sim/ticks_per_second",
                    "ItemsPerSec",
                ],
            ),
            (Some(Meaning::UnknownRate), &["Upload (bytes/s)", "allocs_per_second"]),
            (None, &["frame_ms", "free_calls", "freeze_ms", "FpsScene/draws", "marker/FPS.Update"]),
        ];
        for (meaning, names) in cases {
            for name in names {
                assert_eq!(Meaning::of(name), meaning, "{name}");
            }
        }
    }
}
