//! Writes a selection as Unity's arguments: `-assemblyNames`, `-testFilter` and `-testCategory`.
//!
//! Each takes a list, joined by `;`, in which `!` before an entry excludes it. A test runs if all
//! three agree. Start at [`for_mode`]. `patterns` has the regular expressions of `-testFilter`, and
//! `prefixes` shortens them when there are too many for a command line.

mod patterns;
mod prefixes;

use std::collections::BTreeSet;
use std::fmt;

pub use patterns::{assemblies_matching, fixture_patterns};

use super::{Mode, ModePlan, Run, TestAssembly};

/// `cmd.exe` takes 8,191 characters, and the rest of Unity's command line needs room.
pub const MAX_ARGUMENT_CHARS: usize = 6000;

pub const ASSEMBLY_NAMES: &str = "-assemblyNames";
pub const TEST_FILTER: &str = "-testFilter";
pub const TEST_CATEGORY: &str = "-testCategory";

/// Ends every list of assemblies to run. It excludes an assembly that does not exist.
///
/// NUnit runs an `[Explicit]` test when a filter names it, and naming its assembly is enough. A pull
/// request would then run tests that a full run skips. A filter with an exclusion in it never
/// counts as naming a test.
const NO_EXPLICIT_TESTS: &str = "!_";

/// Why more tests run than were selected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Widening {
    /// The name would be read as two, as an exclusion or as a flag.
    UnwritableName {
        mode: Mode,
        assembly: String,
    },
    TooManyAssemblies {
        mode: Mode,
    },
    /// The filter was shortened, and so matches this many more tests.
    TooManyFixtures {
        mode: Mode,
        added_tests: usize,
    },
    /// Unity could take the name, but game-ci's shell would split or expand it.
    NotForGameCi {
        mode: Mode,
        assembly: String,
    },
}

impl fmt::Display for Widening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnwritableName { mode, assembly } => {
                write!(f, "Unity cannot filter by the name `{assembly}`, so all {mode} tests run")
            }
            Self::TooManyAssemblies { mode } => {
                write!(
                    f,
                    "the list of assemblies is too long for a command line, so all {mode} tests run"
                )
            }
            Self::TooManyFixtures { mode, added_tests } => write!(
                f,
                "the list of {mode} fixtures is too long for a command line, so it was shortened and runs {} more",
                crate::words::count(*added_tests, "test")
            ),
            Self::NotForGameCi { mode, assembly } => write!(
                f,
                "game-ci cannot pass the name `{assembly}`, so the `{}-args` output has no filter and runs every {mode} test; rename the assembly to avoid that",
                mode.key()
            ),
        }
    }
}

/// The filter for what is marked as selected in `assemblies`, which are all of one mode.
///
/// If that filter is too long or cannot be written, a wider one is returned. The tests that it adds
/// are then marked as selected too, and `warnings` says why.
pub fn for_mode(assemblies: &mut [&mut TestAssembly], warnings: &mut Vec<String>) -> ModePlan {
    let (filter, widenings) = filter_and_widenings(assemblies);
    warnings.extend(widenings.iter().map(Widening::to_string));
    filter
}

fn filter_and_widenings(assemblies: &mut [&mut TestAssembly]) -> (ModePlan, Vec<Widening>) {
    let running = assemblies.iter().filter(|assembly| assembly.selected != Run::None);
    let names: Vec<String> = running.map(|assembly| assembly.name.clone()).collect();
    let Some(mode) = assemblies.first().map(|it| it.mode).filter(|_| !names.is_empty()) else {
        return (ModePlan::default(), Vec::new());
    };
    let list = assembly_list(&names);
    let obstacle = match names.iter().find(|name| !is_writable(name)) {
        Some(name) => Some(Widening::UnwritableName { mode, assembly: name.clone() }),
        None => (list.len() > MAX_ARGUMENT_CHARS).then_some(Widening::TooManyAssemblies { mode }),
    };
    if let Some(obstacle) = obstacle {
        assemblies.iter_mut().for_each(|it| select_whole(it));
        let assemblies = assemblies.iter().map(|it| it.name.clone()).collect();
        return (ModePlan { run: Run::All, assemblies, ..ModePlan::default() }, vec![obstacle]);
    }

    let tests_before = selected_tests(assemblies);
    let test_filter = test_filter(assemblies, MAX_ARGUMENT_CHARS - list.len());
    let added_tests = selected_tests(assemblies) - tests_before;
    let mut widenings = Vec::new();
    widenings.extend((added_tests > 0).then_some(Widening::TooManyFixtures { mode, added_tests }));
    let unpassable = names.iter().find(|name| !survives_game_ci(name));
    widenings
        .extend(unpassable.map(|name| Widening::NotForGameCi { mode, assembly: name.clone() }));

    let mut fixtures = BTreeSet::new();
    if !test_filter.is_empty() {
        let selected = assemblies.iter().flat_map(|it| &it.fixtures).filter(|it| it.selected);
        fixtures.extend(selected.map(|fixture| fixture.name.clone()));
    }
    let args = to_args([(ASSEMBLY_NAMES, list), (TEST_FILTER, test_filter)]);
    let fixtures = fixtures.into_iter().collect();
    (
        ModePlan {
            run: Run::Some,
            assemblies: names,
            fixtures,
            game_ci_args: game_ci(&args),
            args,
        },
        widenings,
    )
}

