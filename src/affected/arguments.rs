//! Unity's `-assemblyNames` and `-testFilter`.
//!
//! The Test Framework splits `-testFilter` on `;` and takes each part as a .NET regular expression.
//! A test runs if one matches its full name or that of a suite above it, and `-assemblyNames` agrees.
//! The patterns hold no space, quote or wildcard, because game-ci expands them unquoted.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fixture, ModePlan, Run, TestAssembly};

/// `cmd.exe` takes 8,191 characters, and the rest of Unity's command line needs room.
pub const MAX_ARGUMENT_CHARS: usize = 6000;

/// The filter for what is marked as selected in `assemblies`, which are all of one mode's.
/// Where that is too long or cannot be written it widens, marks what it added, and says so in `notes`.
pub fn for_mode(assemblies: &mut [&mut TestAssembly], notes: &mut Vec<String>) -> ModePlan {
    let names: Vec<String> = (assemblies.iter())
        .filter(|assembly| assembly.selected != Run::None)
        .map(|assembly| assembly.name.clone())
        .collect();
    let Some(mode) = assemblies.first().map(|assembly| assembly.mode) else {
        return ModePlan::default();
    };
    if names.is_empty() {
        return ModePlan::default();
    }
    let list = names.join(";");
    let unwritable = |name: &&String| name.contains(';') || name.starts_with(['!', '-']);
    let obstacle = match names.iter().find(unwritable) {
        Some(name) => Some(format!("Unity cannot filter by the name `{name}`")),
        None => (list.len() > MAX_ARGUMENT_CHARS)
            .then(|| "the list of assemblies is too long for a command line".to_owned()),
    };
    if let Some(obstacle) = obstacle {
        notes.push(format!("{obstacle}, so all {mode} tests run"));
        assemblies.iter_mut().for_each(|it| select_whole(it));
        return ModePlan {
            run: Run::All,
            assemblies: assemblies.iter().map(|it| it.name.clone()).collect(),
            ..ModePlan::default()
        };
    }
    let (filter, widened) = fit_filter(assemblies, MAX_ARGUMENT_CHARS - list.len());
    if let Some(unit) = widened {
        notes.push(format!(
            "the {mode} fixture filter is too long for a command line, so it was widened to {unit}"
        ));
    }
    let mut args = vec!["-assemblyNames".to_owned(), list];
    let mut fixtures = BTreeSet::new();
    if let Some(filter) = filter {
        args.extend(["-testFilter".to_owned(), filter]);
        fixtures.extend(selected(assemblies).map(|fixture| fixture.name.clone()));
    }
    if let Some(name) = names.iter().find(|name| !survives_game_ci(name)) {
        notes.push(format!(
            "game-ci cannot pass the name `{name}`, so the `{}-args` output has no filter and runs every {mode} test; rename the assembly to avoid that",
            mode.key()
        ));
    }
    ModePlan {
        run: Run::Some,
        assemblies: names,
        fixtures: fixtures.into_iter().collect(),
        game_ci_args: game_ci(&args),
        args,
    }
}

/// `args` as one string, or nothing if game-ci would split or expand one of them.
pub fn game_ci(args: &[String]) -> String {
    if args.iter().all(|arg| survives_game_ci(arg)) { args.join(" ") } else { String::new() }
}

fn survives_game_ci(arg: &str) -> bool {
    let expands = |rest: &str| !rest.is_empty() && !rest.starts_with(['|', ';']);
    !arg.contains(|c: char| c.is_whitespace() || c.is_control() || "\"'`*?[".contains(c))
        && !arg.split('$').skip(1).any(expands)
}

/// Parts of `-testFilter` that match exactly `fixtures`. With `!` before each, they exclude them.
pub fn fixture_patterns<'a>(fixtures: impl IntoIterator<Item = &'a Fixture>) -> Vec<String> {
    let mut groups: BTreeMap<(&str, bool), BTreeSet<String>> = BTreeMap::new();
    for fixture in fixtures {
        let (namespace, name) = split(&fixture.name);
        let group = groups.entry((namespace, fixture.explicit)).or_default();
        group.insert(escape(name));
    }
    let pattern = |((namespace, explicit), names): ((&str, bool), BTreeSet<String>)| {
        // A filter that matches an [Explicit] method's own name runs it, so those match by suite only.
        let end = if explicit { r"$|\(|<" } else { r"$|\.|\(|<" };
        let names: Vec<String> = names.into_iter().collect();
        format!("^{}({})({end})", escape(namespace), names.join("|"))
    };
    groups.into_iter().map(pattern).collect()
}

