//! Finds and reads the files that `tests.results` names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

use super::{Unreadable, mode_in_name};
use crate::affected::Mode;
use crate::error::Result;
use crate::files::{self, Found};
use crate::gates::Inputs;
use crate::gates::results::merge::{ResultFile, WrittenBy};
use crate::gates::results::warning::Warning;
use crate::input::results;
use crate::report::junit;

/// Enough of a file's start to hold an XML declaration, a comment and the root element.
const START_BYTES: u64 = 2048;

/// The files that may hold results. A folder of artifacts also holds logs and screenshots, and a
/// broad glob matches our own `junit.xml` of an earlier run.
pub fn find(inputs: &Inputs<'_>) -> Result<Vec<Found>> {
    let globs = &inputs.context.config.tests.results;
    let mut found = inputs.context.find(globs)?;
    found.retain(|file| {
        let start = start_of(&file.path);
        let is_named = globs.iter().any(|glob| file.path.ends_with(glob.as_str()));
        !junit::is_our_own(&start)
            && (is_named || has_xml_name(&file.name) || starts_like_results(&start))
    });
    Ok(found)
}

/// `Ok(None)` for XML of another kind, which gets a warning. `mode` is the one that our own command
/// made the file for.
pub fn read(
    found: &Found,
    mode: Option<Mode>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<ResultFile>, Unreadable> {
    let written_by = if mode.is_some() { WrittenBy::Command } else { WrittenBy::OtherStep };
    let mode = mode.or_else(|| mode_in_name(&found.name));
    match files::read(&found.path, results::MAX_BYTES).and_then(results::read_bytes) {
        Ok(Some(results)) => {
            Ok(Some(ResultFile { name: found.name.clone(), mode, written_by, results }))
        }
        Ok(None) => {
            warnings.push(Warning::NotResults { file: found.name.clone() });
            Ok(None)
        }
        Err(error) => Err(Unreadable { error: error.in_file(&found.name), mode }),
    }
}

/// Whether the file at `path` is a `junit.xml` that playcal-ci wrote, and so is no test result.
pub fn is_our_junit(path: &Path) -> bool {
    junit::is_our_own(&start_of(path))
}

fn has_xml_name(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("xml"))
}

fn starts_like_results(start: &[u8]) -> bool {
    // Without byte order marks and the zero bytes of UTF-16.
    let ascii: Vec<u8> = start.iter().copied().filter(u8::is_ascii_graphic).collect();
    ascii.starts_with(b"<") && ascii.contains_str("<test")
}

/// Empty if the file cannot be read.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    start
}
