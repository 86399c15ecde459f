//! The first line of our comment: an HTML comment that readers do not see.
//!
//! A later run finds the comment to edit by this line, and learns from it who wrote what:
//!
//! ```text
//! <!-- playcal-ci v1 id=android run=1234 attempt=1 job=5f1c03aa state=failed head=9fceb02d… -->
//! ```

use std::fmt;

use super::JobIdentity;

const START: &str = "<!-- playcal-ci v1 ";
const END: &str = " -->";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommentMarker {
    /// The report's id.
    pub id: String,
    pub writer: JobIdentity,
    /// `None` in a comment of version 0.2.
    pub state: Option<State>,
    /// The commit that was judged.
    pub head: Option<String>,
}

/// What a comment says, in the order of how much it matters that a reviewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Running,
    Passed,
    Inconclusive,
    /// A gate failed, or the run had an error.
    Failed,
}

impl State {
    const ALL: [Self; 4] = [Self::Running, Self::Passed, Self::Inconclusive, Self::Failed];

    pub fn is_problem(self) -> bool {
        self > Self::Passed
    }

    fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Passed => "passed",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "failed",
        }
    }
}

impl CommentMarker {
    /// The marker on the first line of `body`, and the text after it. A marker on any other line
    /// is ignored, since it appears there when someone quotes our comment in a reply.
    pub fn split(body: &str) -> Option<(Self, &str)> {
        let (line, text) = body.split_once('\n').unwrap_or((body, ""));
        let fields = line.trim_end().strip_prefix(START)?.strip_suffix(END)?;
        let field = |key: &str| fields.split(' ').find_map(|field| field.strip_prefix(key));
        let marker = Self {
            id: field("id=")?.to_owned(),
            writer: JobIdentity {
                run: field("run=").and_then(|run| run.parse().ok()),
                attempt: field("attempt=").and_then(|attempt| attempt.parse().ok()),
                job: field("job=").map(str::to_owned),
            },
            state: State::ALL.into_iter().find(|state| Some(state.name()) == field("state=")),
            head: field("head=").map(str::to_owned),
        };
        Some((marker, text))
    }

    pub fn is_newer_than(&self, other: &Self) -> bool {
        self.writer.run.zip(other.writer.run).is_some_and(|(own, other)| own > other)
    }

    /// Whether this is the verdict of another job of `other`'s run, such as another matrix leg.
    pub fn is_verdict_of_other_job(&self, other: &Self) -> bool {
        self.state > Some(State::Running)
            && self.head == other.head
            && self.writer.is_other_job_of_run(&other.writer)
    }
}

impl fmt::Display for CommentMarker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = [
            ("run", self.writer.run.map(|run| run.to_string())),
            ("attempt", self.writer.attempt.map(|attempt| attempt.to_string())),
            ("job", self.writer.job.clone()),
            ("state", self.state.map(|state| state.name().to_owned())),
            ("head", self.head.clone()),
        ];
        write!(f, "{START}id={}", self.id)?;
        for (key, value) in fields {
            if let Some(value) = value {
                write!(f, " {key}={value}")?;
            }
        }
        f.write_str(END)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_marker_reads_back_with_fields_it_does_not_know() {
        for line in [
            "<!-- playcal-ci v1 id=a--b run=12 head=abc -->",
            "<!-- playcal-ci v1 id=a run=12 attempt=2 job=5f1c03aa state=failed head=abc -->",
        ] {
            let stored = format!("{}\r\ntext", line.replace(" run", " later=1 run"));
            let (marker, text) = CommentMarker::split(&stored).unwrap();
            assert_eq!((marker.to_string().as_str(), text), (line, "text"));
        }
    }

    #[test]
    fn a_quoted_marker_is_none() {
        for body in ["> <!-- playcal-ci v1 id=a -->", "see\n<!-- playcal-ci v1 id=a -->", ""] {
            assert_eq!(CommentMarker::split(body), None);
        }
    }
}
