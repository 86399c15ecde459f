//! The first line of our comment: an HTML comment that readers do not see.
//!
//! A later run finds the comment to edit by this line, and learns from it which run wrote it:
//!
//! ```text
//! <!-- playcal-ci v1 id=android run=1234 head=9fceb02d0ae598e95dc970b74767f19372d61af8 -->
//! ```

use std::fmt;

const START: &str = "<!-- playcal-ci v1 ";
const END: &str = " -->";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// The config's `report.id`.
    pub id: String,
    /// The id of the workflow run or pipeline. Later runs have larger ids.
    pub run: Option<u64>,
    /// The commit that was judged.
    pub head: Option<String>,
}

impl Marker {
    /// The marker on the first line of `body`, and the text after it. A marker on any other line
    /// is ignored, since it appears there when someone quotes our comment in a reply.
    pub fn split(body: &str) -> Option<(Self, &str)> {
        let (line, text) = body.split_once('\n').unwrap_or((body, ""));
        let fields = line.trim_end().strip_prefix(START)?.strip_suffix(END)?;
        let field = |key: &str| fields.split(' ').find_map(|field| field.strip_prefix(key));
        let marker = Self {
            id: field("id=")?.to_owned(),
            run: field("run=").and_then(|run| run.parse().ok()),
            head: field("head=").map(str::to_owned),
        };
        Some((marker, text))
    }

    pub fn is_newer_than(&self, other: &Self) -> bool {
        self.run.zip(other.run).is_some_and(|(own, other)| own > other)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}id={}", self.id)?;
        if let Some(run) = self.run {
            write!(f, " run={run}")?;
        }
        if let Some(head) = &self.head {
            write!(f, " head={head}")?;
        }
        f.write_str(END)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_marker_reads_back_with_fields_it_does_not_know() {
        let line = "<!-- playcal-ci v1 id=a--b run=12 head=abc -->";
        let stored = format!("{}\r\ntext", line.replace(" run", " later=1 run"));
        let (marker, text) = Marker::split(&stored).unwrap();
        assert_eq!((marker.to_string().as_str(), text), (line, "text"));
    }

    #[test]
    fn a_quoted_marker_is_none() {
        for body in ["> <!-- playcal-ci v1 id=a -->", "see\n<!-- playcal-ci v1 id=a -->", ""] {
            assert_eq!(Marker::split(body), None);
        }
    }
}