/// The value of `-testFilter`, in at most `room` characters. Empty if only whole assemblies run.
fn test_filter(assemblies: &mut [&mut TestAssembly], room: usize) -> String {
    if assemblies.iter().all(|it| it.selected != Run::Some) {
        return String::new();
    }
    let whole = assemblies.iter().filter(|it| it.selected == Run::All);
    let mut parts: Vec<String> = whole.map(|it| patterns::assembly(&it.name)).collect();
    let room_for_fixtures = room.saturating_sub(parts.iter().map(|part| part.len() + 1).sum());
    let partial = assemblies.iter().filter(|it| it.selected == Run::Some);
    let selected = partial.flat_map(|it| &it.fixtures).filter(|it| it.selected);
    let exact = fixture_patterns(selected.map(|fixture| fixture.name.as_str())).join(";");
    let fitting = match exact.len() <= room_for_fixtures {
        true => Some(exact),
        false => prefixes::shortest_pattern(assemblies, room_for_fixtures),
    };
    let Some(of_fixtures) = fitting else {
        assemblies.iter_mut().filter(|it| it.selected == Run::Some).for_each(|it| select_whole(it));
        return String::new();
    };
    parts.push(of_fixtures);
    parts.retain(|part| !part.is_empty());
    parts.join(";")
}

/// A test to run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FailedTest<'a> {
    /// `None` if the results name no assembly.
    pub assembly: Option<&'a str>,
    pub fixture: &'a str,
    pub full_name: &'a str,
}

/// The filter that runs `failed` again, of all that `first` ran. If their names are too many for a
/// command line, it runs their fixtures, or else their assemblies.
pub fn for_failed_tests(first: &ModePlan, failed: &[FailedTest<'_>]) -> ModePlan {
    let names: Option<BTreeSet<&str>> =
        failed.iter().map(|test| test.assembly.filter(|name| is_writable(name))).collect();
    let list = match names {
        Some(names) => assembly_list(names),
        None => assembly_list(
            value_of(ASSEMBLY_NAMES, &first.args)
                .split(';')
                .filter(|it| !it.is_empty() && *it != NO_EXPLICIT_TESTS),
        ),
    };
    let by_test: BTreeSet<String> = failed.iter().map(|it| patterns::test(it.full_name)).collect();
    let candidates =
        [by_test.into_iter().collect(), fixture_patterns(failed.iter().map(|it| it.fixture))];
    let fitting = candidates
        .map(|parts| parts.join(";"))
        .into_iter()
        .find(|it| it.len() + list.len() <= MAX_ARGUMENT_CHARS);
    let args = to_args([
        (ASSEMBLY_NAMES, list),
        (TEST_FILTER, fitting.unwrap_or_else(|| value_of(TEST_FILTER, &first.args).to_owned())),
        (TEST_CATEGORY, value_of(TEST_CATEGORY, &first.args).to_owned()),
    ]);
    ModePlan { run: Run::Some, game_ci_args: game_ci(&args), args, ..ModePlan::default() }
}

/// The value that follows `flag` in `args`. Empty if there is none.
pub fn value_of<'a>(flag: &str, args: &'a [String]) -> &'a str {
    args.chunks_exact(2).find(|pair| pair[0] == flag).map_or("", |pair| &pair[1])
}

/// Flags with their values. One with an empty value is left out.
pub fn to_args(values: impl IntoIterator<Item = (&'static str, String)>) -> Vec<String> {
    let given = values.into_iter().filter(|(_, value)| !value.is_empty());
    given.flat_map(|(flag, value)| [flag.to_owned(), value]).collect()
}

/// `args` as one string for game-ci's `customParameters`, or nothing if it could not pass them.
pub fn game_ci(args: &[String]) -> String {
    if args.iter().all(|arg| survives_game_ci(arg)) { args.join(" ") } else { String::new() }
}

/// game-ci's script expands its parameters without quotes, so a space would split one, and a
/// wildcard or a `$NAME` would be replaced.
fn survives_game_ci(arg: &str) -> bool {
    let is_variable =
        |after_dollar: &str| !after_dollar.is_empty() && !after_dollar.starts_with(['|', ';']);
    !arg.contains(|c: char| c.is_whitespace() || c.is_control() || "\"'`*?[".contains(c))
        && !arg.split('$').skip(1).any(is_variable)
}

pub fn is_writable(assembly: &str) -> bool {
    !assembly.contains(';') && !assembly.starts_with(['!', '-'])
}

fn assembly_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut list: String = names.into_iter().map(|name| format!("{};", name.as_ref())).collect();
    list.push_str(NO_EXPLICIT_TESTS);
    list
}

fn selected_tests(assemblies: &[&mut TestAssembly]) -> usize {
    let fixtures = assemblies.iter().flat_map(|assembly| &assembly.fixtures);
    fixtures.filter(|fixture| fixture.selected).map(|fixture| fixture.tests).sum()
}

fn select_whole(assembly: &mut TestAssembly) {
    assembly.selected = Run::All;
    for fixture in &mut assembly.fixtures {
        fixture.selected = true;
    }
}

#[cfg(test)]
pub(super) mod tests;
