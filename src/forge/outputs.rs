//! The values that tell later steps and jobs what to run: GitHub's step outputs, which are also
//! GitLab's dotenv variables.
//!
//! [`selection`] lists them all. `docs/github.md` describes each for users.

use serde_json::json;

use crate::affected::{Launch, Mode, ModePlan, Modes, Plan, Run, arguments};
use crate::error::{Code, Error, Result};

/// GitHub allows a job 1 MB of outputs in all, and counts two bytes for each character.
const MAX_MATRIX_BYTES: usize = 450_000;

#[derive(Clone, Debug)]
pub struct StepOutput {
    pub(super) name: &'static str,
    pub(super) value: String,
    /// GitLab's dotenv file cannot hold every value. For a test filter, these are filters to use
    /// instead. Each runs more tests than the one before it, so no selected test is lost.
    pub(super) fallbacks: Vec<String>,
}

impl StepOutput {
    pub fn new(name: &'static str, value: impl ToString) -> Self {
        Self { name, value: value.to_string(), fallbacks: Vec::new() }
    }

    pub(super) fn with_fallback(mut self, fallback: impl Into<String>) -> Self {
        self.fallbacks.push(fallback.into());
        self
    }
}

/// One start of Unity for each of the plan's shards, or else for each needed mode.
pub fn launches(plan: &Plan) -> Vec<Launch> {
    if plan.shards.is_empty() {
        return plan.launches();
    }
    let launches = plan.shards.iter().map(|shard| Launch {
        mode: shard.mode,
        filter: ModePlan {
            run: Run::Some,
            args: shard.args.clone(),
            game_ci_args: shard.game_ci_args.clone(),
            ..ModePlan::default()
        },
    });
    launches.collect()
}

/// The outputs for `plan`. In one of GitLab's parallel jobs, `node` is the job's number and the
/// number of jobs, and the outputs describe only that job's shards.
pub fn selection(plan: &Plan, node: Option<(usize, usize)>) -> Result<Vec<StepOutput>> {
    let launches = launches(plan);
    let modes = match node {
        Some(node) if plan.runs_tests() && !plan.shards.is_empty() => {
            share_of_job(&launches, node)?
        }
        _ => plan.modes.clone(),
    };
    let runs = |mode| modes.get(mode).run != Run::None;
    let compile_launch = plan.compile_launch();
    let compile_only = compile_launch.is_some();
    let checks = plan.checks.iter().filter(|check| check.run).map(|check| &check.name);
    let compile_mode = compile_launch.as_ref().map_or("", |launch| launch.mode.key());
    Ok(vec![
        StepOutput::new("run-editmode", runs(Mode::EditMode)),
        StepOutput::new("run-playmode", runs(Mode::PlayMode)),
        assemblies("editmode-assemblies", &modes.editmode),
        assemblies("playmode-assemblies", &modes.playmode),
        args("editmode-args", &modes.editmode),
        args("playmode-args", &modes.playmode),
        StepOutput::new("compile", plan.compile),
        StepOutput::new("compile-only", compile_only),
        StepOutput::new("compile-mode", compile_mode),
        args("compile-args", &compile_launch.map(|launch| launch.filter).unwrap_or_default()),
        StepOutput::new("checks", json!(checks.collect::<Vec<_>>())),
        StepOutput::new("matrix", matrix(&launches)?),
        StepOutput::new("run-any", Mode::BOTH.into_iter().any(runs) || compile_only),
    ])
}

/// The selected assemblies, joined by `;`. It is empty for a mode that runs without a filter: such
/// a run includes tests that we cannot see, so a list of the known assemblies would run less.
fn assemblies(name: &'static str, mode: &ModePlan) -> StepOutput {
    let names = assembly_filter(&mode.args).and_then(<[String]>::last);
    StepOutput::new(name, names.map_or("", String::as_str)).with_fallback("")
}

