//! Words the size gate's results: a finding for each build, a table of all builds, and a table of
//! what grew in each build that needs explaining.

use std::fmt;

use super::GATE;
use super::contents::GrownItem;
use super::judge::{SizeReport, SizeVerdict};
use crate::config::{ByteSize, SizeCheck};
use crate::gates::placeholder;
use crate::gates::unmeasured::Inherited;
use crate::job::freshness::StaleFile;
use crate::report::{Cell, Finding, GateView, Measurement, Section, Status, Table, Tone};
use crate::words::{count, listed, short_commit, with_full_stop};

/// A finding names this many of the assets that grew. The table has more.
const ASSETS_IN_FINDING: usize = 3;

/// What limits the comparison, or the explanation, of one build.
#[derive(Debug)]
pub enum Note {
    /// Even the build's newest file is not from this job.
    MayBeLeftOver(StaleFile),
    /// A dry run did not fetch the history. This is the command that does.
    HistoryNotFetched(String),
    BaseNotRecorded {
        compared_with: String,
    },
    LogUnreadable {
        reason: String,
    },
    IncrementalBuild,
    NoBuildReport,
    NoEarlierBuildReport,
    /// The base's build has no report, and this earlier commit's has.
    OlderBuildReport {
        commit: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MayBeLeftOver(file) => {
 write!(f, "This may be an earlier build, because even its newest file is old: {file}.")
}
            Self::HistoryNotFetched(command) => {
                write!(f, "A dry run does not fetch the history. To compare, first run `{command}`.")
            }
            Self::BaseNotRecorded { compared_with } => write!(
                f,
                "This change's base has no recorded size, so the earlier commit {} stands in. Growth \
                 on the default branch since then counts too.",
                short_commit(compared_with)
            ),
            Self::LogUnreadable { reason } => write!(f, "Which assets grew is unknown: {reason}."),
            Self::IncrementalBuild => f.write_str(
                "Which assets grew is unknown: the build was incremental, so Unity logged no sizes. \
                 A clean build would.",
            ),
            Self::NoBuildReport => {
                f.write_str("Which assets grew is unknown: the log has no build report.")
            }
            Self::NoEarlierBuildReport => f.write_str(
                "Which assets grew is unknown: no earlier build of the default branch has a build \
                 report.",
            ),
            Self::OlderBuildReport { commit } => write!(
                f,
                "Assets are compared with {}, the latest earlier build that has a build report.",
                short_commit(commit)
            ),
        }
    }
}

/// A performance check may have the same name, so the group says what this one is.
pub fn group(check: &SizeCheck) -> String {
    format!("size of {}", check.name)
}

pub fn finding(check: &SizeCheck, report: &SizeReport) -> Finding {
    let (size, budget) = (ByteSize(report.bytes), ByteSize(report.budget_bytes.unwrap_or(0)));
    let since_base = match change(report) {
        Some(change) => format!("{size}, {change} against the default branch"),
        None => size.to_string(),
    };
    let (status, mut summary) = match report.verdict {
        SizeVerdict::OverBudget => {
            (Status::Failed, format!("over the budget of {budget}: {since_base}."))
        }
        SizeVerdict::Larger => (
            Status::Failed,
            format!("larger: {since_base}. The tolerance is {}%.", check.tolerance.0),
        ),
        SizeVerdict::AlreadyOverBudget => (
            Status::Notice,
            format!("{since_base}. The default branch is already over the budget of {budget}."),
        ),
        SizeVerdict::Accepted => {
            let reason = check.accept.as_ref().map_or("", |accept| &accept.reason);
            (Status::Notice, format!("{since_base}, which is accepted: {}", with_full_stop(reason)))
        }
        SizeVerdict::NoBaseline => (
            Status::NotJudged,
            format!(
                "no baseline: the build is {size}, and CI has recorded no earlier size on the default branch."
            ),
        ),
        SizeVerdict::Same | SizeVerdict::Smaller => (Status::Passed, format!("{since_base}.")),
    };
    summary.extend(inherited(report).map(|inherited| format!(" {inherited}")));
    let finding = Finding::new(GATE, status, &group(check), "", summary);
    match status {
        Status::Failed => {
            finding.with_detail(format!("{}{}", causes(check, report), remedy(report)))
        }
        Status::NotJudged => finding.with_short_reason("no baseline"),
        _ => finding,
    }
}

/// `None` unless the build fails by its growth over the recorded one.
fn inherited(report: &SizeReport) -> Option<Inherited<'_>> {
    let fails_by_growth = report.verdict.fails() && report.base_bytes.is_some();
    report.unmeasured_branch.as_deref().filter(|_| fails_by_growth).map(Inherited::Growth)
}

/// The first line's clause for a build that fails.
fn failure(report: &SizeReport) -> String {
    let name = &report.name;
    let mut clause = match report.verdict {
        SizeVerdict::OverBudget => {
            let (size, budget) =
                (ByteSize(report.bytes), ByteSize(report.budget_bytes.unwrap_or(0)));
            format!("the {name} build is over its size budget ({size}, budget {budget})")
        }
        _ => format!("the {name} build is larger: {}", change(report).unwrap_or_default()),
    };
    clause.extend(inherited(report).map(|inherited| format!(", {}", inherited.clause())));
    clause
}

