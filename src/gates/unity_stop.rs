//! Evidence that is missing because Unity stopped.
//!
//! When the scripts do not compile, there are no samples and no build either. The results gate reads
//! Unity's log, and passes what it learnt to the later gates as a [`UnityStop`]. They then name that
//! cause, and do not send the reader off to check a glob that is fine.

use std::fmt;

use crate::error::{Code, Error};
use crate::input::log::Cause;
use crate::report::{Finding, GateName};

#[derive(Clone, Copy, Debug)]
pub struct UnityStop {
    cause: Cause,
    /// Whether the run already fails for it. It does not if every test has a result, as when Unity
    /// stopped only in a later build of the player.
    fails_run: bool,
}

impl UnityStop {
    /// `None` unless the log's `cause` shows that Unity stopped before its work was done.
    pub fn new(cause: Cause, fails_run: bool) -> Option<Self> {
        (!matches!(cause, Cause::None | Cause::Unknown)).then_some(Self { cause, fails_run })
    }

    /// The finding for a check that lacks its `evidence`, such as "samples".
    pub fn finding(self, gate: GateName, group: &str, evidence: &str) -> Finding {
        let why = format!("there are no {evidence}, because {self}");
        if self.fails_run {
            return Finding::not_judged(gate, group, "not run", &why)
                .with_short_reason("Unity stopped");
        }
        let error = Error::new(Code::SamplesMissing, why)
            .with_hint("Run `playcal-ci log` on Unity's log to see the cause and what to do.");
        Finding::error(gate, group, &error)
    }
}

impl fmt::Display for UnityStop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.cause {
            Cause::CompileErrors | Cause::PlayerCompileErrors => "Unity stopped on a compile error",
            Cause::Licence => "Unity has no valid licence",
            Cause::Crash => "Unity crashed",
            _ => "Unity stopped early",
        })
    }
}
