//! How long tests take, by the runs of the default branch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::affected::{Fixture, Mode, Plan};

/// The seconds that a start of Unity is assumed to take, until `tests.command` has measured one.
const STARTUP_SECONDS: f64 = 120.0;
/// The seconds that a test is assumed to take, until any duration is recorded. The value is high,
/// because a team that asks for shards has slow tests.
const TEST_SECONDS: f64 = 5.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Durations {
    /// The seconds that one start of Unity takes besides its tests.
    startup: Option<f64>,
    /// Seconds, by the fixture's full name.
    fixtures: BTreeMap<String, f64>,
}

/// What a selection leaves out, compared with a full run.
#[derive(Clone, Debug, PartialEq)]
pub struct Saving {
    pub seconds: f64,
    pub tests: usize,
    /// The starts of Unity that `seconds` includes.
    pub starts: usize,
}

impl Durations {
    pub fn add_fixture(&mut self, name: &str, seconds: f64) {
        let smoothed = smoothed(self.fixtures.get(name).copied(), seconds);
        self.fixtures.insert(name.to_owned(), smoothed);
    }

    /// Each fixture's name and seconds.
    pub fn fixtures(&self) -> impl Iterator<Item = (&str, f64)> {
        self.fixtures.iter().map(|(name, &seconds)| (name.as_str(), seconds))
    }

    pub fn add_startup(&mut self, seconds: f64) {
        self.startup = Some(smoothed(self.startup, seconds));
    }

    pub(super) fn startup(&self) -> f64 {
        self.startup.unwrap_or(STARTUP_SECONDS)
    }

    /// A function that estimates a fixture's seconds. For one that has never run, it assumes that
    /// each test takes as long as the average recorded test.
    pub(super) fn estimator(&self, plan: &Plan) -> impl Fn(&Fixture) -> f64 + use<'_> {
        let (mut seconds, mut tests) = (0.0, 0);
        for fixture in plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures) {
            if let Some(recorded) = self.fixtures.get(&fixture.name) {
                seconds += recorded;
                tests += fixture.tests;
            }
        }
        let per_test = if tests == 0 { TEST_SECONDS } else { seconds / tests as f64 };
        move |fixture| {
            self.fixtures.get(&fixture.name).copied().unwrap_or(per_test * fixture.tests as f64)
        }
    }

    /// The Unity time that `plan` saves. Only measured time counts, so a fixture that has never run
    /// adds none, and nor does a start of Unity until one has been timed. `None` if under a second.
    pub fn saving(&self, plan: &Plan) -> Option<Saving> {
        let launches = plan.launches();
        // When no test is selected, one assembly still runs to check that the scripts compile.
        // Its tests take their time, and so are not saved.
        let is_run_to_compile = |name: &String| {
            !plan.runs_tests()
                && launches.iter().any(|launch| launch.filter.assemblies.contains(name))
        };
        let assemblies = plan.test_assemblies.iter().filter(|it| !is_run_to_compile(&it.name));
        let left_out: Vec<&Fixture> =
            assemblies.flat_map(|it| &it.fixtures).filter(|it| !it.selected).collect();
        let is_spared = |mode: &Mode| {
            plan.test_assemblies.iter().any(|it| it.mode == *mode)
                && launches.iter().all(|it| it.mode != *mode)
        };
        let starts = self.startup.map_or(0, |_| Mode::BOTH.into_iter().filter(is_spared).count());
        let in_tests: f64 = left_out.iter().filter_map(|it| self.fixtures.get(&it.name)).sum();
        let seconds = in_tests + starts as f64 * self.startup();
        let tests = left_out.iter().map(|it| it.tests).sum();
        (seconds >= 1.0).then_some(Saving { seconds, tests, starts })
    }
}

/// Moves a stored duration halfway to a new one, so that one slow run does not upset the shards.
/// The result is rounded to milliseconds, to keep the stored file short.
fn smoothed(old: Option<f64>, new: f64) -> f64 {
    (old.map_or(new, |old| old.midpoint(new)) * 1e3).round() / 1e3
}
