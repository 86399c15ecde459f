//! Keeps the manual true: its config examples, error codes, limits, links and help texts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::sandbox::Sandbox;

fn texts(folders: &[&str], extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = folders.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder)));
    let paths = entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == extension));
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")))
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    texts(&["README.md", "CONTRIBUTING.md", "docs", "examples"], "md")
}

fn matches(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn every_config_example_is_accepted() {
    let sandbox = Sandbox::new();
    let mut examples = 0;
    for (page, text) in pages() {
        for example in matches(r"(?s)```yaml\n# playcal\.yml\n(.*?)```", &text) {
            let findings = sandbox.write("playcal.yml", &example).run(&["doctor", "--json"]).json();
            assert_eq!(
                findings["checks"][0]["status"],
                "ok",
                "{}\n{example}\n{findings:#}",
                page.display()
            );
            examples += 1;
        }
    }
    assert!(examples >= 5);
}

#[test]
fn the_config_page_names_every_key() {
    let schema = Sandbox::new().run(&["schema"]).exits(0).json();
    let sections = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<&String> = sections
        .filter_map(|section| section["properties"].as_object())
        .flat_map(|keys| keys.keys())
        .collect();
    let named = matches(r"[`.\s](\w+)[`:]", include_str!("../../docs/config.md"));
    assert!(keys.len() > 50);
    assert_eq!(keys.into_iter().filter(|key| !named.contains(*key)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_error_table_lists_each_code_with_its_exit_code() {
    let source = include_str!("../../src/error.rs");
    let documented = |found: regex::Captures| {
        let exit = matches(
            &format!(r"Self::{} => (\d+),", &found[2]),
            source.split("pub fn most_severe").next().unwrap(),
        );
        format!("`{}` | {}", &found[1], exit.first().unwrap())
    };
    let expected: BTreeSet<String> = Regex::new(r#""(PLAYCAL_E_\w+)" (\w+)"#)
        .unwrap()
        .captures_iter(source)
        .map(documented)
        .collect();
    assert_eq!(
        matches(r"(`PLAYCAL_E_\w+` \| \d+)", include_str!("../../docs/errors.md")),
        expected
    );
    for (page, text) in pages() {
        for code in matches(r"(PLAYCAL_E_\w+)", &text) {
            assert!(source.contains(&format!("\"{code}\"")), "{}: {code}", page.display());
        }
    }
}

#[test]
fn links_and_cited_pages_exist() {
    for (page, text) in pages() {
        for target in matches(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", &text) {
            assert!(page.parent().unwrap().join(&target).exists(), "{}: {target}", page.display());
        }
    }
    for (file, text) in texts(&["src"], "rs") {
        for page in matches(r"\b(docs/[a-z-]+\.md)", &text) {
            assert!(
                Path::new(env!("CARGO_MANIFEST_DIR")).join(&page).exists(),
                "{}: {page}",
                file.display()
            );
        }
    }
}

#[test]
fn every_help_has_an_example() {
    let sandbox = Sandbox::new();
    let mut commands = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(words) = commands.pop() {
        let args: Vec<&str> = words.iter().map(String::as_str).chain(["--help"]).collect();
        let help = sandbox.run(&args).exits(0).stdout;
        assert!(
            help.split_once("Example").is_some_and(|(_, example)| example.contains("playcal-ci")),
            "{words:?}"
        );
        let listed = help
            .split_once("Commands:\n")
            .map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
        let names = matches(r"(?m)^  (\w+)", listed).into_iter().filter(|name| name != "help");
        commands.extend(names.map(|name| [words.clone(), vec![name]].concat()));
        seen += 1;
    }
    assert!(seen > 15);
}
