//! GitLab's Code Quality report, which shows findings in a merge request and on the lines of its diff.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::report::{Finding, Status};

#[derive(Debug, Serialize)]
pub struct Issue<'a> {
    description: String,
    check_name: String,
    /// GitLab compares these with the target branch's, to tell which issues are new.
    fingerprint: String,
    severity: &'static str,
    location: Location<'a>,
}

#[derive(Debug, Serialize)]
struct Location<'a> {
    path: &'a str,
    lines: Lines,
}

#[derive(Debug, Serialize)]
struct Lines {
    begin: u32,
}

/// One issue for each problem that lies in a file. GitLab requires a line, so the first stands in.
pub fn code_quality(findings: &[Finding]) -> Vec<Issue<'_>> {
    let problems = findings.iter().filter(|finding| finding.status != Status::Passed);
    problems.filter_map(|finding| Some(issue(finding, finding.file.as_deref()?))).collect()
}

fn issue<'a>(finding: &Finding, path: &'a str) -> Issue<'a> {
    let check_name = finding.title();
    let fingerprint = Sha256::digest([&check_name, path, &finding.summary].join("\0"));
    let advice = if finding.detail_is_output { "" } else { &finding.detail };
    Issue {
        description: format!("{} {advice}", finding.summary).trim_end().to_owned(),
        check_name,
        fingerprint: hex::encode(&fingerprint[..16]),
        severity: if finding.status == Status::Failed { "critical" } else { "minor" },
        location: Location { path, lines: Lines { begin: finding.line.unwrap_or(1) } },
    }
}
