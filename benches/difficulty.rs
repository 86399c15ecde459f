//! `calibrate` on 5 million events, against itself on a fifth of them.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::harness::{Bench, Row, Target, in_turns};

const EVENTS: u64 = 5_000_000;
const LEVELS: u64 = 50;

pub fn run(bench: &Bench) -> Vec<Row> {
    let panel: String = (0..20).map(|level| format!("{level},40,{}\n", 35 - level)).collect();
    bench.write("panel.csv", format!("level,attempts,passed\n{panel}"));
    write_events(bench, "all.jsonl", EVENTS);
    write_events(bench, "fifth.jsonl", EVENTS / 5);
    let calibrate = |bots| bench.playcal(&["calibrate", "--human", "panel.csv", "--bot", bots]);
    vec![Row::new(
        "`calibrate`, 5 million events",
        "itself on 1 million",
        in_turns(7, calibrate("all.jsonl"), calibrate("fifth.jsonl")),
        &[Target::Ratio(6.5), Target::Megabytes(300.0)],
    )]
}

/// The worst case for memory: every event ends an attempt by a new player.
fn write_events(bench: &Bench, name: &str, events: u64) {
    let mut file = BufWriter::new(File::create(bench.path(name)).unwrap());
    for index in 0..events {
        let (level, player) = (index % LEVELS, index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let passes = (player >> 32) % 100 < 90 - level;
        let kind = if passes { "complete" } else { "fail" };
        writeln!(
            file,
            r#"{{"v":0,"ts":"2026-01-01T10:00:00Z","install_id":"{player:016x}","session_id":"s","game":"arena","game_version":"1.0","type":"level_{kind}","level":"{level}","attempt":1}}"#
        )
        .unwrap();
    }
    file.flush().unwrap();
}
