//! The reason in a suggested `accept` entry, which the author is meant to replace.

use std::fmt;

pub const REASON: &str = "Why this is worth it";
/// Configs may still hold this one, which the size gate of earlier releases suggested.
const EARLIER_REASON: &str = "WHY";

/// The warning about an entry that was pasted as it was printed. The entry counts all the same.
#[derive(Clone, Copy)]
pub struct UneditedReason;

impl UneditedReason {
    pub fn of(reason: &str) -> Option<Self> {
        [REASON, EARLIER_REASON].contains(&reason.trim()).then_some(Self)
    }
}

impl fmt::Display for UneditedReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "the `accept` entry still has the placeholder as its `reason`; say there why the change is worth its cost",
        )
    }
}
