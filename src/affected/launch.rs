//! What a plan asks of Unity: how often it has to start, and which assemblies must give results.

use super::{Mode, ModePlan, Plan, Run, TestAssembly, arguments};

/// One start of Unity.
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

    /// The selected assemblies that are known to have tests, and so must give results.
    pub fn awaited_assemblies(&self) -> impl Iterator<Item = &TestAssembly> {
        self.test_assemblies.iter().filter(|it| it.selected != Run::None && it.has_tests)
    }

    /// One launch for each mode that has selected tests, or else one only to compile.
    pub fn launches(&self) -> Vec<Launch> {
        let selected = Mode::BOTH.into_iter().filter(|&mode| self.modes.get(mode).run != Run::None);
        let launch = |mode| Launch { mode, filter: self.modes.get(mode).clone() };
        selected.map(launch).chain(self.compile_launch()).collect()
    }

    /// The launch for a change of code that selects no test. The scripts still have to compile.
    ///
    /// A filter that matches nothing would look the same as a mistaken one, so Unity runs the
    /// smallest assembly. It does so in EditMode, unless the pipeline leaves that mode out.
    pub fn compile_launch(&self) -> Option<Launch> {
        if !self.compile || self.runs_tests() {
            return None;
        }
        let size = |it: &TestAssembly| -> usize { it.fixtures.iter().map(|it| it.tests).sum() };
        let runs_editmode = !self.left_out.modes.contains(&Mode::EditMode);
        let mode = if runs_editmode { Mode::EditMode } else { Mode::PlayMode };
        let of_mode = self.test_assemblies.iter().filter(|it| it.mode == mode);
        let filter = match of_mode.min_by_key(|it| size(it)).cloned() {
            Some(mut assembly) => {
                assembly.selected = Run::All;
                arguments::for_mode(&mut [&mut assembly], &mut Vec::new())
            }
            None => ModePlan { run: Run::All, ..ModePlan::default() },
        };
        Some(Launch { mode, filter: self.left_out.restrict(filter) })
    }
}
