use super::*;
use crate::error::Code;
use crate::input::samples::{Column, TimeUnit};

#[test]
fn mistakes_name_their_line_and_their_fix() {
    let check = "perf:\n  checks:\n    - name: a\n      samples: [a.json]\n";
    let in_check = |more: &str| format!("{check}{more}");
    let cases = [
        (
            "projet: Game".into(),
            "line 1: projet: unknown key `projet`; the nearest valid key is `project`",
        ),
        (
            "perf:\n  noise: 1\n  tolerence:\n    5".into(),
            "line 3: perf.tolerence: unknown key `tolerence`; the nearest valid key is `tolerance`",
        ),
        (
            in_check("      wen: [A]"),
            "line 5: perf.checks[0].wen: unknown key `wen`; the nearest valid key is `when`",
        ),
        (
            "report:\n  comment: allways".into(),
            "line 2: report.comment: unknown value `allways`; the nearest valid value is `always`",
        ),
        (
            "perf:\n  tolerance: ten".into(),
            "line 2: perf.tolerance: wrong type: string \"ten\", expected a number",
        ),
        (
            "tests:\n  command: ./run.sh".into(),
            "line 2: tests.command: wrong type: string \"./run.sh\", expected a list, as in [a, b]",
        ),
        ("tests:\n  command: []".into(), "line 2: tests.command: a command needs a program"),
        ("perf:\n  percentile: 101".into(), "line 2: perf.percentile: 101 is out of range"),
        ("perf:\n  tolerance: .nan".into(), "line 2: perf.tolerance: NaN is out of range"),
        (
            "checkpoint:\n  keep: 0".into(),
            "line 2: checkpoint.keep: invalid value: integer `0`, expected a whole number from 1",
        ),
        ("project: a\nversion: 1\nproject: b".into(), "line 3: duplicate key `project`"),
        (
            in_check("      metrics:\n        fps: {}\n        fps: {}"),
            "line 7: perf.checks[0].metrics: duplicate key `fps`",
        ),
        (
            in_check("    - name: A\n      samples: [b.json]"),
            "line 5: perf.checks[1].name: another check has this name",
        ),
        (
            "perf:\n  checks:\n    - name: ../x".into(),
            "line 3: perf.checks[0].name: `../x` is not a name",
        ),
        (
            "perf:\n  checks:\n    - name: x".into(),
            "line 3: perf.checks[0]: set exactly one of `samples` and `measure`",
        ),
        (
            in_check("      columns: { frame_ms: 0 }"),
            "line 5: perf.checks[0].columns.frame_ms: invalid value: integer `0`",
        ),
        (
            "difficulty:\n  targets:\n    4: [60, 40]".into(),
            "line 3: difficulty.targets.4: [60, 40] is out of range",
        ),
        (
            "affected:\n  ignore:\n    - ok\n    - \"[a\"".into(),
            "line 4: affected.ignore[1]: `[a` is not a valid pattern",
        ),
        ("history:\n  ref: main".into(), "line 2: history.ref: give a full ref"),
        ("\nversion: 2".into(), "line 2: version: this playcal-ci reads version 1 only"),
        ("- a".to_owned(), "line 1: wrong type: list"),
    ];
    for (text, expected) in cases {
        let error = parse(text.as_bytes()).unwrap_err();
        assert!(
            error.code() == Code::Config && error.to_string().starts_with(expected),
            "{text}\n{error}"
        );
    }
}

#[test]
fn slips_of_syntax_get_their_own_hints() {
    for (text, hint) in [
        ("affected:\n  ignore:\n    - **/*.md", "quotes"),
        ("perf:\n\tnoise: 1", "tabs"),
        ("perf:\n  noise:\u{a0}1\n  tolerance: 2", "no-break space"),
        ("```yaml\nversion: 1\n```", "fence"),
        ("project: \"Games\\Rpg\\mine\"", "forward slashes"),
    ] {
        let error = parse(text.as_bytes()).unwrap_err();
        assert!(error.hint().contains(hint), "{text}: {}", error.hint());
    }
}

#[test]
fn empty_files_and_sections_give_the_defaults() {
    for text in [
        "",
        "# nothing\n",
        "---\n",
        "affected:\nperf:\n  checks:\n",
        "\u{feff}version: 1\r\nperf: {}\r\n",
    ] {
        assert_eq!(parse(text.as_bytes()).unwrap().perf.tolerance, Percent(10.0), "{text}");
    }
}

#[test]
fn merge_keys_apply_through_several_levels() {
    let text = "perf:\n  checks:\n    - &a { name: a, samples: [x], warmup_frames: 30, columns: { frame_ms: { clock: 1, unit: s } } }\n    - &b { <<: *a, name: b }\n    - { <<: *b, name: c }";
    let check = &parse(text.as_bytes()).unwrap().perf.checks[2];
    assert_eq!((check.name.as_str(), check.warmup_frames), ("c", 30));
    assert!(matches!(check.columns["frame_ms"], Column::Clock { unit: TimeUnit::S, .. }));
}

#[test]
fn numbers_in_commands_and_level_names_stay_as_written() {
    let text = "tests: { command: [sleep, 1.50] }\ndifficulty: { human: [h], bot: [b], targets: { 1.10: [40, 60] } }";
    let config = parse(text.as_bytes()).unwrap();
    assert_eq!(config.tests.command.unwrap().words(), ["sleep", "1.50"]);
    assert!(config.difficulty.unwrap().targets.contains_key("1.10"));
}

#[test]
fn runaway_aliases_and_nesting_are_refused() {
    let wide = format!("a: &a [{}]\nb: [{}]", "x,".repeat(2000), "*a,".repeat(2000));
    let doubling: String =
        (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
    for text in [
        wide,
        format!("k0: &k0 x\n{doubling}"),
        format!("a: {}", "[".repeat(5000)),
        format!("{}a", "- ".repeat(5000)),
    ] {
        assert_eq!(parse(text.as_bytes()).unwrap_err().code(), Code::Limit, "{}", &text[..40]);
    }
}
