//! A save of an unchanged Unity-shaped tree, beside `git status`.

use crate::harness::{Bench, Row, Target, in_turns, once};

const FILES: usize = 30_000;

pub fn run(bench: &Bench) -> Vec<Row> {
    for asset in 0..FILES / 2 {
        let path = format!("Assets/Area{}/Group{}/Thing{asset}.asset", asset / 500, asset / 25);
        bench.write(&path, format!("value: {asset}\n").repeat(20));
        bench.write(&format!("{path}.meta"), format!("fileFormatVersion: 2\nguid: {asset:032x}\n"));
    }
    bench.write(".gitignore", "Library/\n");
    // Git reads a file again for as long as it is no older than the index.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    once(&mut bench.git(&["init", "-q"]));
    once(&mut bench.git(&["add", "-A"]));
    once(&mut bench.git(&["-c", "gc.auto=0", "commit", "-q", "-m", "assets"]));
    // The warm-up makes the first save.
    let costs = in_turns(15, bench.playcal(&["checkpoint", "save"]), bench.git(&["status"]));
    let name = "Unchanged `checkpoint save`, 30,000 files";
    vec![Row::new(name, "`git status`", costs, &[Target::Ratio(2.0)])]
}
