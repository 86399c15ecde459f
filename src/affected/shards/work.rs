//! One mode's tests as units that a shard can take, and the filters that run them.
//!
//! When all of a mode runs, it may have tests that are not in the repository, which no filter can
//! name. Its first shard is then the "catch-all" shard: it excludes what the other shards take, and
//! so runs those tests too.

use std::collections::{BTreeSet, HashMap};

use super::pack::{self, Bin, Item};
use crate::affected::arguments::{self, ASSEMBLY_NAMES, TEST_FILTER};
use crate::affected::launch::Launch;
use crate::affected::suite::LeftOut;
use crate::affected::{Fixture, ModePlan, Plan, Run, Shard, TestAssembly};
use crate::config::Granularity;

/// What is handed to a shard as one piece. Smaller units balance better, and need longer filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitSize {
    Fixture,
    /// Fixtures, but the catch-all shard takes whole assemblies only. It then need not list the
    /// fixtures of the other shards.
    FixtureOutsideCatchAll,
    Assembly,
    WholeMode,
}

impl UnitSize {
    pub fn finest(granularity: Granularity) -> Self {
        match granularity {
            Granularity::Fixture => Self::Fixture,
            Granularity::Assembly => Self::Assembly,
        }
    }

    pub fn larger(self) -> Self {
        match self {
            Self::Fixture => Self::FixtureOutsideCatchAll,
            Self::FixtureOutsideCatchAll => Self::Assembly,
            Self::Assembly | Self::WholeMode => Self::WholeMode,
        }
    }
}

#[derive(Clone, Copy)]
struct Unit<'a> {
    assembly: &'a TestAssembly,
    /// `None` for all that is selected in the assembly.
    fixture: Option<&'a Fixture>,
}

pub struct ModeWork<'a> {
    launch: &'a Launch,
    left_out: &'a LeftOut,
    unit_size: UnitSize,
    units: Vec<Unit<'a>>,
    /// The duration of each unit, at the same position.
    items: Vec<Item>,
}

impl<'a> ModeWork<'a> {
    pub fn new(
        plan: &'a Plan,
        launch: &'a Launch,
        unit_size: UnitSize,
        seconds: &impl Fn(&Fixture) -> f64,
    ) -> Self {
        let of_mode = plan.test_assemblies.iter().filter(|it| it.mode == launch.mode);
        let assemblies: Vec<&TestAssembly> =
            of_mode.filter(|it| it.selected != Run::None).collect();
        let with_name_clashes = assemblies_with_name_clashes(&assemblies);
        let left_out = &plan.left_out;
        let mut work = Self { launch, left_out, unit_size, units: Vec::new(), items: Vec::new() };
        for assembly in assemblies {
            let fixtures: Vec<&Fixture> =
                assembly.fixtures.iter().filter(|it| it.selected).collect();
            let are_all_known = assembly.divisible || assembly.selected == Run::Some;
            let can_split = are_all_known && !with_name_clashes.contains(assembly.name.as_str());
            if can_split && fixtures.len() > 1 && work.takes_fixtures() {
                for fixture in fixtures {
                    work.add(Unit { assembly, fixture: Some(fixture) }, seconds(fixture));
                }
            } else {
                work.add(Unit { assembly, fixture: None }, fixtures.into_iter().map(seconds).sum());
            }
        }
        work
    }

    fn takes_fixtures(&self) -> bool {
        matches!(self.unit_size, UnitSize::Fixture | UnitSize::FixtureOutsideCatchAll)
    }

    fn has_catch_all(&self) -> bool {
        self.launch.filter.run == Run::All
    }

    fn add(&mut self, unit: Unit<'a>, seconds: f64) {
        let avoids_catch_all = unit.fixture.is_some()
            && self.unit_size == UnitSize::FixtureOutsideCatchAll
            && self.has_catch_all();
        self.units.push(unit);
        self.items.push(Item { weight: seconds, fits_first: !avoids_catch_all });
    }

    pub fn most_useful_shards(&self) -> usize {
        if self.unit_size == UnitSize::WholeMode { 1 } else { self.units.len() }
    }

    /// The seconds of tests in the slowest of `count` shards.
    pub fn slowest_shard(&self, count: usize) -> f64 {
        pack::heaviest(&pack::pack(&self.items, count))
    }

    /// No split into `count` shards is faster than an even share, or than the longest unit.
    pub fn lower_bound(&self, count: usize) -> f64 {
        let weights = self.items.iter().map(|item| item.weight);
        weights.clone().fold(weights.sum::<f64>() / count as f64, f64::max)
    }

