//! Frame captures and other performance samples. The reader is chosen by content.

mod model;
mod tree;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use model::{
    Capture, Column, Direction, Environment, ReadOptions, Run, Series, TimeUnit, Unit,
};

use self::tree::Node;
use super::text::Stream;
use crate::error::{Code, Error, Result};

/// The metric that holds a capture's frame times.
pub const FRAME_MS: &str = "frame_ms";

/// Samples in one file, over all of its metrics.
pub const MAX_VALUES: usize = 100_000_000;

/// Reads a file as a stream, so that only its samples are held. `-` is standard input.
/// The caller adds the file's name to an error.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Capture> {
    if path == Path::new("-") {
        return read_from(io::stdin().lock(), options);
    }
    let file = File::open(path).map_err(|cause| Error::read(path, cause))?;
    read_from(file, options)
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Capture> {
    read_from(bytes, options)
}

fn read_from(source: impl Read, _options: &ReadOptions) -> Result<Capture> {
    let members = match tree::parse(Stream::open(source)?)? {
        Node::Object(members) => members,
        list => vec![(FRAME_MS.to_owned(), list)],
    };
    let mut run = Run::default();
    for (name, node) in members {
        if let Node::Numbers(values) = node
            && !values.is_empty()
        {
            let unit = if name.ends_with("_ms") {
                Unit::Ms
            } else {
                Unit::None
            };
            run.metrics.insert(
                name,
                Series {
                    values,
                    unit,
                    ..Series::default()
                },
            );
        }
    }
    if run.metrics.is_empty() {
        return Err(Error::new(Code::Samples, "the file holds no samples"));
    }
    Ok(Capture {
        runs: vec![run],
        ..Capture::default()
    })
}
