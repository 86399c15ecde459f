//! The selection as a section of the report.

use super::selection_text as text;
use crate::affected::Plan;

pub fn summary(plan: &Plan) -> String {
    if plan.is_unknown() { "No selection was made.".to_owned() } else { text::summary(plan) }
}

/// Most useful first, because a long comment loses the last.
pub fn lines(plan: &Plan) -> Vec<String> {
    if plan.is_unknown() {
        return Vec::new();
    }
    [
        text::modes(plan),
        text::fallbacks(plan),
        text::chains(plan),
        text::blind_spots(plan),
        text::fixture_chains(plan),
    ]
    .concat()
}
