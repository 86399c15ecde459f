//! Follows a whole log file, which may hold several starts of Unity.
//!
//! The output of a CI job often does: one start activates the licence, one runs each test mode and
//! one returns the licence. The file's verdict is that of the first start that went wrong.

use super::build_report::{Build, ReportLines};
use super::line_kind::{LineKind, RECOGNISER};
use super::lines::text_of;
use super::private::PrivateData;
use super::run::EditorRun;
use super::{Cause, Diagnosis, Log, RunOutcome};
use crate::words::shortened;

/// A command line is printed one word a line, with nothing to mark its end.
const MAX_ARGUMENT_LINES: usize = 100;
const MAX_REASON_CHARS: usize = 500;
const MAX_STEP_CHARS: usize = 160;

#[derive(Default)]
pub struct Scan {
    unity: Option<String>,
    is_from_unity: bool,
    run: EditorRun,
    /// Whether the current run has printed its command line, so that another begins the next run.
    has_seen_arguments: bool,
    argument_lines_left: usize,
    /// The first of the earlier runs that did not succeed.
    earlier_trouble: Option<Diagnosis>,
    last_report: LastReport,
    private: PrivateData,
}

#[derive(Default)]
enum LastReport {
    #[default]
    None,
    NotRebuilt,
    BeingRead(ReportLines),
    Complete(ReportLines),
}

impl Scan {
    pub fn add_line(&mut self, line: &[u8]) {
        if let LastReport::BeingRead(report) = &mut self.last_report {
            if report.add(line) {
                return;
            }
            self.last_report = LastReport::Complete(std::mem::take(report));
        }
        if self.argument_lines_left > 0 {
            self.argument_lines_left -= 1;
            self.private.learn_from_argument(line);
        }
        self.run.continue_with(line);
        if let Some((kind, rest)) = RECOGNISER.recognise(line) {
            self.add_recognised(kind, line, rest);
        }
    }

    fn add_recognised(&mut self, kind: LineKind, line: &[u8], rest: &[u8]) {
        match kind {
            LineKind::Version if self.unity.is_none() => self.unity = version(&text_of(rest)),
            LineKind::Arguments => self.begin_arguments(),
            LineKind::ProjectPath => self.private.learn_project_folder(&text_of(rest)),
            LineKind::Licensing => self.private.learn_from_licensing(line),
            LineKind::BuildReportStart => match ReportLines::starting_with(line) {
                Some(report) => self.last_report = LastReport::BeingRead(report),
                None => return,
            },
            LineKind::PlayerDataNotRebuilt => self.last_report = LastReport::NotRebuilt,
            _ => {}
        }
        // Any program's output may have a line of these two shapes.
        self.is_from_unity |= !matches!(kind, LineKind::Step | LineKind::Exception);
        self.run.add(kind, line, rest);
    }

    fn begin_arguments(&mut self) {
        self.argument_lines_left = MAX_ARGUMENT_LINES;
        if !std::mem::replace(&mut self.has_seen_arguments, true) {
            return;
        }
        let ended = std::mem::take(&mut self.run).finish(None);
        // Scripts try the activation again after it fails. If that fails too, the next run says so.
        // A run that shuts down without a verdict is usually one that only handled the licence.
        let is_trouble = match ended.outcome {
            RunOutcome::Succeeded => false,
            RunOutcome::Failed => ended.cause != Cause::Licence,
            RunOutcome::Unfinished => ended.cause == Cause::Truncated && ended.last_step.is_some(),
        };
        if is_trouble {
            self.earlier_trouble.get_or_insert(ended);
        }
    }

    pub fn finish(self, exit_code: Option<i64>) -> Log {
        let private = &self.private;
        let found = self.earlier_trouble.unwrap_or_else(|| self.run.finish(exit_code));
        // Shortening comes second, because the start of a token would no longer be recognised.
        let quote =
            |text: Option<String>, most| Some(shortened(&private.remove_from(&text?), most));
        let diagnosis = Diagnosis {
            reason: quote(found.reason, MAX_REASON_CHARS),
            last_step: quote(found.last_step, MAX_STEP_CHARS),
            errors: found.errors.into_iter().map(|it| it.without_private_data(private)).collect(),
            ..found
        };
        let build = match self.last_report {
            LastReport::None => Build::NotReported,
            LastReport::NotRebuilt => Build::NotRebuilt,
            LastReport::BeingRead(lines) | LastReport::Complete(lines) => {
                Build::Reported(lines.parse(private))
            }
        };
        Log { unity: self.unity, is_from_unity: self.is_from_unity, diagnosis, build }
    }
}

/// The first word of `text` that has the shape of an editor version, such as `2022.3.62f3`.
fn version(text: &str) -> Option<String> {
    let mut words = text.split([' ', '\'']);
    let is_version = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.len() < 20
            && word.matches('.').count() == 2
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
    };
    words.find(is_version).map(str::to_owned)
}
