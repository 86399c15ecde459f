//! Finding a Unity project, and the folders that it imports.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::facts::Reader;
use super::kind::Kind;
use super::paths;

pub const MANIFEST: &str = "Packages/manifest.json";

/// The folders of a repository that could be the project.
#[derive(Debug, Default)]
pub struct Candidates {
    pub projects: BTreeSet<String>,
    /// Folders with a `package.json` and an assembly definition, outside any project.
    pub packages: BTreeSet<String>,
}

impl Candidates {
    /// `files` is sorted by path.
    pub fn find<T>(files: &[T], path: impl Fn(&T) -> &str + Copy) -> Self {
        let inside = |folder: &str| files[paths::range_below(files, path, folder)].iter().map(path);
        let mut found = Self::default();
        for file in files.iter().map(path) {
            let marked =
                |marker| file.strip_suffix(marker).filter(|it| it.is_empty() || it.ends_with('/'));
            let markers = [
                "ProjectSettings/ProjectVersion.txt",
                "ProjectSettings/ProjectSettings.asset",
                MANIFEST,
            ];
            if let Some(folder) = markers.into_iter().find_map(marked) {
                found.projects.insert(folder.trim_end_matches('/').to_owned());
            } else if let Some(folder) = marked("package.json") {
                found.packages.insert(folder.trim_end_matches('/').to_owned());
            }
        }
        found.packages.retain(|folder| {
            let mut above = paths::upwards(folder);
            !above.any(|it| found.projects.contains(it) || paths::name(it) == "node_modules")
                && inside(folder).any(|file| file.ends_with(".asmdef"))
        });
        if found.projects.is_empty() && found.packages.is_empty() {
            // Some repositories keep `Assets` alone.
            let own = files
                .iter()
                .map(path)
                .filter(|it| it.ends_with(".asmdef") || it.ends_with(".cs.meta"));
            let roots = own.filter_map(|it| {
                paths::upwards(it).filter(|it| paths::name(it) == "Assets").last()
            });
            found.projects.extend(roots.map(|it| paths::parent(it).to_owned()));
        }
        found
    }

    /// The likely ones, for a command that runs in the folder `here`.
    pub fn likely(&self, here: &str) -> Vec<&str> {
        // One in another's `Assets` or `Packages` came with a plugin.
        let is_imported = |folder: &str| {
            paths::upwards(folder).any(|it| {
                matches!(paths::name(it), "Assets" | "Packages")
                    && self.projects.contains(paths::parent(it))
            })
        };
        let projects = self.projects.iter().map(String::as_str).filter(|it| !is_imported(it));
        if let Some(around) = projects.clone().rfind(|it| paths::below(here, it).is_some()) {
            return vec![around];
        }
        let visible = |folder: &&str| !paths::is_hidden(folder);
        let mut likely: Vec<&str> = projects.clone().filter(visible).collect();
        if likely.is_empty() {
            likely.extend(self.packages.iter().map(String::as_str).filter(visible).chain(projects));
        }
        if likely.iter().any(|it| paths::below(it, here).is_some()) {
            likely.retain(|it| paths::below(it, here).is_some());
        }
        likely
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    pub name: String,
    pub folder: String,
    pub testable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub folder: String,
    /// Embedded and `file:` packages. A package with no project has itself here.
    pub packages: Vec<Package>,
    /// `file:` packages that are archives.
    pub tarballs: Vec<String>,
    /// The repository's other Unity projects.
    pub others: Vec<String>,
    /// Whether `testables` names a package that the repository does not hold.
    pub has_outside_tests: bool,
    /// Whether there is a manifest that cannot be read, so packages may be missing.
    pub broken_manifest: bool,
}

/// Where a folder lies, and so what Unity does with the files in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Assets,
    /// An index into [`Project::packages`].
    Package(usize),
    Settings,
    /// Elsewhere in the project's folder.
    Beside,
    OtherProject,
    Outside,
}

impl Project {
    /// The project or lone package in `folder`. `read` gives the fields of each JSON file that it is asked for.
    pub fn open<T, E>(
        folder: &str,
        candidates: &Candidates,
        files: &[T],
        path: impl Fn(&T) -> &str + Copy,
        mut read: impl FnMut(&str) -> Result<Option<Map<String, Value>>, E>,
    ) -> Result<Self, E> {
        let has = |file: &str| files.binary_search_by(|it| path(it).cmp(file)).is_ok();
        let mut project = Self {
            folder: folder.to_owned(),
            others: candidates.projects.iter().filter(|it| *it != folder).cloned().collect(),
            ..Self::default()
        };
        let packages = paths::join(folder, "Packages");
        let mut embedded: Vec<&str> = files[paths::range_below(files, path, &packages)]
            .iter()
            .filter_map(|file| path(file).strip_suffix("/package.json"))
            .filter(|it| paths::parent(it) == packages && !paths::is_hidden(paths::name(it)))
            .collect();
        if !candidates.projects.contains(folder) && has(&paths::join(folder, "package.json")) {
            embedded = vec![folder];
        }
        for folder in embedded {
            let fields = read(&paths::join(folder, "package.json"))?.unwrap_or_default();
            let name = fields.get("name").and_then(Value::as_str).unwrap_or(paths::name(folder));
            project.packages.push(Package {
                name: name.to_owned(),
                folder: folder.to_owned(),
                testable: true,
            });
        }
        let manifest = paths::join(folder, MANIFEST);
        if has(&manifest) {
            match read(&manifest)? {
                Some(manifest) => project.add_local_packages(&manifest, &packages),
                None => project.broken_manifest = true,
            }
        }
        Ok(project)
    }

