//! Reads GitHub workflows. Start at [`read_all`].

use serde_json::Value;

use super::expression;
use super::reader::{FileReader, entries, one_or_many, scalar};
use super::script::{self, Variables};
use super::{
    Checkout, ConfigArgument, GameCiInputs, Job, PlaycalCommand, PlaycalStep, Step, TestStep,
    Workflow,
};
use crate::error::{Code, Error, Result};
use crate::files::{Glob, paths};
use crate::pipeline::setup::lookup::read_text;
use crate::words::shortened;

pub fn read_all(reader: &mut FileReader) -> Result<Vec<Workflow>> {
    let workspace = &reader.context.workspace;
    let glob =
        Glob::new(".github/workflows/*.{yml,yaml}").map_err(|it| Error::new(Code::Bug, it))?;
    let files = workspace.find(workspace.root(), &[glob])?;
    let mut workflows: Vec<Workflow> =
        files.iter().filter_map(|file| read(reader, &file.name)).collect();
    let callers = workflows.iter().filter(|workflow| workflow.runs_for_pull_requests);
    let called: Vec<String> =
        callers.flat_map(|workflow| workflow.included_files.clone()).collect();
    for workflow in &mut workflows {
        workflow.runs_for_pull_requests |= called.contains(&workflow.file);
    }
    Ok(workflows)
}

fn read(reader: &mut FileReader, file: &str) -> Option<Workflow> {
    let document = reader.yaml(file)?;
    let events = &document["on"];
    let mut event_names = one_or_many(events).into_iter().filter_map(scalar);
    let mut workflow = Workflow {
        file: file.to_owned(),
        runs_for_pull_requests: events.get("pull_request").is_some()
            || event_names.any(|name| name == "pull_request"),
        skips_some_pull_requests: skips_some(&events["pull_request"]),
        ..Workflow::default()
    };
    workflow.note_contents(file, &document);
    for (name, definition) in entries(&document["jobs"]) {
        let called = definition["uses"].as_str().and_then(|path| path.strip_prefix("./"));
        workflow.included_files.extend(called.map(str::to_owned));
        let job = read_job(reader, &document, definition);
        workflow.jobs.push(Job { name: name.clone(), file: file.to_owned(), ..job });
    }
    Some(workflow)
}

/// `filters` are those of the `pull_request` event. A further push has the type `synchronize`.
fn skips_some(filters: &Value) -> bool {
    let types = one_or_many(&filters["types"]);
    let misses_pushes = !types.is_empty() && types.iter().all(|name| *name != "synchronize");
    misses_pushes || filters.get("paths").or(filters.get("paths-ignore")).is_some()
}

fn read_job(reader: &FileReader, workflow: &Value, definition: &Value) -> Job {
    let condition = scalar(&definition["if"]).unwrap_or_default();
    let runs_after_failure = condition.contains("always()") || condition.contains("cancelled()");
    let permissions = definition.get("permissions").or(workflow.get("permissions"));
    let mut job = Job {
        is_matrix: !definition["strategy"]["matrix"].is_null(),
        condition: scalar(&definition["if"]),
        needs: one_or_many(&definition["needs"]).into_iter().filter_map(scalar).collect(),
        outputs: definition["uses"]
            .is_null()
            .then(|| entries(&definition["outputs"]).map(|(name, _)| name.clone()).collect()),
        needed_outputs: expression::needed_outputs(definition),
        is_skipped_after_failure: !definition["needs"].is_null() && !runs_after_failure,
        permissions: permissions.filter(|it| it.is_object()).map(|listed| {
            entries(listed)
                .filter_map(|(name, level)| Some((name.clone(), scalar(level)?)))
                .collect()
        }),
        ..Job::default()
    };
    let scope = Scope::of_job(workflow, definition);
    let steps = one_or_many(&definition["steps"]);
    for (step, number) in steps.iter().zip(1..) {
        let step = StepReader { definition: step, number, scope: scope.with_env(&step["env"]) };
        match scalar(&step.definition["uses"]) {
            Some(action) => step.add_action(reader, &action, &mut job),
            None => step.add_commands(reader, &mut job),
        }
        job.steps.push(step.outline(reader));
    }
    job.makes_no_files = job.steps.iter().all(|step| step.makes_no_files);
    let is_limited = |it: &TestStep| job.step(it.number).is_some_and(|step| step.has_time_limit);
    job.has_time_limit = !definition["timeout-minutes"].is_null()
        || (!job.test_steps.is_empty() && job.test_steps.iter().all(is_limited));
    job
}

