//! What the gate can tell from a metric's name.
//!
//! A name may have several parts, separated by `/`. Unity's Performance Testing package gives
//! `TEST/GROUP`, and a split check `SCENE/METRIC`. The last part says what was measured.

use crate::input::samples::{Direction, Unit, direction_of};

/// The two metrics that are computed from frame times, besides their percentile. The functions here
/// call them the frames' "figures".
pub const HITCH_RATE: &str = "hitch_rate";
pub const TYPICAL_FRAME: &str = "typical_frame_ms";

pub fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The letters of the last part, in lower case.
fn letters(name: &str) -> String {
    last_part(name)
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .collect::<String>()
        .to_lowercase()
}

/// Whether the samples are the lengths of whole frames: `frame_ms`, or a test's `FrameTime`.
pub fn is_frame_time(name: &str) -> bool {
    matches!(&letters(name)[..], "framems" | "frametime")
}

/// The name of a `figure` of the frame times `frames`: `Crowd.Spawn/hitch_rate` for `Crowd.Spawn/FrameTime`.
pub fn figure_of(frames: &str, figure: &str) -> String {
    format!("{}{figure}", &frames[..frames.len() - last_part(frames).len()])
}

pub fn is_figure_of_frames(name: &str) -> bool {
    [HITCH_RATE, TYPICAL_FRAME].contains(&last_part(name))
}

/// Whether the samples are durations. Many files give no unit, so the name counts too.
pub fn is_time(name: &str, unit: Unit) -> bool {
    let sounds_like_time =
        || last_part(name).to_lowercase().ends_with("_ms") || letters(name).ends_with("time");
    unit == Unit::Ms || (unit == Unit::None && sounds_like_time())
}

pub fn is_frame_rate(name: &str) -> bool {
    let letters = letters(name);
    (letters.contains("fps") || letters.contains("framerate"))
        && direction_of(name) == Direction::Higher
}
