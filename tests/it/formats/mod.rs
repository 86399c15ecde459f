//! Sample files through the binary. Each reader's own cases sit beside it, in src/input.

use std::fmt::Write;

use serde_json::json;

use crate::sandbox::Sandbox;

const CAPTURE: &str = "Application,ProcessID,SwapChainAddress,MsBetweenPresents\n\
    dwm.exe,1,0xA,16.6\nArena.exe,2,0xB,11\ndwm.exe,1,0xA,16.6\ndwm.exe,1,0xA,16.6\nArena.exe,2,0xB,13\n";

#[test]
fn the_reader_is_chosen_by_content_and_says_what_it_took() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = CAPTURE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("capture.json", &utf16);
    let save = ["baseline", "save", "a", "--json"];
    for outcome in [
        sandbox.run(&[&save[..], &["capture.json"]].concat()),
        sandbox.run_with_input(&save, &utf16),
    ] {
        let saved = outcome.exits(0).says("took Arena.exe").json();
        assert_eq!(saved["stats"]["frame_ms"]["mean"], 12.0);
    }
}

#[test]
fn a_refusal_has_its_file_line_and_code() {
    let sandbox = Sandbox::new();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    for (contents, code, said) in [
        (pointer, "PLAYCAL_E_LFS_POINTER", "run.csv: the file is a Git LFS pointer"),
        ("PK\x03\x04", "PLAYCAL_E_ENCODING", "run.csv: the file is a zip"),
        ("frame_ms\r\n\r\n16\r\nx\r\n17\r\n", "PLAYCAL_E_SAMPLES", "run.csv:4: `x`"),
    ] {
        sandbox.write("run.csv", contents);
        let outcome = sandbox.run(&["baseline", "save", "a", "run.csv", "--json"]);
        assert_eq!(outcome.exits(2).says(said).json()["code"], code);
    }
    assert!(!sandbox.path(".playcal/baselines/a.json").exists());
}

#[test]
fn the_config_names_columns_and_finds_downloaded_artifacts() {
    let sandbox = Sandbox::new();
    let config = "perf:\n  checks:\n    - name: a\n      samples: [\"artifacts/**/*.csv\"]\n      \
        columns: { frame_ms: { clock: 1, unit: s }, gpu_ms: { column: 2, unit: us } }\n";
    let rows = (0..=40).fold(String::new(), |mut rows, frame| {
        writeln!(rows, "{}, 2500,True", f64::from(frame) / 64.0).unwrap();
        rows
    });
    sandbox.write("playcal.yml", config);
    sandbox.write("artifacts/run 1/log.csv", &rows).write("artifacts/run 2/log.csv", &rows);
    sandbox.run(&["baseline", "save", "a", "artifacts/run 1/log.csv"]).exits(0);
    let report = sandbox.run(&["ci", "--all", "--json"]).exits(0).json();
    let metrics = &report["perf"][0]["metrics"];
    assert_eq!(metrics["frame_ms"]["p95_new"], 15.625);
    assert_eq!(metrics["frame_ms"]["n"], json!([40, 80]));
    assert_eq!(metrics["gpu_ms"]["p95_new"], 2.5);
}

#[test]
fn a_file_too_large_to_hold_is_read_to_its_end() {
    let sandbox = Sandbox::new();
    let padding = " ".repeat(9 << 20);
    sandbox.write("run.json", format!("\u{feff}[10,{padding}30]"));
    let saved = sandbox.run(&["baseline", "save", "a", "run.json", "--json"]);
    assert_eq!(saved.exits(0).json()["stats"]["frame_ms"]["mean"], 20.0);
}

#[test]
fn bare_numbers_in_a_file_named_after_fps_are_not_taken_as_milliseconds() {
    let sandbox = Sandbox::new();
    sandbox
        .write("fps_log.csv", "120\n118\n".repeat(80))
        .write("slow/fps_log.csv", "60\n59\n".repeat(80));
    sandbox.run(&["baseline", "save", "a", "fps_log.csv"]).exits(2).says("suggests frame rates");
    sandbox.run(&["baseline", "save", "a", "fps_log.csv", "--column", "fps=1"]).exits(0);
    let check = ["baseline", "check", "a", "slow/fps_log.csv", "--column", "fps=1"];
    sandbox.run(&check).exits(1).says("higher is taken as better for fps");
}