/// The part of `-testFilter` that matches an assembly's own suite, which is named after its file.
pub fn assembly_pattern(name: &str) -> String {
    format!(r"(^|/|\x5c){}\.dll$", escape(name))
}

/// The namespace with its last dot, and the class.
fn split(fixture: &str) -> (&str, &str) {
    fixture.split_at(fixture.rfind('.').map_or(0, |dot| dot + 1))
}

fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for unit in name.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(c) if c.is_ascii_alphanumeric() || c == '_' || c == '-' => escaped.push(c),
            Ok(c @ ('.' | '+')) => escaped.extend(['\\', c]),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}

fn selected<'a>(assemblies: &'a [&mut TestAssembly]) -> impl Iterator<Item = &'a Fixture> {
    let fixtures = assemblies.iter().flat_map(|assembly| &assembly.fixtures);
    fixtures.filter(|fixture| fixture.selected)
}

fn select_whole(assembly: &mut TestAssembly) {
    assembly.selected = Run::All;
    for fixture in &mut assembly.fixtures {
        fixture.selected = true;
    }
}

/// The `-testFilter` value, if one is needed and fits, and what it had to be widened to.
fn fit_filter(
    assemblies: &mut [&mut TestAssembly],
    room: usize,
) -> (Option<String>, Option<&'static str>) {
    if assemblies.iter().all(|it| it.selected != Run::Some) {
        return (None, None);
    }
    let mut namespaces: BTreeSet<String> = BTreeSet::new();
    let mut candidates = namespaces_by_cost(assemblies);
    let mut step = 1;
    loop {
        let covered = |fixture: &Fixture| {
            let mut ends = fixture.name.match_indices('.');
            ends.any(|(dot, _)| namespaces.contains(&fixture.name[..=dot]))
        };
        let whole = assemblies.iter().filter(|it| it.selected == Run::All);
        let mut parts: Vec<String> = whole.map(|it| assembly_pattern(&it.name)).collect();
        parts.extend(namespaces.iter().map(|name| format!("^{}", escape(name))));
        parts.extend(fixture_patterns(selected(assemblies).filter(|fixture| !covered(fixture))));
        let filter = parts.join(";");
        if filter.len() <= room {
            let mut widened = None;
            for assembly in assemblies.iter_mut().filter(|it| it.selected != Run::None) {
                for fixture in assembly.fixtures.iter_mut().filter(|it| !it.selected) {
                    fixture.selected = covered(fixture);
                    widened = widened.or(fixture.selected.then_some("namespaces"));
                }
            }
            return (Some(filter), widened);
        }
        if candidates.is_empty() {
            let partial = assemblies.iter_mut().filter(|it| it.selected == Run::Some);
            partial.for_each(|assembly| select_whole(assembly));
            return (None, Some("assemblies"));
        }
        // Growing steps keep the number of rounds small.
        namespaces.extend(candidates.drain(..step.min(candidates.len())));
        step += step / 4 + 1;
    }
}

/// The namespaces of the selected fixtures, first those that add the fewest tests per fixture named.
fn namespaces_by_cost(assemblies: &[&mut TestAssembly]) -> Vec<String> {
    let running = assemblies.iter().filter(|it| it.selected != Run::None);
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for fixture in running.flat_map(|assembly| &assembly.fixtures) {
        for (dot, _) in fixture.name.match_indices('.') {
            let (named, added) = counts.entry(&fixture.name[..=dot]).or_default();
            if fixture.selected {
                *named += 1;
            } else {
                *added += fixture.tests;
            }
        }
    }
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, it)| it.0 > 1).collect();
    counts.sort_by(|(_, a), (_, b)| (a.1 * b.0).cmp(&(b.1 * a.0)).then(b.0.cmp(&a.0)));
    counts.into_iter().map(|(it, _)| it.to_owned()).collect()
}
