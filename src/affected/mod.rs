//! Which tests a change can break, and the plan for running them. Nothing here does I/O.
//!
//! Start at [`analyse`]. The steps are:
//!
//! 1. `inventory` finds the fixtures.
//! 2. `edges` builds the `graph` of what each piece of code or asset can lead to. `calls` and
//!    `strings` work out for it what a load or a use of reflection can reach.
//! 3. `changes` marks the nodes that differ between base and head.
//! 4. `analysis` walks from each fixture, and selects those that come to a marked node.

mod analysis;
pub mod arguments;
mod calls;
mod changes;
mod edges;
mod graph;
mod inventory;
mod launch;
mod listing;
mod plan;
pub mod replay;
pub mod shards;
mod strings;
pub mod suite;
pub mod test_framework;

pub use analysis::{Analysis, Settings};
pub use launch::Launch;
pub use plan::*;

use crate::project::{Comparison, Merged, Symbols};
use inventory::Inventory;

/// What every step of selection reads.
#[derive(Clone, Copy)]
struct Sources<'s> {
    merged: &'s Merged<'s>,
    symbols: &'s Symbols<'s>,
    inventory: &'s Inventory,
}

/// Analyses the change once, and lets `answer` make plans from that.
pub fn analyse<T>(
    comparison: &Comparison,
    settings: &Settings,
    answer: impl FnOnce(&Analysis) -> T,
) -> T {
    let merged = Merged::new(comparison);
    let symbols = Symbols::new(&merged);
    let inventory = Inventory::new(&merged, &symbols);
    answer(&Analysis::new(
        Sources { merged: &merged, symbols: &symbols, inventory: &inventory },
        settings,
    ))
}

#[cfg(test)]
mod tests;
