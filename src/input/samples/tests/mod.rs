//! Every format, read through [`read`] as a user's file is.

mod json;
mod monitors;
mod tables;
mod tools;
mod unity_tables;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;

#[track_caller]
fn capture(text: &str) -> Capture {
    capture_with(text, &ReadOptions::default())
}

#[track_caller]
fn capture_with(text: &str, options: &ReadOptions) -> Capture {
    read(text.as_bytes(), options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The metrics of the first run, as `name=[values]`.
fn shown(capture: &Capture) -> String {
    let metrics = capture.runs[0].metrics.iter().map(|(name, series)| {
        let rounded = series.values.iter().map(|it| (it * 1e6).round() / 1e6);
        format!("{name}={:?}", rounded.collect::<Vec<_>>())
    });
    metrics.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn refusal(text: &str, options: &ReadOptions) -> String {
    match read(text.as_bytes(), options) {
        Ok(capture) => panic!("read as {}\n{text}", shown(&capture)),
        Err(error) => format!("{} {}", error.describe(), error.hint()),
    }
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let said = refusal(text, &ReadOptions::default());
        assert!(said.contains(cause), "{said}\n{text}");
    }
}

fn worded(remarks: &[impl ToString]) -> Vec<String> {
    remarks.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_says(capture: &Capture, words: &str) {
    let said = [worded(&capture.notes), worded(&capture.warnings)].concat().join("\n");
    assert!(said.contains(words), "`{words}` is not in:\n{said}");
}

fn frames_in(column: Column) -> ReadOptions {
    ReadOptions { columns: [(FRAME_MS.to_owned(), column)].into(), ..ReadOptions::default() }
}

fn header(name: &str) -> Column {
    Column::Header(name.to_owned())
}

fn mean(series: &Series) -> f64 {
    series.values.iter().sum::<f64>() / series.values.len() as f64
}

#[test]
fn fps_is_frames_over_time_and_not_the_mean_of_each_frames_rate() {
    let rows = "1000,1,20,90\n52.6,19,20,90\n".repeat(50);
    let (frames, rates) = (["1,19"; 50].join(","), ["1000,52.6"; 50].join(","));
    for text in [
        format!("fps,frametime,cpu_load,gpu_load\n{rows}"),
        format!("FPS,Frame (ms),a,b\n{rows}"),
        format!(r#"{{"frame_ms": [{frames}], "fps": [{rates}]}}"#),
    ] {
        let fps = &capture(&text).runs[0].metrics["fps"];
        assert!((mean(fps) - 100.0).abs() < 1e-9, "{}", mean(fps));
        assert_eq!(fps.better, Some(Direction::Higher));
    }
}

#[test]
fn warm_up_leaves_no_trace_in_the_derived_rate() {
    let text = format!("frame_ms,fps\n5000,0.2\n{}", "10,100\n".repeat(20));
    let mut run = capture(&text).runs.remove(0);
    run.drop_warmup(1).unwrap();
    assert_eq!(run.metrics["fps"].values, [100.0; 20]);
    let error = run.drop_warmup(20).unwrap_err().to_string();
    assert_eq!(error, "`warmup_frames` is 20, but the run has only 20");
}

#[test]
fn damaged_files_are_refused_or_give_finite_values() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut below = |limit: usize| random.next_u64() as usize % limit;
    let seeds = [
        tables::CLEAN,
        tools::PRESENTMON,
        tools::MANGOHUD,
        tools::OVR,
        monitors::AFTERBURNER,
        monitors::GFXINFO,
        monitors::HWINFO,
        unity_tables::EXPORT,
        unity_tables::MARKERS,
        json::UNITY,
        json::CAPFRAMEX,
        "Titel\nFrame;Zeit (s);Frame Time\n0;0,1;16,5\n1;0,2;1.017,5\n",
        "16,5\n17\n",
        r#"[{"frame_ms": 1, "fps": 1000}]"#,
    ];
    let pieces = ["", ",", ";", "\n", "\"", " ", "\t", "-", "e999", "µ", "#", "[", "0", "\n\n,,1"];
    let options = [ReadOptions::default(), frames_in(header("frame_ms"))];
    for round in 0..5000 {
        let mut bytes = seeds[round % seeds.len()].as_bytes().to_vec();
        for _ in 0..=below(4) {
            let start = below(bytes.len() + 1);
            let end = (start + below(12)).min(bytes.len());
            bytes.splice(start..end, pieces[below(pieces.len())].bytes());
        }
        let Ok(capture) = read(&bytes[..], &options[below(8) / 7]) else {
            continue;
        };
        for series in capture.runs.iter().flat_map(|run| run.metrics.values()) {
            assert!(!series.values.is_empty() && series.values.iter().all(|it| it.is_finite()));
        }
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let groups = [r#"{"Name": "g", "Unit": 2}"#; 400].join(",");
    let name = "n".repeat(100_000);
    let fields: String = (0..200).map(|it| format!(r#""f{it}": 1, "#)).collect();
    let chains: String = (0..=10_000).map(|it| format!("a,{it},1\n")).collect();
    for text in [
        format!(r#"{{"Results": [{{"Name": "{name}", "SampleGroups": [{groups}]}}]}}"#),
        format!(r#"[{{{fields}"frame_ms": 1}}]"#),
        format!("Application,SwapChainAddress,FrameTime\n{chains}"),
    ] {
        let error = read(text.as_bytes(), &ReadOptions::default()).unwrap_err();
        assert_eq!(error.code(), Code::Limit, "{error}");
    }
}
