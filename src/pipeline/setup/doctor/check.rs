//! One line of `doctor`'s output.

use serde::Serialize;

use crate::affected::BlindSpot;
use crate::error::{Code, Error};

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// What was looked at, such as `config` or `workflow`. Several checks can share a name.
    pub name: &'static str,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
    /// Set for a failed check. It gives `doctor` its exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// For `--json`: all the blind spots that the message sums up, each with the rule that closes it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blind_spots: Vec<BlindSpot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// CI will run, but may not do what the user wants.
    Warn,
    /// CI cannot work like this, or could pass a change that it should fail.
    Fail,
}

impl Check {
    pub(super) fn ok(name: &'static str, message: impl Into<String>) -> Self {
        Self {
            name,
            status: Health::Ok,
            message: message.into(),
            fix: None,
            code: None,
            blind_spots: Vec::new(),
        }
    }

    pub(super) fn warn(
        name: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { status: Health::Warn, fix: Some(fix.into()), ..Self::ok(name, message) }
    }

    pub(super) fn fail(name: &'static str, error: &Error) -> Self {
        Self {
            status: Health::Fail,
            code: Some(error.code()),
            ..Self::warn(name, error.describe(), error.hint())
        }
    }
}
