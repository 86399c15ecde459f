//! The report of a `ci` run, and its renderings.
//!
//! This module knows no single gate. A gate gives it [`Finding`]s, which decide the verdict, and a
//! [`GateView`] with notes, tables and charts. All their text is plain: each rendering escapes it
//! for its own syntax.
//!
//! Start with [`Report`]. Then there is one file for each rendering: [`comment`], [`junit`],
//! [`html`] and [`terminal`].

pub mod chart;
pub mod comment;
mod finding;
mod headline;
pub mod html;
mod impact;
pub mod junit;
pub mod markdown;
mod model;
pub mod replay_table;
pub mod selection_text;
mod table;
pub mod terminal;
mod view;

pub use finding::{Finding, GateName, Status};
pub use headline::{titles_with_figures, titles_with_status};
pub use junit::{Explanation, TestCase, TestCaseResult};
pub use model::{PullRequest, REPORT_VERSION, Report, Verdict};
pub use table::{Cell, Table};
pub use view::{Card, Count, GateView, InComment, Measurement, Overview, Remark, Section, Tone};

#[cfg(test)]
pub mod awkward_text;
