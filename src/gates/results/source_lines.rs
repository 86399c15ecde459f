//! Finds the file and line in the repository that an annotation should point at.
//!
//! Stack traces and compile errors have the paths of the machine or container that ran Unity.

use std::collections::HashMap;

use super::merge::fixture_name;
use crate::affected::{Fixture, Plan};
use crate::files::paths;
use crate::input::log::CompileError;
use crate::input::results::Case;

/// The plan's fixtures, by name.
pub struct SourceLines<'a>(HashMap<&'a str, &'a Fixture>);

impl<'a> SourceLines<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let fixtures = plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures);
        Self(fixtures.map(|fixture| (fixture.name.as_str(), fixture)).collect())
    }

    /// The fixture's file, with the line that the stack trace has for it, or else the class's line.
    pub fn locate(&self, case: &Case) -> Option<(String, u32)> {
        let fixture = self.0.get(fixture_name(case))?;
        let file_name = fixture.file.rsplit('/').next()?;
        let mut places = case.stack_trace.lines().filter_map(place_of_frame);
        let line = places.find(|(name, _)| *name == file_name).map(|(_, line)| line);
        Some((fixture.file.clone(), line.unwrap_or(fixture.line)))
    }
}

/// The name of the file in which `case` threw, and the line.
pub fn throw_site(case: &Case) -> Option<(&str, u32)> {
    case.stack_trace.lines().filter(|frame| is_own_frame(frame)).find_map(place_of_frame)
}

/// False for a frame of the runtime or NUnit, which names no source file, or of the Test Framework.
pub fn is_own_frame(frame: &str) -> bool {
    frame.contains(".cs:") && !frame.contains("com.unity.test-framework")
}

/// The file name and line of a frame. Mono writes `in /a/B.cs:12`, .NET `in C:\a\B.cs:line 12`, and
/// Unity's console `(at Assets/B.cs:12)`.
fn place_of_frame(frame: &str) -> Option<(&str, u32)> {
    let colon = frame.rfind(".cs:")? + ".cs".len();
    let file_name = frame[..colon].rsplit(['/', '\\']).next()?;
    let after = frame[colon + 1..].trim_start_matches("line ");
    Some((file_name, after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}

/// The file of a compile error, from the repository's root. `None` if it is not in the repository.
pub fn repository_path(plan: &Plan, error: &CompileError) -> Option<String> {
    let file = error.file.as_str();
    if file.is_empty() || file.contains("Library/PackageCache/") {
        return None;
    }
    let is_absolute = file.starts_with('/') || file.contains(':');
    let in_project = match is_absolute {
        true => &file[file.find("/Assets/").or_else(|| file.find("/Packages/"))? + 1..],
        false => file,
    };
    paths::resolve(plan.project.as_deref().unwrap_or_default(), in_project)
}
