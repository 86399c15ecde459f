//! The times that Unity has to start for a plan on one machine.

use super::{Mode, ModePlan, Plan, Run, arguments};

#[derive(Clone, Debug)]
pub struct Launch {
    pub mode: Mode,
    pub filter: ModePlan,
}

impl Plan {
    /// Stands in when selection itself failed. It tells later steps to run everything.
    pub fn unknown() -> Self {
        let mut plan = Self { compile: true, ..Self::default() };
        plan.select_everything();
        plan
    }

    pub fn is_unknown(&self) -> bool {
        self.version == 0
    }

    /// One launch per selected mode, or else one just to compile.
    pub fn launches(&self) -> Vec<Launch> {
        let selected = Mode::BOTH.into_iter().filter(|&mode| self.modes.get(mode).run != Run::None);
        let launch = |mode| Launch { mode, filter: self.modes.get(mode).clone() };
        selected.map(launch).chain(self.compile_launch()).collect()
    }

    /// When code changed but no test is selected. No filter can say "nothing" and be told from a
    /// mistake, so it runs the smallest EditMode assembly.
    pub fn compile_launch(&self) -> Option<Launch> {
        if !self.compile || self.runs_tests() {
            return None;
        }
        let candidates = self.test_assemblies.iter().filter(|it| it.mode == Mode::EditMode);
        let smallest = candidates
            .min_by_key(|it| it.fixtures.iter().map(|fixture| fixture.tests).sum::<usize>());
        let filter = match smallest.cloned() {
            Some(mut assembly) => {
                assembly.selected = Run::All;
                arguments::for_mode(&mut [&mut assembly], &mut Vec::new())
            }
            None => ModePlan { run: Run::All, ..ModePlan::default() },
        };
        Some(Launch { mode: Mode::EditMode, filter })
    }
}
