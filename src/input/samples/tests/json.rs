use super::*;

const TEST: &str = r#"{"Name": "Walk", "SampleGroups": [
    {"Name": "Step", "Unit": 1, "IncreaseIsBetter": false, "Samples": [1500, 2500]},
    {"Name": "Heap", "Unit": 5, "IncreaseIsBetter": false, "Samples": [2]},
    {"Name": "FPS", "Unit": 8, "IncreaseIsBetter": true, "Samples": [60]},
    {"Name": "Idle", "Unit": 2, "Samples": [], "Median": 3}]}"#;

pub const UNITY: &str = r#"{"Player": {"Platform": "Android", "ScriptingBackend": "IL2CPP",
    "GraphicsApi": "Vulkan", "ScreenWidth": 2400, "ScreenHeight": 1080}, "Editor": {"Version": "6000.0.1f1"},
    "Hardware": {"DeviceName": "runner-7", "DeviceModel": "Phone", "ProcessorType": "ARM64"},
    "Results": [{"Name": "Walk", "Version": "2", "SampleGroups": [{"Name": "Time", "Unit": 3, "Samples": [0.5]}]}]}"#;

pub const CAPFRAMEX: &str = r#"{"Info": {"ProcessName": "Arena", "GPU": "Some GPU"}, "Runs": [
    {"CaptureData": {"MsBetweenPresents": [16, 17], "Dropped": [false, true], "GpuActive": null}},
    {"CaptureData": {"MsBetweenPresents": [18]}}]}"#;

fn phone() -> Environment {
    Environment {
        device: Some("Phone, ARM64".to_owned()),
        platform: Some("Android".to_owned()),
        unity_version: Some("6000.0.1f1".to_owned()),
        processor: Some("ARM64".to_owned()),
        scripting_backend: Some("IL2CPP".to_owned()),
        graphics_api: Some("Vulkan".to_owned()),
        resolution: Some("2400x1080".to_owned()),
    }
}

