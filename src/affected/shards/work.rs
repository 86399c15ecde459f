//! One mode's tests as units that a shard can take, and the filters that run them.

use std::collections::{BTreeSet, HashMap};

use super::pack::{self, Bin, Item};
use crate::affected::launch::Launch;
use crate::affected::{Fixture, ModePlan, Plan, Run, Shard, TestAssembly, arguments};

/// How finely a mode is cut. When all of it runs, its first shard is "the rest": it names what
/// the others take, and so also runs the tests that are not in the repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Fixtures,
    /// The rest takes whole assemblies only, so that it need not name fixtures.
    FixturesBesideRest,
    Assemblies,
    Whole,
}

#[derive(Clone, Copy)]
struct Unit<'a> {
    assembly: &'a TestAssembly,
    /// `None` for all that is selected in the assembly.
    fixture: Option<&'a Fixture>,
}

pub struct Work<'a> {
    launch: &'a Launch,
    cut: Cut,
    units: Vec<Unit<'a>>,
    items: Vec<Item>,
}

impl<'a> Work<'a> {
    pub fn new(
        plan: &'a Plan,
        launch: &'a Launch,
        cut: Cut,
        seconds: &impl Fn(&Fixture) -> f64,
    ) -> Self {
        let selected = plan
            .test_assemblies
            .iter()
            .filter(|it| it.mode == launch.mode && it.selected != Run::None);
        let assemblies: Vec<&TestAssembly> = selected.collect();
        let tangled = tangled(&assemblies);
        let by_fixture = matches!(cut, Cut::Fixtures | Cut::FixturesBesideRest);
        let keeps_rest_whole = cut == Cut::FixturesBesideRest && launch.filter.run == Run::All;
        let (mut units, mut items) = (Vec::new(), Vec::new());
        for assembly in assemblies {
            let fixtures = assembly.fixtures.iter().filter(|fixture| fixture.selected);
            let is_listed = assembly.divisible || assembly.selected == Run::Some;
            if by_fixture
                && is_listed
                && !tangled.contains(assembly.name.as_str())
                && fixtures.clone().count() > 1
            {
                units.extend(
                    fixtures.clone().map(|fixture| Unit { assembly, fixture: Some(fixture) }),
                );
                items.extend(fixtures.map(|fixture| Item {
                    weight: seconds(fixture),
                    fits_first: !keeps_rest_whole,
                }));
            } else {
                units.push(Unit { assembly, fixture: None });
                items.push(Item { weight: fixtures.map(seconds).sum(), fits_first: true });
            }
        }
        Self { launch, cut, units, items }
    }

    /// The most shards that can be of use.
    pub fn units(&self) -> usize {
        if self.cut == Cut::Whole { 1 } else { self.units.len() }
    }

    /// The seconds of tests in the slowest of `count` shards.
    pub fn slowest(&self, count: usize) -> f64 {
        pack::heaviest(&pack::pack(&self.items, count))
    }

    /// What no split into `count` shards can beat.
    pub fn floor(&self, count: usize) -> f64 {
        let weights = self.items.iter().map(|item| item.weight);
        weights.clone().fold(weights.sum::<f64>() / count as f64, f64::max)
    }

    /// `None` when a filter would be too long, or could not be exact.
    pub fn shards(&self, count: usize) -> Option<Vec<Shard>> {
        if count <= 1 {
            return Some(vec![self.shard(self.launch.filter.clone())]);
        }
        let bins = pack::pack(&self.items, count);
        let units = |bins: &[Bin]| -> Vec<Unit<'a>> {
            let positions: BTreeSet<usize> =
                bins.iter().flat_map(|bin| bin.items.iter().copied()).collect();
            positions.into_iter().map(|position| self.units[position]).collect()
        };
        let has_rest = self.launch.filter.run == Run::All;
        let (rest, named) = bins.split_at(usize::from(has_rest));
        let rest = has_rest.then(|| all_but(&units(rest), &units(named)));
        let named =
            named.chunks(1).map(units).filter(|units| !units.is_empty()).map(|units| only(&units));
        rest.into_iter().chain(named).map(|filter| Some(self.shard(filter?))).collect()
    }

    fn shard(&self, filter: ModePlan) -> Shard {
        let ModePlan { assemblies, fixtures, args, game_ci_args, .. } = filter;
        Shard { mode: self.launch.mode, assemblies, fixtures, args, game_ci_args }
    }
}

