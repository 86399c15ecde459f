//! The check's `process` setting, for capture tools that record every program on the machine.

use crate::error::{Code, Error};
use crate::input::text::{excerpt, listed};

/// Whether `wanted` names the process `name`, in any letter case and with or without `.exe`.
pub fn matches(name: &str, wanted: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().trim_end_matches(".exe").to_owned();
    bare(name) == bare(wanted)
}

/// The error for a `process` that is not among those `present` in the capture.
pub fn not_found<'a>(wanted: &str, present: impl IntoIterator<Item = &'a str>) -> Error {
    let (wanted, present) = (excerpt(wanted), listed(present));
    let message = format!("the capture has no frames of `{wanted}`, only of {present}");
    Error::new(Code::Samples, message).with_hint("Correct the check's `process`.")
}
