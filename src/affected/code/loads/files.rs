//! The files that a read, a folder's listing or a search of the assets can reach.

use super::{Need, Tracer, pattern};
use crate::affected::code::listing::{Listing, Space};
use crate::affected::code::values::{ELSEWHERE, receiver};
use crate::unity::csharp::Api;
use crate::unity::names::{self, Key};
use crate::unity::paths;

impl Tracer<'_> {
    fn blind(&self) -> Need {
        let call = &self.evaluator.chain[0];
        Need::Blind(call.file, call.at)
    }

    pub(super) fn read(&self, path: &str, is_test: bool) -> Option<Need> {
        let call = &self.evaluator.chain[0];
        // Tests mostly ask that of files that they have just made.
        let is_blind = is_test && call.script.source.word(call.at) != Some("Exists");
        let (folder, name) = paths::split(path);
        if path.starts_with('*') {
            // It starts at a folder that is unknown, so only its end tells anything.
            let tail = names::fixed_tail(path.rsplit_once('*')?.1);
            let is_named = !name.contains('*');
            return if is_named {
                Some(Need::Name(Key::of(tail)))
            } else {
                (is_blind && path != "*").then(|| self.blind())
            };
        }
        let is_streamed = path.contains("assets/streamingassets");
        let start = paths::resolve("", folder.split("/*").next()?);
        let is_vague = name.starts_with('*')
            && start.is_some_and(|it| ["", "assets", "packages"].contains(&it.as_str()));
        if is_vague {
            return is_blind.then(|| self.blind());
        }
        let space = if is_test || is_streamed || !path.contains('*') {
            Space::Files
        } else {
            Space::Content
        };
        let listing = Listing::of_path(space, &self.locate(path)?);
        Some(if is_streamed { Need::Described(listing) } else { Need::Possible(listing) })
    }

    pub(super) fn locate(&self, path: &str) -> Option<String> {
        if path.contains(ELSEWHERE) || path.starts_with('/') {
            return None;
        }
        self.world.project.locate(path)
    }

    /// The pattern of a listed folder, or the need that stands in for one.
    fn folder(&self, path: &str) -> Result<String, Option<Need>> {
        if !path.starts_with('*') {
            return self.locate(path).ok_or(None);
        }
        match path.rsplit('*').next().filter(|it| it.starts_with('/')).map(names::fixed_tail) {
            Some(tail) if !tail.is_empty() && !tail.ends_with('.') => Ok(format!("*{tail}")),
            _ => Err(Some(self.blind())),
        }
    }

    pub(super) fn directory(&mut self, api: Api) -> Vec<Need> {
        let call = self.evaluator.chain[0].clone();
        let source = &call.script.source;
        let is_static = matches!(source.qualifier(call.at), Some("Directory") | None)
            && source.punct(call.at.wrapping_sub(2)) != b')';
        let folders = if is_static {
            self.argument(0, "path").unwrap_or_default()
        } else if source.mentions("IO") || source.mentions("DirectoryInfo") {
            self.evaluator.evaluate(receiver(&call)).iter().map(|it| pattern(it)).collect()
        } else {
            Vec::new()
        };
        let skip = usize::from(is_static);
        let names = self.argument(skip, "searchPattern").filter(|_| api == Api::ListFiles);
        let option = call.passed(skip + 1, "searchOption", false).pop();
        let recursive = api == Api::ListFolders
            || option.is_some_and(|it| source.word(it.end - 1) != Some("TopDirectoryOnly"));
        let space = if api == Api::ListFolders { Space::Folders } else { Space::Files };
        let mut needs = Vec::new();
        for folder in folders {
            let folder = match self.folder(&folder) {
                Ok(folder) => folder,
                Err(need) => {
                    needs.extend(need);
                    continue;
                }
            };
            for name in names.clone().unwrap_or_else(|| vec!["*".to_owned()]) {
                let names = vec![name.replace("*.*", "*").replace('?', "*")];
                let listing = Listing { recursive, names, ..Listing::below(space, &folder) };
                needs.push(if folder.contains("assets/streamingassets") {
                    Need::Described(listing)
                } else {
                    Need::Possible(listing)
                });
            }
        }
        needs
    }

    /// `AssetDatabase.FindAssets`, which looks everywhere unless it is given folders.
    pub(super) fn search(&mut self) -> Vec<Need> {
        let filters = self.argument(0, "filter").unwrap_or_default();
        let folders = self.argument(1, "searchInFolders").filter(|it| !it.is_empty());
        let folders = folders
            .map_or(vec![Ok(String::new())], |all| all.iter().map(|it| self.folder(it)).collect());
        let mut needs = Vec::new();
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
            // A name built at run time, with at most "a script" to narrow it, finds one file among all.
            let is_lookup = filter.split_whitespace().any(|it| it == "*")
                && types.iter().all(|it| it.ends_with("script"));
            for folder in &folders {
                needs.extend(match folder {
                    Ok(folder) if folder.is_empty() && is_lookup => Some(self.blind()),
                    Ok(folder) => Some(Need::Possible(Listing {
                        names: names.clone(),
                        types: types.clone(),
                        ..Listing::below(Space::Assets, folder)
                    })),
                    Err(need) => need.clone(),
                });
            }
        }
        needs
    }
}
