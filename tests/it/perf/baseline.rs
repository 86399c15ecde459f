//! `baseline save`, `check` and `show`.

use serde_json::{Value, json};

use super::frames;
use crate::sandbox::{Outcome, Sandbox};

/// Runs `baseline` with these space-separated arguments.
fn baseline(dir: &Sandbox, args: &str) -> Outcome {
    dir.run(&["baseline"].into_iter().chain(args.split(' ')).collect::<Vec<&str>>())
}

/// A folder with `old` saved as the baseline `menu`, and `new` in the file `new`.
fn with(old: &str, new: &str) -> Sandbox {
    let dir = Sandbox::new();
    dir.write("old", old).write("new", new);
    baseline(&dir, "save menu old").exits(0);
    dir
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn save_pools_the_runs_and_show_reads_them_back() {
    let dir = Sandbox::new();
    dir.write("a.json", r#"{"frame_ms": [1, 2, 3], "scene": "menu"}"#);
    baseline(&dir, "save menu a.json --dir kept").exits(0).says("Saved 1 run");
    let append = ["baseline", "save", "menu", "--dir", "kept", "--append", "--json"];
    let saved = dir.run_with_input(&append, "[4, 5]").exits(0).json();
    let stats = json!({ "frame_ms": { "n": 5, "mean": 3.0, "p50": 3.0, "p95": 4.8, "p99": 4.96, "max": 5.0 } });
    assert_eq!((&saved["name"], &saved["stats"]), (&json!("menu"), &stats));
    let shown = baseline(&dir, "show menu --dir kept --json").exits(0).json();
    assert_eq!((&shown["stats"], &shown["source"]), (&stats, &json!("standard input")));
    assert!(shown["saved_at"].as_str().unwrap().ends_with('Z'));
    baseline(&dir, "show menu --dir kept").exits(0).says("4.96 ms").says("a.json");

    assert_eq!(
        baseline(&dir, "save menu a.json --dir kept --json").json()["stats"]["frame_ms"]["n"],
        3
    );
    assert_eq!(
        std::fs::read_dir(dir.path("kept")).unwrap().count(),
        if cfg!(unix) { 1 } else { 2 }
    );
}

#[test]
fn check_gives_the_same_document_every_time() {
    let dir = with(&frames(10.0), &frames(15.0));
    let first = baseline(&dir, "check menu new --json").exits(1);
    assert_eq!(first.stdout, baseline(&dir, "check menu new --json").stdout);
    let report = first.json();
    assert_eq!(
        (&report["ok"], &report["verdict"], &report["missing"]),
        (&json!(false), &json!("slower"), &json!([]))
    );
    let metric = &report["metrics"]["frame_ms"];
    assert_eq!((&metric["verdict"], &metric["n"]), (&json!("slower"), &json!([200, 200])));
    assert_near(&metric["p95_base"], 10.1901);
    assert_near(&metric["p95_new"], 15.28515);
    assert_near(&metric["change"], 0.5);
    assert!(metric["ci95"][0].as_f64() < Some(0.5) && metric["ci95"][1].as_f64() > Some(0.5));
    baseline(&dir, "check menu new").exits(1).says("5% was assumed").says("Verdict: slower");
    assert_eq!(
        baseline(&dir, "check menu old --json").exits(0).json()["verdict"],
        "same_or_faster"
    );
}

#[test]
fn flags_set_the_rule() {
    let both = |frame, gpu| format!(r#"{{"frame_ms": {}, "gpu": {}}}"#, frames(frame), frames(gpu));
    let dir = with(&both(10.0, 1.0), &both(11.8, 2.0));
    let cases = [
        ("--tolerance 10", 1, "slower"),
        ("--metric frame_ms", 0, "inconclusive"),
        ("--metric frame_ms --noise 1", 1, "slower"),
        ("--tolerance 150", 0, "same_or_faster"),
        ("--floor gpu=1.5 --floor frame_ms=2 --floor other=1", 0, "same_or_faster"),
        ("--better gpu=higher --tolerance 30", 0, "same_or_faster"),
        ("--tolerance 150 --budget frame_ms=11", 1, "same_or_faster"),
        ("--tolerance 150 --hitch-ms 11", 0, "inconclusive"),
        ("--tolerance 150 --budget typo=11", 2, "same_or_faster"),
    ];
    for (flags, code, verdict) in cases {
        let report = baseline(&dir, &format!("check menu new --json {flags}")).exits(code).json();
        assert_eq!(
            (&report["verdict"], &report["ok"]),
            (&json!(verdict), &json!(code == 0)),
            "{flags}"
        );
    }
    let report = baseline(&dir, "check menu new --json --percentile 99.9 --no-hitches").json();
    assert!(
        report["metrics"]["gpu"]["p99.9_base"].is_number()
            && report["metrics"]["hitch_rate"].is_null()
    );
    for flags in [
        "--percentile 0",
        "--tolerance -1",
        "--noise nan",
        "--floor gpu",
        "--clock a=1",
        "--metric typo",
    ] {
        assert!(
            baseline(&dir, &format!("check menu new --json {flags}")).exits(2).json()["code"]
                .is_string()
        );
    }
}

#[test]
fn columns_and_warm_up_come_from_flags_or_from_the_configs_check() {
    let dir = Sandbox::new();
    dir.write("log.csv", "At,Delta\n1,900\n2,800\n2.01,10\n2.03,20\n");
    let stats = |args: &str| {
        baseline(&dir, &format!("save {args} log.csv --json")).exits(0).json()["stats"]["frame_ms"]
            .clone()
    };
    assert_near(&stats("a --column frame_ms=Delta:ms --warmup-frames 2")["mean"], 15.0);
    assert_near(&stats("a --clock frame_ms=1:s --warmup-frames 1")["mean"], 15.0);
    dir.write(
        "playcal.yml",
        "perf: { checks: [{ name: b, samples: [x], warmup_frames: 2, columns: { frame_ms: 2 } }] }",
    );
    assert_near(&stats("b")["mean"], 15.0);
    assert_near(&stats("b --warmup-frames 3")["mean"], 20.0);
}

#[test]
fn a_longer_warm_up_applies_to_the_stored_runs_too() {
    let loading = |level| frames(level).replacen('[', &format!("[{}", "50,".repeat(30)), 1);
    let dir = with(&loading(10.0), &loading(15.0));
    let p95 = |flags: &str| {
        let report = baseline(&dir, &format!("check menu new --json{flags}")).json();
        report["metrics"]["frame_ms"]["verdict"].clone()
    };
    assert_eq!([p95(""), p95(" --warmup-frames 30")], ["same", "slower"]);
}

#[test]
fn a_control_and_markers_come_from_flags() {
    let run = |frame: f64, probe: f64, ai: f64| {
        let (frame, probe, ai) = (frames(frame), frames(probe), frames(ai));
        format!(
            r#"{{"frame_ms": {frame}, "probe_ms": {probe}, "marker/AI": {ai}, "marker/UI": [1]}}"#
        )
    };
    let dir = with(&run(10.0, 2.0, 1.0), &run(14.0, 2.8, 1.4));
    let check = |flags: &str| baseline(&dir, &format!("check menu new --marker marker/*{flags}"));
    check("").exits(1);
    check(" --control probe_ms").exits(0).says("is corrected");

    dir.write("new", run(14.0, 2.0, 4.9));
    check(" --control probe_ms")
        .exits(1)
        .says("rose most: AI +3.94 ms")
        .says("- { metric: frame_ms");
    let markers = check(" --json").json()["markers"].clone();
    assert_eq!(markers[0]["name"], "marker/AI");
    assert_eq!(markers[1], json!({ "name": "marker/UI", "base": 1.0, "new": 1.0 }));
}

#[test]
fn split_finds_the_scenes_of_a_baseline_that_was_saved_without_it() {
    let dir = Sandbox::new();
    dir.write("menu.json", frames(8.0)).write("boss.json", frames(20.0));
    baseline(&dir, "save game menu.json boss.json").exits(0);
    dir.write("menu.json", frames(16.0));
    baseline(&dir, "check game menu.json boss.json --split file")
        .exits(1)
        .says("menu/frame_ms: p95");
}

#[test]
fn a_vanished_metric_is_reported_and_none_in_common_is_an_error() {
    let dir = with(&format!(r#"{{"frame_ms": {0}, "gpu": {0}}}"#, frames(10.0)), &frames(10.0));
    assert_eq!(baseline(&dir, "check menu new --json").exits(0).json()["missing"], json!(["gpu"]));
    baseline(&dir, "check menu new").says("gpu: vanished");
    dir.write("new", r#"{"other": [1, 2]}"#);
    baseline(&dir, "check menu new").exits(2).says("nothing to compare");
}

#[test]
fn another_processor_is_not_comparable() {
    let log = |cpu: &str, ms: u32| {
        let rows: String =
            (1..=120).map(|row| format!("60,{ms},{}\n", row * ms * 1_000_000)).collect();
        format!("os,cpu,gpu\nLinux,{cpu},Some GPU\nfps,frametime,elapsed\n{rows}")
    };
    let dir = with(&log("Quick", 10), &log("Slow", 20));
    let report = baseline(&dir, "check menu new --json").exits(0).json();
    assert!(report["not_judged"].as_str().unwrap().starts_with("not comparable"), "{report}");
    baseline(&dir, "save menu old --key lab").exits(0);
    baseline(&dir, "check menu new --key lab").exits(1);
}

#[test]
fn presentmon_versions_are_compared_with_a_warning() {
    let capture = |column: &str| {
        format!(
            "Application,ProcessID,SwapChainAddress,{column}\n{}{}",
            "Game.exe,1,0x1,10\n".repeat(50),
            "Tool.exe,2,0x2,40\n".repeat(20)
        )
    };
    let dir = with(&capture("MsBetweenPresents"), &capture("FrameTime"));
    baseline(&dir, "check menu new")
        .exits(0)
        .says("`MsBetweenPresents` and the new runs in `FrameTime`");
    baseline(&dir, "check menu new --process Tool.exe").exits(1);
}

#[test]
fn the_frame_rate_follows_from_the_frame_times() {
    let rows: String = (0..100)
        .map(|pair| {
            format!(
                "1000,1,{}\n52.6,19,{}\n",
                (pair * 20 + 1) * 1_000_000,
                (pair * 20 + 20) * 1_000_000
            )
        })
        .collect();
    let dir = with(&format!("os,cpu,gpu\nLinux,A,B\nfps,frametime,elapsed\n{rows}"), "");
    assert_near(&baseline(&dir, "show menu --json").json()["stats"]["fps"]["mean"], 100.0);
}

#[test]
fn every_stored_format_opens_and_takes_more_runs() {
    for stored in
        [include_str!("fixtures/playcal-0.1.0.json"), include_str!("fixtures/version-1.json")]
    {
        let dir = Sandbox::new();
        dir.write(".playcal/baselines/menu.json", stored).write("new", frames(20.0));
        let shown = baseline(&dir, "show menu --json").exits(0).json();
        assert_near(&shown["stats"]["frame_ms"]["p95"], 10.665);
        assert_eq!(shown["source"], "menu.json");
        baseline(&dir, "check menu new").exits(1);
        assert_eq!(
            baseline(&dir, "save menu new --append --json").exits(0).json()["stats"]["frame_ms"]["n"],
            208
        );
    }
}

/// playcal-ci 0.2.0 wrote the fixture: two runs with the key `lab`, then one without a key.
#[test]
fn a_baseline_of_0_2_0_opens_whole_and_keeps_its_runs() {
    let stored = include_str!("fixtures/playcal-ci-0.2.0.json");
    let (dir, file) = (Sandbox::new(), ".playcal/baselines/menu.json");
    dir.write(file, stored).write("new", frames(20.0));
    let shown = baseline(&dir, "show menu --json").exits(0).json();
    assert_eq!((&shown["runs"], &shown["history"][0]["key"]), (&3.into(), &"lab".into()));
    assert_eq!(shown["stats"], serde_json::from_str::<serde_json::Value>(stored).unwrap()["stats"]);
    baseline(&dir, "check menu new --key lab --metric frame_ms").exits(1);
    baseline(&dir, "save menu new --append").exits(0);
    for run in stored.lines().filter(|line| line.starts_with("{\"job\"")) {
        assert!(dir.read(file).contains(run), "{run}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_and_left_as_it_is() {
    let dir = with(&frames(10.0), "[1, NaN]");
    let file = ".playcal/baselines/menu.json";
    let whole = dir.read(file);
    baseline(&dir, "save menu old new").exits(2).says("PLAYCAL_E_SAMPLES");
    baseline(&dir, "check menu new").exits(2).says("PLAYCAL_E_SAMPLES");
    baseline(&dir, "check absent old").exits(2).says("PLAYCAL_E_BASELINE_MISSING");
    baseline(&dir, "save ../menu old").exits(2).says("not a name");
    assert_eq!(dir.read(file), whole);
    let cases = [
        (&whole[..whole.len() / 2], "PLAYCAL_E_BASELINE"),
        ("{}", "PLAYCAL_E_BASELINE"),
        (
            "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
            "PLAYCAL_E_LFS_POINTER",
        ),
        (r#"{"runs": {"other": "shape"}, "version": 2}"#, "PLAYCAL_E_FORMAT_VERSION"),
    ];
    for (damaged, code) in cases {
        dir.write(file, damaged);
        for command in ["check menu old", "show menu", "save menu old --append"] {
            assert_eq!(
                baseline(&dir, &format!("{command} --json")).exits(2).json()["code"],
                code,
                "{command}"
            );
        }
        assert_eq!(dir.read(file), damaged);
    }
    baseline(&dir, "save menu old").exits(2).says("PLAYCAL_E_FORMAT_VERSION");
}

#[test]
fn too_many_runs_or_metrics_are_refused() {
    let metrics: Vec<String> = (0..=20_000).map(|index| format!("\"m{index}\": [1]")).collect();
    let dir = with("[1]", &format!("{{{}}}", metrics.join(",")));
    baseline(&dir, "save menu new").exits(2).says("PLAYCAL_E_LIMIT");
    baseline(&dir, &format!("save menu{}", " old".repeat(1001))).exits(2).says("PLAYCAL_E_LIMIT");
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_lead_the_history_out_of_the_workspace() {
    let dir = Sandbox::repo();
    dir.write("old", "[1]").write("../elsewhere/keep", "").write(".playcal/keep", "");
    std::os::unix::fs::symlink(dir.path("../elsewhere"), dir.path(".playcal/baselines")).unwrap();
    baseline(&dir, "save menu old").exits(2).says("PLAYCAL_E_OUTSIDE_WORKSPACE");
    assert!(!dir.path("../elsewhere/menu.json").exists());
}
