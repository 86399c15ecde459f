//! The answer of selection: the `affected` document, and `plan.json`.

use serde::{Deserialize, Serialize};

use super::suite::{self, LeftOut};
pub use crate::unity::Mode;

pub const PLAN_VERSION: u32 = 1;

/// Lists of names are sorted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub version: u32,
    pub run_all: bool,
    /// The selected test assemblies.
    pub assemblies: Vec<String>,
    /// The assemblies that hold a changed script or definition.
    pub changed_assemblies: Vec<String>,
    /// The changed files that made everything run.
    pub unmapped: Vec<String>,
    pub all_tests: Vec<String>,
    pub base: Option<String>,
    pub head: Option<String>,
    /// The Unity project's or package's folder. `None` when the repository has neither.
    pub project: Option<String>,
    /// How many files changed.
    pub changed_files: usize,
    pub checks: Vec<CheckPlan>,
    /// Whether Unity has anything new to compile.
    pub compile: bool,
    /// Whether anything changed that can reach the game, unlike documentation or test code.
    pub reaches_game: bool,
    pub modes: Modes,
    /// Test methods, counted in the source.
    pub selected_tests: usize,
    pub known_tests: usize,
    pub shards: Vec<Shard>,
    pub reasons: Vec<Reason>,
    /// Why more was selected than could be traced.
    pub fallbacks: Vec<Fallback>,
    /// Dependencies that may exist and cannot be seen.
    pub blind_spots: Vec<BlindSpot>,
    /// Every test assembly, selected or not.
    pub test_assemblies: Vec<TestAssembly>,
    /// With `affected.audit`, what would have been selected.
    pub audit: Option<Box<Plan>>,
    pub warnings: Vec<String>,
    /// Whether a run with no filter may execute tests that `test_assemblies` does not have.
    #[serde(default)]
    pub has_outside_tests: bool,
    /// The tests that this pipeline never runs. The rest of the plan does not have them.
    #[serde(default)]
    pub left_out: LeftOut,
    #[serde(default)]
    pub impact: Impact,
}

/// What a change does that its diff does not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Impact {
    /// The enabled scenes of the build that changed, or that hold a changed asset or script at any remove.
    pub build_scenes: Vec<String>,
    /// The number of prefabs of which the same is true.
    pub prefabs: usize,
    /// Test methods, as `Namespace.Class.Method`.
    pub tests_added: Vec<String>,
    pub tests_removed: Vec<String>,
    /// Those that have `[Ignore]`, and did not at the base.
    pub tests_ignored: Vec<String>,
    pub untested: Vec<UntestedCode>,
    /// Largest first.
    pub large_files: Vec<LargeFile>,
}

/// The added or changed members of one script of the game that no test reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UntestedCode {
    pub file: String,
    /// That of the first member.
    pub line: u32,
    /// Such as `Sword.Swing`.
    pub members: Vec<String>,
}

/// A large file that the change adds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LargeFile {
    pub path: String,
    /// For a file in Git LFS, the size that its pointer states.
    pub bytes: u64,
    pub lfs: bool,
}

/// Whether a performance check's samples are expected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckPlan {
    pub name: String,
    pub run: bool,
}

/// How much of a mode or an assembly runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Run {
    #[default]
    None,
    Some,
    All,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    pub editmode: ModePlan,
    pub playmode: ModePlan,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModePlan {
    /// `All` names no test to run, and so also runs tests that are not in the repository.
    pub run: Run,
    /// With `All`, those that are known.
    pub assemblies: Vec<String>,
    /// Empty unless `args` filters by fixture.
    pub fixtures: Vec<String>,
    /// Unity's filter arguments. Empty with `None`. With `All`, only what `left_out` needs.
    pub args: Vec<String>,
    /// `args` for game-ci's `customParameters`. Empty, so that the whole mode runs, if a name cannot pass there.
    pub game_ci_args: String,
}

/// One runner's share of the work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub mode: Mode,
    pub assemblies: Vec<String>,
    pub fixtures: Vec<String>,
    pub args: Vec<String>,
    pub game_ci_args: String,
}

