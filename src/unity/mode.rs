//! The two kinds of test run.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One start of the editor runs one mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    EditMode,
    PlayMode,
}

impl Mode {
    pub const BOTH: [Self; 2] = [Self::EditMode, Self::PlayMode];

    /// As `-testPlatform` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::EditMode => "EditMode",
            Self::PlayMode => "PlayMode",
        }
    }

    /// As JSON keys, step outputs and game-ci spell it.
    pub fn key(self) -> &'static str {
        match self {
            Self::EditMode => "editmode",
            Self::PlayMode => "playmode",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
