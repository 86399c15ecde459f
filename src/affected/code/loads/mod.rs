//! What each call that loads or lists files can reach, and which script is answerable for it.
//!
//! A path that comes in as a parameter is followed to the callers, and the caller that supplies it
//! depends on the files. Editor tools list the whole project all the time, so a listing counts only
//! where calls lead to it from test code, and a tool's scan of types from test code or game code.

mod callers;

use rustc_hash::FxHashSet;

use super::Code;
use super::listing::{Listing, Space};
use super::values::{ELSEWHERE, Evaluator, Site, Values, receiver};
use crate::affected::world::{FileId, World};
use crate::unity::csharp::{Api, Condition};
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::Place;

/// A script with more loading calls than this is taken to read every file.
pub const MAX_CALLS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The files that have this name.
    Name(Key),
    /// Files that the code describes itself.
    Described(Listing),
    /// Files that it may load or list.
    Possible(Listing),
    /// The scenes of the build.
    BuildScenes,
    /// What it lists is known only at run time. The call stands at this place of that script.
    Blind(FileId, usize),
    /// The types that a scan finds. The member that scans starts at this place of that script.
    Types(FileId, usize),
}

pub fn find(world: &World, code: &Code) -> Vec<(FileId, Need)> {
    let mut tracer = Tracer {
        world,
        code,
        evaluator: Evaluator::new(world, code),
        needs: Vec::new(),
        has_unread_groups: world
            .head()
            .iter()
            .any(|it| it.obstacle().is_some() && it.path.contains("AddressableAssetsData/")),
    };
    for &(file, _, script) in world.scripts.iter().filter(|it| world.is_at_head(it.0)) {
        if script.calls.len() > MAX_CALLS {
            tracer.needs.push((file, Need::Possible(Listing::below(Space::Files, ""))));
        }
        for call in script.calls.iter().take(MAX_CALLS) {
            tracer.trace(call.api, Site::new(file, script, call.at));
        }
    }
    let mut seen = FxHashSet::default();
    tracer.needs.retain(|need| seen.insert(need.clone()));
    tracer.needs
}

struct Tracer<'a> {
    world: &'a World<'a>,
    code: &'a Code<'a>,
    evaluator: Evaluator<'a>,
    needs: Vec<(FileId, Need)>,
    /// Whether an Addressables group cannot be read, so that any address may mean any asset.
    has_unread_groups: bool,
}

impl<'a> Tracer<'a> {
    fn trace(&mut self, api: Api, call: Site<'a>) {
        self.evaluator.reset_work();
        let mut followed = FxHashSet::default();
        let mut open = std::collections::VecDeque::from([vec![call]]);
        while let Some(chain) = open.pop_front() {
            let Some(last) = chain.last().cloned() else {
                continue;
            };
            self.evaluator.chain = chain;
            self.evaluator.needs_caller = false;
            let is_test = self.code.catalog.is_test_code(last.file);
            let needs = self.needs_of(api, is_test);
            let is_open = self.evaluator.needs_caller;
            let is_live =
                is_test || !self.is_tool(&last) || (api != Api::Types && !is_tooling(api));
            let counts = |need: &Need| is_live || matches!(need, Need::Described(_));
            let member = last.script.outline.member_at(last.at);
            let goes_on = member.filter(|it| {
                is_open || (!needs.iter().all(counts) && followed.insert((last.file, it.at)))
            });
            let (callers, complete) =
                goes_on.map_or((Vec::new(), true), |member| self.callers(&last, member));
            if !is_open || callers.is_empty() || !complete {
                self.needs.extend(needs.into_iter().filter(counts).map(|need| (last.file, need)));
            }
            let chain = &self.evaluator.chain;
            open.extend(
                callers.into_iter().map(|caller| chain.iter().cloned().chain([caller]).collect()),
            );
        }
    }

    /// Whether `site` is in editor code that Unity does not call by itself on a component.
    fn is_tool(&self, site: &Site) -> bool {
        const MESSAGES: [&str; 7] =
            ["Awake", "OnEnable", "Start", "Update", "OnValidate", "Reset", "OnAfterDeserialize"];
        let (source, outline) = (&site.script.source, &site.script.outline);
        let runs_by_itself = outline.member_at(site.at).is_some_and(|member| {
            let is_message =
                |name| MESSAGES.contains(&name) || name == outline.types[member.owner].name;
            member.condition != Condition::InEditor
                || source.word(member.at).is_some_and(is_message)
        });
        self.world.files[site.file]
            .assembly
            .is_some_and(|it| self.world.assemblies.all[it].editor_only)
            || !runs_by_itself
    }

    /// The values of an argument of the chain's first call, in lower case.
    fn argument(&mut self, position: usize, name: &str) -> Option<Values> {
        let span = self.evaluator.chain[0].passed(position, name, false).pop()?;
        Some(self.evaluator.evaluate(span).iter().map(|it| pattern(it)).collect())
    }

