//! Tools that watch a game from outside: Afterburner, HWiNFO, FRAPS and Android's gfxinfo.

use super::*;

pub const AFTERBURNER: &str = "\
00, 01-02-2026 12:00:00, Hardware monitoring log v1.6
01, 01-02-2026 12:00:00, Some GPU
02, 01-02-2026 12:00:00, Memory usage   ,Framerate      ,Frametime
03, 01-02-2026 12:00:00, 0              ,MB             ,0.000          ,8192.000       ,10
03, 01-02-2026 12:00:00, 1              ,FPS            ,0.000          ,200.000        ,10
80, 01-02-2026 12:00:01, 1.000          ,N/A            ,0.000
80, 01-02-2026 12:00:02, 2.000          ,60.000         ,17.500
80, 01-02-2026 12:00:03, 3.000          ,58.500         ,33.250
";

pub const HWINFO: &str = "\
Date,Time,\"Frame Time [ms]\",\"Throttling [Yes/No]\",\"GPU Load [%]\",
1.2.2026,12:00:01.100,16.5,No,90.0,
1.2.2026,12:00:03.100,17.0,No,91.0,
1.2.2026,12:00:05.100,18.0,No,92.0,
Date,Time,\"Frame Time [ms]\",\"Throttling [Yes/No]\",\"GPU Load [%]\",
,,\"PresentMon\",\"CPU [#0]: Some CPU\",\"GPU [#0]: Some GPU\",
";

pub const GFXINFO: &str = "\
Applications Graphics Acceleration Info:
** Graphics info for pid 7 [com.example.game] **
Total frames rendered: 5
\tcom.example.game/com.example.Main/android.view.ViewRootImpl@1a (visibility=0)
---PROFILEDATA---
Flags,FrameTimelineVsyncId,IntendedVsync,Vsync,FrameCompleted,GpuCompleted,
1,1,1000000000,1000000000,1400000000,1,
0,2,2000000000,2000000000,2009000000,1,
0,3,3000000000,3000000000,3012500000,1,
0,4,4000000000,4000000000,9223372036854775807,1,
---PROFILEDATA---
\tPopupWindow:2b/android.view.ViewRootImpl@3c (visibility=0)
---PROFILEDATA---
Flags,IntendedVsync,Vsync,FrameCompleted,
0,2500000000,2500000000,2590000000,
---PROFILEDATA---
View hierarchy:
  5 views, 9.00 kB of render nodes
";

#[test]
fn afterburner_gives_the_rate_while_a_game_runs() {
    let resaved = AFTERBURNER.replace("\n0", "\n").replace('\n', ",,,\n");
    for text in [AFTERBURNER, &resaved] {
        let read = capture(text);
        assert_eq!(shown(&read), "fps=[60.0, 58.5] frametime_ms=[17.5, 33.25]");
        assert_eq!(read.runs[0].environment.device.as_deref(), Some("Some GPU"));
        assert_says(&read, "left out 1 row with no frame rate");
        assert_says(&read, "names them: Memory usage");
    }
    let columns = [("vram".to_owned(), header("Memory usage"))].into();
    let read = capture_with(AFTERBURNER, &ReadOptions { columns, ..ReadOptions::default() });
    assert_eq!(read.runs[0].metrics["vram"].values, [2_097_152.0, 3_145_728.0]);
}

#[test]
fn each_afterburner_session_is_a_run() {
    assert_eq!(capture(&AFTERBURNER.repeat(2)).runs.len(), 2);
    let other_sensors = AFTERBURNER.replace("Memory usage", "Fan speed");
    assert_refused(&[
        (&format!("{AFTERBURNER}{other_sensors}"), "line 11: a session with other sensors"),
        (&AFTERBURNER.replace("Frame", "Fan "), "neither `Framerate` nor `Frametime`"),
        ("00, 1-1-2026, Hardware monitoring log v1.6\n80, 1-1-2026, 9\n", "no header or no data"),
    ]);
}

#[test]
fn a_repeated_header_and_the_sources_below_it_are_no_data() {
    let read = capture(HWINFO);
    assert_eq!(shown(&read), "frame_ms=[16.5, 17.0, 18.0] gpu_load=[90.0, 91.0, 92.0]");
    assert_says(&read, "skipped line 6 (`PresentMon`)");
    assert_eq!(capture(&HWINFO.repeat(3)).runs[0].metrics[FRAME_MS].values.len(), 9);
    let with_units = "Frame Time,Heap\nms,MB\n16.5,1\n17,1\n18,1\n".repeat(2);
    assert_eq!(capture(&with_units).runs[0].metrics[FRAME_MS].values.len(), 6);
}

#[test]
fn fraps_has_a_clock_where_others_have_durations() {
    let clock =
        capture("Frame, Time (ms)\r\n    1,     0.000\r\n    2,    16.500\r\n    3,    33.750\r\n");
    assert_eq!(shown(&clock), "frame_ms=[16.5, 17.25]");
    assert_says(&clock, "`Time (ms)` is a running clock");
    let durations = capture("Frame, Time (ms)\n1, 16.5\n2, 17.25\n3, 16.0\n");
    assert_eq!(shown(&durations), "frame_ms=[16.5, 17.25, 16.0]");
    let summary =
        capture("Frames, Time (ms), Min, Max, Avg\n  3600,     60000,  41,  62, 60.000\n");
    assert_eq!(shown(&summary), "fps=[60.0] min_fps=[41.0]");
    assert_eq!(summary.runs[0].metrics["min_fps"].better, Some(Direction::Higher));
}

#[test]
fn gfxinfo_gives_each_finished_frame_of_the_main_window_once() {
    let read = capture(GFXINFO);
    assert_eq!(shown(&read), "frame_ms=[9.0, 12.5]");
    assert_says(&read, "left out 2 rows that Android flagged");
    assert_says(&read, "left out PopupWindow:2b (1 frame)");
    let next_dump = GFXINFO.replace("9223372036854775807", "4020000000");
    assert_eq!(shown(&capture(&format!("{GFXINFO}{next_dump}"))), "frame_ms=[9.0, 12.5, 20.0]");
    let other = ReadOptions { process: Some("com.other".to_owned()), ..ReadOptions::default() };
    assert!(refusal(GFXINFO, &other).contains("only of com.example.game"));
    let summary_only = GFXINFO.split("---").next().unwrap();
    assert_refused(&[(summary_only, "gfxinfo lists no frames")]);
}
