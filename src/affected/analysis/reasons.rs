//! The chains, guesses and blind spots that explain a plan.

use std::collections::BTreeSet;

use super::Analysis;
use crate::affected::graph::{Origin, Reach};
use crate::affected::triage::by_rule;
use crate::affected::{BlindSpot, Fallback};
use crate::unity::facts::Obstacle;

/// A longer chain loses its middle.
const MAX_CHAIN_STEPS: usize = 40;

impl Analysis<'_> {
    /// The names from a changed file to `node`, and then `end`. Notes each step that was a guess.
    pub(super) fn chain(
        &self,
        reach: &Reach,
        node: usize,
        end: &str,
        guesses: &mut BTreeSet<Fallback>,
    ) -> Vec<String> {
        let files = &self.world.files;
        let mut names = Vec::new();
        for (node, origin) in reach.path(node) {
            let name = reach.assembly(node).map_or_else(
                || files[node].path,
                |(id, _)| self.world.assemblies.all[id].name.as_str(),
            );
            names.push(name);
            if let Origin::Guessed(_) = origin {
                guesses.insert(self.guess(node, names[0]));
            }
        }
        names.push(end);
        names.dedup();
        if names.len() > MAX_CHAIN_STEPS {
            names.splice(MAX_CHAIN_STEPS / 2..names.len() - MAX_CHAIN_STEPS / 2, ["..."]);
        }
        names.into_iter().map(str::to_owned).collect()
    }

    fn guess(&self, file: usize, changed: &str) -> Fallback {
        let node = &self.world.files[file];
        let state = node
            .obstacle()
            .map_or_else(|| "has a .meta that cannot be read".to_owned(), |it| it.to_string());
        let step = match node.obstacle() {
            Some(Obstacle::LfsPointer) => "check out with LFS content (`lfs: true`)",
            Some(Obstacle::Binary) => "have Unity save it as text",
            _ => "fetch it",
        };
        Fallback {
            file: Some(node.path.to_owned()),
            why: format!("{} {state}, so it may refer to any asset or runtime script", node.path),
            avoid: by_rule(changed).map(|lines| format!("{step}, or {lines}")),
        }
    }

    /// Those that no rule closes yet.
    pub(super) fn blind_spots(&self) -> Vec<BlindSpot> {
        let world = &self.world;
        let spot = |&(holder, file, at): &(usize, usize, usize)| {
            let assembly = world.files[holder].assembly?;
            let source = &world.files[file].script()?.source;
            let words: Vec<&str> =
                source.qualifier(at).into_iter().chain(source.word(at)).collect();
            let is_closed = self.rules.iter().any(|(_, selected)| selected.contains(&assembly));
            let name = serde_json::Value::from(world.assemblies.all[assembly].name.as_str());
            (!is_closed && !self.code.catalog.suites.is_empty()).then(|| BlindSpot {
                file: world.files[file].path.to_owned(),
                line: source.line(at),
                call: words.join("."),
                rule: format!("{{paths: [\"FOLDER/**\"], select: [{name}]}}"),
            })
        };
        let spots: BTreeSet<BlindSpot> = self.graph.blind_spots.iter().filter_map(spot).collect();
        spots.into_iter().collect()
    }
}
