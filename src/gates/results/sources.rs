//! The file and line of a failed test, for annotations.

use std::collections::HashMap;

use super::fixture_name;
use crate::affected::{Fixture, Plan};
use crate::input::results::Case;

pub struct Sources<'a>(HashMap<&'a str, &'a Fixture>);

impl<'a> Sources<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let fixtures = plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures);
        Self(fixtures.map(|fixture| (fixture.name.as_str(), fixture)).collect())
    }

    /// The fixture's file, since a stack trace has the paths of another machine or container.
    pub fn place(&self, case: &Case) -> Option<(String, u32)> {
        let fixture = self.0.get(fixture_name(case))?;
        let file_name = fixture.file.rsplit('/').next()?;
        let line = case.stack_trace.lines().find_map(|frame| {
            let (folder, after) = frame.rsplit_once(&format!("{file_name}:"))?;
            let mut numbers =
                after.trim_start_matches("line ").split(|c: char| !c.is_ascii_digit());
            numbers.next().filter(|_| folder.ends_with(['/', '\\']))?.parse().ok()
        });
        Some((fixture.file.clone(), line.unwrap_or(fixture.line)))
    }
}
