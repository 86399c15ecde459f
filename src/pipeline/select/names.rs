//! Checks the assembly names in the config. A misspelt one would select nothing, silently.

use crate::affected::Analysis;
use crate::config;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::input::text;
use crate::job::Context;

/// A name this few edits from a known one is a slip, even if the project has assemblies that cannot be seen.
const MAX_SLIP: usize = 2;

/// An error for a wrong name, and a warning for each that may belong to an unseen assembly.
pub fn check(context: &Context, analysis: &Analysis) -> Result<Vec<String>> {
    let config = &context.config;
    let rules = config
        .affected
        .rules
        .iter()
        .enumerate()
        .map(|(index, it)| (format!("affected.rules.{index}.select"), &it.select));
    let checks = config
        .perf
        .checks
        .iter()
        .enumerate()
        .map(|(index, it)| (format!("perf.checks.{index}.when"), &it.when));
    let mut warnings = Vec::new();
    for (key, names) in rules.chain(checks) {
        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(_, name)| analysis.assembly_names().all(|it| it != *name))
        {
            let short: String = name.to_lowercase().chars().take(200).collect();
            let edits = |known: &'_ str| strsim::damerau_levenshtein(&short, &known.to_lowercase());
            let nearest = analysis.assembly_names().min_by_key(|it| edits(it)).unwrap_or_default();
            if edits(nearest) > MAX_SLIP && analysis.may_lack_assemblies() {
                warnings.push(format!(
                    "The config names the assembly {name}, which is not in the repository, so its rule selects everything and its check is always expected; correct the name if it is misspelt."
                ));
                continue;
            }
            let problem = config::Problem {
                path: config::KeyPath::of(&format!("{key}.{index}")),
                message: format!("the project has no assembly `{name}`"),
                hint: Some(format!(
                    "Did you mean `{nearest}`? An assembly goes by the `name` in its .asmdef."
                )),
            };
            let file = context
                .config_file
                .as_deref()
                .ok_or_else(|| Error::new(Code::Bug, "a rule without a config file"))?;
            let bytes = files::read(file, config::MAX_BYTES)?;
            return Err(problem
                .into_error(&text::decode(&bytes)?)
                .in_file(context.workspace.name(file)));
        }
    }
    Ok(warnings)
}