/// The shortest path from a changed file to a selected assembly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub assembly: String,
    /// Files and assemblies, from the changed file to `assembly`.
    pub chain: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fallback {
    /// The file that caused it, if one did.
    pub file: Option<String>,
    /// A sentence without its full stop, such as "Assets/A.dll is a plugin, so everything runs".
    pub why: String,
    /// The config line or the step that would avoid it.
    pub avoid: Option<String>,
    /// If a load hook or a setting reaches the change: the path from `file` to that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<String>,
}

/// Code that a test uses lists files, and only a run would tell which.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlindSpot {
    pub file: String,
    pub line: u32,
    /// The call, such as `Directory.GetFiles`.
    pub call: String,
    /// The entry of `affected.rules` that closes it.
    pub rule: String,
    /// True if it does not concern this change: the tests that make the call are selected anyway,
    /// or nothing changed that they are likely to read.
    #[serde(default)]
    pub standing: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestAssembly {
    pub name: String,
    pub mode: Mode,
    /// `Some` means the fixtures that are marked as selected.
    pub selected: Run,
    /// Whether a run of what is selected, or of all of it when nothing is, must yield results.
    /// False when every test depends on a define, for example.
    pub has_tests: bool,
    /// False when it may hold fixtures that `fixtures` does not name, so it cannot be split.
    pub divisible: bool,
    pub fixtures: Vec<Fixture>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    /// As NUnit spells it, without type or constructor arguments: `Game.Tests.Outer+Inner`.
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Test methods, inherited ones included.
    pub tests: usize,
    pub selected: bool,
    /// Whether running it must yield results. False under `#if`, for example.
    pub has_tests: bool,
    /// Whether some of its methods are `[Explicit]`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub explicit: bool,
    /// The shortest path from a changed file to it, through members, assets and assemblies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<String>,
    /// Its test methods, inherited ones included. They are not stored with the plan.
    #[serde(skip)]
    pub methods: Vec<TestMethod>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestMethod {
    pub name: String,
    /// Its own, and those of its class, its base classes and its assembly.
    pub categories: Vec<String>,
    /// False if one could not be read, or if only some of its cases may have it.
    pub categories_known: bool,
    /// Whether it or its class has `[Explicit]`.
    pub explicit: bool,
    /// Whether it or its class has `[Ignore]`.
    pub ignored: bool,
    /// False if it may not be compiled, as under an `#if`.
    pub certain: bool,
}

impl Modes {
    pub fn get(&self, mode: Mode) -> &ModePlan {
        match mode {
            Mode::EditMode => &self.editmode,
            Mode::PlayMode => &self.playmode,
        }
    }

    pub fn get_mut(&mut self, mode: Mode) -> &mut ModePlan {
        match mode {
            Mode::EditMode => &mut self.editmode,
            Mode::PlayMode => &mut self.playmode,
        }
    }
}

impl Plan {
    /// Whether any test is selected.
    pub fn runs_tests(&self) -> bool {
        Mode::BOTH.iter().any(|&mode| self.modes.get(mode).run != Run::None)
    }

    /// What the change itself selects. With `affected.audit`, the plan runs everything instead.
    pub fn without_audit(&self) -> &Self {
        self.audit.as_deref().unwrap_or(self)
    }

    /// Whether the samples of the check `name` are expected.
    pub fn runs_check(&self, name: &str) -> bool {
        let mut checks = self.checks.iter();
        checks.any(|check| check.name == name && check.run)
    }

    /// Selects every test that the pipeline runs.
    pub fn select_everything(&mut self) {
        self.run_all = true;
        self.assemblies.clone_from(&self.all_tests);
        self.selected_tests = self.known_tests;
        for assembly in &mut self.test_assemblies {
            assembly.selected = Run::All;
            for fixture in &mut assembly.fixtures {
                fixture.selected = true;
                assembly.has_tests |= fixture.has_tests;
            }
        }
        for mode in Mode::BOTH {
            *self.modes.get_mut(mode) = suite::whole_mode(self, mode);
        }
    }
}
