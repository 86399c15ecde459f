//! How long tests take, as far as earlier runs tell.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::affected::{Fixture, Plan};

/// Assumed until a run through `tests.command` has measured it.
const STARTUP_SECONDS: f64 = 120.0;
/// Assumed until any duration is recorded. High, since whoever asks for shards has slow tests.
const TEST_SECONDS: f64 = 5.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Durations {
    /// Seconds that Unity takes besides the tests.
    startup: Option<f64>,
    /// Seconds by fixture.
    fixtures: BTreeMap<String, f64>,
}

impl Durations {
    pub fn add_fixture(&mut self, name: &str, seconds: f64) {
        let blended = blend(self.fixtures.get(name).copied(), seconds);
        self.fixtures.insert(name.to_owned(), blended);
    }

    pub fn add_startup(&mut self, seconds: f64) {
        self.startup = Some(blend(self.startup, seconds));
    }

    pub(super) fn startup(&self) -> f64 {
        self.startup.unwrap_or(STARTUP_SECONDS)
    }

    /// Seconds for a fixture. One that never ran costs what the others do per test.
    pub(super) fn estimator(&self, plan: &Plan) -> impl Fn(&Fixture) -> f64 + use<'_> {
        let fixtures = plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures);
        let measured =
            fixtures.filter_map(|fixture| Some((self.fixtures.get(&fixture.name)?, fixture.tests)));
        let (seconds, tests) =
            measured.fold((0.0, 0), |sum, (seconds, tests)| (sum.0 + seconds, sum.1 + tests));
        let per_test = if tests == 0 { TEST_SECONDS } else { seconds / tests as f64 };
        move |fixture| {
            self.fixtures.get(&fixture.name).copied().unwrap_or(per_test * fixture.tests as f64)
        }
    }
}

/// Halfway to the new value, in milliseconds: one slow run does not upset the split.
fn blend(old: Option<f64>, new: f64) -> f64 {
    (old.map_or(new, |old| old.midpoint(new)) * 1e3).round() / 1e3
}
