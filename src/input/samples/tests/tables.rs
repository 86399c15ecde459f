use std::num::NonZeroUsize;

use super::*;

pub const CLEAN: &str =
    "Frame,Frame Time (ms),GC Alloc (bytes)\n0,16.125,0\n1,15.250,1024\n2,33.375,64\n";
const VALUES: &str = "frame_ms=[16.125, 15.25, 33.375] gc_alloc_bytes=[0.0, 1024.0, 64.0]";

fn number(number: usize) -> Column {
    Column::Number(NonZeroUsize::new(number).unwrap())
}

#[test]
fn ordinary_variants_give_the_clean_result() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let (head, body) = CLEAN.split_once('\n').unwrap();
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ","));
    for variant in [
        CLEAN.to_owned(),
        CLEAN.to_uppercase(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,,\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace("1024", "\"1,024\""),
        CLEAN.replace("1024", "1 KB"),
        CLEAN.lines().map(quoted).collect(),
        german.replace("1024", "1.024"),
        german.replace(';', "\t"),
        format!("sep=;\n{german}"),
        format!("[Level 4]\nDevice,Pixel 8\nRuns,3\n\n{CLEAN}"),
        format!("Frame time\n{CLEAN}"),
        format!("# written by \"Recorder\n# {head}\n{body}# done\n"),
        format!("Frame,Frame Time,GC Alloc\n,ms,bytes\n{body}"),
        format!("{CLEAN}Average,21.583,362\nExported by Recorder 2\n"),
        CLEAN.replace("\n2,", &format!("\n{head}\n2,")),
        format!("{CLEAN}3,1"),
    ] {
        assert_eq!(shown(&capture(&variant)), VALUES, "{variant}");
    }
}

#[test]
fn frame_times_are_found_under_their_usual_names_and_units() {
    for text in [
        "16.5\n17\n",
        "16,5\n17\n",
        "# scene 4\n16.5 ms\n17 ms\n",
        "16,500\n17,000\n",
        "Nightly report\n\n16.5\n17\n",
        "frame, scene, frame_ms\n0, Level 1, 16.5\n1, Level 1, 17\n",
        "frame;frametime (ns)\n0;16.500.000\n1;17.000.000\n",
        "frametime(nanoseconds)\n16500000\n17000000\n",
        "Frame time [µs]\n16500\n17000\n",
        "frame_ms\n16,5\n17,0\n",
        "CapturedFrameNumber,LatencyInMs\n0,16.5\n1,17\n",
        "Time,deltaTime\n0.0165,0.0165\n0.0335,0.017\n",
        ",frameTime\n0,16.5\n1,17\n",
        "frame  ms\n0  16.5\n1  17\n",
        "EVENTS,FrameTime\n,16.5\nGC;Load,17,4\nEVENTS,FrameTime,Late\n[HasHeaderRowAtEnd],1\n",
    ] {
        assert_eq!(shown(&capture(text)), "frame_ms=[16.5, 17.0]", "{text}");
    }
}

#[test]
fn counters_clocks_and_ids_are_no_metrics_but_leaking_memory_is() {
    let row = |n: usize| format!("{n},{},7,{},{},{},Max\n", n * n, n * 17, 5 + n % 2, 100 + n);
    let rows: String = (0..12).map(row).collect();
    let capture =
        capture(&format!("Bild,Laufzeit,RunId,Time (ms),frame_ms,Heap (MB),Quality\n{rows}"));
    let names: Vec<_> = capture.runs[0].metrics.keys().collect();
    assert_eq!(names, ["frame_ms", "heap_bytes"]);
    assert!(capture.notes[0].to_string().ends_with("Bild, Laufzeit, RunId, Time (ms)"));
}

#[test]
fn a_mean_of_bytes_keeps_its_decimals() {
    let capture = capture("frame_ms,gc_bytes\n16,123.456\n");
    assert_eq!(shown(&capture), "frame_ms=[16.0] gc_bytes=[123.456]");
}

#[test]
fn what_is_passed_over_is_said() {
    let capture = capture("scene,frame_ms\nA,16\nA,NA\nMax,17\nA,18\nAverage,17\n");
    assert_eq!(shown(&capture), "frame_ms=[16.0, 17.0, 18.0]");
    let expected = [
        "skipped line 6 (`Average`), which is not a whole row of data",
        "skipped empty cells in frame_ms (1)",
    ];
    assert_eq!(worded(&capture.warnings), expected);
}

