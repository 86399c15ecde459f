//! What the calls that load files or use reflection can reach, and which member answers for that.
//!
//! In `Load(string name) => Resources.Load(name)` it is the caller that chooses the file. So an
//! argument that comes from a parameter is followed to each caller, and that caller depends on the
//! file. Where the method may also be called in a way that cannot be seen, it depends on every file
//! that the call could load. Start at [`trace`].

mod callers;
mod files;
mod filters;
mod reflection;
mod streaming;

use std::collections::VecDeque;

use rayon::prelude::*;

pub use filters::TypeTest;
pub use reflection::TypeScan;

use super::Sources;
use super::graph::{Ability, Node};
use super::listing::{Listing, Space};
use super::strings::{Evaluator, Site, Values};
use crate::project::{MemberId, ScriptId};
use crate::unity::csharp::Api;
use crate::unity::names::{self, Key};
use crate::unity::paths;

/// A script with more such calls than this is taken to read every file.
pub const MAX_CALLS: usize = 1000;

/// What a call can reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The files that have this name.
    Name(Key),
    /// Files that the code describes itself, such as `"Foes/" + name`.
    Described(Listing),
    /// Files that it lists, or that a name which is not known could mean.
    Possible(Listing),
    BuildScenes,
    Types(TypeScan),
    /// A member found by its name, or an ability.
    Node(Node),
    /// Files in a place that only a run would tell.
    Unknown,
}

pub struct TracedCall {
    pub api: Api,
    /// The script and the position of the call itself.
    pub site: (ScriptId, usize),
    /// The member that has the call, or a caller of it that supplies the arguments.
    pub holder: MemberId,
    /// What else has to be reached, beside `holder`, for the call to reach `target`.
    pub condition: Option<Node>,
    pub target: Target,
}

pub fn trace(sources: Sources) -> Vec<TracedCall> {
    let symbols = sources.symbols;
    let mut users = vec![Vec::new(); symbols.names.len()];
    for (id, script) in symbols.scripts.iter().enumerate().filter(|(_, it)| it.is_at_head) {
        script.names().for_each(|name| users[name].push(id as u32));
    }
    let is_unread_group = |file: &crate::project::File| {
        file.obstacle().is_some() && file.path.contains("AddressableAssetsData/")
    };
    let has_unread_groups = sources.merged.head.files.iter().any(is_unread_group);
    let scripts = symbols.scripts.par_iter().enumerate();
    let scripts = scripts.filter(|(_, it)| it.is_at_head && !it.script.calls.is_empty());
    let traced = scripts.flat_map_iter(|(id, script)| {
        let mut found = Vec::new();
        for (index, call) in script.script.calls.iter().enumerate() {
            let evaluator = Evaluator::new(symbols);
            let mut tracer =
                Tracer { sources, users: &users, has_unread_groups, evaluator, api: call.api };
            if index < MAX_CALLS {
                tracer.trace(Site::new(id, &script.script.source, call.at), &mut found);
            } else if let Some(holder) = symbols.member_at(id, call.at) {
                let target = Target::Possible(Listing::below(Space::Files, ""));
                found.push(TracedCall {
                    api: call.api,
                    site: (id, call.at),
                    holder,
                    condition: None,
                    target,
                });
            }
        }
        found
    });
    traced.collect()
}

/// Follows one call.
struct Tracer<'t, 's> {
    sources: Sources<'s>,
    /// For each name, the scripts that spell it.
    users: &'t [Vec<u32>],
    /// Whether an Addressables group cannot be read, so that any address may mean any asset.
    has_unread_groups: bool,
    evaluator: Evaluator<'s, 's>,
    api: Api,
}

