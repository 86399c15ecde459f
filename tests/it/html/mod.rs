//! report.html, as `ci` writes it.

mod history;

use std::collections::BTreeSet;

use html5gum::{Token, Tokenizer};

use crate::difficulty::playtest;
use crate::sandbox::Sandbox;

/// The page's text, and the names of its elements and attributes.
fn page(sandbox: &Sandbox) -> (String, BTreeSet<String>) {
    parsed(&sandbox.read("playcal-out/report.html"))
}

fn parsed(html: &str) -> (String, BTreeSet<String>) {
    let (mut text, mut names) = (Vec::new(), BTreeSet::new());
    let string = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    for Ok(token) in Tokenizer::new(html) {
        match token {
            Token::StartTag(tag) => {
                names.insert(string(&tag.name));
                names.extend(tag.attributes.keys().map(|name| string(name)));
            }
            Token::String(piece) => text.push(string(&piece)),
            Token::Error(error) => panic!("{error:?}"),
            _ => {}
        }
    }
    (text.concat(), names)
}

#[test]
fn one_file_holds_every_gate_and_its_pictures() {
    let sandbox = Sandbox::new();
    let config = "tests: { results: [results.xml] }\n\
        perf: { checks: [{ name: fight, samples: [new.txt] }] }\n\
        difficulty: { human: [panel.csv], bot: [bots/*], targets: { 3: [40, 60] } }\n";
    let results = r#"<testsuite><testcase classname="Sword" name="Cuts&lt;T&gt;"><failure message="blunt"/></testcase></testsuite>"#;
    let frames = |ms: u32| -> String { (0..600).map(|it| format!("{ms}.{}\n", it % 7)).collect() };
    playtest(&sandbox).write("playcal.yml", config).write("results.xml", results);
    sandbox.write("old.txt", frames(10)).write("new.txt", frames(20));
    sandbox.run(&["baseline", "save", "fight", "old.txt", "old.txt", "old.txt"]).exits(0);
    sandbox.run(&["ci", "--all"]).exits(1);

    let (text, names) = page(&sandbox);
    for part in [
        "Failed",
        "Cuts<T>",
        "1 failed",
        "Performance: fight",
        "Change and its 95% interval",
        "Trace of a typical run",
        "Percentiles",
        "History of p95",
        "Human against bot pass rates",
        "level 3 (1.9): bots 60.0%, humans 50.0%",
        "Selection",
        "prefers-color-scheme: dark",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    for fetches in ["script", "link", "src", "href"] {
        assert!(!names.contains(fetches), "{fetches}");
    }
    assert!(!text.contains("url(") && !text.contains("@import") && !text.contains("NaN"));
}

#[test]
fn a_run_that_cannot_be_judged_still_gets_its_page() {
    let sandbox = Sandbox::new();
    sandbox.write("playcal.yml", "<b>: 1\n").run(&["ci", "--all"]).exits(2);
    let (text, _) = page(&sandbox);
    assert!(text.contains("PLAYCAL_E_CONFIG") && text.contains("<b>"), "{text}");
}
