//! The report, which is also `report.json`. Every rendering starts from it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Finding, GateName, GateView, InComment, Overview, Section, Status, TestCase, Tone, headline,
};
use crate::affected::Plan;
use crate::config::{self, CommentPolicy, Name};
use crate::error::{Error, Exit};

pub const REPORT_VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// Whether the exit code is 0.
    pub ok: bool,
    pub exit_code: u8,
    pub verdict: Verdict,
    /// What follows the verdict on the first line.
    pub headline: String,
    /// `report.id` from the config. A pull request has one comment for each id.
    pub id: String,
    pub comment: CommentPolicy,
    /// The CI run's page.
    pub run_url: Option<String>,
    /// Where the CI platform offers this run's `report.html`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub html_url: Option<String>,
    /// The pull request that the comment belongs on. `affected.head` cannot tell, because it is
    /// often a trial merge that the forge made.
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
    /// The selection.
    pub affected: Plan,
    /// Whether a gate ended the run before Unity was started, so that the selection was not used.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stopped_before_unity: bool,
    /// The keys that the gates add, such as `tests` and `perf`. Only their own gate reads them.
    #[serde(flatten)]
    pub gate_data: Map<String, Value>,
    /// Worst first. Tests that passed have none.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    /// The one among `warnings` that says why the comment could not be posted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment_warning: Option<String>,
    /// What each gate shows. It is derived from `gate_data`, and so is not stored.
    #[serde(skip)]
    pub views: Vec<GateView>,
    /// Every test that ran, for `junit.xml`.
    #[serde(skip)]
    pub test_cases: Vec<TestCase>,
    /// In a dry run, what a real run would have done.
    #[serde(skip)]
    pub skipped_actions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub head: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[serde(rename = "pass")]
    Passed,
    /// The exit code is 0, unless `inconclusive: fail` is set.
    Inconclusive,
    #[serde(rename = "fail")]
    Failed,
    #[default]
    Error,
}

/// Where the gates' notes are shown.
#[derive(Clone, Copy)]
pub(super) enum Audience {
    Comment,
    Terminal,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "fail",
            Self::Error => "error",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::Inconclusive => "Inconclusive",
            Self::Failed => "Failed",
            Self::Error => "Error",
        }
    }
}

impl Report {
    /// A report with no verdict yet; [`Self::conclude`] gives it one.
    pub fn new(settings: &config::Report, affected: Plan) -> Self {
        Self {
            version: REPORT_VERSION,
            id: settings.id.to_string(),
            comment: settings.comment,
            affected,
            ..Self::default()
        }
    }

    /// Derives the exit code, verdict and headline from the findings. Call it after adding any.
    pub fn conclude(&mut self) {
        // The sort is stable, so findings of one status stay in the order in which the gates ran.
        self.findings.sort_by_key(|finding| (finding.status, finding.gate == GateName::RUN));
        let exit = self.exit();
        self.ok = exit == Exit::Ok;
        self.exit_code = exit.code();
        self.verdict = match exit {
            Exit::GateFailed => Verdict::Failed,
            Exit::Ok if self.with_status(Status::Inconclusive).next().is_none() => Verdict::Passed,
            Exit::Ok | Exit::Inconclusive => Verdict::Inconclusive,
            _ => Verdict::Error,
        };
        self.headline = headline::of(self);
    }

    /// Adds an error that came after the gates, in writing or posting the report, and concludes again.
    pub fn add_error(&mut self, step: &str, error: &Error) {
        self.findings.push(Finding::error(GateName::RUN, step, error));
        self.conclude();
    }

    pub fn exit(&self) -> Exit {
        Exit::most_severe(self.findings.iter().map(Finding::exit))
    }

    /// Whether the run passes only because no gate had anything to judge. Such a run must not look
    /// like one that checked the change and found it good.
    pub fn judged_nothing(&self) -> bool {
        let is_judgement = |finding: &Finding| {
            finding.gate != GateName::RUN && finding.status != Status::NotJudged
        };
        self.verdict == Verdict::Passed
            && self.views.iter().all(|view| view.passes.is_empty())
            && !self.findings.iter().any(is_judgement)
    }

    /// Whether the run passes although a gate found something wrong, because that gate only warns.
    pub fn passes_with_warnings(&self) -> bool {
        self.verdict == Verdict::Passed && self.views.iter().any(|view| !view.failures.is_empty())
    }

    /// The words that open the report, such as "Failed".
    pub fn title(&self) -> &'static str {
        match self.verdict {
            Verdict::Passed if self.passes_with_warnings() => "Passed with warnings",
            Verdict::Passed if self.judged_nothing() => "Nothing was judged",
            verdict => verdict.title(),
        }
    }

    /// The colour of the title.
    pub fn tone(&self) -> Tone {
        match self.verdict {
            Verdict::Passed if self.passes_with_warnings() => Tone::Doubtful,
            Verdict::Passed if self.judged_nothing() => Tone::Plain,
            Verdict::Passed => Tone::Good,
            Verdict::Inconclusive => Tone::Doubtful,
            Verdict::Failed | Verdict::Error => Tone::Bad,
        }
    }

    /// `report.id`, if it is not the default. It tells the comments of a matrix's legs apart.
    pub fn custom_id(&self) -> Option<&str> {
        (self.id != Name::default().as_str()).then_some(&self.id)
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.status == status)
    }

    /// Every finding that a reviewer should read, worst first.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status != Status::Passed)
    }

    /// Adds the warnings that the report does not have yet.
    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = impl ToString>) {
        let mut known: HashSet<String> = self.warnings.iter().cloned().collect();
        let worded = warnings.into_iter().map(|warning| warning.to_string());
        self.warnings.extend(worded.filter(|warning| known.insert(warning.clone())));
    }

    pub fn overviews(&self) -> impl Iterator<Item = &Overview> {
        self.views.iter().filter_map(|view| view.overview.as_ref()).filter(|it| !it.is_empty())
    }

    /// The sentences of every gate's overview that `audience` should see.
    pub(super) fn notes(&self, audience: Audience) -> Vec<String> {
        self.overviews().flat_map(|overview| self.sentences(overview, true, audience)).collect()
    }

    /// [`Self::notes`] without the counts that the first line already gives.
    pub(super) fn notes_beyond_headline(&self, audience: Audience) -> Vec<String> {
        // Unless the run failed, its first line counts what passed.
        let passes_are_told = matches!(self.verdict, Verdict::Passed | Verdict::Inconclusive);
        let sentences = |overview: &Overview| {
            let is_told = passes_are_told && overview.counts.iter().all(|it| it.tone == Tone::Good);
            self.sentences(overview, !is_told, audience)
        };
        self.overviews().flat_map(sentences).collect()
    }

    fn sentences(&self, overview: &Overview, with_counts: bool, audience: Audience) -> Vec<String> {
        let is_green = self.verdict == Verdict::Passed && !self.passes_with_warnings();
        let shown = overview.notes.iter().filter(|note| match (audience, note.in_comment) {
            (Audience::Terminal, _) | (_, InComment::Always) => true,
            (Audience::Comment, InComment::UnlessGreen) => !is_green,
            (Audience::Comment, InComment::Never) => false,
        });
        let counts = overview.counts_sentence().filter(|_| with_counts);
        counts.into_iter().chain(shown.map(|note| note.text.clone())).collect()
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.views.iter().flat_map(|view| &view.sections)
    }
}
