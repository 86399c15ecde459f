//! The text of the files that a GitLab job leaves for GitLab and for later jobs: the [`dotenv`]
//! report, the [`metrics`] report, and Unity's [`argument_lines`].
//!
//! GitLab rejects a whole report if one line is bad, so a value that does not fit is replaced.

use std::collections::BTreeSet;

use crate::affected::Launch;
use crate::forge::StepOutput;

/// GitLab's limit.
const MAX_DOTENV_BYTES: usize = 5120;
/// Keeps the file under a megabyte; the merge request's widget lists every line.
const MAX_METRICS: usize = 2000;
const MAX_LABEL_CHARS: usize = 200;

/// The dotenv file's text, and the names of the variables that do not have their exact value in it.
///
/// While the file is too large, the longest variable changes to its next fallback. One that has
/// no fallback left is left out.
pub fn dotenv(outputs: &[StepOutput]) -> (String, Vec<String>) {
    // A stack of lines for each variable. The top one is the line that would be written.
    let mut choices: Vec<Vec<String>> = outputs.iter().map(possible_lines).collect();
    let length = |lines: &Vec<String>| lines.last().map_or(0, String::len);
    while choices.iter().map(length).sum::<usize>() > MAX_DOTENV_BYTES {
        choices.iter_mut().max_by_key(|lines| length(lines)).and_then(Vec::pop);
    }
    let (mut text, mut changed) = (String::new(), Vec::new());
    for (output, lines) in outputs.iter().zip(&choices) {
        text.extend(lines.last().map(String::as_str));
        if lines.last() != Some(&line(output, &output.value)) {
            changed.push(variable(output));
        }
    }
    (text, changed)
}

/// The lines that could stand for `output`, with the exact value last.
fn possible_lines(output: &StepOutput) -> Vec<String> {
    let values = std::iter::once(&output.value).chain(&output.fallbacks).rev();
    values.filter(|value| fits_dotenv(value)).map(|value| line(output, value)).collect()
}

fn line(output: &StepOutput, value: &str) -> String {
    format!("{}={value}\n", variable(output))
}

fn variable(output: &StepOutput) -> String {
    format!("PLAYCAL_{}", output.name.to_ascii_uppercase().replace('-', "_"))
}

/// Whether a later job would get `value` unchanged. The format has no quoting: GitLab trims a
/// value, and expands `$NAME` and `%NAME%` in it.
fn fits_dotenv(value: &str) -> bool {
    // Test filters are regular expressions, in which `$` ends a name. GitLab leaves that one alone.
    let is_anchor = |rest: &str| rest.is_empty() || rest.starts_with(['|', ';', ')', '"']);
    value.trim() == value
        && !value.contains(char::is_control)
        && value.matches('%').count() < 2
        && value.match_indices('$').all(|(at, _)| is_anchor(&value[at + 1..]))
}

/// Unity's arguments, one a line, for a job's script to read into an array.
pub fn argument_lines(launch: &Launch) -> String {
    // An argument with a line break cannot be written. Dropping the filter runs more, which is safe.
    let fits_lines = !launch.filter.args.iter().any(|arg| arg.contains(['\n', '\r']));
    let filter = launch.filter.args.iter().filter(|_| fits_lines).map(|arg| format!("{arg}\n"));
    format!("-testPlatform\n{}\n{}", launch.mode, filter.collect::<String>())
}

/// The metrics report, in OpenMetrics text, for counts and for `(check, metric, value)` triples.
///
/// GitLab compares the values as strings, and would show every tiny difference as a change. So
/// they are rounded to three digits.
pub fn metrics<'a>(
    totals: &[(&str, usize)],
    values: impl Iterator<Item = (&'a str, &'a str, f64)>,
) -> String {
    let mut text: String =
        totals.iter().map(|(name, count)| format!("playcal_{name} {count}\n")).collect();
    let mut taken = BTreeSet::new();
    for (check, metric, value) in values.filter(|(.., value)| value.is_finite()).take(MAX_METRICS) {
        let labels = format!("check=\"{}\",metric=\"{}\"", label(check), label(metric));
        let labels = if taken.insert(labels.clone()) {
            labels
        } else {
            // `label` has turned two different names into the same one, so number this one.
            let numbered = format!("{labels},n=\"{}\"", taken.len());
            taken.insert(numbered.clone());
            numbered
        };
        let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
        text.push_str(&format!("playcal_perf{{{labels}}} {rounded}\n"));
    }
    text + "# EOF\n"
}

/// GitLab splits a line at its first space, so a label may hold neither a space nor a quote.
fn label(name: &str) -> String {
    let plain = |c: char| {
        if c.is_alphanumeric() || "./-".contains(c) { c } else { '_' }
    };
    name.chars().take(MAX_LABEL_CHARS).map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::awkward_text;

    #[test]
    fn any_value_arrives_whole_or_is_replaced_and_sets_no_other_variable() {
        let expanded = regex::Regex::new(r"\$[\w{$*#@!?-]|%\w+%").unwrap();
        let (mut whole, mut replaced) = (0, 0);
        let variables = ["$HOME", "a${HOME}", "%PATH%"].map(str::to_owned);
        for text in awkward_text::samples(3000).into_iter().chain(variables) {
            let outputs = [
                StepOutput::new("a-b", &text).with_fallback("wide"),
                StepOutput::new("last", "kept"),
            ];
            let (file, changed) = dotenv(&outputs);
            let lines =
                file.split_terminator(['\n', '\r']).map(|line| line.split_once('=').unwrap());
            let read: Vec<_> = lines.map(|(name, value)| (name, value.trim())).collect();
            let value = if changed.is_empty() { &text } else { "wide" };
            assert_eq!(read, [("PLAYCAL_A_B", value), ("PLAYCAL_LAST", "kept")]);
            assert!(!expanded.is_match(value), "{value:?}");
            *(if changed.is_empty() { &mut whole } else { &mut replaced }) += 1;
        }
        assert!(whole > 100 && replaced > 100, "{whole} and {replaced}");
    }

    #[test]
    fn the_longest_values_give_way_until_the_file_fits() {
        let outputs = [
            StepOutput::new("args", "x".repeat(6000))
                .with_fallback("y".repeat(2000))
                .with_fallback(""),
            StepOutput::new("matrix", "m".repeat(4000)),
            StepOutput::new("filter", r"^A\.(B)($|\.);C$"),
        ];
        let (file, changed) = dotenv(&outputs);
        assert_eq!(
            file,
            format!("PLAYCAL_ARGS={}\nPLAYCAL_FILTER=^A\\.(B)($|\\.);C$\n", "y".repeat(2000))
        );
        assert_eq!(changed, ["PLAYCAL_ARGS", "PLAYCAL_MATRIX"]);
    }

    #[test]
    fn any_metric_is_one_line_with_a_name_of_its_own() {
        let names: Vec<String> = awkward_text::samples(3000);
        let file = metrics(
            &[("tests_failed", 2)],
            names.iter().map(|name| ("level", name.as_str(), 16.6666)),
        );
        let shape = regex::Regex::new(
            r#"^playcal_perf\{check="level",metric="[^\s"\\]*"(,n="\d+")?\} 16\.7$"#,
        )
        .unwrap();
        let lines: Vec<&str> = file.lines().collect();
        assert_eq!((lines[0], lines[lines.len() - 1]), ("playcal_tests_failed 2", "# EOF"));
        let distinct: BTreeSet<&&str> = lines.iter().filter(|line| shape.is_match(line)).collect();
        assert_eq!((distinct.len(), lines.len()), (MAX_METRICS, MAX_METRICS + 2));
    }
}