/// The mode's filter for game-ci. It falls back to whole assemblies, and then to no filter.
fn args(name: &'static str, mode: &ModePlan) -> StepOutput {
    let by_assembly = assembly_filter(&mode.args).map(arguments::game_ci).unwrap_or_default();
    StepOutput::new(name, &mode.game_ci_args).with_fallback(by_assembly).with_fallback("")
}

/// The option `-assemblyNames` and its value, out of Unity's arguments.
fn assembly_filter(args: &[String]) -> Option<&[String]> {
    args.chunks_exact(2).find(|pair| pair[0] == "-assemblyNames")
}

/// What job number `index` of `total` parallel jobs runs. Shards are dealt to the jobs in turn.
/// The outputs have room for one filter a mode, so a job can take at most one shard of each.
fn share_of_job(launches: &[Launch], (index, total): (usize, usize)) -> Result<Modes> {
    let mut modes = Modes::default();
    for launch in launches.iter().skip(index - 1).step_by(total) {
        let mode = modes.get_mut(launch.mode);
        if mode.run != Run::None {
            let message =
                format!("{} shards are too many for {total} parallel jobs", launches.len());
            return Err(
                Error::new(Code::Usage, message).with_hint("Pass --shards \"$CI_NODE_TOTAL\".")
            );
        }
        *mode = launch.filter.clone();
    }
    Ok(modes)
}

/// The JSON for a GitHub job's `strategy.matrix`, with one entry for each start of Unity.
fn matrix(launches: &[Launch]) -> Result<String> {
    let jobs = launches.iter().zip(1..).map(|(launch, shard)| {
        json!({ "shard": shard, "mode": launch.mode.key(), "args": launch.filter.game_ci_args })
    });
    let matrix = json!({ "include": jobs.collect::<Vec<_>>() }).to_string();
    if matrix.len() > MAX_MATRIX_BYTES {
        let message =
            format!("the job matrix is larger than the limit of {MAX_MATRIX_BYTES} bytes");
        return Err(Error::new(Code::Limit, message).with_hint("Ask for fewer shards."));
    }
    Ok(matrix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::affected::Shard;

    fn sharded(modes: &[Mode]) -> Plan {
        let mut plan = Plan::default();
        plan.select_everything();
        let shards = modes.iter().zip(1..).map(|(&mode, number): (_, usize)| {
            let args = vec!["-assemblyNames".to_owned(), format!("A{number}")];
            Shard {
                mode,
                assemblies: Vec::new(),
                fixtures: Vec::new(),
                game_ci_args: args.join(" "),
                args,
            }
        });
        Plan { shards: shards.collect(), ..plan }
    }

    fn value(plan: &Plan, node: Option<(usize, usize)>, name: &str) -> String {
        let outputs = selection(plan, node).unwrap();
        outputs.into_iter().find(|output| output.name == name).unwrap().value
    }

    #[test]
    fn each_parallel_job_gets_its_own_shard_or_none() {
        let plan = sharded(&[Mode::EditMode, Mode::EditMode, Mode::PlayMode]);
        let of = |name| [1, 2, 3, 4].map(|index| value(&plan, Some((index, 4)), name));
        assert_eq!(of("editmode-assemblies"), ["A1", "A2", "", ""]);
        assert_eq!(of("playmode-args"), ["", "", "-assemblyNames A3", ""]);
        assert_eq!(of("run-editmode"), ["true", "true", "false", "false"]);
        assert_eq!(of("run-any"), ["true", "true", "true", "false"]);
    }

    #[test]
    fn no_shard_is_dropped_for_want_of_jobs_or_room() {
        let too_few = selection(&sharded(&[Mode::EditMode; 3]), Some((1, 2)));
        assert_eq!(too_few.unwrap_err().code(), Code::Usage);
        let mut plan = sharded(&[Mode::EditMode; 80]);
        for shard in &mut plan.shards {
            shard.game_ci_args = "x".repeat(arguments::MAX_ARGUMENT_CHARS);
        }
        let too_many = selection(&plan, None);
        assert_eq!(too_many.unwrap_err().code(), Code::Limit);
    }
}
