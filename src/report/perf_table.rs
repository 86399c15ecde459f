//! The performance gate's tables.

use super::table::Table;
use crate::gates::perf::CheckReport;

pub fn tables(checks: &[CheckReport]) -> Vec<Table> {
    let table = |check: &CheckReport| Table {
        title: format!("Performance: {}", check.name),
        notes: check.notes.clone(),
        ..Table::default()
    };
    checks.iter().map(table).collect()
}
