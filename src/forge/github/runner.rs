//! What a step tells GitHub's runner: its outputs, its summary and its annotations.
//!
//! Outputs and the summary are appended to files that the runner names. An annotation is a line
//! of the log, such as `::error file=A.cs,line=3::message`. All three can hold users' text, such as
//! a test's name, which must never be able to set an output or give a command of its own.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use crate::console;
use crate::error::{Error, Result};
use crate::forge::StepOutput;
use crate::forge::variables::var;
use crate::report::{Finding, Status};

/// If a step's summary is larger than this, the runner drops all of it.
const MAX_SUMMARY_BYTES: u64 = 1024 * 1024;
/// The runner shows at most this many errors, and this many warnings, for a step.
const MAX_ANNOTATIONS: usize = 10;
const MAX_ANNOTATION_CHARS: usize = 4000;
const MAX_TITLE_CHARS: usize = 250;

pub fn write_outputs(outputs: &[StepOutput]) -> Result<()> {
    append("GITHUB_OUTPUT", &outputs.iter().map(output_entry).collect::<String>())
}

/// `name=value`, or for a value of several lines a block that ends at a delimiter line.
fn output_entry(StepOutput { name, value, .. }: &StepOutput) -> String {
    if !value.contains(['\n', '\r']) {
        return format!("{name}={value}\n");
    }
    // The delimiter has more underscores in a row than the value does, so no line of the value
    // can be taken for it.
    let longest = value.split(|c| c != '_').map(str::len).max().unwrap_or(0);
    let delimiter = format!("END{}", "_".repeat(longest + 1));
    format!("{name}<<{delimiter}\n{value}\n{delimiter}\n")
}

/// How many bytes of Markdown the step's summary can still take. `None` if there is no summary.
pub fn summary_room() -> Option<usize> {
    let used = std::fs::metadata(var("GITHUB_STEP_SUMMARY")?).map_or(0, |file| file.len());
    // `write_summary` puts two line ends before the text.
    usize::try_from(MAX_SUMMARY_BYTES.saturating_sub(used + 2)).ok()
}

/// Writes nothing if the text does not fit, since the runner would then drop the whole summary.
pub fn write_summary(markdown: &str) -> Result<()> {
    let markdown = console::redact(markdown);
    if summary_room().is_some_and(|room| markdown.len() <= room) {
        append("GITHUB_STEP_SUMMARY", &format!("\n\n{markdown}"))?;
    }
    Ok(())
}

fn append(variable: &str, text: &str) -> Result<()> {
    let Some(path) = var(variable) else {
        return Ok(());
    };
    let file = OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| Error::write(Path::new(&path), cause))
}

/// Shows the worst findings on the run's page. Those with a file and line also appear in the diff.
pub fn annotate(findings: &[Finding], warnings: &[String]) {
    for command in annotations(findings, warnings) {
        console::note_verbatim(&command);
    }
}

fn annotations(findings: &[Finding], warnings: &[String]) -> Vec<String> {
    let mut sorted: Vec<&Finding> = findings.iter().collect();
    sorted.sort_by_key(|finding| finding.status);
    let fails = |finding: &&&Finding| finding.exit() != crate::error::Exit::Ok;
    let errors = sorted.iter().filter(fails).map(|finding| finding_command("error", finding));
    let is_doubtful = |finding: &Finding| match finding.status {
        Status::Inconclusive => true,
        Status::Notice => finding.file.is_some(),
        _ => false,
    };
    let doubtful = sorted
        .iter()
        .filter(|finding| is_doubtful(finding) && !fails(finding))
        .map(|finding| finding_command("warning", finding));
    let warnings =
        warnings.iter().map(|warning| command("warning", &[("title", "playcal-ci")], warning));
    errors.take(MAX_ANNOTATIONS).chain(warnings.chain(doubtful).take(MAX_ANNOTATIONS)).collect()
}

fn finding_command(level: &str, finding: &Finding) -> String {
    let title = cut(&finding.title(), MAX_TITLE_CHARS);
    let line = finding.line.map(|line| line.to_string());
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        properties.push(("file", file.as_str()));
        properties.extend(line.as_deref().map(|line| ("line", line)));
    }
    properties.push(("title", &title));
    let message = format!("{}\n{}", finding.summary, finding.detail);
    command(level, &properties, message.trim_end())
}

