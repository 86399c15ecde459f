//! Reads GitLab's pipeline: `.gitlab-ci.yml` and the local files that it includes. Start at [`read`].

use std::collections::BTreeMap;

use serde_json::Value;

use super::reader::{FileReader, entries, one_or_many, scalar};
use super::script::{self, Variables};
use super::{Checkout, ConfigArgument, GITLAB_FILE, Job, PlaycalCommand, PlaycalStep, Workflow};

/// GitLab's own limits.
const MAX_INCLUDES: usize = 150;
const MAX_EXTENDS_DEPTH: usize = 11;

/// All the files of a pipeline, merged as GitLab merges them.
#[derive(Default)]
struct Pipeline {
    document: Value,
    /// The file that defines each top-level key.
    file_of: BTreeMap<String, String>,
    /// For each use of our component, the file that includes it and the inputs.
    components: Vec<(String, Value)>,
}

/// `None` if the repository has no pipeline, or its main file cannot be read.
pub fn read(reader: &mut FileReader) -> Option<Workflow> {
    let mut workflow = Workflow {
        file: GITLAB_FILE.to_owned(),
        runs_for_pull_requests: true,
        ..Workflow::default()
    };
    let mut pipeline = Pipeline::default();
    let main = reader.yaml(GITLAB_FILE)?;
    pipeline.add_file(reader, &mut workflow, GITLAB_FILE, main);
    let stages = pipeline.document.get("stages");
    workflow.stages = stages.map(|it| one_or_many(it).into_iter().filter_map(scalar).collect());
    workflow.jobs = pipeline.jobs(reader);
    Some(workflow)
}

impl Pipeline {
    /// Adds the files that `document` includes, and then its own keys, which override theirs.
    fn add_file(
        &mut self,
        reader: &mut FileReader,
        workflow: &mut Workflow,
        file: &str,
        document: Value,
    ) {
        workflow.note_contents(file, &document);
        for include in one_or_many(&document["include"]) {
            let source =
                ["local", "remote", "component", "file"].iter().find_map(|key| include.get(key));
            let source = scalar(source.unwrap_or(include)).unwrap_or_default();
            if source.ends_with("/playcal-ci.yml") || source.contains("/playcal-ci@") {
                self.components.push((file.to_owned(), include["inputs"].clone()));
                continue;
            }
            let is_local = include.get("local").is_some() || include.is_string();
            let local = source.trim_start_matches('/').to_owned();
            let known = &workflow.included_files;
            if is_local
                && local != GITLAB_FILE
                && !known.contains(&local)
                && known.len() < MAX_INCLUDES
            {
                workflow.included_files.push(local.clone());
                match reader.yaml(&local) {
                    Some(included) => self.add_file(reader, workflow, &local, included),
                    None => workflow.has_unread_includes = true,
                }
            }
            workflow.has_unread_includes |= !is_local;
        }
        self.file_of.extend(entries(&document).map(|(key, _)| (key.clone(), file.to_owned())));
        merge(&mut self.document, &document);
    }

