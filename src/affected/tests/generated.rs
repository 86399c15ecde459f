//! Generated projects with a known graph, checked against a brute-force walk of that graph.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;

const PROJECTS: u64 = 40;
const CODE_ASSEMBLIES: usize = 4;
const ASSEMBLIES: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Script(usize),
    Prefab,
    Scene,
}

struct Item {
    role: Role,
    path: String,
    uses: Vec<usize>,
}

struct Generated {
    game: Game,
    items: Vec<Item>,
}

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }
}

fn generate(dice: &mut Dice) -> Generated {
    let mut game = Game::new();
    let mut sees: Vec<Vec<usize>> = Vec::new();
    for id in 0..ASSEMBLIES {
        let references: Vec<usize> = (0..id).filter(|_| dice.below(3) == 0).collect();
        let spell = |it: &usize| {
            if it.is_multiple_of(2) {
                format!("A{it}")
            } else {
                format!("GUID:{}", guid(&format!("Assets/A{it}/A{it}.asmdef")))
            }
        };
        let names: Vec<String> = references.iter().map(spell).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        game = if id < CODE_ASSEMBLIES {
            game.assembly(&format!("A{id}"), &names)
        } else {
            game.tests(&format!("A{id}"), &names)
        };
        sees.push([references, vec![id]].concat());
    }
    let item = |id: usize| {
        let (role, path) = match id % (ASSEMBLIES + 3) {
            ASSEMBLIES => (Role::Scene, format!("Assets/Scenes/S{id}.unity")),
            kind if kind > ASSEMBLIES => {
                (Role::Prefab, format!("Assets/P{id}/Resources/P{id}.prefab"))
            }
            assembly => (Role::Script(assembly), format!("Assets/A{assembly}/C{id}.cs")),
        };
        Item { role, path, uses: Vec::new() }
    };
    let mut items: Vec<Item> = (0..50).map(item).collect();
    for id in 0..items.len() {
        let mut text = String::new();
        for _ in 0..dice.below(4) {
            let used = dice.below(items.len());
            let reference = match (items[id].role, items[used].role) {
                (Role::Script(own), Role::Script(other)) if sees[own].contains(&other) => {
                    name_script(dice, used, other)
                }
                (Role::Script(_), Role::Script(_)) => continue,
                (Role::Script(_), _) => name_asset(dice, used, &items[used]),
                _ => yaml(&[&items[used].path]),
            };
            text.push_str(&reference);
            items[id].uses.push(used);
        }
        if let Role::Script(assembly) = items[id].role {
            let attribute = if assembly < CODE_ASSEMBLIES { "" } else { "[Test]" };
            text = format!(
                "namespace N{assembly} {{ public class C{id} {{ {attribute} public void A() {{ {text} }} public static bool B => new C{id}().A(); }}
                static class E{id} {{ public static void Do{id}(this int a) {{ Use(C{id}.B); }} }} }}"
            );
        }
        game = game.with(&items[id].path, text);
    }
    Generated { game, items }
}

fn name_script(dice: &mut Dice, id: usize, assembly: usize) -> String {
    match dice.below(4) {
        0 => format!("new N{assembly}.C{id}().A();"),
        1 => format!("Log($@\"/* {{typeof(global::N{assembly}.C{id}).A()}}\");"),
        2 => format!("\n#if A\nif (a) {{\n#else\nif (N{assembly}.C{id}.B) {{\n#endif\n}}"),
        _ => format!("N{assembly}.E{id}.Do{id}('\"');"),
    }
}

fn name_asset(dice: &mut Dice, id: usize, item: &Item) -> String {
    match (dice.below(4), item.role) {
        (0, _) => format!("Load(\"{}\");", guid(&item.path)),
        (1, _) => format!("Load(\"{}\");", item.path),
        (_, Role::Scene) => format!("SceneManager.LoadScene(\"S\" + \"{id}\");"),
        (2, _) => format!("Resources.Load(\"P{id}\");"),
        _ => format!("Resources.Load($\"P{{\"{id}\"}}\");"),
    }
}

impl Generated {
    /// The fixtures that use one of `changed`, at any remove, each with its assembly.
    fn broken_by(&self, changed: &[usize]) -> Vec<(String, String)> {
        let mut broken: BTreeSet<usize> = changed.iter().copied().collect();
        for _ in 0..self.items.len() {
            let users = (0..self.items.len())
                .filter(|&it| self.items[it].uses.iter().any(|used| broken.contains(used)));
            broken.extend(users.collect::<Vec<_>>());
        }
        let fixture = |id: usize| match self.items[id].role {
            Role::Script(assembly) if assembly >= CODE_ASSEMBLIES => {
                Some((format!("A{assembly}"), format!("N{assembly}.C{id}")))
            }
            _ => None,
        };
        broken.into_iter().filter_map(fixture).collect()
    }

    /// Assets are deleted when their number is even; all else is edited.
    fn plan(&self, changed: &[usize], granularity: Granularity) -> Plan {
        let mut head = self.game.clone();
        for &id in &changed.iter().copied().collect::<BTreeSet<_>>() {
            let Item { path, role, .. } = &self.items[id];
            let is_deleted = id % 2 == 0 && !matches!(role, Role::Script(_));
            head = if is_deleted {
                head.without(path)
            } else {
                head.with(path, edited(path, &self.game.files[path]))
            };
        }
        self.game.diff(&head, granularity)
    }
}

fn names(plan: &Plan) -> BTreeSet<String> {
    selected_fixtures(plan).split_whitespace().map(str::to_owned).collect()
}

#[test]
fn nothing_reachable_is_left_out_and_more_changes_never_select_less() {
    let (mut reachable, mut picked, mut known) = (0, 0, 0);
    for seed in 0..PROJECTS {
        let mut dice = Dice::new(seed);
        let project = generate(&mut dice);
        let changed: Vec<usize> = (0..3).map(|_| dice.below(project.items.len())).collect();
        let mut smaller = [BTreeSet::new(), BTreeSet::new()];
        for count in 1..=changed.len() {
            let plans = [Granularity::Assembly, Granularity::Fixture]
                .map(|it| project.plan(&changed[..count], it));
            let [coarse, fine] = plans.each_ref().map(names);
            assert!(!plans[0].run_all && fine.is_subset(&coarse), "seed {seed}");
            assert!(smaller[0].is_subset(&coarse) && smaller[1].is_subset(&fine), "seed {seed}");
            for (assembly, fixture) in project.broken_by(&changed[..count]) {
                assert!(
                    plans.iter().all(|it| it.assemblies.contains(&assembly)),
                    "seed {seed}: {assembly}"
                );
                assert!(fine.contains(&fixture), "seed {seed}: {fixture}");
                reachable += 1;
            }
            picked += fine.len();
            known += plans[1].known_tests;
            smaller = [coarse, fine];
        }
    }
    // Selecting everything would pass the checks above.
    assert!(
        reachable > 100 && picked == reachable && picked < known / 2,
        "{reachable} {picked} {known}"
    );
}
