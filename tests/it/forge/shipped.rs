//! The files that users copy, and their manual, keep up with the crate.

use std::path::Path;

use regex::Regex;

fn read(relative: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)).unwrap()
}

#[test]
fn they_name_this_version() {
    let version = Regex::new(r"(?:playcal-ci[@/]v|default: )(\d+\.\d+\.\d+)").unwrap();
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/workflows"));
    let examples = examples.unwrap().map(|entry| entry.unwrap().path().display().to_string());
    for file in examples.chain(["templates/playcal-ci.yml", "docs/gitlab.md"].map(str::to_owned)) {
        let text = read(&file);
        let mut named: Vec<&str> =
            version.captures_iter(&text).map(|found| found.extract::<1>().1[0]).collect();
        named.dedup();
        assert_eq!(named, [env!("CARGO_PKG_VERSION")], "{file}");
    }
}

#[test]
fn the_manual_has_every_input_and_output() {
    let declared = Regex::new(r"(?m)^ +([\w-]+):\r?\n +description:").unwrap();
    for (file, page) in
        [("action.yml", "docs/github.md"), ("templates/playcal-ci.yml", "docs/gitlab.md")]
    {
        let (text, page) = (read(file), read(page));
        let names: Vec<&str> =
            declared.captures_iter(&text).map(|found| found.extract::<1>().1[0]).collect();
        assert!(names.len() > 5, "{names:?}");
        for name in names {
            assert!(page.contains(&format!("`{name}`")), "{file}: {name}");
        }
    }
}
