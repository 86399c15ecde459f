//! `baseline check` against `scipy.stats.bootstrap`, and against itself on a tenth of the frames.
//!
//! scipy comes from the Python that `PLAYCAL_BENCH_PYTHON` names, or is installed once in `target/`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::harness::{Bench, Row, Target, in_turns, once};

pub fn run(bench: &Bench) -> Vec<Row> {
    let small = check(bench, "small", 100_000);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/scipy_bootstrap.py");
    let scipy = bench.command(python(bench), &[script, "small-base.json", "small-new.json"]);
    vec![
        Row::new(
            "`baseline check`, 100,000 frames a side",
            "`scipy.stats.bootstrap`, 400 resamples",
            in_turns(5, small, scipy),
            &[Target::Ratio(0.01)],
        ),
        Row::new(
            "`baseline check`, 10 million frames a side",
            "itself on 1 million",
            in_turns(3, check(bench, "large", 10_000_000), check(bench, "tenth", 1_000_000)),
            &[Target::Ratio(13.0), Target::Megabytes(400.0)],
        ),
    ]
}

/// Saves a baseline, and returns the command that checks another run against it.
fn check(bench: &Bench, name: &str, frames: usize) -> Command {
    let [base, new] = ["base", "new"].map(|side| format!("{name}-{side}.json"));
    write_frames(&bench.path(&base), frames, 1);
    write_frames(&bench.path(&new), frames, 2);
    once(&mut bench.playcal(&["baseline", "save", name, &base]));
    bench.playcal(&["baseline", "check", name, &new, "--json"])
}

/// Correlated frames with all 17 digits, which is the most to parse.
fn write_frames(path: &Path, frames: usize, seed: u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut load = 0.0;
    for index in 0..frames {
        load = 0.9 * load + 0.436 * normal();
        let frame = 12.0 * (0.10 * load + 0.04 * normal()).exp();
        write!(file, "{}{frame}", if index == 0 { "[" } else { ", " }).unwrap();
    }
    writeln!(file, "]").unwrap();
    file.flush().unwrap();
}

fn python(bench: &Bench) -> PathBuf {
    if let Some(python) = std::env::var_os("PLAYCAL_BENCH_PYTHON") {
        return python.into();
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scipy");
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        once(bench.command("python3", &["-m", "venv"]).arg(&folder));
    }
    once(&mut bench.command(&python, &["-m", "pip", "install", "--quiet", "scipy>=1.15"]));
    python
}