#[test]
fn plain_json_in_each_of_its_shapes() {
    for text in [
        "[16.5, 17]",
        r#"{"scene": "A", "tags": ["x"], "seed": 4, "more": {"a": [1]}, "frame_ms": [16.5, 17]}"#,
        r#"{"frameMs": ["16.5", "17"], "frame": [0, 1], "time": [0.1, 0.2]}"#,
        r#"[{"frame": 0, "frame_ms": 16.5}, {"frame": 1, "frame_ms": 17}]"#,
        r#"{"frames": [{"scene": "A", "deltaTime": 0.0165}, {"deltaTime": 0.017}]}"#,
    ] {
        assert_eq!(shown(&capture(text)), "frame_ms=[16.5, 17.0]", "{text}");
    }
    let named = capture_with(r#"{"Delta": [0.0165, 0.017]}"#, &frames_in(header("delta")));
    assert_eq!(shown(&named), "frame_ms=[16.5, 17.0]");
    let own_rate = capture(r#"{"frame_ms": [10], "fps": [50], "GC": [1]}"#);
    assert_eq!(shown(&own_rate), "GC=[1.0] fps=[50.0] frame_ms=[10.0]");
}

#[test]
fn bad_json_names_the_metric_and_the_position() {
    assert_refused(&[
        ("{\"a\": [1],\n\"gpu\": [1, 2, NaN]}", "line 2: value 3 of `gpu` is NaN"),
        ("[1, -Infinity]", "value 2 of `frame_ms` is Infinity"),
        (r#"{"gpu": [1, null]}"#, "value 2 of `gpu` is null"),
        (r#"{"gpu": [1, "NaN"]}"#, "value 2 of `gpu` is \"NaN\""),
        (r#"{"gpu": [1, 1e999]}"#, "at value 2 of `gpu`"),
        (r#"{"gpu": [1e300]}"#, "no measurement can be"),
        ("[16, -1]", "value 2 of `frame_ms` is -1"),
        (r#"{"frame_ms": [[1], [2]]}"#, "is a list or an object"),
        (r#"{"a": [1], "a": [2]}"#, "`a` occurs twice"),
        (r#"{"frame_ms": [16.1, 16."#, "ends early"),
        (r#"{"frame_ms": []}"#, "no samples in frame_ms"),
        ("// scene 4\n[1]", "line 1: the JSON is not valid"),
        ("[1] [2]", "trailing characters"),
        (&UNITY.replace("0.5", "0.5, NaN"), "value 2 of `Time` is NaN"),
        (&UNITY.replace("\"Unit\": 3", "\"Unit\": 9"), "`Walk/Time` has no known unit"),
        (&"[".repeat(5000), "recursion limit"),
    ]);
}

#[test]
fn unity_results_of_both_shapes() {
    let old = r#"{"PlayerSystemInfo": {"DeviceModel": "Phone", "ProcessorType": "ARM64"},
        "BuildSettings": {"Platform": "Android"}, "EditorVersion": {"FullVersion": "6000.0.1f1 (abc)"},
        "PlayerSettings": {"ScriptingBackend": "IL2CPP", "GraphicsApi": "Vulkan"},
        "ScreenSettings": {"ScreenWidth": 2400, "ScreenHeight": 1080},
        "Results": [{"TestName": "Walk", "TestVersion": 2, "SampleGroups": [
            {"Definition": {"Name": "Time", "SampleUnit": 3}, "Samples": [0.5], "SampleCount": 9},
            {"Definition": {"Name": null, "SampleUnit": 0}, "Samples": [1]}]}]}"#;
    for text in [UNITY, old] {
        let capture = capture(text);
        assert_eq!(shown(&capture), "Walk/Time=[500.0]");
        assert_eq!(capture.runs[0].metrics["Walk/Time"].version.as_deref(), Some("2"));
        assert_eq!(capture.runs[0].environment, phone());
    }
    let runs = capture(&format!("[{old}, {old}]"));
    assert_eq!((runs.runs.len(), runs.warnings.len()), (2, 2));
}

#[test]
fn unity_records_are_read_once_from_their_own_case() {
    let record = format!("##performancetestresult2:{TEST}");
    let xml = format!(
        r#"<test-run><test-suite name="A"><output>{record}</output>
        <test-case fullname="Game.Info" result="Passed"><output><![CDATA[##performancetestruninfo2:{UNITY}]]></output></test-case>
        <test-case fullname="Game.Walk" result="Passed">{record}<output>Median:1,5 {record}unloaded</output></test-case>
        </test-suite></test-run>"#
    );
    let capture = capture(&xml);
    let expected = "Game.Walk/FPS=[60.0] Game.Walk/Heap=[2000.0] Game.Walk/Step=[1.5, 2.5]";
    assert_eq!(shown(&capture), expected);
    let kinds = capture.runs[0].metrics.values().map(|it| (it.unit, it.better.unwrap()));
    let (higher, lower) = (Direction::Higher, Direction::Lower);
    assert!(kinds.eq([(Unit::None, higher), (Unit::Bytes, lower), (Unit::Ms, lower)]));
    assert_eq!(capture.runs[0].environment, phone());
    assert_eq!(worded(&capture.warnings), ["no samples in Game.Walk/Idle"]);
    assert_refused(&[
        (&xml.replace("]}unloaded", ""), "record of Game.Walk is broken"),
        (&xml.replace("##", ""), "no performance records"),
        (&xml.replace("</test-run>", ""), "ends early"),
        ("<coverage/>", "not test results"),
    ]);
}

#[test]
fn each_capframex_run_is_a_run() {
    let capture = capture(CAPFRAMEX);
    let frames = capture.runs.iter().map(|run| &run.metrics[FRAME_MS].values[..]);
    assert!(frames.eq([&[16.0, 17.0][..], &[18.0]]));
    assert_eq!(capture.runs[1].environment.device.as_deref(), Some("Some GPU"));
    assert_refused(&[(&CAPFRAMEX.replace("[18]", "null"), "run 2 has no `MsBetweenPresents`")]);
}

#[test]
fn frame_times_are_not_lost_beside_another_list() {
    let records = r#"{"size": [1920, 1080], "frames": [{"frame_ms": 16}, {"frame_ms": 17}]}"#;
    assert_eq!(shown(&capture(records)), "frame_ms=[16.0, 17.0] size=[1920.0, 1080.0]");
    assert_refused(&[(
        r#"{"gc": [1], "timing": {"a": [1], "frame_ms": [16]}}"#,
        "timing.frame_ms",
    )]);
    assert_refused(&[(&records.replace("16", "null"), "`frame_ms` of record 1")]);
    assert!(
        capture(r#"{"gc": [1], "more": {"gpu": [2]}}"#).warnings[0]
            .to_string()
            .contains("more.gpu")
    );
    assert!(
        capture(r#"{"frameTimes": [16]}"#).notes[0].to_string().contains("frame_ms: frameTimes")
    );
}

#[test]
fn columns_name_a_sample_group_and_scale_a_capframex_list() {
    assert_eq!(shown(&capture_with(UNITY, &frames_in(header("Walk/Time")))), "frame_ms=[500.0]");
    assert!(
        capture_with(UNITY, &frames_in(header("Run/Time"))).warnings[0]
            .to_string()
            .contains("frame_ms")
    );
    let timed = Column::Timed { column: Box::new(header("MsBetweenPresents")), unit: TimeUnit::Us };
    assert_eq!(shown(&capture_with(CAPFRAMEX, &frames_in(timed))), "frame_ms=[0.016, 0.017]");
}

#[test]
fn json_of_your_own_may_describe_its_machine_and_its_markers() {
    let read = capture(
        r#"{"cpu": "ARM64", "device": "runner-7", "environment": {"device": "Phone, ARM64",
        "platform": "Android", "unity_version": "6000.0.1f1", "scripting_backend": "IL2CPP",
        "graphics_api": "Vulkan", "resolution": "2400 x 1080"},
        "frame_ms": [16], "marker/FPS.Index": [1, 2], "free_bytes": [9], "events": [{"at": 1}]}"#,
    );
    assert_eq!(read.runs[0].environment, phone());
    let marker = &read.runs[0].metrics["marker/FPS.Index"];
    assert_eq!((marker.unit, marker.better), (Unit::Ms, None));
    assert_eq!(read.runs[0].metrics["free_bytes"].better, Some(Direction::Higher));
    assert_says(&read, "higher is taken as better for free_bytes");
    assert_says(&read, "left out lists of objects, as only one list of frames is read: events");
    assert_says(&capture(r#"[{"frame_ms": 1}, {"frame_ms": 1, "gpu": 2}]"#), "for them: gpu");
}

#[test]
fn a_bare_list_is_milliseconds_unless_the_check_names_it() {
    let columns = [("fps".to_owned(), Column::Number(std::num::NonZeroUsize::MIN))].into();
    let as_rates = ReadOptions { columns, ..ReadOptions::default() };
    for text in ["[60, 59]", "60\n59\n"] {
        assert_says(&capture(text), "read as frame times in milliseconds");
        let rates = capture_with(text, &as_rates);
        assert_eq!(shown(&rates), "fps=[60.0, 59.0]");
        assert_eq!(rates.runs[0].metrics["fps"].better, Some(Direction::Higher));
    }
}
