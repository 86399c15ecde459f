//! The files that no save holds and no restore touches: secrets, and our own state.

use std::path::Path;

use bstr::ByteSlice;

use super::path::RelPath;
use crate::config::Config;
use crate::files::{Glob, TEMPORARY_PREFIX, TEMPORARY_SUFFIX};
use crate::history::SizeHistory;

pub const OWN_FOLDER: &str = ".playcal";

const SECRET_PREFIXES: [&str; 5] = [".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const SECRET_EXTENSIONS: [&str; 12] = [
    "pem",
    "key",
    "p8",
    "p12",
    "pfx",
    "ppk",
    "jks",
    "keystore",
    "bks",
    "mobileprovision",
    "ulf",
    "alf",
];
const SECRET_NAMES: [&str; 7] = [
    ".netrc",
    ".npmrc",
    ".upmconfig.toml",
    ".git-credentials",
    "keystore.properties",
    "key.properties",
    "UnityEntitlementLicense.xml",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excluded {
    Secret,
    OwnState,
}

#[derive(Debug)]
pub struct Exclusions {
    exclude: Vec<Glob>,
    include: Vec<Glob>,
    /// The config's folder from the root, with its last slash.
    config_folder: String,
    /// The history and the reports, which a restore must not take back.
    own: Vec<RelPath>,
    /// The history's folders in which every JSON file is ours.
    history_folders: Vec<RelPath>,
}

impl Exclusions {
    pub fn new(root: &Path, config_dir: &Path, config: &Config) -> Self {
        let tests = format!("tests/{}.json", config.report.id);
        let sizes = config.size.iter().map(|check| SizeHistory::file(&check.name));
        let history = ["baselines".to_owned(), ".lock".to_owned(), tests].into_iter().chain(sizes);
        let history: Vec<_> = history.map(|name| config.history.dir.join(name)).collect();
        let report = crate::config::Report::FILES.map(|name| config.report.out.join(name));
        let usual_out = Config::default().report.out;
        let own = history.iter().chain(&report).chain([&usual_out]);
        let config_folder = RelPath::below(root, config_dir);
        Self {
            exclude: config.checkpoint.exclude.clone(),
            include: config.checkpoint.include.clone(),
            config_folder: config_folder.map_or_else(String::new, |at| format!("{}/", at.text())),
            own: (own.filter_map(|path| RelPath::below(root, &config_dir.join(path)))).collect(),
            history_folders: history_folders(root, config_dir, config),
        }
    }

    /// Why `path` is excluded, if it is.
    pub fn of(&self, path: &RelPath) -> Option<Excluded> {
        if self.is_own_state(path) {
            return Some(Excluded::OwnState);
        }
        let looks_secret =
            is_secret(path.split().1) || dotted_names(path).any(|name| starts_with(name, ".env"));
        let is_excluded =
            looks_secret && !self.matches(&self.include, path) || self.matches(&self.exclude, path);
        is_excluded.then_some(Excluded::Secret)
    }

    fn is_own_state(&self, path: &RelPath) -> bool {
        let (folder, name) = path.split();
        let is_at_or_below =
            |own: &RelPath| matches!(path.bytes().strip_prefix(own.bytes()), Some([] | [b'/', ..]));
        dotted_names(path).any(|name| name == OWN_FOLDER.as_bytes())
            || name.starts_with_str(TEMPORARY_PREFIX) && name.ends_with_str(TEMPORARY_SUFFIX)
            || self.own.iter().any(is_at_or_below)
            || name.ends_with(b".json")
                && self.history_folders.iter().any(|it| it.bytes() == folder)
    }

    /// As in `.gitignore`, a pattern with no slash matches a name at any depth.
    fn matches(&self, globs: &[Glob], path: &RelPath) -> bool {
        globs.iter().any(|glob| {
            let path = path.text();
            match glob.as_str().contains('/') {
                false => path.split('/').any(|name| glob.matches(name)),
                true => {
                    let from_config = path.strip_prefix(&self.config_folder);
                    from_config.is_some_and(|path| glob.covers(path)) || glob.covers(&path)
                }
            }
        })
    }
}

/// A run with `--report-id`, or with another config, writes files whose names this config does not
/// give. So the whole of these folders counts, unless the history lies directly in the root or beside
/// the config: there, a folder called `tests` may well hold the user's own files.
fn history_folders(root: &Path, config_dir: &Path, config: &Config) -> Vec<RelPath> {
    let below_root = |folder: &Path| RelPath::below(root, folder);
    let history = config_dir.join(&config.history.dir);
    let is_shared =
        |folder: &Path| below_root(&folder.join("tests")) == below_root(&history.join("tests"));
    if is_shared(root) || is_shared(config_dir) {
        return Vec::new();
    }
    ["tests", "sizes"].iter().filter_map(|name| below_root(&history.join(name))).collect()
}

/// The parts of `path` that may start with a dot. This runs for every file, and most paths have no
/// dot in any folder, so their folders are skipped.
fn dotted_names(path: &RelPath) -> impl Iterator<Item = &[u8]> {
    let (folder, name) = path.split();
    let searched = if folder.contains(&b'.') { path.bytes() } else { name };
    searched.split(|&byte| byte == b'/')
}

fn starts_with(name: &[u8], prefix: &str) -> bool {
    (name.get(..prefix.len())).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

fn is_secret(name: &[u8]) -> bool {
    let is_one_of = |text: &[u8], known: &[&str]| {
        (known.iter()).any(|known| text.eq_ignore_ascii_case(known.as_bytes()))
    };
    let extension = name.rfind_byte(b'.').map(|dot| &name[dot + 1..]);
    extension.is_some_and(|extension| is_one_of(extension, &SECRET_EXTENSIONS))
        || is_one_of(name, &SECRET_NAMES)
        || SECRET_PREFIXES.iter().any(|prefix| starts_with(name, prefix))
}

#[cfg(test)]
mod tests {
    use super::Excluded::{OwnState, Secret};
    use super::*;

    #[test]
    fn secrets_and_own_state_are_told_from_the_project() {
        let config = "report: {out: .}\ncheckpoint: {exclude: ['*.secret', Keys/live], include: [.env.example]}";
        let config = crate::config::parse(config.as_bytes()).unwrap();
        let exclusions = Exclusions::new(Path::new("/r"), Path::new("/r/Game"), &config);
        for (path, expected) in [
            (".env", Some(Secret)),
            ("a/.ENV.local", Some(Secret)),
            (".envs/production", Some(Secret)),
            ("Android/user.Keystore", Some(Secret)),
            ("ci/Unity_v2022.x.ulf", Some(Secret)),
            ("deep/down/a.secret", Some(Secret)),
            ("Game/Keys/live/a", Some(Secret)),
            ("Game/.playcal/baselines/a.json", Some(OwnState)),
            ("Game/report.json", Some(OwnState)),
            ("Game/report.json.meta", None),
            ("Game/Assets/Key.cs", None),
            ("Assets/key", None),
            (".env.example", None),
        ] {
            let found = exclusions.of(&RelPath::new(path).unwrap());
            assert_eq!(found, expected, "{path}");
        }
    }

    #[test]
    fn a_history_in_a_folder_of_the_users_choice_is_own_state() {
        let config = "history: {dir: ci}\nsize: [{name: android, files: [game.apk]}]";
        let config = crate::config::parse(config.as_bytes()).unwrap();
        let exclusions = Exclusions::new(Path::new("/r"), Path::new("/r"), &config);
        for (path, expected) in [
            ("ci/baselines/menu.json", Some(OwnState)),
            ("ci/tests/default.json", Some(OwnState)),
            ("ci/sizes/android.json", Some(OwnState)),
            ("ci/tests/nightly.json", Some(OwnState)),
            ("ci/sizes/linux.json", Some(OwnState)),
            ("ci/sizes/measure.sh", None),
            ("ci/tests/data/level.json", None),
        ] {
            assert_eq!(exclusions.of(&RelPath::new(path).unwrap()), expected, "{path}");
        }
    }

    #[test]
    fn a_history_among_the_users_folders_claims_only_the_configured_files() {
        let config = crate::config::parse(b"history: {dir: .}").unwrap();
        let exclusions = Exclusions::new(Path::new("/r"), Path::new("/r"), &config);
        let of = |path| exclusions.of(&RelPath::new(path).unwrap());
        assert_eq!((of("tests/default.json"), of("tests/level.json")), (Some(OwnState), None));
    }
}
