//! What each call that loads or lists files can reach, and which script is answerable for it.
//!
//! A path that comes in as a parameter is followed to the callers, and the caller that supplies it
//! depends on the files. Editor tools list the whole project all the time, so a listing counts only
//! where calls lead to it from test code, and a tool's scan of types from test code or game code.

mod callers;
mod files;
mod streaming;

use rustc_hash::FxHashSet;

use super::Code;
use super::listing::{Listing, Space};
use super::values::{Evaluator, Site, Values};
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
            let is_live = is_test || self.runs_in_game(api, &last);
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

    /// Whether a call counts although no test is known to lead to it.
    fn runs_in_game(&self, api: Api, site: &Site) -> bool {
        match api {
            Api::FindAssets | Api::AllAssets => false,
            Api::ListFiles | Api::ListFolders | Api::Streamed | Api::Types => !self.is_tool(site),
            _ => true,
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
        self.world.is_editor_only(site.file) || !runs_by_itself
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
            Api::Streamed => self.streamed(),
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
