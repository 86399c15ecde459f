//! The dependency rules of `docs/architecture.md`.

use std::path::Path;

use regex::Regex;

/// Each source file with its top-level module.
fn sources() -> Vec<(String, String, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
        let module = name.split(['/', '\\', '.']).next().unwrap().to_owned();
        (module, name, std::fs::read_to_string(path).unwrap())
    };
    let sources = files.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(source);
    sources.filter(|(module, ..)| !["lib", "main", "fuzzing"].contains(&module.as_str())).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let rows = include_str!("../../docs/architecture.md").lines();
    let order: Vec<&str> =
        rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let rank = |module: &str| {
        order
            .iter()
            .position(|it| *it == module)
            .unwrap_or_else(|| panic!("{module} is not in the table"))
    };
    let used = Regex::new(r"\bcrate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for (module, file, text) in sources() {
        for found in used.captures_iter(&text) {
            for other in found.get(1).or(found.get(2)).unwrap().as_str().split(',') {
                assert!(rank(other.trim()) <= rank(&module), "{file} uses {other}");
            }
        }
    }
}

#[test]
fn crates_and_effects_stay_in_their_modules() {
    let confined = [
        (r"\bserde_yaml::", &["config"][..]),
        (r#"\bgit2::|\bgix_|Command::new\("git"\)|\bgit\s*\.command\("#, &["git"]),
        (r#"\b(octocrab|reqwest|tokio)::|var(_os)?\("(GITHUB|CI)_"#, &["forge"]),
        (
            r"\bstd::fs\b|\bfiles::(read|write|store)\b",
            &[
                "files",
                "input",
                "git",
                "process",
                "history",
                "checkpoint",
                "forge",
                "job",
                "gates",
                "pipeline",
                "cli",
            ],
        ),
    ];
    let sources = sources();
    for (pattern, owners) in confined {
        let pattern = Regex::new(pattern).unwrap();
        for (module, file, text) in &sources {
            assert!(
                owners.contains(&module.as_str()) || !pattern.is_match(text),
                "{file} matches {pattern}"
            );
        }
    }
}

#[test]
fn a_module_never_does_what_its_row_rules_out() {
    let opens_a_file = r"\bstd::fs\b|\bFile::open\b|\bfiles::(read|write|store|remove)\b";
    let prints = r"\bconsole::(out|note|warn|json)";
    let ruled_out = [
        (&["words", "error", "stats"][..], r"\bcrate::[^s]"),
        (&["config", "report", "unity", "project", "affected", "gates"], opens_a_file),
        (&["files", "input", "unity", "project", "affected"], prints),
        (&["cli"], r"\bcrate::stats\b"),
        (&["pipeline"], r"\bclap::(Args|Parser)"),
    ];
    let does_a_gates_io = Regex::new(r"^gates.*\b(evidence|measure|sample_files|fix)\b").unwrap();
    let sources = sources();
    for (modules, pattern) in ruled_out {
        let pattern = Regex::new(pattern).unwrap();
        for (module, file, text) in &sources {
            let applies = modules.contains(&module.as_str()) && !does_a_gates_io.is_match(file);
            assert!(!(applies && pattern.is_match(text)), "{file} matches {pattern}");
        }
    }
}

/// `cargo install --git` searches all but hidden folders, and refuses a second package.
#[test]
fn the_repository_shows_cargo_one_package() {
    let entries = walkdir::WalkDir::new(env!("CARGO_MANIFEST_DIR")).min_depth(1).into_iter();
    let searched = entries.filter_entry(|entry| {
        let is_output = entry.path().join("CACHEDIR.TAG").exists() || entry.file_name() == "target";
        !is_output && !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let manifests = searched.flatten().filter(|entry| entry.file_name() == "Cargo.toml");
    assert_eq!(manifests.map(|entry| entry.depth()).collect::<Vec<_>>(), [1]);
}
