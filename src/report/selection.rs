//! The selection as a section of the report: one sentence, and the reasons behind it.

use super::selection_text as text;
use crate::affected::{Plan, Run};

pub fn summary(plan: &Plan) -> String {
    if plan.is_unknown() { "No selection was made.".to_owned() } else { text::summary(plan) }
}

/// The reasons. The most useful come first, because a comment that is too long loses the last.
pub fn lines(plan: &Plan) -> Vec<String> {
    if plan.is_unknown() {
        return Vec::new();
    }
    [
        text::modes(plan),
        text::fallbacks(plan),
        text::chains(plan),
        text::blind_spots(plan),
        // Where a whole assembly runs, its own chain says enough.
        text::fixture_chains(plan.test_assemblies.iter().filter(|it| it.selected == Run::Some)),
    ]
    .concat()
}
