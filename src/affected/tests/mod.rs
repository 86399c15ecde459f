//! Selection on projects that exist only in memory. `tests/it/selection` covers git and the command line.

mod assets;
mod fixtures;
mod generated;
mod hooks;
mod indirect;
mod loads;
mod members;
mod programs;
mod unknown;
mod whole_project;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use super::{Plan, Settings, analyse};
use crate::config::{self, Granularity};
use crate::project::{Comparison, File, ProjectIndex};
use crate::unity::facts::{Facts, Reader};
use crate::unity::project::{Candidates, Locator, Project};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

fn guid(path: &str) -> String {
    let half = |salt: u8| rustc_hash::FxBuildHasher.hash_one((salt, path));
    format!("{:016x}{:016x}", half(1), half(2))
}

/// A serialized asset that refers to the files at `paths`.
fn yaml(paths: &[&str]) -> String {
    let lines =
        paths.iter().map(|path| format!("  m_Use: {{fileID: 1, guid: {}, type: 3}}\n", guid(path)));
    format!("%YAML 1.1\n{}", lines.collect::<String>())
}

fn edited(path: &str, text: &str) -> String {
    if path.ends_with(".cs") { format!("#define EDITED\n{text}") } else { format!("{text}\n") }
}

/// A fixture whose one test does `body`.
fn fixture(name: &str, body: &str) -> String {
    format!("using NUnit.Framework;\nclass {name} {{\n[Test] public void Works() {{ {body} }}\n}}")
}

#[derive(Clone, Default)]
struct Game {
    files: BTreeMap<String, String>,
    config: String,
}

impl Game {
    /// `Game` in `Assets/Game`, and `Tests` in `Assets/Tests`, which references it.
    fn new() -> Self {
        let game = Self::default()
            .with("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.0.1f1");
        game.assembly("Game", &[]).tests("Tests", &["Game"])
    }

    /// Adds or replaces a file. One in `Assets` or a package gets a `.meta`.
    fn with(mut self, path: &str, content: impl Into<String>) -> Self {
        self.files.insert(path.to_owned(), content.into());
        if !path.ends_with(".meta")
            && (path.starts_with("Assets/") || path.starts_with("Packages/com."))
        {
            self.files
                .entry(format!("{path}.meta"))
                .or_insert_with(|| format!("fileFormatVersion: 2\nguid: {}\n", guid(path)));
        }
        self
    }

    fn without(mut self, path: &str) -> Self {
        self.files.remove(path).unwrap();
        self.files.remove(&format!("{path}.meta"));
        self
    }

    fn assembly(self, name: &str, references: &[&str]) -> Self {
        let definition = serde_json::json!({ "name": name, "references": references });
        self.with(&format!("Assets/{name}/{name}.asmdef"), definition.to_string())
    }

    fn tests(self, name: &str, references: &[&str]) -> Self {
        self.assembly(name, &[references, &["UnityEngine.TestRunner"]].concat())
    }

    /// A test assembly of its own that references nothing, with one test that does `body`.
    fn lone_test(self, name: &str, body: &str) -> Self {
        self.tests(name, &[]).with(&format!("Assets/{name}/{name}.cs"), fixture(name, body))
    }

    fn configured(self, config: &str) -> Self {
        Self { config: config.to_owned(), ..self }
    }

    fn index(&self) -> ProjectIndex {
        let paths: Vec<&String> = self.files.keys().collect();
        let candidates = Candidates::find(&paths, |it| it.as_str());
        let read = |path: &str| match Reader::Package.read(self.files[path].as_bytes()) {
            Facts::Package(fields) => Ok::<_, ()>(Some((*fields).clone())),
            _ => Ok(None),
        };
        let project = Project::open("", &candidates, &paths, |it| it.as_str(), read).unwrap();
        let file = |(path, content): (&String, &String)| {
            let location = Locator::new(&project).locate(path);
            let is_scripted = || {
                self.files
                    .get(&format!("{path}.meta"))
                    .is_some_and(|it| it.contains("ScriptedImporter"))
            };
            let reader = location.reader().or_else(|| is_scripted().then_some(Reader::Imported));
            File::new(
                path.as_str().into(),
                location,
                reader.map_or(Facts::Unread, |it| it.read(content.as_bytes())),
            )
        };
        let files = self.files.iter().map(file).collect();
        ProjectIndex::new(project, files)
    }

    /// The plan for a change from `self` to `head`.
    fn diff(&self, head: &Self, granularity: Granularity) -> Plan {
        let all: BTreeMap<_, _> = self.files.iter().chain(&head.files).collect();
        let changed = all.into_keys().filter(|&path| self.files.get(path) != head.files.get(path));
        let mut comparison = Comparison::new(self.index(), head.index(), changed.cloned(), true);
        for change in &mut comparison.changes {
            let texts =
                self.files.get(&change.path).cloned().zip(head.files.get(&change.path).cloned());
            change.texts = texts.map(Into::into);
        }
        let config = config::parse(head.config.as_bytes()).unwrap();
        let settings = Settings {
            affected: &config.affected,
            tests: &config.tests,
            checks: &config.perf.checks,
            config_file: Some("playcal.yml"),
            is_evidence: &|_| false,
            everything: None,
        };
        analyse(&comparison, &settings, |analysis| analysis.plan(granularity))
    }

    /// The plan when each of `paths` is added or edited. In a script, every member changes.
    fn touch(&self, paths: &[&str], granularity: Granularity) -> Plan {
        let mut head = self.clone();
        for &path in paths {
            let text = head.files.entry(path.to_owned()).or_default();
            *text = edited(path, text);
        }
        self.diff(&head, granularity)
    }

    fn plan(&self, path: &str) -> Plan {
        self.touch(&[path], Granularity::Assembly)
    }

    /// The assemblies that a change to `path` selects, in one string.
    fn selects(&self, path: &str) -> String {
        selected(&self.plan(path))
    }

    /// The same, for fixtures.
    fn fixtures(&self, path: &str) -> String {
        selected_fixtures(&self.touch(&[path], Granularity::Fixture))
    }
}

fn selected(plan: &Plan) -> String {
    if plan.run_all { "everything".to_owned() } else { plan.assemblies.join(" ") }
}

fn selected_fixtures(plan: &Plan) -> String {
    let fixtures = plan.test_assemblies.iter().flat_map(|it| &it.fixtures);
    let names: Vec<&str> = fixtures.filter(|it| it.selected).map(|it| it.name.as_str()).collect();
    if plan.run_all { "everything".to_owned() } else { names.join(" ") }
}
