//! The rules, on small projects in memory. What needs git or the disk is in `tests/it/integrity`.
//!
//! Each test makes a change to [`game`] and compares the findings with one line of text, such as
//! `error missing_asset Imp.prefab`. An empty line means that nothing is reported.

mod code;
mod files;
mod references;

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::evidence::{Evidence, digest};
use super::judge::{Listing, judge};
use super::{Level, Report};
use crate::config;
use crate::project::{Comparison, File, ProjectIndex};
use crate::unity::facts::{Facts, Reader};
use crate::unity::paths;
use crate::unity::project::{Candidates, Locator, Project};

const SCRIPT: &str = "Assets/Spawner.cs";
const SPRITE: &str = "Assets/Horn.png";
const PREFAB: &str = "Assets/Imp.prefab";
const SCENE: &str = "Assets/Cave.unity";
const SPAWNER: &str = "public class Spawner : MonoBehaviour {
    public Sprite icon;
    [SerializeField] float speed = 3f;
    public UnityEvent onHit;
    public void Spawn() { }
}";

fn guid(path: &str) -> String {
    hex::encode(&Sha256::digest(path)[..16])
}

fn meta(path: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {}\n", guid(path))
}

fn pointer(file_id: i64, path: &str) -> String {
    format!("{{fileID: {file_id}, guid: {}, type: 3}}", guid(path))
}

/// A GameObject with the fileID 1, its Transform with 2, and a `Spawner` with 3 and `fields`.
fn objects(name: &str, fields: &str) -> String {
    format!(
        "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Component:\n  - component: {{fileID: 2}}
  - component: {{fileID: 3}}\n  m_Name: {name}\n--- !u!4 &2\nTransform:\n  m_GameObject: {{fileID: 1}}
--- !u!114 &3\nMonoBehaviour:\n  m_GameObject: {{fileID: 1}}\n  m_Script: {}\n{fields}\n",
        pointer(11_500_000, SCRIPT)
    )
}

/// An instance of `source` below the Transform 2. Each override is a target, a property and a value.
fn instance(file_id: i64, source: &str, overrides: &[(i64, &str, &str)]) -> String {
    let entry = |&(target, property, value): &(i64, &str, &str)| {
        let (value, reference) =
            if value.starts_with('{') { ("", value) } else { (value, "{fileID: 0}") };
        let target = pointer(target, source);
        format!(
            "    - target: {target}\n      propertyPath: {property}\n      value: {value}\n      objectReference: {reference}\n"
        )
    };
    format!(
        "--- !u!1001 &{file_id}\nPrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: 2}}
    m_Modifications:\n{}  m_SourcePrefab: {}\n",
        overrides.iter().map(entry).collect::<String>(),
        pointer(100_100_000, source)
    )
}

/// A scene with an instance of a prefab, which has a script with a sprite.
fn game() -> Game {
    Game::default()
        .raw("ProjectSettings/ProjectVersion.txt", "")
        .with(SCRIPT, SPAWNER)
        .with(SPRITE, "horn")
        .with(
            PREFAB,
            objects("Imp", &format!("  icon: {}\n  speed: 3", pointer(21_300_000, SPRITE))),
        )
        .with(SCENE, objects("Spawners", "") + &instance(9, PREFAB, &[]))
}

#[derive(Clone, Default)]
struct Game {
    files: BTreeMap<String, String>,
}

impl Game {
    fn raw(&self, path: &str, content: impl Into<String>) -> Self {
        let mut game = self.clone();
        game.files.insert(path.to_owned(), content.into());
        game
    }

    /// Adds the file, and any `.meta` that it or its folders lack.
    fn with(&self, path: &str, content: impl Into<String>) -> Self {
        let mut game = self.raw(path, content);
        for described in paths::upwards(path).filter(|it| it.contains('/')) {
            game.files.entry(format!("{described}.meta")).or_insert_with(|| meta(described));
        }
        game
    }

    fn edited(&self, path: &str, old: &str, new: &str) -> Self {
        assert!(self.files[path].contains(old), "{path} lacks {old}");
        self.raw(path, self.files[path].replace(old, new))
    }

