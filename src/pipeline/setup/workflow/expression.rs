//! GitHub's expressions: what a job takes from other jobs, and how two conditions are joined.

use std::fmt;

use serde_json::Value;

/// A use of `needs.JOB.outputs.NAME`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NeededOutput {
    pub job: String,
    pub name: String,
}

impl fmt::Display for NeededOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`needs.{}.outputs.{}`", self.job, self.name)
    }
}

/// The outputs that a job's `definition` uses. One whose name is computed is left out.
pub fn needed_outputs(definition: &Value) -> Vec<NeededOutput> {
    let mut used: Vec<_> = expressions(definition).into_iter().flat_map(outputs_in).collect();
    used.sort();
    used.dedup();
    used
}

/// A condition that holds if a step's `own` one does, and `added` too.
pub fn narrowed_condition(own: Option<&str>, added: &str) -> String {
    match own {
        Some(own) => format!("({}) && ({added})", bare_condition(own)),
        None => added.to_owned(),
    }
}

/// `condition` without the `${{ }}` that may surround it.
pub fn bare_condition(condition: &str) -> &str {
    condition.trim().trim_start_matches("${{").trim_end_matches("}}").trim()
}

fn expressions(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => {
            text.split("${{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0)).collect()
        }
        Value::Array(items) => items.iter().flat_map(expressions).collect(),
        Value::Object(keys) => keys
            .iter()
            .flat_map(|(key, value)| match value.as_str() {
                // A condition is an expression even without `${{ }}`.
                Some(condition) if key == "if" => vec![condition],
                _ => expressions(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn outputs_in(expression: &str) -> Vec<NeededOutput> {
    let dotted = expression.replace("['", ".").replace("']", "");
    let outside_strings = dotted.split('\'').step_by(2);
    let is_in_path = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let paths = outside_strings.flat_map(|code| code.split(|c| !is_in_path(c)));
    let output = |path: &str| match path.split('.').collect::<Vec<_>>()[..] {
        ["needs", job, "outputs", name, ..] if !name.is_empty() => {
            Some(NeededOutput { job: job.to_owned(), name: name.to_owned() })
        }
        _ => None,
    };
    paths.filter_map(output).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_names_that_an_expression_spells_out_count() {
        let job = json!({
            "if": "needs.a.outputs.one == 'needs.a.outputs.text' || needs.*.outputs.any",
            "steps": [
                { "run": "echo needs.a.outputs.plain ${{ needs['b'].outputs['two-2'] }}" },
                { "if": "${{ needs.a.outputs[format('run-{0}', matrix.mode)] || needs.a.outputs.* }}" },
            ],
        });
        let used = needed_outputs(&job);
        let used: Vec<_> = used.iter().map(|it| (it.job.as_str(), it.name.as_str())).collect();
        assert_eq!(used, [("a", "one"), ("b", "two-2")]);
    }
}