/// What a step's expressions and commands can refer to. A matrix key `os` is the variable `matrix_os`.
#[derive(Clone)]
struct Scope {
    variables: Variables,
    /// The folder that `run` steps start in, unless they name one.
    default_folder: Option<String>,
}

impl Scope {
    fn of_job(workflow: &Value, job: &Value) -> Self {
        let folder = |it: &Value| scalar(&it["defaults"]["run"]["working-directory"]);
        let mut variables = Variables::default();
        let matrix = &job["strategy"]["matrix"];
        let added_entries = one_or_many(&matrix["include"]).into_iter().flat_map(entries);
        for (key, values) in entries(matrix).chain(added_entries) {
            let name = matrix_variable(key);
            let mut all = variables.values(&name).unwrap_or_default().to_vec();
            all.extend(one_or_many(values).into_iter().filter_map(scalar));
            variables.set(&name, all);
        }
        let scope = Self { variables, default_folder: folder(job).or_else(|| folder(workflow)) };
        scope.with_env(&workflow["env"]).with_env(&job["env"])
    }

    fn with_env(&self, env: &Value) -> Self {
        let mut scope = self.clone();
        for (name, value) in entries(env) {
            scope.variables.set(name, self.possible_values(&scalar(value).unwrap_or_default()));
        }
        scope
    }

    /// `text` with every known value filled in. What only a run would tell is left as a `$NAME`.
    fn fill(&self, text: &str) -> String {
        self.variables.fill(&expressions_as_variables(text))
    }

    /// As `fill`, but a text that is one matrix key gives each of the key's values.
    fn possible_values(&self, text: &str) -> Vec<String> {
        let filled = self.fill(text);
        let values = filled.strip_prefix('$').and_then(|name| self.variables.values(name));
        values.map_or_else(|| vec![filled.clone()], <[String]>::to_vec)
    }
}

fn matrix_variable(key: &str) -> String {
    format!("matrix_{}", key.replace('-', "_"))
}

/// Rewrites each `${{ }}` as a shell variable, so that inputs and commands can be read alike.
fn expressions_as_variables(text: &str) -> String {
    let mut parts = text.split("${{");
    let mut rewritten = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (expression, rest) = part.split_once("}}").unwrap_or((part, ""));
        let expression = expression.trim();
        let is_one_name = !expression.contains([' ', '(', '|', '&']);
        let name = match expression.split_once('.').filter(|_| is_one_name) {
            Some(("env", name)) => name.to_owned(),
            Some(("matrix", key)) => matrix_variable(key),
            Some(("github", "workspace")) => "GITHUB_WORKSPACE".to_owned(),
            _ => "unknown_expression".to_owned(),
        };
        rewritten.push_str(&format!("${{{name}}}{rest}"));
    }
    rewritten
}

/// The text of the repository's own action in `folder`.
fn local_action(reader: &FileReader, folder: &str) -> Option<String> {
    let mut files = ["yml", "yaml"].into_iter().map(|end| format!("{folder}/action.{end}"));
    files.find_map(|file| read_text(reader.context, &file).ok()?)
}

struct StepReader<'a> {
    definition: &'a Value,
    number: usize,
    scope: Scope,
}