fn command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let properties = properties.iter().map(|(key, value)| {
        format!("{key}={}", escape(value).replace(':', "%3A").replace(',', "%2C"))
    });
    let properties = properties.collect::<Vec<_>>().join(",");
    format!("::{level} {properties}::{}", escape(&cut(message, MAX_ANNOTATION_CHARS)))
}

/// Masks tokens before cutting the text. A token that was cut in half would not be recognised.
fn cut(text: &str, max_chars: usize) -> String {
    console::redact(text).chars().take(max_chars).collect()
}

fn escape(text: &str) -> String {
    // The runner decodes the message and prints it to the log, where a `::` line would be a command.
    console::inert(text).replace('%', "%25").replace('\n', "%0A")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::GateName;
    use crate::report::awkward_text;

    /// Reads `GITHUB_OUTPUT` as the runner does.
    fn read_outputs(file: &str) -> Vec<(String, String)> {
        let mut outputs = Vec::new();
        let mut lines = file.split('\n');
        while let Some(line) = lines.find(|line| !line.is_empty()) {
            let (equals, block) = (line.find('='), line.find("<<"));
            let (name, value) =
                if equals.is_some_and(|equals| block.is_none_or(|block| equals < block)) {
                    line.split_once('=').map(|(name, value)| (name, value.to_owned())).unwrap()
                } else {
                    let (name, delimiter) = line.split_once("<<").unwrap();
                    let body =
                        lines.by_ref().take_while(|line| line.trim_end_matches('\r') != delimiter);
                    (name, body.collect::<Vec<_>>().join("\n"))
                };
            outputs.push((name.to_owned(), value));
        }
        outputs
    }

    #[test]
    fn any_output_reads_back_as_itself_and_sets_no_other() {
        let delimiters = ["a\nEND_\nlast=1", "END__\r\nEND_\n", "<<END_"].map(str::to_owned);
        for text in awkward_text::samples(3000).into_iter().chain(delimiters) {
            let file = [StepOutput::new("first", &text), StepOutput::new("last", "kept")]
                .map(|it| output_entry(&it));
            let expected = [("first".to_owned(), text), ("last".to_owned(), "kept".to_owned())];
            assert_eq!(read_outputs(&file.concat()), expected);
        }
    }

    #[test]
    fn any_finding_is_one_command_with_only_its_own_properties() {
        let decode = |text: &str| {
            let codes = [("%0D", "\r"), ("%0A", "\n"), ("%3A", ":"), ("%2C", ","), ("%25", "%")];
            codes.iter().fold(text.to_owned(), |text, (code, plain)| text.replace(code, plain))
        };
        for text in awkward_text::samples(3000) {
            let mut finding = Finding::new(GateName::RUN, Status::Failed, "", &text, &text);
            (finding.file, finding.line) = (Some(text.clone()), Some(7));
            let [line] = &annotations(&[finding], &[])[..] else { panic!("not one command") };
            assert!(!line.contains(['\n', '\r', '\x1b']) && !line.contains("##["), "{line:?}");
            let (properties, message) =
                line.strip_prefix("::error ").unwrap().split_once("::").unwrap();
            let properties = properties.split(',').map(|pair| pair.split_once('=').unwrap());
            let properties: Vec<_> = properties.map(|(key, value)| (key, decode(value))).collect();
            let shown = console::inert(&text);
            assert_eq!(
                properties,
                [("file", shown.clone()), ("line", "7".to_owned()), ("title", shown)]
            );
            assert_eq!(decode(message), console::inert(text.trim_end()));
        }
    }

    #[test]
    fn failures_come_first_and_no_level_passes_the_runners_limits() {
        let finding =
            |status, text: &str| Finding::new(GateName::RUN, status, "Suite", "Case", text);
        let mut findings = vec![finding(Status::Passed, "fine"), finding(Status::Error, "unread")];
        findings.extend(vec![finding(Status::Failed, &"x".repeat(9000)); 30]);
        let commands = annotations(&findings, &vec!["careful".to_owned(); 30]);
        let count = |start: &str| commands.iter().filter(|line| line.starts_with(start)).count();
        assert_eq!(count("::error title=Suite%3A Case::xxx"), 10);
        assert_eq!((count("::warning "), commands.len()), (10, 20));
        assert!(commands[0].len() < 4096);
    }
}