#[test]
fn ambiguous_and_broken_tables_name_the_cause() {
    let clock: String = (0..30).map(|n| format!("{}.{}\n", n + 10, n % 3)).collect();
    assert_refused(&[
        (" \n", "the file is empty"),
        ("frame_ms\n", "no samples"),
        ("about 16\n17\n18\n", "line 1: `about 16` in `column 1` is not a number"),
        ("id;gpu (us)\n7;11.920\n8;10.100\n", "`11.920` in `gpu (us)` is ambiguous"),
        ("some words\nand more words\n", "no "),
        ("frame_ms\n16\nabc\n17\n", "line 3: `abc` in `frame_ms` is not a number"),
        ("gpu\n16\nabc\n17\n18\n", "line 3: `abc` in `gpu` is not a number"),
        ("NaN\n16\n17\n", "line 1: `NaN` in `column 1` is not a finite"),
        ("frame_ms\n16\n#DIV/0!\n", "line 3: `#DIV/0!` in `frame_ms` is not a finite"),
        ("frame_ms\n16\n-1\n", "line 3: `-1` in `frame_ms` is a negative"),
        ("frame_ms\n16\n17 MB\n", "another unit"),
        ("frame,frame_ms\n0,16,667\n1,17,001\n", "decimal commas"),
        ("id\tdraws\n7\t1,024\n8\t1,100\n", "line 2: `1,024` in `draws` is ambiguous"),
        ("frame_ms\n16.5\n17,5\n1,250\n", "line 4: `1,250` in `frame_ms` is ambiguous"),
        ("frametime\n16667\n16001\n", "names no unit"),
        ("frametime\n0.5\n0.4\n", "names no unit"),
        ("frame_ms,Frame (ms)\n1,2\n", "columns 1 and 2 both name the frame time"),
        ("0,16\n1,17\n2,16\n", "2 columns and no header"),
        ("frame,time\n0,0.1\n1,0.2\n", "{ clock: 2, unit: s }"),
        ("metric,value\ncpu,16\ndraws,900\n", "a row for each `metric`"),
        ("Function,Self (ms),Calls\nAI,2.5,1\nUI,0.5,9\n", "a row for each `Function`"),
        ("frame no frame ms\n0 16.5\n1 17.5\n", "separated by spaces"),
        (&clock, "column 1 looks like a running clock"),
        (&format!("FrameTime\n{clock}"), "like a running clock"),
    ]);
}

#[test]
fn columns_are_named_by_header_number_or_clock() {
    let text = "Uhr, Delta, Draws\n1.5, 0.5, 7\n1.516, 0.25, oops\n1.55, 0.125, 7\n";
    let (column, unit) = (Box::new(header("delta")), TimeUnit::S);
    let timed = capture_with(text, &frames_in(Column::Timed { column, unit }));
    assert_eq!(timed.runs[0].metrics[FRAME_MS].values, [500.0, 250.0, 125.0]);
    assert!(timed.warnings[0].to_string().contains("line 3: `oops` in `Draws`"));

    let column = Box::new(number(1));
    let clock = frames_in(Column::Clock { column, unit });
    let bare = "1.5, 0,True\n1.516, 0,True\n1.55, 0,False\n";
    assert_eq!(shown(&capture_with(bare, &clock)), "frame_ms=[16.0, 34.0]");
    assert!(
        refusal("2.5,0\n2.25,0.5\n", &clock)
            .contains("line 2: `2.25` in `column 1` makes the clock run backwards")
    );
    assert!(refusal(bare, &frames_in(number(4))).contains("no column 4: the table has 3"));
    assert!(refusal(text, &frames_in(header("Lag"))).contains("only Uhr, Delta, Draws"));
}

#[test]
fn a_footer_is_no_frame() {
    let rows: String = (0..9).map(|frame| format!("{frame},16\n")).collect();
    let read =
        capture(&format!("Frame,Frame Time (ms)\n{rows}\nFrames seen,9\nDuration (ms),144\n"));
    assert_eq!(read.runs[0].metrics[FRAME_MS].values, [16.0; 9]);
    assert!(read.warnings[0].to_string().contains("Frames seen"));
}

#[test]
fn a_measured_rate_stands_beside_a_fixed_step() {
    let read = capture("deltaTime,fps,1% Low\n0.02,31,20\n0.02,29,21\n");
    assert_eq!(read.runs[0].metrics["fps"].values, [31.0, 29.0]);
    assert_eq!(read.runs[0].metrics["1_low"].better, Some(Direction::Higher));
}

#[test]
fn the_hint_for_a_clock_has_the_headers_unit() {
    let rows: String = (0..30).map(|at| format!("{at},{}.5\n", at * 16 + at % 2)).collect();
    assert_refused(&[(&format!("Id,Time (ms)\n{rows}"), "--clock frame_ms=2:ms")]);
}

