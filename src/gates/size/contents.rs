//! Compares the build reports of two builds, to name the categories and assets that grew.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::history::BuildContents;
use crate::input::log::{BuildReport, SizeRow};

/// Each recorded build keeps this many of its largest assets.
const MAX_KEPT_ASSETS: usize = 1000;
/// The report names this many categories, and this many assets.
const MAX_NAMED: usize = 10;

/// What grew, the most first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub categories: Vec<GrownItem>,
    pub assets: Vec<GrownItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GrownItem {
    pub name: String,
    pub bytes: u64,
    /// The least that it grew by. That is exact unless `base_bytes` is `None`.
    pub added_bytes: u64,
    /// Zero for a new item. `None` for one that was new, or too small to be recorded.
    pub base_bytes: Option<u64>,
}

/// The part of a build report that is worth keeping.
pub fn of_report(report: &BuildReport) -> BuildContents {
    let mut assets = Vec::from_iter(by_name(&report.assets));
    assets.sort_by_key(|(_, bytes)| Reverse(*bytes));
    // Unity lists the largest first, so a list that was cut off lacks only smaller ones.
    let last_listed = assets.last().filter(|_| report.is_cut_short);
    let unlisted_at_most =
        assets.get(MAX_KEPT_ASSETS).or(last_listed).map_or(0, |(_, bytes)| *bytes);
    assets.truncate(MAX_KEPT_ASSETS);
    BuildContents {
        categories: by_name(&report.categories),
        assets: assets.into_iter().collect(),
        unlisted_at_most,
    }
}

/// Rows with the same name, such as those of built-in resources, are added up.
fn by_name(rows: &[SizeRow]) -> BTreeMap<String, u64> {
    let mut sizes = BTreeMap::<String, u64>::new();
    for row in rows {
        let total = sizes.entry(row.name.clone()).or_default();
        *total = total.saturating_add(row.bytes);
    }
    sizes
}

pub fn growth(base: &BuildContents, new: &BuildContents) -> Growth {
    Growth {
        categories: grown(&base.categories, &new.categories, 0),
        assets: grown(&base.assets, &new.assets, base.unlisted_at_most),
    }
}

/// An item that `base` lacks had at most `unlisted_at_most` bytes there.
fn grown(
    base: &BTreeMap<String, u64>,
    new: &BTreeMap<String, u64>,
    unlisted_at_most: u64,
) -> Vec<GrownItem> {
    let item = |(name, &bytes): (&String, &u64)| {
        let base_bytes = base.get(name).copied().or((unlisted_at_most == 0).then_some(0));
        let added_bytes = bytes.saturating_sub(base_bytes.unwrap_or(unlisted_at_most));
        GrownItem { name: name.clone(), bytes, added_bytes, base_bytes }
    };
    let mut items: Vec<GrownItem> = new.iter().map(item).filter(|it| it.added_bytes > 0).collect();
    items.sort_by_key(|item| Reverse(item.added_bytes));
    items.truncate(MAX_NAMED);
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_asset_that_was_too_small_to_record_is_not_called_new() {
        let contents = |sizes: &dyn Fn(u64) -> u64| {
            let row = |number| SizeRow { name: format!("asset{number}"), bytes: sizes(number) };
            of_report(&BuildReport {
                assets: (0..1200).map(row).collect(),
                ..BuildReport::default()
            })
        };
        let base = contents(&|number| 10 + number);
        let new = contents(&|number| if number == 5 { 5000 } else { 10 + number });
        let expected = GrownItem {
            name: "asset5".to_owned(),
            bytes: 5000,
            added_bytes: 4791,
            base_bytes: None,
        };
        assert_eq!(growth(&base, &new).assets, [expected]);
        assert_eq!(growth(&base, &base), Growth::default());
    }
}
