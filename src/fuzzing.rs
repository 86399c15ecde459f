//! The parsers that `.ci/fuzz` feeds. Built only by cargo-fuzz, so they are no public interface.

use crate::input::{log, playtest, results, samples};
use crate::unity::facts::{Facts, Reader};

/// CSV dialects, JSON shapes, and records embedded in XML.
pub fn samples(bytes: &[u8]) {
    let Ok(capture) = samples::read(bytes, &samples::ReadOptions::default()) else {
        return;
    };
    for series in capture.runs.iter().flat_map(|run| run.metrics.values()) {
        assert!(!series.values.is_empty() && series.values.iter().all(|value| value.is_finite()));
    }
}

pub fn results(bytes: &[u8]) {
    if let Ok(Some(results)) = results::read_bytes(bytes.to_vec()) {
        assert!(results.cases.iter().all(|case| case.seconds >= 0.0));
    }
}

/// Unity's log, and the removal of private data from any text.
pub fn log(bytes: &[u8]) {
    if let Ok(log) = log::read(bytes, bytes.first().map(|&code| code.into())) {
        let entry = log::LogEntry::new("fuzz", &log);
        assert!(entry.outcome != log::RunOutcome::Failed || entry.cause != log::Cause::None);
    }
    log::without_private_data(&String::from_utf8_lossy(bytes));
}

pub fn playtest(bytes: &[u8]) {
    let mut reader = playtest::Reader::default();
    if let Ok(playtest) =
        reader.add("fuzz", bytes).and_then(|()| reader.finish(playtest::Players::Bots))
    {
        let mut levels = playtest.builds.iter().flat_map(|build| &build.levels);
        assert!(levels.all(|(_, count)| count.passed <= count.attempts));
    }
}

pub fn config(bytes: &[u8]) {
    let _ = crate::config::parse(bytes);
}

pub fn baseline(bytes: &[u8]) {
    let _ = crate::history::Baseline::parse(bytes);
}

pub fn csharp(bytes: &[u8]) {
    Reader::Script.read(bytes);
}

pub fn assets(bytes: &[u8]) {
    for reader in [Reader::Meta, Reader::Definition, Reader::Linked, Reader::Data, Reader::Imported]
    {
        reader.read(bytes);
    }
    let Facts::Asset(asset) = Reader::Serialized.read(bytes) else {
        return;
    };
    // The tables of an asset refer to each other by index, and every index must be valid.
    let objects = &asset.objects;
    for (object, field) in asset.references.iter().filter_map(|it| it.holder) {
        assert!(!objects.field_path(field).is_empty());
        objects.overrides_of(objects.get(object));
    }
    assert!(objects.dangling.iter().all(|it| objects.find(it.file_id).is_none()));
}