fn causes(check: &SizeCheck, report: &SizeReport) -> String {
    let Some(grown) = &report.grown else {
        let advice = "To learn which assets grew, give the check Unity's `log`. ";
        return if check.log.is_none() { advice.to_owned() } else { String::new() };
    };
    let items = if grown.assets.is_empty() { &grown.categories } else { &grown.assets };
    if items.is_empty() {
        return "Nothing in Unity's build report grew, so look at code and native plug-ins. "
            .to_owned();
    }
    let named =
        items.iter().take(ASSETS_IN_FINDING).map(|it| format!("{} ({})", it.name, added(it)));
    format!("Grew most: {}. ", listed(named, ASSETS_IN_FINDING))
}

fn remedy(report: &SizeReport) -> String {
    if report.verdict == SizeVerdict::OverBudget {
        return "Make the build smaller, or raise its `budget`.".to_owned();
    }
    // Two builds of one commit differ a little, so the limit leaves one percent of room.
    let up_to = ByteSize(report.bytes + report.bytes / 100);
    format!(
        "If that is intended, add to the check: accept: {{ up_to: {up_to}, reason: \"{}\" }}",
        placeholder::REASON
    )
}

/// Such as "+12.5 MB (+8.3%)". `None` without a base.
fn change(report: &SizeReport) -> Option<String> {
    let base = report.base_bytes?;
    let (sign, bytes) = (if report.bytes < base { '-' } else { '+' }, report.bytes.abs_diff(base));
    let percent = bytes as f64 * 100.0 / base.max(1) as f64;
    Some(format!("{sign}{} ({sign}{percent:.1}%)", ByteSize(bytes)))
}

fn added(item: &GrownItem) -> String {
    let bytes = ByteSize(item.added_bytes);
    match item.base_bytes {
        Some(0) => format!("+{bytes}, new"),
        Some(_) => format!("+{bytes}"),
        None => format!("at least +{bytes}"),
    }
}

pub fn view(reports: &[SizeReport]) -> GateView {
    if reports.is_empty() {
        return GateView::default();
    }
    let mut reports: Vec<&SizeReport> = reports.iter().collect();
    reports.sort_by_key(|report| report.verdict);
    let passed = reports.iter().filter(|report| report.verdict >= SizeVerdict::Same).count();
    let tables = [table_of_builds(&reports)]
        .into_iter()
        .chain(reports.iter().filter_map(|it| table_of_growth(it)));
    let measurement = |report: &&SizeReport| Measurement::Metric {
        check: report.name.clone(),
        metric: "size_bytes".to_owned(),
        value: report.bytes as f64,
    };
    GateView {
        failures: reports
            .iter()
            .filter(|report| report.verdict.fails())
            .map(|it| failure(it))
            .collect(),
        passes: Vec::from_iter(
            (passed > 0).then(|| format!("{} within tolerance", count(passed, "build size"))),
        ),
        sections: tables.map(|table| Section { table, ..Section::default() }).collect(),
        measurements: reports.iter().map(measurement).collect(),
        ..GateView::default()
    }
}

fn table_of_builds(reports: &[&SizeReport]) -> Table {
    let size = |bytes: Option<u64>| bytes.map(|it| ByteSize(it).to_string()).unwrap_or_default();
    let row = |report: &&SizeReport| {
        vec![
            report.name.as_str().into(),
            size(report.base_bytes).into(),
            size(Some(report.bytes)).into(),
            change(report).unwrap_or_default().into(),
            size(report.budget_bytes).into(),
            verdict_cell(report.verdict),
        ]
    };
    let notes =
        reports.iter().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.name)));
    Table {
        title: "Build size".to_owned(),
        columns: ["Build", "Base", "New", "Change", "Budget", "Verdict"].map(str::to_owned).into(),
        rows: reports.iter().map(row).collect(),
        notes: notes.collect(),
    }
}

fn verdict_cell(verdict: SizeVerdict) -> Cell {
    let (words, tone) = match verdict {
        SizeVerdict::OverBudget => ("over budget", Tone::Bad),
        SizeVerdict::Larger => ("larger", Tone::Bad),
        SizeVerdict::AlreadyOverBudget => ("already over budget", Tone::Doubtful),
        SizeVerdict::Accepted => ("accepted", Tone::Doubtful),
        SizeVerdict::NoBaseline => ("no baseline", Tone::Plain),
        SizeVerdict::Same => ("same", Tone::Good),
        SizeVerdict::Smaller => ("smaller", Tone::Good),
    };
    Cell::verdict(words, tone)
}

/// `None` for a build whose size needs no explaining, or in which nothing grew.
fn table_of_growth(report: &SizeReport) -> Option<Table> {
    let needs_explaining = report.verdict.fails() || report.verdict == SizeVerdict::Accepted;
    let grown = report.grown.as_ref().filter(|_| needs_explaining)?;
    let row = |kind: &str, item: &GrownItem| {
        [kind.to_owned(), item.name.clone(), added(item), ByteSize(item.bytes).to_string()]
            .map(Cell::from)
            .into()
    };
    let categories = grown.categories.iter().map(|item| row("category", item));
    let rows: Vec<Vec<Cell>> =
        categories.chain(grown.assets.iter().map(|it| row("asset", it))).collect();
    (!rows.is_empty()).then(|| Table {
        title: format!("What grew in {}", report.name),
        columns: ["Kind", "Name", "Growth", "Size"].map(str::to_owned).into(),
        rows,
        notes: vec![
            "These sizes are from Unity's build report. They are before compression, so they do not \
             add up to the build's."
                .to_owned(),
        ],
    })
}