impl StepReader<'_> {
    fn outline(&self, reader: &FileReader) -> Step {
        let key = |name: &str| scalar(&self.definition[name]);
        let (action, commands) = (key("uses").unwrap_or_default(), key("run").unwrap_or_default());
        let label = key("name").or(key("id")).or(key("uses"));
        let inputs = entries(&self.definition["with"]).chain(entries(&self.definition["env"]));
        Step {
            number: self.number,
            label: label
                .unwrap_or_else(|| shortened(commands.lines().next().unwrap_or_default(), 60)),
            id: key("id"),
            condition: self.condition(),
            continues_on_error: key("continue-on-error").is_some_and(|it| it != "false"),
            has_time_limit: key("timeout-minutes").is_some(),
            is_optional_upload: action.starts_with("actions/upload-artifact@")
                && self.input("if-no-files-found").is_none_or(|it| it != "error"),
            makes_no_files: self.makes_no_files(&action, &commands),
            inputs: inputs.filter_map(|(_, value)| scalar(value)).collect(),
            code: match action.strip_prefix("./") {
                Some(folder) => local_action(reader, folder).unwrap_or_default(),
                None => reader.with_called_scripts(&commands),
            },
        }
    }

    fn makes_no_files(&self, action: &str, commands: &str) -> bool {
        match action.split('@').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "" => {
                self.definition["shell"].is_null()
                    && script::only_prints(&expressions_as_variables(commands))
            }
            // Without `clean`, a self-hosted runner still has what an earlier job left.
            "actions/checkout" => {
                ["repository", "ref", "clean"].iter().all(|it| self.raw_input(it).is_none())
            }
            "actions/download-artifact" | "actions/upload-artifact" => true,
            name => name.ends_with("/playcal-ci"),
        }
    }

    fn uploaded_paths(&self) -> Vec<Option<String>> {
        let paths = self.input("path").unwrap_or_default();
        let included =
            paths.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('!'));
        included.map(script::artifact_folder).collect()
    }

    /// The input as it is written.
    fn raw_input(&self, name: &str) -> Option<String> {
        scalar(&self.definition["with"][name]).filter(|value| !value.is_empty())
    }

    fn input(&self, name: &str) -> Option<String> {
        self.raw_input(name).map(|value| self.scope.fill(&value))
    }

    /// An input that only a run would tell counts as on, so that no false alarm is raised.
    fn is_on(&self, name: &str) -> bool {
        self.input(name).is_some_and(|value| !value.eq_ignore_ascii_case("false"))
    }

    /// The normalised path in an input, or `None` if only a run would tell.
    fn path_input(&self, name: &str, default: &str) -> Option<String> {
        let path = self.input(name).unwrap_or_else(|| default.to_owned());
        paths::resolve("", &path).filter(|_| !path.contains('$'))
    }

    fn add_action(&self, reader: &FileReader, action: &str, job: &mut Job) {
        let (name, version) = action.split_once('@').unwrap_or((action, ""));
        if name.ends_with("load-artifact") {
            let major = version.strip_prefix('v').and_then(|it| it.split('.').next()?.parse().ok());
            job.uses_new_artifact_actions |= major.is_some_and(|major: u32| major >= 4);
        }
        match name.to_ascii_lowercase().as_str() {
            "actions/checkout" => self.add_checkout(job),
            "actions/download-artifact" => job.downloads.push(self.path_input("path", ".")),
            "actions/upload-artifact" => job.uploads.extend(self.uploaded_paths()),
            "game-ci/unity-test-runner" => job.test_steps.push(self.game_ci_step(job)),
            // A team may keep its copy of playcal-ci under any name, so its inputs count too.
            name if name.ends_with("/playcal-ci") || self.names_playcal_config() => {
                job.playcal_steps.extend(self.playcal_step());
            }
            _ => match action.strip_prefix("./") {
                Some(folder) => {
                    job.test_steps.extend(self.test_step_of_local_action(reader, folder))
                }
                // Other actions that start Unity take its arguments in one of their inputs.
                None => {
                    let inputs =
                        entries(&self.definition["with"]).filter_map(|(_, value)| scalar(value));
                    let arguments =
                        expressions_as_variables(&inputs.collect::<Vec<_>>().join("\n"));
                    job.test_steps.extend(self.test_step_of_commands(reader, &arguments));
                }
            },
        }
    }

    fn condition(&self) -> Option<String> {
        scalar(&self.definition["if"])
    }

    fn test_step_of_commands(&self, reader: &FileReader, commands: &str) -> Option<TestStep> {
        let step = script::test_step(commands, &self.scope.variables, reader.project, self.number)?;
        Some(TestStep { condition: self.condition(), ..step })
    }

    /// A team may wrap Unity in an action of its own. We only find out that it runs the tests.
    fn test_step_of_local_action(&self, reader: &FileReader, folder: &str) -> Option<TestStep> {
        let action = local_action(reader, folder)?;
        let runs_tests =
            action.contains("game-ci/unity-test-runner") || action.contains("-runTests");
        runs_tests.then(|| TestStep {
            number: self.number,
            condition: self.condition(),
            ..TestStep::default()
        })
    }

    fn names_playcal_config(&self) -> bool {
        self.input("config").is_some_and(|config| config.contains("playcal"))
            || self.input("command").is_some_and(|command| command == "affected")
    }

    fn add_checkout(&self, job: &mut Job) {
        // A job may also check out another repository, or just a few helper files of this one.
        if self.is_on("repository") || self.is_on("sparse-checkout") {
            return;
        }
        job.checkout = self.path_input("path", ".").map(|folder| Checkout {
            has_lfs: self.is_on("lfs"),
            has_submodules: self.is_on("submodules"),
            folder,
            git_ref: self.raw_input("ref"),
        });
    }

    fn playcal_step(&self) -> Option<PlaycalStep> {
        let folder = self.path_input("working-directory", ".");
        Some(PlaycalStep {
            id: scalar(&self.definition["id"]),
            command: PlaycalCommand::named(self.input("command").as_deref().unwrap_or("ci"))?,
            config: match folder {
                Some(_) => ConfigArgument::of(self.input("config").as_deref()),
                None => ConfigArgument::Unknown,
            },
            folder: folder.unwrap_or_default(),
            takes_plan: self.is_on("plan"),
        })
    }

    fn game_ci_step(&self, job: &Job) -> TestStep {
        let mode = self.raw_input("testMode").unwrap_or_else(|| "all".to_owned());
        let expression = mode.trim().strip_prefix("${{").and_then(|it| it.strip_suffix("}}"));
        // The step that takes our output `compile-mode` runs the selected tests of no mode.
        let only_compiles = mode.contains("outputs.compile-mode");
        let artifacts_path = self.path_input("artifactsPath", "artifacts");
        let project_path = self.path_input("projectPath", ".");
        let parameters = self.raw_input("customParameters").unwrap_or_default();
        TestStep {
            number: self.number,
            modes: if only_compiles {
                Some(Vec::new())
            } else {
                script::modes(&self.scope.possible_values(&mode))
            },
            mode_expression: expression.map(|it| it.trim().to_owned()),
            categories: script::categories(&self.scope.fill(&parameters)),
            results: artifacts_path.as_ref().map(|folder| format!("{folder}/**/*-results.xml")),
            condition: self.condition(),
            game_ci: Some(GameCiInputs {
                project: project_path.as_ref().and_then(|path| job.path_in_repository(path)),
                project_path,
                artifacts_path: self.raw_input("artifactsPath"),
                other_parameters: script::without_categories(&parameters),
                has_credentials: self.is_on("sshAgent") || self.is_on("gitPrivateToken"),
                is_package_mode: self.is_on("packageMode"),
                creates_check: self.is_on("githubToken"),
            }),
        }
    }

    fn add_commands(&self, reader: &FileReader, job: &mut Job) {
        let commands =
            expressions_as_variables(&scalar(&self.definition["run"]).unwrap_or_default());
        let folder =
            scalar(&self.definition["working-directory"]).or(self.scope.default_folder.clone());
        let folder = self.scope.fill(&folder.unwrap_or_default());
        let variables = &self.scope.variables;
        job.playcal_steps.extend(script::playcal_steps(&commands, variables, &folder));
        let commands = reader.with_called_scripts(&commands);
        job.test_steps.extend(self.test_step_of_commands(reader, &commands));
        if folder.is_empty() {
            job.recordings.extend(script::recordings(&commands, variables));
        }
        // Teams that cache LFS files or submodules fetch them in a step of their own.
        if let Some(checkout) = &mut job.checkout {
            checkout.has_lfs |= commands.contains("lfs pull");
            checkout.has_submodules |= commands.contains("submodule update");
        }
    }
}