    fn add_local_packages(&mut self, manifest: &Map<String, Value>, from: &str) {
        let testables = manifest.get("testables").and_then(Value::as_array);
        let testables: Vec<&str> =
            testables.into_iter().flatten().filter_map(Value::as_str).collect();
        let dependencies = manifest.get("dependencies").and_then(Value::as_object);
        for (name, version) in dependencies.into_iter().flatten() {
            let local = version.as_str().and_then(|it| it.strip_prefix("file:"));
            // `file://` is a Git URL, and an absolute path is not in the repository.
            let relative = local.filter(|it| !it.starts_with('/') && !it.contains(':'));
            let Some(folder) = relative.and_then(|it| paths::resolve(from, it)) else {
                continue;
            };
            if folder.ends_with(".tgz") || folder.ends_with(".tar.gz") {
                self.tarballs.push(folder);
            } else if !self.packages.iter().any(|it| it.name == *name || it.folder == folder) {
                self.packages.push(Package {
                    name: name.clone(),
                    folder,
                    testable: testables.contains(&name.as_str()),
                });
            }
        }
        self.has_outside_tests =
            testables.iter().any(|name| self.packages.iter().all(|it| it.name != *name));
    }

    /// The place of `folder`, and what follows the place's own folder. The innermost place wins.
    pub fn place<'a>(&self, folder: &'a str) -> (Place, &'a str) {
        let own = paths::below(folder, &self.folder).map(|rest| {
            let assets = paths::below(rest, "Assets").map(|rest| (Place::Assets, rest));
            let settings =
                paths::below(rest, "ProjectSettings").map(|rest| (Place::Settings, rest));
            assets.or(settings).unwrap_or((Place::Beside, rest))
        });
        let packages = self.packages.iter().enumerate();
        let packages = packages.filter_map(|(index, it)| {
            Some((Place::Package(index), paths::below(folder, &it.folder)?))
        });
        // Unity imports even another project, if that lies in `Assets` or a package.
        let imported = packages.chain(own).min_by_key(|(_, rest)| rest.len());
        let other =
            self.others.iter().filter_map(|it| paths::below(folder, it)).min_by_key(|it| it.len());
        match (imported, other) {
            (Some((Place::Beside, own)), Some(rest)) if rest.len() < own.len() => {
                (Place::OtherProject, rest)
            }
            (Some(place), _) => place,
            (None, Some(rest)) => (Place::OtherProject, rest),
            (None, None) => (Place::Outside, folder),
        }
    }

    /// Whether `path`, a submodule or a link, lies in the project or holds a part of it.
    pub fn overlaps(&self, path: &str) -> bool {
        let (place, rest) = self.place(path);
        let holds = |folder: &str| paths::below(folder, path).is_some();
        let packages = paths::join(&self.folder, "Packages");
        (place.imports() && !paths::is_hidden(rest))
            || place == Place::Settings
            || paths::parent(path) == packages
            || self.packages.iter().any(|package| holds(&package.folder))
    }

    /// The repository path of a lower-case path as code writes it, such as `packages/NAME/...`.
    pub fn locate(&self, address: &str) -> Option<String> {
        let in_package =
            address.trim_start_matches("./").strip_prefix("packages/").and_then(|rest| {
                let named = |it: &Package| {
                    Some((it.folder.to_lowercase(), paths::below(rest, &it.name.to_lowercase())?))
                };
                self.packages.iter().find_map(named)
            });
        let (folder, rest) = in_package.unwrap_or((self.folder.to_lowercase(), address));
        paths::resolve(&folder, rest)
    }
}

impl Place {
    pub fn imports(self) -> bool {
        matches!(self, Self::Assets | Self::Package(_))
    }
}

/// A file's place and kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub place: Place,
    pub kind: Kind,
    /// Whether Unity makes an asset of it: it is in `Assets` or a package, and not hidden.
    pub imported: bool,
    /// Whether it is a package's own `package.json`.
    pub package_manifest: bool,
}

impl Location {
    /// How the file is scanned, if its content matters.
    pub fn reader(self) -> Option<Reader> {
        match (self.place, self.kind) {
            _ if self.package_manifest => Some(Reader::Package),
            (Place::Settings, Kind::Serialized | Kind::Data) => Reader::for_kind(self.kind),
            _ => Reader::for_kind(self.kind).filter(|_| self.imported),
        }
    }
}

/// Locates files one after the other, quickly when neighbours share their folder.
pub struct Locator<'a> {
    project: &'a Project,
    last: Option<(&'a str, Place, &'a str, bool)>,
}

impl<'a> Locator<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, last: None }
    }

    pub fn locate(&mut self, path: &'a str) -> Location {
        let (folder, name) = paths::split(path);
        let known = self.last.filter(|last| last.0 == folder).unwrap_or_else(|| {
            let (place, rest) = self.project.place(folder);
            (folder, place, rest, paths::is_hidden(rest))
        });
        self.last = Some(known);
        let (_, place, rest, hidden) = known;
        Location {
            place,
            kind: Kind::of(name),
            imported: place.imports() && !hidden && !paths::is_hidden(name),
            package_manifest: matches!(place, Place::Package(_))
                && rest.is_empty()
                && name == "package.json",
        }
    }
}
