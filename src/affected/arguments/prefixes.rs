//! Shortens a `-testFilter` that names too many fixtures for a command line.
//!
//! A filter need not spell out a name. It only needs enough of its start to tell it from the
//! fixtures that are not selected: `^Game\.(Sw|UI)` can stand for dozens of names. The names are put
//! into a prefix tree, and the pattern follows each branch until all that is below it is selected.
//!
//! If that is still too long, some branches are taken whole although they hold unselected fixtures.
//! Those that save the most characters for each added test go first.

use super::patterns::{END_OF_FIXTURE, escape};
use crate::affected::{Run, TestAssembly};

/// Ends every name in the tree, so that none is the start of another.
const END: char = '\0';
/// Each round, a character of the pattern is worth this many times more added tests.
const PRICE_STEP: f64 = 1.25;
/// The first price above zero. At it, a branch is only taken whole to save 100 characters a test.
const LOWEST_PRICE: f64 = 0.01;

/// A suite that the pattern could match: a fixture, or a whole assembly.
struct SuiteName {
    name: Vec<char>,
    is_wanted: bool,
    /// How many unselected tests would run if the pattern matched it.
    unwanted_tests: usize,
}

/// A pattern for some of the tree, from the point where its names part.
#[derive(Default)]
struct Pattern {
    text: String,
    added_tests: usize,
    /// The starts of names that it matches, from the root.
    prefixes: Vec<String>,
}

/// A pattern of at most `room` characters for the selected fixtures of the assemblies that run in
/// part. Other fixtures that it matches are marked as selected. `None` if it would match all.
pub fn shortest_pattern(assemblies: &mut [&mut TestAssembly], room: usize) -> Option<String> {
    let suites = sorted_suites(assemblies);
    // The price is in added tests for each character that is saved.
    let prices =
        std::iter::successors(Some(0.0_f64), |price| Some((price * PRICE_STEP).max(LOWEST_PRICE)));
    let mut patterns = prices.map(|price| cheapest(&suites, 0, price));
    let fitting = patterns.find(|it| it.text.is_empty() || it.text.len() < room)?;
    if fitting.text.is_empty() {
        return None;
    }
    let matches = |name: &str| {
        let name = format!("{name}{END}");
        fitting.prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    for assembly in assemblies.iter_mut().filter(|it| it.selected == Run::Some) {
        let matches_assembly = matches(&suite_name(assembly));
        for fixture in assembly.fixtures.iter_mut().filter(|it| !it.selected) {
            fixture.selected = matches_assembly || matches(&fixture.name);
        }
    }
    Some(format!("^{}", fitting.text))
}

fn suite_name(assembly: &TestAssembly) -> String {
    format!("{}.dll", assembly.name)
}

fn sorted_suites(assemblies: &[&mut TestAssembly]) -> Vec<SuiteName> {
    let suite = |name: &str, is_wanted, unwanted_tests| SuiteName {
        name: name.chars().chain([END]).collect(),
        is_wanted,
        unwanted_tests,
    };
    let mut suites = Vec::new();
    for assembly in assemblies.iter().filter(|it| it.selected == Run::Some) {
        let mut unselected = 0;
        for fixture in &assembly.fixtures {
            let unwanted = if fixture.selected { 0 } else { fixture.tests.max(1) };
            suites.push(suite(&fixture.name, fixture.selected, unwanted));
            unselected += unwanted;
        }
        suites.push(suite(&suite_name(assembly), false, unselected));
    }
    suites.sort_by(|a, b| a.name.cmp(&b.name));
    suites
}

/// The best pattern for `suites`, whose names share their first `depth` characters and of which at
/// least one is wanted. An empty one takes them all.
fn cheapest(suites: &[SuiteName], depth: usize, price: f64) -> Pattern {
    let Some(first) = suites.first() else { return Pattern::default() };
    let take_all = Pattern {
        text: String::new(),
        added_tests: suites.iter().map(|suite| suite.unwanted_tests).sum(),
        prefixes: vec![first.name[..depth].iter().collect()],
    };
    // Fixtures of two assemblies can have the same name, and then no pattern tells them apart.
    if take_all.added_tests == 0 || depth == first.name.len() {
        return take_all;
    }
    let go_on = branches(suites, depth, price);
    let cost = |it: &Pattern| it.added_tests as f64 + price * it.text.len() as f64;
    if cost(&take_all) <= cost(&go_on) { take_all } else { go_on }
}

/// The alternatives for the next character, each with the best pattern for what follows it.
fn branches(suites: &[SuiteName], depth: usize, price: f64) -> Pattern {
    let mut all = Pattern::default();
    let mut alternatives = Vec::new();
    let by_next_character = suites.chunk_by(|a, b| a.name[depth] == b.name[depth]);
    for branch in by_next_character.filter(|branch| branch.iter().any(|suite| suite.is_wanted)) {
        let rest = cheapest(branch, depth + 1, price);
        let next = match branch[0].name[depth] {
            END => END_OF_FIXTURE.to_owned(),
            character => escape(&character.to_string()),
        };
        alternatives.push(next + &rest.text);
        all.added_tests += rest.added_tests;
        all.prefixes.extend(rest.prefixes);
    }
    all.text = alternatives.join("|");
    if alternatives.len() > 1 {
        all.text = format!("({})", all.text);
    }
    all
}
