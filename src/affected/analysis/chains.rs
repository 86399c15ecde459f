//! What explains a plan: the chain from a change to each test, the guesses on the way, and blind spots.

use std::collections::BTreeMap;

use super::Analysis;
use super::walks::{Hit, Walks};
use crate::affected::changes::quoted_glob;
use crate::affected::edges::is_documentation;
use crate::affected::graph::{EdgeKind, Node};
use crate::affected::{BlindSpot, Fallback, Plan};
use crate::project::{FileId, MemberId, TypeId};
use crate::unity::csharp::MemberKind;
use crate::unity::facts::Obstacle;

/// A longer chain loses its middle.
const MAX_CHAIN_STEPS: usize = 40;

impl Analysis<'_> {
    /// From the changed file to `fixture`, through members, types, assets and assemblies.
    pub(super) fn chain_of_members(&self, hit: &Hit, fixture: &str) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        let mut last_type = None;
        for step in &hit.steps {
            let node = self.dependencies.graph.node(step.node);
            match node {
                Node::Member(id) => {
                    names.push(self.member_name(id));
                    last_type = Some(self.sources.symbols.members[id].owner);
                }
                // A type is worth a step only where none of its members has just been one.
                Node::TypeNamed(id)
                | Node::TypeMade(id)
                | Node::TypeReflected(id)
                | Node::TypeExposed(id) => {
                    names.extend((last_type.replace(id) != Some(id)).then(|| self.type_name(id)));
                }
                _ => names.extend(self.place_name(node)),
            }
        }
        self.chain(hit, names, fixture)
    }

    /// From the changed file to `assembly`, through files and assemblies.
    pub(super) fn chain_of_files(&self, hit: &Hit, assembly: &str) -> Vec<String> {
        let nodes = hit.steps.iter().map(|it| self.dependencies.graph.node(it.node));
        self.chain(hit, nodes.filter_map(|it| self.place_name(it)).collect(), assembly)
    }

    fn chain(&self, hit: &Hit, mut names: Vec<String>, end: &str) -> Vec<String> {
        names.insert(0, self.path(hit.changed.file));
        names.push(end.to_owned());
        names.dedup();
        if names.len() > MAX_CHAIN_STEPS {
            names
                .splice(MAX_CHAIN_STEPS / 2..names.len() - MAX_CHAIN_STEPS / 2, ["...".to_owned()]);
        }
        names
    }

    pub(super) fn path(&self, file: FileId) -> String {
        self.sources.merged.file(file).path.to_string()
    }

    /// The file or assembly that a node stands for, or that declares it.
    fn place_name(&self, node: Node) -> Option<String> {
        let symbols = self.sources.symbols;
        Some(match node {
            Node::FileRead(file) | Node::FileLoaded(file) => self.path(file),
            Node::Member(id) => self.path(symbols.scripts[symbols.members[id].script].file),
            Node::AssemblyUsed(id) | Node::AssemblyReferenced(id) | Node::AssemblyWhole(id) => {
                self.sources.merged.assemblies.all[id].name.clone()
            }
            _ => return None,
        })
    }

    fn type_name(&self, id: TypeId) -> String {
        let declared = self.sources.symbols.types[id].first();
        [&declared.outer.replace('+', "."), declared.name.as_str()].concat()
    }

    /// `Sword.Swing`, or `new Sword` for a constructor.
    pub(super) fn member_name(&self, id: MemberId) -> String {
        let member = &self.sources.symbols.members[id];
        let owner = self.type_name(member.owner);
        match member.declaration.kind {
            MemberKind::Constructor if member.declaration.is_static() => format!("static {owner}"),
            MemberKind::Constructor => format!("new {owner}"),
            _ => format!("{owner}.{}", member.declaration.name(member.source)),
        }
    }

    /// Where the way from the change to the test rests on more than could be traced.
    pub(super) fn guesses(&self, hit: &Hit) -> Vec<Fallback> {
        let changed = self.path(hit.changed.file);
        let widened = hit.changed.widening.map(|why| Fallback {
            why: format!("{changed} {why}"),
            file: Some(changed),
            ..Fallback::default()
        });
        let unreadable = hit.steps.windows(2).filter_map(|pair| {
            match self.dependencies.graph.node(pair[1].node) {
                Node::FileLoaded(file) if pair[0].by == Some(EdgeKind::Unreadable) => {
                    Some(self.unreadable(file))
                }
                _ => None,
            }
        });
        widened.into_iter().chain(unreadable).collect()
    }

    fn unreadable(&self, id: FileId) -> Fallback {
        let file = self.sources.merged.file(id);
        let state = file
            .obstacle()
            .map_or_else(|| "has a .meta that cannot be read".to_owned(), |it| it.to_string());
        let avoid = match file.obstacle() {
            Some(Obstacle::LfsPointer) => Some("check out with LFS content (`lfs: true`)."),
            Some(Obstacle::Binary) => Some("have Unity save it as text."),
            Some(Obstacle::Missing) => Some("fetch it."),
            _ => None,
        };
        Fallback {
            file: Some(self.path(id)),
            why: format!("{} {state}, so it may refer to what changed", file.path),
            avoid: avoid.map(str::to_owned),
            chain: Vec::new(),
        }
    }

    /// The calls that a test makes on a place that is not known, and that no rule is written for.
    pub(super) fn blind_spots(&self, walks: &Walks, plan: &Plan) -> Vec<BlindSpot> {
        let (merged, symbols) = (self.sources.merged, self.sources.symbols);
        // A test that reads scripts or documents as text is rare enough not to be raised on every change.
        let may_be_read = |id: FileId| {
            merged.file(id).compiled_into().is_none() && !is_documentation(merged.file(id))
        };
        let changed = merged.comparison.changes.iter().filter(|it| !it.path.ends_with(".meta"));
        let has_readable_change = changed.flat_map(|it| merged.versions(&it.path)).any(may_be_read);
        let mut unselected = std::collections::HashSet::new();
        for assembly in &plan.test_assemblies {
            let fixtures = assembly.fixtures.iter().filter(|it| !it.selected);
            unselected.extend(fixtures.map(|it| (assembly.name.as_str(), it.name.as_str())));
        }
        let mut spots: BTreeMap<(String, u32), BlindSpot> = BTreeMap::new();
        for (place, users) in
            self.dependencies.unknown_places.iter().zip(&walks.unknown_place_users)
        {
            let (script, at) = (&symbols.scripts[place.site.0], place.site.1);
            let (file, source) = (self.path(script.file), &script.script.source);
            for &(suite, fixture) in users {
                // A rule shows that it is meant for this call by listing the script that has it.
                let assembly = self.sources.inventory.suites[suite].id;
                let closes = |rule: &&crate::affected::edges::Rule| {
                    rule.paths.iter().any(|it| it.covers(&file))
                };
                if self.rules.iter().filter(closes).any(|it| {
                    it.assemblies.contains(&assembly) || it.assemblies.contains(&script.assembly)
                }) {
                    continue;
                }
                let spot =
                    spots.entry((file.clone(), source.line(at))).or_insert_with(|| BlindSpot {
                        file: file.clone(),
                        line: source.line(at),
                        call: source
                            .qualifier(at)
                            .into_iter()
                            .chain(source.word(at))
                            .collect::<Vec<_>>()
                            .join("."),
                        rule: format!(
                            "{{paths: [\"FOLDER/**\", {}], select: [{}]}}",
                            quoted_glob(&file),
                            serde_json::Value::from(
                                merged.assemblies.all[script.assembly].name.as_str()
                            )
                        ),
                        standing: true,
                    });
                // A fixture that the pipeline leaves out is not in the plan, and cannot be missed.
                let known = &self.sources.inventory.suites[suite].assembly;
                let is_skipped = match known.fixtures.get(fixture) {
                    Some(it) => unselected.contains(&(known.name.as_str(), it.name.as_str())),
                    None => plan.all_tests.contains(&known.name),
                };
                spot.standing &= !is_skipped || plan.run_all || !has_readable_change;
            }
        }
        spots.into_values().collect()
    }
}
