//! `report.html` with every gate's section in it, and hostile text wherever a user's text can stand.

use html5gum::{Token, Tokenizer};
use serde_json::json;

use crate::console;
use crate::report::html::{MAX_SHOWN, render};
use crate::report::{Finding, GateName, Report, Status, awkward_text};

/// A report with `text` wherever a user's text can stand.
fn report_of(text: &str) -> Report {
    let picture = json!({"samples": 2, "trace": [[9, 12], [10, 90]], "curve": [[0, 9], [100, 90]]});
    let past = json!({"commit": text, "value": 10, "in_baseline": true});
    let metric = json!({
        "verdict": "slower", "percentile": 95, "p95_base": 10, "p95_new": 13, "change": 0.3,
        "ci95": [0.2, 0.4], "n": [2, 2], "runs": [2, 1], "statistic": {"percentile": 95},
        "unit": "ms", "better": "lower", "tolerance": 0.1, "why": text, "history": [past, past],
        "step": {"commit": text, "from": 8, "to": 10, "runs": 1},
        "pictures": {"base": picture, "new": picture},
    });
    let level = json!({
        "game_version": text, "level": text, "bot_pass_rate": 0.5, "bot_attempts": 9,
        "predicted": 0.4, "ci": [0.3, 0.5], "calibration": true, "human_pass_rate": 0.4,
        "human_attempts": 9, "target": [60, 70], "verdict": "too_hard",
    });
    let check = json!({"name": text, "key": text, "notes": [text], "metrics": {text: metric}});
    let difficulty = super::difficulty::Report {
        levels: vec![serde_json::from_value(level).unwrap()],
        gated_version: Some(text.to_owned()),
        unplayed: vec![text.to_owned()],
        ..Default::default()
    };
    let tests = json!({
        "passed": 0, "failed": 0, "skipped": 0, "inconclusive": 0, "flaky": 0, "missing": [],
        "notes": [text],
    });
    let gate_data = json!({"tests": tests, "perf": [check], "difficulty": difficulty});
    let mut finding = Finding::new(GateName::RUN, Status::Failed, text, text, format!("<{text}>"));
    (finding.detail, finding.file) = (format!("at\n{text}."), Some(format!("/{text}")));
    let mut report = Report {
        run_url: Some(format!("javascript:{text}")),
        gate_data: serde_json::from_value(gate_data).unwrap(),
        findings: vec![finding],
        warnings: vec![text.to_owned()],
        ..Report::default()
    };
    super::ALL.iter().for_each(|gate| gate.restore_view(&mut report).unwrap());
    report.affected.head = Some(text.to_owned());
    report.conclude();
    report
}

/// The markup as a browser sees it, and the text between.
fn parsed(html: &str) -> (Vec<String>, String) {
    let (mut markup, mut text) = (Vec::new(), String::new());
    for Ok(token) in Tokenizer::new(html) {
        match token {
            Token::StartTag(tag) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (name, &value.value));
                markup.push(format!("{:?} {:?}", tag.name, attributes.collect::<Vec<_>>()));
            }
            Token::EndTag(tag) => markup.push(format!("/{:?}", tag.name)),
            Token::String(piece) => text.push_str(&String::from_utf8_lossy(&piece)),
            Token::Doctype(_) => {}
            other => panic!("{other:?}\n{html}"),
        }
    }
    (markup, text)
}

#[test]
fn any_text_stays_text() {
    let (expected, _) = parsed(&render(&report_of("plain")).unwrap());
    let attacks = ["</title></svg><script>alert(1)</script>", "\" onload=\"x", "' onload='x"];
    let texts = awkward_text::samples(240);
    for text in texts.chunks(4).map(<[String]>::concat).chain(attacks.map(str::to_owned)) {
        let (markup, seen) = parsed(&render(&report_of(&text)).unwrap());
        assert_eq!(markup, expected, "{text:?}");
        let is_shown = |c: char| !(c.is_control() || ('\u{fffd}'..='\u{ffff}').contains(&c));
        let shown = |text: &str| text.replace(|c| !is_shown(c), "");
        assert!(shown(&seen).contains(&shown(&format!("<{text}>"))), "{text:?}");
    }
}

#[test]
fn a_secret_is_hidden_before_it_is_escaped() {
    console::hide_secret("html<&>secret");
    assert!(!render(&report_of("html<&>secret")).unwrap().contains("&gt;secret"));
}

#[test]
fn a_huge_report_is_cut_and_says_so() {
    let mut report = report_of("a");
    report.findings =
        vec![Finding::new(GateName::RUN, Status::Failed, "", "t", "s"); MAX_SHOWN + 2];
    assert!(render(&report).unwrap().contains("2 more are in report.json"));
}
