//! Generated programs whose calls are known: a test that runs a method is selected when that changes.

use std::collections::BTreeSet;

use super::generated::Dice;
use super::*;

const PROGRAMS: u64 = 25;
const CLASSES: usize = 12;
/// Every class has methods of the same few names, so a name alone says little.
const METHODS: usize = 3;
const FIXTURES: usize = 6;

/// A class and one of its methods. The method `METHODS` is the constructor.
type Method = (usize, usize);

struct Program {
    bases: Vec<Option<usize>>,
    /// The text of each method's body, and the methods that it really runs.
    bodies: BTreeMap<Method, (String, Vec<Method>)>,
}

impl Program {
    fn new(dice: &mut Dice) -> Self {
        let bases = (0..CLASSES)
            .map(|class| (class > 0 && dice.below(3) == 0).then(|| dice.below(class)))
            .collect();
        let mut program = Self { bases, bodies: BTreeMap::new() };
        for class in 0..CLASSES {
            // A subclass overrides some methods, and inherits the others.
            let declared: Vec<usize> = (0..=METHODS)
                .filter(|&it| it == METHODS || program.bases[class].is_none() || dice.below(2) == 0)
                .collect();
            program.bodies.extend(declared.into_iter().map(|it| ((class, it), Default::default())));
        }
        for method in program.bodies.keys().copied().collect::<Vec<_>>() {
            let (text, mut runs) =
                if dice.below(3) == 0 { program.call(dice) } else { Default::default() };
            runs.extend(
                program.bases[method.0].filter(|_| method.1 == METHODS).map(|base| (base, METHODS)),
            );
            program.bodies.insert(method, (text, runs));
        }
        program
    }

    /// A statement that makes an object and calls one of its methods, and what that runs.
    fn call(&self, dice: &mut Dice) -> (String, Vec<Method>) {
        let (class, method) = (dice.below(CLASSES), dice.below(METHODS));
        let mut lineage = std::iter::successors(Some(class), |&it| self.bases[it]);
        let declaring = lineage.find(|&it| self.bodies.contains_key(&(it, method))).unwrap();
        let name = format!("N{}.C{class}", class % 3);
        let text = match dice.below(7) {
            0 => format!("new {name}().M{method}();"),
            1 => format!("{name} it = new(); it?.M{method}();"),
            2 => format!("IAll it = {name}.Make{class}(); it.M{method}();"),
            3 => format!("Action act = Create<{name}>().M{method}; act();"),
            4 => format!("Call(Activator.CreateInstance(typeof(global::{name})), \"M{method}\");"),
            5 => format!("{name}.Take{class}(new()).M{method}();"),
            _ => format!("Log($\"{{Run(() => new {name}().M{method}())}}\");"),
        };
        (text, vec![(class, METHODS), (declaring, method)])
    }

    fn source(&self, class: usize, edited: Option<Method>) -> String {
        let base = self.bases[class].map_or("IAll".to_owned(), |it| format!("N{}.C{it}", it % 3));
        let modifier = if self.bases[class].is_some() { "override" } else { "virtual" };
        let member = |(&method, (body, _)): (&Method, &(String, _))| {
            let edit = if edited == Some(method) { "throw null;" } else { "" };
            let head = if method.1 == METHODS {
                format!("C{class}")
            } else {
                format!("{modifier} void M{}", method.1)
            };
            format!("public {head}() {{ {edit} {body} }}\n")
        };
        let members: String =
            self.bodies.range((class, 0)..=(class, METHODS)).map(member).collect();
        format!(
            "namespace N{} {{ class C{class} : {base} {{ {members}
            public static IAll Make{class}() => new C{class}(); public static IAll Take{class}(C{class} it) => it; }} }}",
            class % 3
        )
    }

    fn run(&self, mut open: Vec<Method>) -> BTreeSet<Method> {
        let mut entered = BTreeSet::new();
        while let Some(method) = open.pop() {
            if entered.insert(method) {
                open.extend(&self.bodies[&method].1);
            }
        }
        entered
    }
}

#[test]
fn every_fixture_that_enters_a_changed_method_is_selected() {
    let (mut needed, mut picked, mut known) = (0, 0, 0);
    for seed in 0..PROGRAMS {
        let mut dice = Dice::new(seed);
        let program = Program::new(&mut dice);
        let path = |class: usize| format!("Assets/Game/C{class}.cs");
        let mut base = Game::new()
            .with("Assets/Game/IAll.cs", "interface IAll { void M0(); void M1(); void M2(); }");
        base = (0..CLASSES)
            .fold(base, |game, class| game.with(&path(class), program.source(class, None)));
        let mut entered = Vec::new();
        for index in 0..FIXTURES {
            let (body, runs) = program.call(&mut dice);
            base = base
                .with(&format!("Assets/Tests/T{index}.cs"), fixture(&format!("T{index}"), &body));
            entered.push(program.run(runs));
        }
        for &method in program.bodies.keys().filter(|_| dice.below(4) == 0) {
            let head = base.clone().with(&path(method.0), program.source(method.0, Some(method)));
            let plan = base.diff(&head, Granularity::Fixture);
            for (fixture, entered) in plan.test_assemblies[0].fixtures.iter().zip(&entered) {
                assert!(
                    fixture.selected || !entered.contains(&method),
                    "seed {seed}: {} {method:?}",
                    fixture.name
                );
                needed += usize::from(entered.contains(&method));
            }
            picked += plan.selected_tests;
            known += plan.known_tests;
        }
    }
    // Selecting everything would pass the check above.
    assert!(needed > 100 && picked < known / 2, "{needed} {picked} {known}");
}