/// Assemblies with a fixture whose name is also a fixture or a namespace of another. A filter cannot
/// tell those apart, so they stay whole.
fn tangled<'a>(assemblies: &[&'a TestAssembly]) -> BTreeSet<&'a str> {
    let fixtures = || {
        assemblies.iter().flat_map(|it| {
            it.fixtures.iter().map(|fixture| (fixture.name.as_str(), it.name.as_str()))
        })
    };
    let owners: HashMap<&str, &str> = fixtures().collect();
    let mut tangled = BTreeSet::new();
    for (name, assembly) in fixtures() {
        let prefixes = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]);
        for other in
            prefixes.filter_map(|prefix| owners.get(prefix)).filter(|other| **other != assembly)
        {
            tangled.extend([assembly, *other]);
        }
    }
    tangled
}

fn only(units: &[Unit<'_>]) -> Option<ModePlan> {
    let mut assemblies: Vec<TestAssembly> = Vec::new();
    for share in units.chunk_by(|a, b| a.assembly.name == b.assembly.name) {
        let mut assembly = share[0].assembly.clone();
        let taken: BTreeSet<&str> =
            share.iter().filter_map(|unit| Some(unit.fixture?.name.as_str())).collect();
        if !taken.is_empty() && taken.len() < assembly.fixtures.len() {
            assembly.selected = Run::Some;
            assembly
                .fixtures
                .iter_mut()
                .for_each(|it| it.selected = taken.contains(it.name.as_str()));
        }
        assemblies.push(assembly);
    }
    let wanted = assemblies.clone();
    let filter =
        arguments::for_mode(&mut assemblies.iter_mut().collect::<Vec<_>>(), &mut Vec::new());
    // A filter that had to be widened would run the tests of other shards.
    let is_shared = units.iter().any(|unit| unit.fixture.is_some());
    (filter.run == Run::Some && (assemblies == wanted || !is_shared)).then_some(filter)
}

fn all_but(own: &[Unit<'_>], others: &[Unit<'_>]) -> Option<ModePlan> {
    let names = |units: &[Unit<'_>]| -> BTreeSet<String> {
        units.iter().map(|unit| unit.assembly.name.clone()).collect()
    };
    let kept = names(own);
    let excluded = |parts: Vec<String>| {
        parts.iter().map(|part| format!("!{part}")).collect::<Vec<_>>().join(";")
    };
    let shared = others.iter().filter(|unit| kept.contains(&unit.assembly.name));
    let filters = [
        ("-assemblyNames", excluded(names(others).difference(&kept).cloned().collect())),
        (
            "-testFilter",
            excluded(arguments::fixture_patterns(shared.filter_map(|unit| unit.fixture))),
        ),
    ];
    let filters = filters.into_iter().filter(|(_, value)| !value.is_empty());
    let args: Vec<String> = filters.flat_map(|(flag, value)| [flag.to_owned(), value]).collect();
    let fixtures: BTreeSet<String> =
        own.iter().filter_map(|unit| Some(unit.fixture?.name.clone())).collect();
    (args.iter().map(String::len).sum::<usize>() <= arguments::MAX_ARGUMENT_CHARS).then(|| {
        ModePlan {
            run: Run::Some,
            assemblies: kept.into_iter().collect(),
            fixtures: fixtures.into_iter().collect(),
            game_ci_args: arguments::game_ci(&args),
            args,
        }
    })
}
