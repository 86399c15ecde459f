//! The tables that Unity's windows export.

use super::*;

pub const MARKERS: &str = "\
Name; Median Time; Min Time; Max Time; Median Frame Index; Total Time
\"PlayerLoop\";6.125;5.000;9.000;17;1800
\"Draw; \"\"UI\"\"\";1.250;1.000;2.000;4;370
\"Total\";1E-05;0;0;4;0
";

pub const EXPORT: &str = "\
Index,Test Name,Version,Sample Group Name,Unit,Increase Is Better,Min,Max,Median,Average,Standard Deviation,Sum,Values
0,\"Crowd.Walk\",2,\"Step\",\"Microsecond\",No,1500,2500.5,2000,2000,500,4000.5,1500, 2500.5
1,\"Crowd.Walk\",2,\"Rate\",\"Undefined\",Yes,58,60,59,59,1,118,60, 58
2,\"Crowd.Idle\",1,\"Time\",\"Millisecond\",No,0,0,0,0,0,0,
";

#[test]
fn each_marker_of_profile_analyzer_is_a_metric() {
    let expected = "marker/Draw; \"UI\"=[1.25] marker/PlayerLoop=[6.125] marker/Total=[1e-5]";
    assert_eq!(shown(&capture(MARKERS)), expected);
    let with_commas = capture(&MARKERS.replace(';', ","));
    let player_loop = &with_commas.runs[0].metrics["marker/PlayerLoop"];
    assert_eq!((&player_loop.values[..], player_loop.unit), (&[6.125][..], Unit::Ms));
    assert_refused(&[
        (&MARKERS.replace("\"Total\"", "PlayerLoop"), "`PlayerLoop` has a second row"),
        (&MARKERS.replace("Median Time", "Left Median"), "a row for each `Name`"),
    ]);
    let frames = "Frame Offset; Frame Index; Frame Time (ms); Time from first frame (ms)\n";
    let rows: String = (0..12).map(|n| format!("{n};{};16.5;{}\n", n + 300, n * 16)).collect();
    assert!(capture(&format!("{frames}{rows}")).runs[0].metrics.keys().eq([FRAME_MS]));
}

#[test]
fn unitys_export_gives_the_metrics_of_its_json() {
    let read = capture(EXPORT);
    assert_eq!(shown(&read), "Crowd.Walk/Rate=[60.0, 58.0] Crowd.Walk/Step=[1.5, 2.5005]");
    let rate = &read.runs[0].metrics["Crowd.Walk/Rate"];
    assert_eq!((rate.better, rate.version.as_deref()), (Some(Direction::Higher), Some("2")));
    assert_says(&read, "no samples in Crowd.Idle/Time");
    let with_arguments = capture(&EXPORT.replace("Crowd.Walk", "Walk(\"a\",3)"));
    assert_eq!(with_arguments.runs[0].metrics.len(), 2);
    assert_refused(&[
        (&EXPORT.replace(".5", ",5"), "line 2: the samples do not fit the row's Min and Max"),
        (&EXPORT.replace(", 58", ", NaN"), "line 3: `NaN` is not a finite number"),
    ]);
}