impl<'s> Tracer<'_, 's> {
    fn trace(&mut self, call: Site<'s>, found: &mut Vec<TracedCall>) {
        let symbols = self.sources.symbols;
        let site = (call.script, call.at);
        let Some(first) = symbols.member_at(call.script, call.at) else {
            return;
        };
        let mut open = VecDeque::from([(first, vec![call])]);
        while let Some((holder, chain)) = open.pop_front() {
            self.evaluator.chain = chain;
            self.evaluator.needs_caller = false;
            let targets = self.targets();
            let callers =
                if self.evaluator.needs_caller { self.callers(holder) } else { Default::default() };
            // If every caller is known, they get the targets, and `holder` keeps these only for a
            // test that can call it by reflection. Otherwise `holder` gets them. A caller is found
            // by name and may be a wrong match, so it counts only if the call itself is reached.
            let conditions = if callers.are_all {
                self.calls_by_name(holder)
            } else {
                vec![(holder != first).then_some(Node::Member(first))]
            };
            for (&condition, target) in
                conditions.iter().flat_map(|it| targets.iter().map(move |t| (it, t)))
            {
                found.push(TracedCall {
                    api: self.api,
                    site,
                    holder,
                    condition,
                    target: target.clone(),
                });
            }
            for (member, caller) in callers.sites {
                open.push_back((
                    member,
                    self.evaluator.chain.iter().cloned().chain([caller]).collect(),
                ));
            }
        }
    }

    /// The ways in which a UnityEvent, reflection or a library can call `member`, with any arguments.
    fn calls_by_name(&self, member: MemberId) -> Vec<Option<Node>> {
        let member = &self.sources.symbols.members[member];
        let ways = [
            Node::QuotedName(member.name),
            Node::TypeExposed(member.owner),
            Node::Ability(Ability::CallsAnyMethod),
            Node::Ability(Ability::MessagesComponents),
        ];
        ways.map(Some).into()
    }

    fn call(&self) -> &Site<'s> {
        &self.evaluator.chain[0]
    }

    /// The values of an argument of the call, in lower case. `None` if the call does not pass it.
    fn argument(&mut self, position: usize, name: &str) -> Option<Values> {
        let span = self.call().argument(position, name)?;
        Some(self.evaluator.evaluate(span).iter().map(|it| pattern(it)).collect())
    }

    /// The same for the first argument, which every such call has, even if it cannot be seen.
    fn first_argument(&mut self, name: &str) -> Values {
        self.argument(0, name).unwrap_or_else(|| vec!["*".to_owned()])
    }

    fn targets(&mut self) -> Vec<Target> {
        match self.api {
            Api::Read | Api::LoadAsset => {
                self.first_argument("path").iter().flat_map(|path| self.read(path)).collect()
            }
            Api::ListFiles | Api::ListFolders => self.directory(),
            Api::Streamed => self.streamed(),
            Api::FindAssets => self.search(),
            Api::AllAssets => vec![Target::Possible(Listing::below(Space::Assets, ""))],
            Api::Resource | Api::AllResources => {
                self.first_argument("path").iter().flat_map(|name| self.resources(name)).collect()
            }
            Api::Addressable => {
                let unread = self
                    .has_unread_groups
                    .then(|| Target::Possible(Listing::below(Space::Content, "")));
                self.first_argument("key").iter().map(|key| addressed(key)).chain(unread).collect()
            }
            Api::Scene => self.first_argument("sceneName").iter().map(|name| scene(name)).collect(),
            // Game code reads the list of scenes for their names. A load is a call of its own.
            Api::BuildScenes => Vec::from_iter(self.is_in_test().then_some(Target::BuildScenes)),
            Api::Types
            | Api::TypeByName
            | Api::Methods
            | Api::Properties
            | Api::MethodByName
            | Api::PropertyByName
                if self.reads_assembly_file() =>
            {
                Vec::new()
            }
            Api::Types => self.type_scan().into_iter().collect(),
            Api::TypeByName => self.types_by_name(),
            Api::Methods | Api::Properties => self.member_scan(),
            Api::MethodByName | Api::PropertyByName | Api::Message => self.members_by_name(),
        }
    }

    /// Whether test code makes the call, or supplies its arguments.
    fn is_in_test(&self) -> bool {
        let Sources { symbols, inventory, .. } = self.sources;
        self.evaluator
            .chain
            .iter()
            .any(|site| inventory.is_test_code(symbols.scripts[site.script].file))
    }

    fn resources(&self, name: &str) -> Vec<Target> {
        let name = name.trim_matches('/');
        if name == "*" {
            return vec![Target::Possible(Listing::below(Space::Resources, ""))];
        }
        let file = if name.contains('*') {
            Target::Described(Listing::of_path(Space::Resources, name))
        } else {
            Target::Name(Key::of(name))
        };
        let folder =
            (self.api == Api::AllResources).then(|| Listing::below(Space::Resources, name));
        [file].into_iter().chain(folder.map(Target::Described)).collect()
    }
}

fn addressed(key: &str) -> Target {
    // `atlas[icon]` is a part of the asset `atlas`.
    let address = key.strip_suffix(']').and_then(|it| it.split_once('[')).map_or(key, |it| it.0);
    let anywhere = Listing::below(Space::Addresses, "");
    match address {
        "*" => Target::Possible(anywhere),
        _ if address.contains('*') => {
            Target::Described(Listing { names: vec![last_part(address)], ..anywhere })
        }
        _ => Target::Name(Key::of(address)),
    }
}

/// A pattern for the file's name alone. A gap may hold slashes, so only what follows it is sure.
fn last_part(pattern: &str) -> String {
    let name = paths::name(pattern);
    name.rfind('*').map_or(name, |gap| &name[gap..]).to_owned()
}

fn scene(name: &str) -> Target {
    match name.trim_end_matches(".unity") {
        "*" => Target::BuildScenes,
        name if name.contains('*') => Target::Described(Listing::of_path(
            Space::Assets,
            &format!("*/{}.unity", paths::name(name)),
        )),
        name => Target::Name(Key::of(name)),
    }
}

/// In lower case, with neighbouring gaps merged.
fn pattern(value: &str) -> String {
    let mut chars: Vec<char> = names::lower(value.trim_start_matches("file://")).chars().collect();
    chars.dedup_by(|a, b| *a == '*' && *b == '*');
    chars.into_iter().collect()
}
