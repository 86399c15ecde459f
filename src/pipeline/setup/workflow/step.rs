//! What is known of every step of a GitHub job, whatever it runs, and which steps read Unity's results.

use super::{Job, TestStep};
use crate::affected::Mode;
use crate::pipeline::setup::lookup::fixed_folder;

#[derive(Debug)]
pub struct Step {
    /// Its place among the job's steps, from 1.
    pub number: usize,
    /// What a user finds it by: its `name`, or else its `id`, its action or its first command.
    pub label: String,
    pub id: Option<String>,
    pub condition: Option<String>,
    pub continues_on_error: bool,
    pub has_time_limit: bool,
    /// Whether it uploads an artifact, and passes if there are no files.
    pub is_optional_upload: bool,
    /// Whether it is certain to write no files but a checkout, artifacts, or playcal-ci's own.
    pub makes_no_files: bool,
    /// The values of its `with` and `env`, as they are written.
    pub inputs: Vec<String>,
    /// Its commands, and the text of the repository's scripts or action that it calls.
    pub code: String,
}

/// A step that probably fails if Unity has not run, because it reads the results.
pub struct ResultsReader<'a> {
    pub step: &'a Step,
    /// The Unity step whose results it reads. `None` if that may be any of several.
    pub source: Option<&'a TestStep>,
    /// Whether it uses that step's outputs, and does not name the files itself.
    pub uses_outputs: bool,
    /// The mode whose results it names, if it names just one.
    pub mode: Option<Mode>,
}

impl Job {
    /// The step as a message names it. Its number is added only if the label fits several steps.
    pub fn step_name(&self, number: usize) -> String {
        let Some(step) = self.step(number) else { return number.to_string() };
        match self.steps.iter().filter(|other| other.label == step.label).count() {
            1 => format!("`{}`", step.label),
            _ => format!("`{}` (number {number})", step.label),
        }
    }

    pub fn step(&self, number: usize) -> Option<&Step> {
        self.steps.iter().find(|step| step.number == number)
    }

    /// A step with `continue-on-error` is left out, since it cannot fail the job.
    pub fn results_readers(&self) -> Vec<ResultsReader<'_>> {
        let starts_unity = |step: &Step| self.test_steps.iter().any(|it| it.number == step.number);
        let others = self.steps.iter().filter(|it| !it.continues_on_error && !starts_unity(it));
        others.filter_map(|step| self.as_results_reader(step)).collect()
    }

    fn as_results_reader<'a>(&'a self, step: &'a Step) -> Option<ResultsReader<'a>> {
        let earlier = || self.test_steps.iter().filter(|unity| unity.number < step.number);
        let id_of = |unity: &TestStep| self.step(unity.number)?.id.as_deref();
        let uses_outputs_of = |unity: &&TestStep| {
            id_of(unity).is_some_and(|id| step.mentions(&format!("steps.{id}.outputs.")))
        };
        if let Some(unity) = earlier().find(uses_outputs_of) {
            return Some(ResultsReader {
                step,
                source: Some(unity),
                uses_outputs: true,
                mode: None,
            });
        }
        let mut sources: Vec<&TestStep> =
            earlier().filter(|unity| step.names_results_of(unity)).collect();
        if sources.is_empty() || step.is_optional_upload {
            return None;
        }
        let mode = step.only_named_mode();
        if let Some(mode) = mode {
            sources.retain(|unity| unity.modes.as_ref().is_none_or(|modes| modes.contains(&mode)));
        }
        let source = sources.first().copied().filter(|_| sources.len() == 1);
        Some(ResultsReader { step, source, uses_outputs: false, mode })
    }
}

impl Step {
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().chain([&self.code]).map(String::as_str)
    }

    fn mentions(&self, text: &str) -> bool {
        self.texts().any(|it| it.contains(text))
    }

    fn xml_files(&self) -> impl Iterator<Item = &str> {
        let words = self
            .texts()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'`,;()".contains(c)));
        words.filter(|word| word.ends_with(".xml"))
    }

    /// Builds and samples are often put beside the results. So a path below their folder counts only
    /// if it is an XML file, and the folder itself only as a whole input.
    fn names_results_of(&self, unity: &TestStep) -> bool {
        let glob = unity.results.as_deref().unwrap_or("*-results.xml");
        let ending = glob.rsplit(['/', '*']).next().unwrap_or(glob);
        let as_written = unity.game_ci.as_ref().and_then(|it| it.artifacts_path.clone());
        let folder = as_written.unwrap_or_else(|| fixed_folder(glob));
        let is_in_folder = |file: &str| !folder.is_empty() && file.contains(&format!("{folder}/"));
        let is_folder = |input: &String| {
            !folder.is_empty()
                && input.trim().trim_start_matches("./").trim_end_matches(['/', '*']) == folder
        };
        self.xml_files().any(|file| file.ends_with(ending) || is_in_folder(file))
            || self.inputs.iter().any(is_folder)
    }

    fn only_named_mode(&self) -> Option<Mode> {
        let is_named =
            |mode: &Mode| self.xml_files().any(|file| file.to_lowercase().contains(mode.key()));
        let mut named = Mode::BOTH.into_iter().filter(is_named);
        named.next().filter(|_| named.next().is_none())
    }
}
