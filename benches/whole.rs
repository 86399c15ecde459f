//! The whole job on the example, and how it grows with ten times the usual input.

use std::path::Path;

use crate::harness::{Bench, Row, Target, in_turns, once};

/// Ten times the work, and a little for caches that no longer hold it.
const LINEAR: Target = Target::Ratio(13.0);

pub fn example(bench: &Bench) -> Vec<Row> {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/arena");
    for entry in walkdir::WalkDir::new(&example) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            bench.write(
                path.strip_prefix(&example).unwrap().to_str().unwrap(),
                std::fs::read(&path).unwrap(),
            );
        }
    }
    for args in [&["init", "-b", "main"][..], &["add", "-A"], &["commit", "-m", "Start"]] {
        once(&mut bench.git(args));
    }
    let sword = "Assets/Scripts/Combat/Sword.cs";
    bench.write(sword, std::fs::read_to_string(bench.path(sword)).unwrap() + "class Added { }\n");
    let costs = in_turns(31, bench.playcal(&["ci"]), bench.git(&["status"]));
    vec![Row::new(
        "`ci` on the example, all files written",
        "`git status`",
        costs,
        &[Target::Milliseconds(50.0)],
    )]
}

pub fn growth(bench: &Bench) -> Vec<Row> {
    let results = |count: usize| {
        let case = |n: usize| {
            format!(
                r#"<test-case name="Test{n}" fullname="Game.Fixture{}.Test{n}" result="Passed" duration="0.01"><output>log</output></test-case>"#,
                n / 20
            )
        };
        let cases: String = (0..count).map(case).collect();
        bench.write(&format!("{count}.xml"), format!(r#"<test-run><test-suite type="Assembly" name="Game.dll">{cases}</test-suite></test-run>"#));
        bench.write(&format!("{count}.yml"), format!("tests: {{ results: [{count}.xml] }}"));
        bench.playcal(&["ci", "--all", "--config", &format!("{count}.yml")])
    };
    let check = |name: String, text: String| {
        bench.write(&name, text);
        once(&mut bench.playcal(&["baseline", "save", &name, &name]));
        bench.playcal(&["baseline", "check", &name, &name])
    };
    let frame = |n: usize| 10.0 + (n * 7919 % 1009) as f64 / 500.0;
    let metrics = |count: usize| {
        let values: Vec<f64> = (0..300).map(frame).collect();
        let run: serde_json::Map<_, _> =
            (0..count).map(|n| (format!("metric{n}"), values.clone().into())).collect();
        check(format!("metrics{count}"), serde_json::to_string(&run).unwrap())
    };
    let table = |count: usize| {
        let rows: String =
            (0..count).map(|n| format!("{n},{},{}\n", frame(n), frame(n + 1))).collect();
        check(format!("rows{count}"), format!("Frame,Frame Time (ms),GPU (ms)\n{rows}"))
    };
    [
        ("`ci`, 200,000 test cases", in_turns(5, results(200_000), results(20_000))),
        ("`baseline check`, 2,000 metrics", in_turns(5, metrics(2000), metrics(200))),
        ("`baseline check`, 1 million CSV rows", in_turns(5, table(1_000_000), table(100_000))),
    ]
    .map(|(name, costs)| {
        let peer = format!("a tenth of it ({:.0} MB)", costs.1.megabytes);
        Row::new(name, &peer, costs, &[LINEAR])
    })
    .into()
}
