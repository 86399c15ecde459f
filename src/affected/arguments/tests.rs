use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use regex::Regex;

use super::*;
use crate::affected::Fixture;

/// An assembly whose fixtures have one test each, and are all selected.
pub fn assembly(name: &str, mode: Mode, fixtures: &[impl AsRef<str>]) -> TestAssembly {
    let fixture = |name: &str| -> Fixture {
        let fields = serde_json::json!({
            "name": name, "file": "", "line": 1, "tests": 1, "selected": true, "has_tests": true
        });
        serde_json::from_value(fields).unwrap()
    };
    TestAssembly {
        name: name.to_owned(),
        mode,
        selected: Run::All,
        has_tests: true,
        divisible: true,
        fixtures: fixtures.iter().map(|name| fixture(name.as_ref())).collect(),
    }
}

/// A model of the Test Framework, which answers whether `args` run the method `Test` of a fixture.
/// Of each list, one entry must match, if any is not an exclusion, and no exclusion may.
pub fn runner(args: &[String]) -> impl Fn(&str, &str) -> bool + use<> {
    let entries = |flag: &str, pattern: fn(&str) -> String| -> Vec<(bool, Regex)> {
        let entry = |text: &str| {
            (text.starts_with('!'), Regex::new(&pattern(text.trim_start_matches('!'))).unwrap())
        };
        value_of(flag, args).split_terminator(';').map(entry).collect()
    };
    let assemblies = entries(ASSEMBLY_NAMES, |name| format!("^{}$", regex::escape(name)));
    let patterns = entries(TEST_FILTER, str::to_owned);
    move |assembly, fixture| {
        let (file, test) = (format!("{assembly}.dll"), format!("{fixture}.Test"));
        let namespaces = fixture.match_indices('.').map(|(dot, _)| &fixture[..dot]);
        let suites: Vec<&str> = namespaces.chain([&file, fixture, &test]).collect();
        passes(&assemblies, &[assembly]) && passes(&patterns, &suites)
    }
}

fn passes(entries: &[(bool, Regex)], names: &[&str]) -> bool {
    let matches = |is_exclusion: bool| {
        let mut of_kind = entries.iter().filter(|entry| entry.0 == is_exclusion);
        of_kind.any(|(_, pattern)| names.iter().any(|name| pattern.is_match(name)))
    };
    !matches(true) && (matches(false) || entries.iter().all(|entry| entry.0))
}

#[test]
fn a_list_of_assemblies_has_an_exclusion_so_that_explicit_tests_stay_out() {
    let mut tests = assembly("Game.Tests", Mode::EditMode, &["A"]);
    let filter = for_mode(&mut [&mut tests], &mut Vec::new());
    assert_eq!(filter.game_ci_args, "-assemblyNames Game.Tests;!_");
}

#[test]
fn the_filter_matches_exactly_the_selected_fixtures() {
    let mut part = assembly("Part", Mode::EditMode, &["A.Hits", "A.Hit", "A.Ünï+In"]);
    part.selected = Run::Some;
    part.fixtures[0].selected = false;
    let mut whole = assembly("Whole", Mode::EditMode, &["B"]);
    let filter = for_mode(&mut [&mut part, &mut whole], &mut Vec::new());
    assert!(filter.game_ci_args.is_ascii() && filter.game_ci_args == filter.args.join(" "));
    let runs = runner(&filter.args);
    for name in ["A.Hit", "A.Hit(1)", "A.Hit<Int32>", "A.Ünï+In"] {
        assert!(runs("Part", name), "{name}");
    }
    for name in ["A.Hits", "AxHit", "B.A.Hit", "A.Hit+Other"] {
        assert!(!runs("Part", name), "{name}");
    }
    assert!(runs("Whole", "Unlisted") && !runs("Other", "A.Hit"));
}

#[test]
fn a_class_that_is_named_like_its_assembly_does_not_match_all_of_it() {
    for (name, class) in [("Inventory.Tests", "Inventory"), ("Tests", "Tests")] {
        let mut tests = assembly(name, Mode::EditMode, &[class, "Other"]);
        tests.selected = Run::Some;
        tests.fixtures[1].selected = false;
        let runs = runner(&for_mode(&mut [&mut tests], &mut Vec::new()).args);
        assert!(runs(name, class) && runs(name, &format!("{class}(3)")) && !runs(name, "Other"));
    }
}

/// Selects a third of `count` fixtures at random. Returns how many tests were selected and run.
fn select_a_third_of(count: usize) -> (usize, usize) {
    const WORDS: [&str; 12] = [
        "Avatar", "Camera", "Chat", "Emote", "Input", "Load", "Map", "Scene", "Shop", "Sound",
        "Stream", "Wear",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(13);
    let mut word = || WORDS[(random.next_u64() % 12) as usize];
    let mut names = BTreeSet::new();
    while names.len() < count {
        names.insert(format!("Game.{}.Tests.{}{}{}Should", word(), word(), word(), word()));
    }
    let mut tests = assembly("Game.Tests", Mode::EditMode, &names.into_iter().collect::<Vec<_>>());
    tests.selected = Run::Some;
    tests.fixtures.iter_mut().for_each(|it| it.selected = random.next_u64() % 3 == 0);
    let wanted = tests.clone();
    let filter = for_mode(&mut [&mut tests], &mut Vec::new());
    assert!(
        filter.args.concat().len() <= MAX_ARGUMENT_CHARS + 30 && !filter.game_ci_args.is_empty()
    );
    let runs = runner(&filter.args);
    for (before, after) in wanted.fixtures.iter().zip(&tests.fixtures) {
        assert!(after.selected || !before.selected, "{} was lost", before.name);
        assert_eq!(runs("Game.Tests", &after.name), after.selected, "{}", after.name);
    }
    let selected =
        |assembly: &TestAssembly| assembly.fixtures.iter().filter(|it| it.selected).count();
    (selected(&wanted), selected(&tests))
}

#[test]
fn a_long_filter_is_shortened_and_keeps_most_of_the_saving() {
    let (selected, run) = select_a_third_of(1500);
    println!("of 1500 fixtures, {selected} were selected and {run} run");
    assert_eq!(run, selected);
    let (selected, run) = select_a_third_of(3000);
    println!("of 3000 fixtures, {selected} were selected and {run} run");
    assert!(run - selected < (3000 - selected) / 2);
}

#[test]
fn a_retry_names_the_failed_tests_or_else_their_fixtures() {
    let first =
        ModePlan { args: to_args([(TEST_CATEGORY, "!Slow".to_owned())]), ..ModePlan::default() };
    let failed = |full_name| FailedTest { assembly: Some("A"), fixture: "N.F", full_name };
    let retry = for_failed_tests(&first, &[failed("N.F.Cuts(\"a;b\",1)")]);
    assert_eq!(
        retry.args.join(" "),
        r"-assemblyNames A;!_ -testFilter ^N\.F\.Cuts\(\u0022a\u003bb\u0022,1\)$ -testCategory !Slow"
    );
    let names: Vec<String> = (0..1000).map(|number| format!("N.F.Cuts({number})")).collect();
    let retry =
        for_failed_tests(&first, &names.iter().map(|name| failed(name)).collect::<Vec<_>>());
    assert_eq!(value_of(TEST_FILTER, &retry.args), r"^N\.(F)($|\(|<)");
}
