use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;
use crate::affected::arguments::tests::{assembly, runner};
use crate::affected::{Mode, Run, TestAssembly, arguments};

fn plan(mut assemblies: Vec<TestAssembly>, everything: bool) -> Plan {
    let mut plan = Plan::default();
    for mode in Mode::BOTH {
        let mut of_mode: Vec<_> = assemblies.iter_mut().filter(|it| it.mode == mode).collect();
        *plan.modes.get_mut(mode) = arguments::for_mode(&mut of_mode, &mut Vec::new());
    }
    plan.test_assemblies = assemblies;
    if everything {
        plan.select_everything();
    }
    plan
}

#[test]
fn every_selected_test_is_in_exactly_one_shard() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    let mut split_by_fixture = 0;
    for round in 0..120 {
        let mut durations = Durations::default();
        let mut assemblies = Vec::new();
        for index in 0..=below(4) {
            let count = if round % 40 == 0 { 400 } else { 1 + below(8) };
            // Now and then two assemblies use the same names.
            let namespace = if below(6) == 0 { 0 } else { index };
            let mut names: Vec<String> =
                (0..count).map(|n| format!("Game{namespace}.Fixture{n}OfManyLetters")).collect();
            // Or a class in no namespace is named like the start of its assembly.
            if below(6) == 0 {
                names = (0..count).map(|n| format!("Global{index}x{n}")).collect();
                names[0] = format!("Game{index}");
            }
            names.iter().for_each(|name| durations.add_fixture(name, below(600) as f64));
            let mut assembly =
                assembly(&format!("Game{index}.Tests"), Mode::BOTH[below(2)], &names);
            if below(3) == 0 {
                assembly.selected = Run::Some;
                assembly.fixtures.iter_mut().skip(1).for_each(|it| it.selected = below(2) == 0);
            }
            assemblies.push(assembly);
        }
        let plan = plan(assemblies, below(2) == 0);
        let limit = 2 + below(5);
        let shards = split(
            &plan,
            &durations,
            [Granularity::Assembly, Granularity::Fixture, Granularity::Fixture][below(3)],
            limit,
        );
        assert!(shards.len() <= limit);
        assert!(
            shards
                .iter()
                .all(|shard| shard.args.concat().len() <= arguments::MAX_ARGUMENT_CHARS + 30)
        );
        split_by_fixture += usize::from(
            shards.iter().any(|shard| shard.args.iter().any(|arg| arg.starts_with("!^"))),
        );
        let runners: Vec<_> =
            shards.iter().map(|shard| (shard.mode, runner(&shard.args))).collect();
        let runs = |mode, assembly: &str, fixture: &str| {
            runners.iter().filter(|(own, runs)| *own == mode && runs(assembly, fixture)).count()
        };
        for assembly in &plan.test_assemblies {
            for fixture in assembly.fixtures.iter().filter(|it| it.selected) {
                assert_eq!(
                    runs(assembly.mode, &assembly.name, &fixture.name),
                    1,
                    "{} in {shards:#?}",
                    fixture.name
                );
            }
        }
        for mode in Mode::BOTH {
            assert_eq!(runs(mode, "Registry.Tests", "Registry.Fixture"), usize::from(plan.run_all));
        }
    }
    assert!(split_by_fixture > 10);
}

/// By trying every assignment in which a shard has one mode.
fn best_possible(
    work: &[(Mode, f64)],
    shards: &mut Vec<(Mode, f64)>,
    limit: usize,
    best: &mut f64,
) {
    let slowest = shards.iter().map(|shard| shard.1).fold(0.0, f64::max);
    let Some((&(mode, seconds), rest)) = work.split_first().filter(|_| slowest < *best) else {
        *best = best.min(slowest);
        return;
    };
    for index in 0..shards.len() {
        if shards[index].0 == mode {
            shards[index].1 += seconds;
            best_possible(rest, shards, limit, best);
            shards[index].1 -= seconds;
        }
    }
    if shards.len() < limit {
        shards.push((mode, seconds));
        best_possible(rest, shards, limit, best);
        shards.pop();
    }
}

#[test]
fn the_slowest_shard_is_within_a_tenth_of_the_best_possible() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    let mut below = |limit: u64| random.next_u64() % limit;
    let mut worst = 1.0_f64;
    for _ in 0..400 {
        let (least, spread) = [(1, 60), (1, 3000), (1000, 1000)][below(3) as usize];
        let work: Vec<(Mode, f64)> = (0..3 + below(8))
            .map(|_| (Mode::BOTH[usize::from(below(4) == 0)], (least + below(spread)) as f64))
            .collect();
        let mut durations = Durations::default();
        let named = |(index, &(mode, seconds)): (usize, &(Mode, f64))| {
            durations.add_fixture(&format!("F{index}"), seconds);
            assembly(&index.to_string(), mode, &[format!("F{index}")])
        };
        let plan = plan(work.iter().enumerate().map(named).collect(), false);
        let (limit, mut best) = (2 + below(4) as usize, f64::INFINITY);
        best_possible(&work, &mut Vec::new(), limit, &mut best);
        let seconds = |shard: &Shard| {
            shard.assemblies.iter().map(|name| work[name.parse::<usize>().unwrap()].1).sum::<f64>()
        };
        let slowest = split(&plan, &durations, Granularity::Assembly, limit)
            .iter()
            .map(seconds)
            .fold(0.0, f64::max);
        worst = worst.max((durations.startup() + slowest) / (durations.startup() + best));
    }
    println!("worst ratio to the best possible: {worst:.3}");
    assert!(worst <= 1.1, "{worst}");
}

#[test]
fn quick_tests_do_not_pay_for_more_start_ups() {
    let names: Vec<String> = (0..8).map(|n| format!("Game.F{n}")).collect();
    let plan = plan(vec![assembly("Game.Tests", Mode::EditMode, &names)], false);
    let count = |seconds: f64| {
        let mut durations = Durations::default();
        names.iter().for_each(|name| durations.add_fixture(name, seconds));
        split(&plan, &durations, Granularity::Fixture, 4).len()
    };
    assert_eq!((count(1.0), count(300.0)), (1, 4));
}