    fn needs_of(&mut self, api: Api, is_test: bool) -> Vec<Need> {
        // A package cannot know the project's scenes and resources, so it is told their names.
        let file = self.evaluator.chain[0].file;
        let is_in_test = self.code.catalog.is_test_code(file);
        let may_guess = is_in_test || self.world.files[file].location.place == Place::Assets;
        let mut first = |name| self.argument(0, name).unwrap_or_default().into_iter();
        match api {
            Api::Read => first("path").filter_map(|path| self.read(&path, is_test)).collect(),
            Api::ListFiles | Api::ListFolders => self.directory(api),
            Api::FindAssets => self.search(),
            Api::AllAssets => vec![Need::Possible(Listing::below(Space::Assets, ""))],
            Api::Resource | Api::AllResources => {
                let need = |name: String| match name.trim_matches('/') {
                    "*" => vec![Need::Possible(Listing::below(Space::Resources, ""))]
                        .into_iter()
                        .filter(|_| may_guess)
                        .collect(),
                    name if api == Api::Resource => vec![described(Space::Resources, name)],
                    name => vec![
                        described(Space::Resources, name),
                        Need::Described(Listing::below(Space::Resources, name)),
                    ],
                };
                first("path").flat_map(need).collect()
            }
            Api::Addressable => {
                let need = |key: String| match key.as_str() {
                    "*" => may_guess.then(|| Need::Possible(Listing::below(Space::Addresses, ""))),
                    key => Some(described(Space::Addresses, key)),
                };
                let named: Vec<Need> = first("key").filter_map(need).collect();
                let unknown = self.has_unread_groups;
                named
                    .into_iter()
                    .chain(unknown.then(|| Need::Possible(Listing::below(Space::Content, ""))))
                    .collect()
            }
            Api::Scene => {
                let need = |name: String| match name.trim_end_matches(".unity") {
                    "*" => may_guess.then_some(Need::BuildScenes),
                    name if name.contains('*') => {
                        let scenes = Listing::of_path(
                            Space::Assets,
                            &format!("*/{}.unity", paths::name(name)),
                        );
                        Some(Need::Described(scenes))
                    }
                    name => Some(Need::Name(Key::of(name))),
                };
                first("sceneName").filter_map(need).collect()
            }
            Api::BuildScenes if is_in_test => vec![Need::BuildScenes],
            // Elsewhere the list of scenes is read for their names, not their contents.
            Api::BuildScenes => Vec::new(),
            Api::Types => self.scan().into_iter().collect(),
        }
    }

    /// A method that is handed the assembly scans for its caller, which tells what is looked for.
    fn scan(&mut self) -> Option<Need> {
        let mut need = None;
        for site in &self.evaluator.chain {
            let member = site.script.outline.member_at(site.at)?;
            need = Some(Need::Types(site.file, member.span.start));
            let mut parameters = member.parameters.clone().into_iter().flatten();
            if !parameters.any(|at| site.script.source.word(at) == Some("Assembly")) {
                return need;
            }
        }
        self.evaluator.needs_caller = true;
        need
    }

    fn blind(&self) -> Need {
        let call = &self.evaluator.chain[0];
        Need::Blind(call.file, call.at)
    }

    fn read(&self, path: &str, is_test: bool) -> Option<Need> {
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
        let is_vague = name.starts_with('*')
            && ["", ".", "assets", "./assets", "packages"].contains(&folder.split("/*").next()?);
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

    fn locate(&self, path: &str) -> Option<String> {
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

    fn directory(&mut self, api: Api) -> Vec<Need> {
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
                let listing = Listing { recursive, names, ..Listing::below(Space::Files, &folder) };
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
    fn search(&mut self) -> Vec<Need> {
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

/// Whether a call belongs to editor tools, unless a test leads to it.
fn is_tooling(api: Api) -> bool {
    matches!(api, Api::ListFiles | Api::ListFolders | Api::FindAssets | Api::AllAssets)
}

fn described(space: Space, name: &str) -> Need {
    match (space, name.contains('*')) {
        (_, false) => Need::Name(Key::of(name)),
        (Space::Addresses, true) => Need::Described(Listing {
            names: vec![paths::name(name).to_owned()],
            ..Listing::below(space, "")
        }),
        (_, true) => Need::Described(Listing::of_path(space, name)),
    }
}

/// In lower case, with neighbouring gaps merged.
fn pattern(value: &str) -> String {
    let mut chars: Vec<char> = names::lower(value.trim_start_matches("file://")).chars().collect();
    chars.dedup_by(|a, b| *a == '*' && *b == '*');
    chars.into_iter().collect()
}