#[test]
fn a_column_that_only_rises_stays_a_metric_and_every_other_is_named() {
    let rows: String = (0..12).map(|n| format!("{},16.5,{n},Arena,,{n}.5\n", 100 + n)).collect();
    let read = capture(&format!("textures,frame_ms,handles,scene,spare,Uptime\n{rows}"));
    assert!(read.runs[0].metrics.keys().eq(["frame_ms", "handles", "textures"]));
    assert_says(&read, "the values only rise in textures, handles");
    assert_says(&read, "empty or hold text: scene, spare");
    assert_says(&read, "counters, clocks or ids: Uptime");
    let unreal = capture("EVENTS,FrameTime\n,16.5\n,17,4\nEVENTS,FrameTime,Late\n");
    assert_says(&unreal, "left out 1 column that the profiler added");
    assert_says(&capture_with("16.5,3\n17,4\n", &frames_in(number(1))), "names them: column 2");
}

#[test]
fn a_direction_or_a_unit_that_comes_from_a_name_is_said() {
    let read = capture("frame_ms,MemoryFreeMB,fps_drops,ops/s,load_s\n16.5,2,1,5,1\n17,1,0,5,1\n");
    let better = |metric: &str| read.runs[0].metrics[metric].better;
    assert_eq!([better("memoryfree_bytes"), better("ops_s")], [Some(Direction::Higher); 2]);
    assert_eq!([better("fps_drops"), better("load_ms")], [Some(Direction::Lower), None]);
    assert_says(&read, "higher is taken as better for memoryfree_bytes");
    assert_says(&read, "lower is taken as better for fps_drops");
    assert_says(&read, "read MemoryFreeMB as megabytes, load_s as seconds");
}

#[test]
fn decimal_commas_are_not_read_as_a_spare_column() {
    let split = "looks like one number with a decimal comma";
    assert_refused(&[
        ("frame,frame_ms,note\n0,16,667\n1,17,125\n", "line 2: `16,667` in `frame_ms` looks like"),
        ("frame,frame_ms,\n0,16,5\n1,17,25\n", split),
        ("frame_ms,gpu_ms\n16,667\n17,050\n16,9\n", split),
        ("frame_ms,draws,event\n16,5,900,\n17,25,901,\n", split),
        ("frame_ms,gc\n16,5\n17\n16,25\n", split),
        ("frame_ms,gpu_ms\n16,5\n17,0\n16,2\n16,9\n15,7\n16,1\n17,3\n16,4\n", split),
    ]);
    for whole in ["frame_ms,draws\n16,900\n17,900\n", "frame_ms,id,draws\n16,01,900\n17,02,900\n"] {
        assert_eq!(shown(&capture(whole)), "draws=[900.0, 900.0] frame_ms=[16.0, 17.0]");
        assert_says(&capture(whole), "if that is a decimal comma");
    }
}

#[test]
fn a_footer_is_left_out_whatever_the_first_column_is() {
    for text in [
        "frame_ms,scene\n16.5,A\n17,A\nFrames recorded,2\n2 frames in all\n",
        "scene,frame_ms\nA,16.5\nA,17\nAverage FPS,59.7\n1% low,58\nP99,17\n",
        "frame_ms\n16.5\n17\nAverage: 16.75\n",
        "frame_ms,gpu_ms\n16.5,1\n17,1\nmin,max,avg\n16.5,17,16.75\n",
    ] {
        let data = text.lines().skip(1).take(2).map(|row| format!("{row}\n")).collect::<String>();
        let read = capture(&text.replacen(&data, &data.repeat(5), 1));
        assert_eq!(read.runs[0].metrics[FRAME_MS].values, [16.5, 17.0].repeat(5), "{text}");
        assert_says(&read, "skipped line 12");
    }
    let scene_called_max = format!("scene,frame_ms\n{}", "Max Arena,16\n".repeat(50));
    assert_eq!(capture(&scene_called_max).runs[0].metrics[FRAME_MS].values.len(), 50);
}

#[test]
fn facts_above_the_header_or_in_columns_of_text_describe_the_run() {
    let read = capture(
        "# Unity version: 2022.3.1f1\nProcessor,Some CPU\nframe_ms,Graphics API,CPU\n16.5,Metal,4 ms\n",
    );
    let expected = Environment {
        unity_version: Some("2022.3.1f1".to_owned()),
        processor: Some("Some CPU".to_owned()),
        graphics_api: Some("Metal".to_owned()),
        ..Environment::default()
    };
    assert_eq!(read.runs[0].environment, expected);
}