    fn jobs(&self, reader: &FileReader) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (name, file) in self.file_of.iter().filter(|(name, _)| !name.starts_with('.')) {
            let definition = self.with_inherited_keys(name, 0);
            if definition.get("script").is_some() {
                let job = self.job(reader, &definition);
                jobs.push(Job { name: name.clone(), file: file.clone(), ..job });
            }
        }
        jobs.extend(
            self.components.iter().map(|(file, inputs)| self.component_job(reader, file, inputs)),
        );
        jobs
    }

    /// The job `name`, with the keys that it inherits through `extends`.
    fn with_inherited_keys(&self, name: &str, depth: usize) -> Value {
        let own = &self.document[name];
        let mut all = Value::Null;
        if depth < MAX_EXTENDS_DEPTH {
            let parents = one_or_many(&own["extends"]).into_iter().filter_map(Value::as_str);
            for parent in parents.filter(|parent| *parent != name) {
                merge(&mut all, &self.with_inherited_keys(parent, depth + 1));
            }
        }
        merge(&mut all, own);
        all
    }

    fn job(&self, reader: &FileReader, definition: &Value) -> Job {
        let variables = self.variables(definition);
        let lines =
            ["before_script", "script"].iter().flat_map(|key| one_or_many(&definition[key]));
        let commands = lines.filter_map(scalar).collect::<Vec<_>>().join("\n");
        let all_commands = reader.with_called_scripts(&commands);
        let is_set_to = |name, off: &str| variables.values(name).is_some_and(|it| it == [off]);
        let checks_out_submodules = variables.values("GIT_SUBMODULE_STRATEGY").is_some()
            && !is_set_to("GIT_SUBMODULE_STRATEGY", "none");
        Job {
            checkout: Some(Checkout {
                has_lfs: !is_set_to("GIT_LFS_SKIP_SMUDGE", "1")
                    || all_commands.contains("lfs pull"),
                has_submodules: checks_out_submodules || all_commands.contains("submodule update"),
                ..Checkout::default()
            }),
            is_matrix: definition.get("parallel").is_some(),
            // Every GitLab job has one: the project's, which is an hour by default.
            has_time_limit: true,
            stage: Some(scalar(&definition["stage"]).unwrap_or_else(|| "test".to_owned())),
            uploads: self.uploads(definition, &variables),
            recordings: script::recordings(&all_commands, &variables),
            playcal_steps: script::playcal_steps(&commands, &variables, ""),
            test_steps: script::test_step(&all_commands, &variables, reader.project, 1)
                .into_iter()
                .collect(),
            ..Job::default()
        }
    }

    fn uploads(&self, job: &Value, variables: &Variables) -> Vec<Option<String>> {
        let artifacts = job.get("artifacts").unwrap_or(&self.document["default"]["artifacts"]);
        let paths: Vec<String> = one_or_many(&artifacts["paths"])
            .into_iter()
            .map(|it| scalar(it).unwrap_or_default())
            .collect();
        // A `!reference` is read as a list of keys, the last of which is `paths`.
        let has_reference =
            !(artifacts.is_null() || artifacts.is_object()) || paths.iter().any(|it| it == "paths");
        if has_reference || artifacts.get("untracked").is_some() {
            return vec![None];
        }
        paths.iter().map(|path| script::artifact_folder(&variables.fill(path))).collect()
    }

    fn variables(&self, job: &Value) -> Variables {
        let mut variables = Variables::default();
        for (name, value) in entries(&self.document["variables"]).chain(entries(&job["variables"]))
        {
            let value = scalar(value.get("value").unwrap_or(value)).unwrap_or_default();
            variables.set(name, vec![variables.fill(&value)]);
        }
        let mut of_matrix: BTreeMap<&String, Vec<String>> = BTreeMap::new();
        for (name, values) in one_or_many(&job["parallel"]["matrix"]).into_iter().flat_map(entries)
        {
            of_matrix
                .entry(name)
                .or_default()
                .extend(one_or_many(values).into_iter().filter_map(scalar));
        }
        for (name, values) in of_matrix {
            variables.set(name, values);
        }
        variables
    }

    /// The component's report job. Its select job always gets the same config and checkout.
    fn component_job(&self, reader: &FileReader, file: &str, inputs: &Value) -> Job {
        let prefix = scalar(&inputs["name"]).unwrap_or_else(|| "playcal".to_owned());
        let name = format!("{prefix}-report");
        let mut definition = self.with_inherited_keys(&format!(".{prefix}-job"), 0);
        merge(&mut definition, &self.with_inherited_keys(&name, 0));
        let variables = self.variables(&definition);
        let keeps_old_files =
            ["GIT_CLEAN_FLAGS", "GIT_STRATEGY"].iter().any(|it| variables.values(it).is_some());
        let adds_steps = ["before_script", "script", "hooks", "cache", "needs"]
            .iter()
            .any(|it| definition.get(it).is_some());
        Job {
            name,
            file: file.to_owned(),
            makes_no_files: !keeps_old_files && !adds_steps,
            stage: Some(scalar(&inputs["report-stage"]).unwrap_or_else(|| ".post".to_owned())),
            playcal_steps: vec![PlaycalStep {
                id: None,
                command: PlaycalCommand::Ci,
                config: ConfigArgument::of(inputs["config"].as_str()),
                folder: String::new(),
                takes_plan: false,
            }],
            ..self.job(reader, &definition)
        }
    }
}

/// Mappings are merged key by key. Any other value in `over` replaces the one in `base`.
fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}