    fn without_only(&self, path: &str) -> Self {
        let mut game = self.clone();
        game.files.remove(path).unwrap();
        game
    }

    fn without(&self, path: &str) -> Self {
        self.without_only(path).without_only(&format!("{path}.meta"))
    }

    /// Moves every file whose path starts with `from`.
    fn moved(&self, from: &str, to: &str) -> Self {
        let moved = |path: &String| {
            path.strip_prefix(from).map_or(path.clone(), |rest| format!("{to}{rest}"))
        };
        Self {
            files: self
                .files
                .iter()
                .map(|(path, content)| (moved(path), content.clone()))
                .collect(),
        }
    }

    fn index(&self) -> ProjectIndex {
        let paths: Vec<&String> = self.files.keys().collect();
        let candidates = Candidates::find(&paths, |it| it.as_str());
        let fields = |path: &str| Ok::<_, ()>(serde_json::from_str(&self.files[path]).ok());
        let project = Project::open("", &candidates, &paths, |it| it.as_str(), fields).unwrap();
        let mut locator = Locator::new(&project);
        let mut files = Vec::new();
        for (path, content) in &self.files {
            let location = locator.locate(path);
            let read = |reader: Reader| reader.read(content.as_bytes());
            files.push(File::new(
                path.as_str().into(),
                location,
                location.reader().map_or(Facts::Unread, read),
            ));
        }
        ProjectIndex::new(project, files)
    }

    fn report_with(&self, head: &Self, config: &str, mut evidence: Evidence) -> Report {
        let all: BTreeMap<_, _> = self.files.iter().chain(&head.files).collect();
        let changed = all.into_keys().filter(|&path| self.files.get(path) != head.files.get(path));
        let comparison = Comparison::new(self.index(), head.index(), changed.cloned(), true);
        let digests =
            |game: &Self| game.files.values().map(|it| digest(it.as_bytes())).enumerate().collect();
        (evidence.digests.base, evidence.digests.head) = (digests(self), digests(head));
        evidence
            .ignore_files
            .extend(head.files.get(".gitignore").map(|it| (String::new(), it.clone())));
        let settings = config::parse(config.as_bytes()).unwrap().integrity;
        judge(&comparison, &evidence, &settings, Listing::New).report
    }

    fn report(&self, head: &Self) -> Report {
        self.report_with(head, "", Evidence::default())
    }

    /// The findings of the change from `self` to `head`.
    fn finds(&self, head: &Self) -> String {
        summary(&self.report(head))
    }
}

fn summary(report: &Report) -> String {
    let lines = report.findings.iter().map(|it| {
        let level = if it.level == Level::Error { "error" } else { "warning" };
        format!("{level} {} {}", it.kind.name(), paths::name(&it.path))
    });
    lines.collect::<Vec<_>>().join("; ")
}

#[test]
fn an_unchanged_project_has_no_findings() {
    assert_eq!(game().report(&game()), Report { ok: true, ..Report::default() });
}

#[test]
fn the_config_ignores_files_and_sets_levels() {
    let with = |config: &str| {
        summary(&game().report_with(&game().without(SPRITE), config, Evidence::default()))
    };
    assert_eq!(with("integrity: {ignore: ['Assets/*.prefab']}"), "");
    assert_eq!(with("integrity: {levels: {missing_asset: off}}"), "");
    assert_eq!(
        with("integrity: {levels: {missing_asset: warning}}"),
        "warning missing_asset Imp.prefab"
    );
}

/// Cuts and garbles each file in turn, since the gate is there to read damaged projects.
#[test]
fn a_garbled_file_causes_no_panic_and_no_finding_in_itself() {
    let game = game();
    for (path, content) in &game.files {
        for cut in (0..content.len()).step_by(7) {
            let garbled = game.raw(path, [&content[..cut], &content[cut / 2..]].concat());
            game.report(&garbled);
            assert_eq!(garbled.finds(&garbled), "", "{path} at {cut}");
        }
    }
}