    /// `None` when a filter would be too long, or would run another shard's tests too.
    pub fn shards(&self, count: usize) -> Option<Vec<Shard>> {
        if count <= 1 {
            return Some(vec![self.shard(self.launch.filter.clone())]);
        }
        let bins = pack::pack(&self.items, count);
        let (catch_all, others) = bins.split_at(usize::from(self.has_catch_all()));
        let mut filters = Vec::new();
        if self.has_catch_all() {
            filters.push(filter_for_all_but(&self.units_in(others), &self.units_in(catch_all))?);
        }
        for bin in others.chunks(1).filter(|bin| !bin[0].items.is_empty()) {
            filters.push(filter_for_only(&self.units_in(bin))?);
        }
        Some(filters.into_iter().map(|filter| self.shard(filter)).collect())
    }

    /// In the plan's order, so that the units of one assembly are next to each other.
    fn units_in(&self, bins: &[Bin]) -> Vec<Unit<'a>> {
        let positions: BTreeSet<usize> =
            bins.iter().flat_map(|bin| bin.items.iter().copied()).collect();
        positions.into_iter().map(|position| self.units[position]).collect()
    }

    fn shard(&self, filter: ModePlan) -> Shard {
        let ModePlan { assemblies, fixtures, args, game_ci_args, .. } =
            self.left_out.restrict(filter);
        Shard { mode: self.launch.mode, assemblies, fixtures, args, game_ci_args }
    }
}

/// The assemblies in which a fixture has the name of a fixture or a namespace of another assembly.
/// `-testFilter` cannot tell those apart, so such an assembly is never split.
fn assemblies_with_name_clashes<'a>(assemblies: &[&'a TestAssembly]) -> BTreeSet<&'a str> {
    let mut fixtures: Vec<(&str, &str)> = Vec::new();
    for assembly in assemblies {
        fixtures
            .extend(assembly.fixtures.iter().map(|it| (it.name.as_str(), assembly.name.as_str())));
    }
    let assembly_of: HashMap<&str, &str> = fixtures.iter().copied().collect();
    let mut clashing = BTreeSet::new();
    for (name, assembly) in fixtures {
        let suites = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]);
        for &other in suites.filter_map(|suite| assembly_of.get(suite)) {
            if other != assembly {
                clashing.extend([assembly, other]);
            }
        }
    }
    clashing
}

fn filter_for_only(units: &[Unit<'_>]) -> Option<ModePlan> {
    let mut assemblies: Vec<TestAssembly> = Vec::new();
    for share in units.chunk_by(|a, b| a.assembly.name == b.assembly.name) {
        let mut assembly = share[0].assembly.clone();
        let taken: BTreeSet<&str> = fixture_names(share).collect();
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
    // A filter that had to be widened is fine only if no other shard has a part of these assemblies.
    let is_exact_enough = assemblies == wanted || fixture_names(units).next().is_none();
    (filter.run == Run::Some && is_exact_enough).then_some(filter)
}

/// The catch-all shard's filter. It excludes the units of the other shards.
fn filter_for_all_but(others: &[Unit<'_>], own: &[Unit<'_>]) -> Option<ModePlan> {
    let own_assemblies: BTreeSet<&str> =
        own.iter().map(|unit| unit.assembly.name.as_str()).collect();
    let (in_shared, elsewhere): (Vec<Unit<'_>>, Vec<Unit<'_>>) =
        others.iter().partition(|unit| own_assemblies.contains(unit.assembly.name.as_str()));
    let other_assemblies: BTreeSet<String> =
        elsewhere.iter().map(|it| it.assembly.name.clone()).collect();
    let args = arguments::to_args([
        (ASSEMBLY_NAMES, exclusions(other_assemblies)),
        (TEST_FILTER, exclusions(arguments::fixture_patterns(fixture_names(&in_shared)))),
    ]);
    let fixtures: BTreeSet<String> = fixture_names(own).map(str::to_owned).collect();
    (args.concat().len() <= arguments::MAX_ARGUMENT_CHARS).then(|| ModePlan {
        run: Run::Some,
        assemblies: own_assemblies.into_iter().map(str::to_owned).collect(),
        fixtures: fixtures.into_iter().collect(),
        game_ci_args: arguments::game_ci(&args),
        args,
    })
}

fn fixture_names<'a>(units: &'a [Unit<'_>]) -> impl Iterator<Item = &'a str> {
    units.iter().filter_map(|unit| Some(unit.fixture?.name.as_str()))
}

fn exclusions(entries: impl IntoIterator<Item = String>) -> String {
    entries.into_iter().map(|entry| format!("!{entry}")).collect::<Vec<_>>().join(";")
}
