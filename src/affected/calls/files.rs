//! The files that a read, a folder's listing or a search of the assets can reach.

use super::{Target, Tracer, last_part, pattern};
use crate::affected::listing::{Listing, Space};
use crate::affected::strings::ELSEWHERE;
use crate::unity::csharp::Api;
use crate::unity::names::{self, Key};
use crate::unity::paths;

impl Tracer<'_, '_> {
    /// What reading or loading the file at `path` can reach.
    pub(super) fn read(&self, path: &str) -> Vec<Target> {
        let (folder, name) = paths::split(path);
        if path.is_empty() || path.contains(ELSEWHERE) {
            return Vec::new();
        }
        if path.starts_with('*') && !name.contains('*') {
            // It starts at a folder that is unknown, so only its end tells anything.
            let tail = path.rsplit('*').next().unwrap_or(name);
            return vec![Target::Name(Key::of(names::fixed_tail(tail)))];
        }
        let start = paths::resolve("", folder.split("/*").next().unwrap_or(folder));
        let is_near_root =
            start.is_some_and(|it| ["", "assets", "packages"].contains(&it.as_str()));
        if path.starts_with('*') || (name.starts_with('*') && is_near_root) {
            return self.read_anywhere(last_part(path));
        }
        let is_streamed = path.contains("assets/streamingassets");
        let is_described = is_streamed || (self.api == Api::LoadAsset && !path.contains('*'));
        let is_any_file = self.is_in_test() || is_streamed || !path.contains('*');
        let space = if is_any_file { Space::Files } else { Space::Content };
        let listing = self.locate(path).map(|path| Listing::of_path(space, &path));
        listing
            .map(if is_described { Target::Described } else { Target::Possible })
            .into_iter()
            .collect()
    }

    /// A read whose folder is not known, of a file whose name matches `name`.
    fn read_anywhere(&self, name: String) -> Vec<Target> {
        let listing = |space| {
            Target::Possible(Listing { names: vec![name.clone()], ..Listing::below(space, "") })
        };
        match (self.api, self.call().source.word(self.call().at)) {
            (Api::LoadAsset, _) => vec![listing(Space::Content)],
            // `Exists` is mostly asked about a file that the code has just made. The others take a
            // URL, which names no file of the project.
            (
                _,
                Some(
                    "Exists" | "UnityWebRequest" | "Get" | "GetTexture" | "GetAudioClip"
                    | "GetAssetBundle",
                ),
            ) => Vec::new(),
            // Any data file may be meant. A test could even read a script or a document, but that
            // would select it for every change, so it is reported as a blind spot instead.
            _ => [listing(Space::Data)]
                .into_iter()
                .chain(self.is_in_test().then_some(Target::Unknown))
                .collect(),
        }
    }

    pub(super) fn locate(&self, path: &str) -> Option<String> {
        if path.contains(ELSEWHERE) || path.starts_with('/') {
            return None;
        }
        self.sources.merged.head.project.locate(path)
    }

    /// The pattern of a listed folder, or the target that stands in for one.
    fn folder(&self, path: &str) -> Result<String, Option<Target>> {
        if !path.starts_with('*') {
            return self.locate(path).ok_or(None);
        }
        match path.rsplit('*').next().filter(|it| it.starts_with('/')).map(names::fixed_tail) {
            Some(tail) if !tail.is_empty() && !tail.ends_with('.') => Ok(format!("*{tail}")),
            _ => Err(Some(Target::Unknown)),
        }
    }

    pub(super) fn directory(&mut self) -> Vec<Target> {
        let (api, call) = (self.api, self.call().clone());
        let source = call.source;
        let is_static = matches!(source.qualifier(call.at), Some("Directory") | None)
            && source.punct(call.at.wrapping_sub(2)) != b')';
        let folders = if is_static {
            self.first_argument("path")
        } else if source.mentions("IO") || source.mentions("DirectoryInfo") {
            self.evaluator.evaluate(call.receiver()).iter().map(|it| pattern(it)).collect()
        } else {
            Vec::new()
        };
        let skip = usize::from(is_static);
        let names = self.argument(skip, "searchPattern").filter(|_| api == Api::ListFiles);
        let option = call.argument(skip + 1, "searchOption");
        let recursive = api == Api::ListFolders
            || option.is_some_and(|it| source.word(it.end - 1) != Some("TopDirectoryOnly"));
        let space = match api {
            Api::ListFolders => Space::Folders,
            _ if self.is_in_test() => Space::Files,
            _ => Space::GameFiles,
        };
        let mut targets = Vec::new();
        for folder in folders {
            let folder = match self.folder(&folder) {
                Ok(folder) => folder,
                Err(target) => {
                    targets.extend(target);
                    continue;
                }
            };
            for name in names.clone().unwrap_or_else(|| vec!["*".to_owned()]) {
                let names = vec![name.replace("*.*", "*").replace('?', "*")];
                let listing = Listing { recursive, names, ..Listing::below(space, &folder) };
                targets.push(if folder.contains("assets/streamingassets") {
                    Target::Described(listing)
                } else {
                    Target::Possible(listing)
                });
            }
        }
        targets
    }

    /// `AssetDatabase.FindAssets`, which looks everywhere unless it is given folders.
    pub(super) fn search(&mut self) -> Vec<Target> {
        let filters = self.first_argument("filter");
        let folders =
            self.argument(1, "searchInFolders").filter(|all| !all.iter().any(String::is_empty));
        // A search in folders that are not known is a search anywhere.
        let folders = folders.filter(|all| !all.iter().any(|it| it == "*"));
        let folders = folders
            .map_or(vec![Ok(String::new())], |all| all.iter().map(|it| self.folder(it)).collect());
        let mut targets = Vec::new();
        for filter in &filters {
            let filter = filter.replace("t: ", "t:");
            let types: Vec<String> = filter
                .split_whitespace()
                .filter_map(|it| it.strip_prefix("t:"))
                .map(str::to_owned)
                .collect();
            let words = filter.split_whitespace().filter(|it| !it.contains(':'));
            let names: Vec<String> =
                words.map(|it| format!("*{}*", it.trim_matches(['"', '*']))).collect();
            // A search for a name that is built at run time could find any file. Unless a type other
            // than "script" narrows it, it is a blind spot and not a reason to depend on every asset.
            let is_lookup = filter.split_whitespace().any(|it| it == "*")
                && types.iter().all(|it| it.ends_with("script"));
            for folder in &folders {
                targets.extend(match folder {
                    Ok(folder) if folder.is_empty() && is_lookup => Some(Target::Unknown),
                    Ok(folder) => Some(Target::Possible(Listing {
                        names: names.clone(),
                        types: types.clone(),
                        ..Listing::below(Space::Assets, folder)
                    })),
                    Err(target) => target.clone(),
                });
            }
        }
        targets
    }
}
