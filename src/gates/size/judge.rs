//! Decides whether one build's size passes. Start at [`judge`].

use serde::{Deserialize, Serialize};

use super::contents::Growth;
use crate::config::SizeCheck;
use crate::history::RecordedSize;

/// One entry of `size` in `report.json`. The names of the fields are public.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeReport {
    pub name: String,
    pub bytes: u64,
    /// The size on the default branch, and the commit that it was recorded for.
    pub base_bytes: Option<u64>,
    pub base_commit: Option<String>,
    /// The branch of the change's base, if the history has no builds of that branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmeasured_branch: Option<String>,
    pub budget_bytes: Option<u64>,
    pub verdict: SizeVerdict,
    /// `None` unless this build and an earlier one both have a build report.
    pub grown: Option<Growth>,
    pub notes: Vec<String>,
}

/// The variants sort worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizeVerdict {
    OverBudget,
    /// Grew by more than the tolerance.
    Larger,
    /// Over budget, but so is the default branch, and this change added little or nothing.
    AlreadyOverBudget,
    /// Grew by more than the tolerance, and no further than `accept` allows.
    Accepted,
    NoBaseline,
    Same,
    Smaller,
}

impl SizeVerdict {
    pub fn fails(self) -> bool {
        matches!(self, Self::OverBudget | Self::Larger)
    }
}

/// Where a build's commit is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Branch {
    Default,
    /// A pull request, or a developer's working tree.
    Proposed,
}

/// The report has no `unmeasured_branch`, `grown` or `notes` yet.
pub fn judge(
    check: &SizeCheck,
    bytes: u64,
    base: Option<&RecordedSize>,
    branch: Branch,
) -> SizeReport {
    let base_bytes = base.map(|base| base.bytes);
    SizeReport {
        name: check.name.to_string(),
        bytes,
        base_bytes,
        base_commit: base.map(|base| base.commit.clone()),
        unmeasured_branch: None,
        budget_bytes: check.budget.map(|budget| budget.0),
        verdict: verdict(check, bytes, base_bytes, branch),
        grown: None,
        notes: Vec::new(),
    }
}

fn verdict(check: &SizeCheck, bytes: u64, base: Option<u64>, branch: Branch) -> SizeVerdict {
    let against_base = base.map_or(SizeVerdict::NoBaseline, |base| compare(check, bytes, base));
    let is_over_budget = |bytes: u64| check.budget.is_some_and(|budget| bytes > budget.0);
    if !is_over_budget(bytes) {
        return against_base;
    }
    // Once the default branch is over budget, that branch stays red. Failing every pull request too
    // would block the ones that have nothing to do with it.
    let is_innocent = branch == Branch::Proposed
        && base.is_some_and(is_over_budget)
        && matches!(against_base, SizeVerdict::Same | SizeVerdict::Smaller);
    if is_innocent { SizeVerdict::AlreadyOverBudget } else { SizeVerdict::OverBudget }
}

fn compare(check: &SizeCheck, bytes: u64, base: u64) -> SizeVerdict {
    // Multiplying out keeps a growth of exactly the tolerance from failing through rounding.
    let is_within_tolerance =
        bytes.abs_diff(base) as f64 * 100.0 <= base as f64 * check.tolerance.0;
    if is_within_tolerance {
        SizeVerdict::Same
    } else if bytes < base {
        SizeVerdict::Smaller
    } else if check.accept.as_ref().is_some_and(|accept| bytes <= accept.up_to.0) {
        SizeVerdict::Accepted
    } else {
        SizeVerdict::Larger
    }
}

#[cfg(test)]
mod tests {
    use super::Branch::{Default, Proposed};
    use super::SizeVerdict::*;
    use super::*;

    #[test]
    fn a_size_is_judged_against_the_base_and_then_the_budget() {
        let config =
            "size: [{name: a, files: [a], budget: 2000, accept: {up_to: 1200, reason: r}}]";
        let check = crate::config::parse(config.as_bytes()).unwrap().size.remove(0);
        for (bytes, base, branch, expected) in [
            (1050, Some(1000), Proposed, Same),
            (949, Some(1000), Proposed, Smaller),
            (1051, Some(1000), Proposed, Accepted),
            (1201, Some(1000), Proposed, Larger),
            (1201, Some(1000), Default, Larger),
            (2000, None, Proposed, NoBaseline),
            (2001, None, Proposed, OverBudget),
            (2001, Some(2000), Proposed, OverBudget),
            (2101, Some(2100), Proposed, AlreadyOverBudget),
            (2101, Some(2100), Default, OverBudget),
            (2500, Some(2100), Proposed, OverBudget),
        ] {
            assert_eq!(
                verdict(&check, bytes, base, branch),
                expected,
                "{bytes} {base:?} {branch:?}"
            );
        }
    }
}
