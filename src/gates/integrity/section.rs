//! Describes the result for people: as findings of a `ci` report, and as text for the terminal.

use super::GATE;
use super::report::{DamageFinding, Level, Report};
use crate::config::OnDamage;
use crate::report::{Finding, GateView, InComment, Overview, Remark, Status};
use crate::words::{count, listed};

pub const GROUP: &str = "integrity";

/// The clause for the first line of a run that passes this gate.
pub const NO_DAMAGE: &str = "the change does not damage the project";

/// How many of a finding's other files are named. `report.json` has them all.
const MAX_RELATED: usize = 5;

/// One finding for each cause of damage. Only an error under `damage: fail` fails the run.
pub fn findings(report: &Report, on_damage: OnDamage) -> Vec<Finding> {
    let finding = |damage: &DamageFinding| {
        let fails = damage.level == Level::Error && on_damage == OnDamage::Fail;
        let status = if fails { Status::Failed } else { Status::Notice };
        let finding = Finding::new(GATE, status, GROUP, &damage.kind.name(), &damage.message);
        Finding {
            file: Some(damage.path.clone()),
            line: damage.line,
            ..finding.with_detail(detail(damage))
        }
    };
    report.findings.iter().map(finding).collect()
}

fn place(damage: &DamageFinding) -> String {
    damage.line.map_or_else(|| damage.path.clone(), |line| format!("{}:{line}", damage.path))
}

fn see_also(damage: &DamageFinding) -> Option<String> {
    // `gone` is sorted, as `related` is.
    let is_there = |path: &&String| damage.gone.binary_search(path).is_err();
    let files: Vec<&String> = damage.related.iter().filter(is_there).collect();
    (!files.is_empty()).then(|| format!("See also {}.", listed(files, MAX_RELATED)))
}

fn detail(damage: &DamageFinding) -> String {
    let sentences = [format!("In {}.", place(damage)), damage.repair.clone()];
    sentences.into_iter().chain(see_also(damage)).collect::<Vec<_>>().join(" ")
}

pub fn view(report: Option<&Report>, findings: &[&Finding]) -> GateView {
    let Some(report) = report else {
        return GateView::default();
    };
    let errors = report.count(Level::Error);
    let damage = format!("the change damages the project in {}", count(errors, "place"));
    let mut view = GateView::default();
    let mut notes = notes(report);
    let has_status = |status| findings.iter().any(|finding| finding.status == status);
    if errors > 0 {
        view.failures.push(damage);
        if !has_status(Status::Failed) {
            let advice = "To fail a run on such damage, set `integrity.damage` to `fail`.";
            notes.insert(0, advice.to_owned().into());
        }
    } else if has_status(Status::Passed) {
        view.passes.push(NO_DAMAGE.to_owned());
    }
    view.overview = Some(Overview { title: "Integrity", notes, ..Overview::default() });
    view
}

fn notes(report: &Report) -> Vec<Remark> {
    let standing = (report.standing > 0).then(|| {
        let number = count(report.standing, "older finding");
        let text =
            format!("Not shown: {number} of damage, which `playcal-ci integrity --all` lists.");
        Remark { text, in_comment: InComment::UnlessGreen }
    });
    let limit = |text: &String| {
        let is_unrelated = report.unrelated_notes.contains(text);
        let in_comment = if is_unrelated { InComment::Never } else { InComment::Always };
        Remark { text: text.clone(), in_comment }
    };
    standing.into_iter().chain(report.notes.iter().map(limit)).collect()
}

/// The first line of the command's output. `what` is "damage" or "new damage".
pub fn headline(report: &Report, what: &str) -> String {
    match (report.count(Level::Error), report.count(Level::Warning)) {
        (0, 0) => format!("No {what} found."),
        (errors, warnings) => {
            format!("Found {what}: {} and {}.", count(errors, "error"), count(warnings, "warning"))
        }
    }
}

/// The rest of the command's output: a paragraph for each finding, and then the notes.
pub fn paragraphs(report: &Report) -> Vec<String> {
    let paragraph = |damage: &DamageFinding| {
        let level = if damage.level == Level::Error { "error" } else { "warning" };
        let lines = [
            format!("{level}[{}] {}", damage.kind.name(), place(damage)),
            damage.message.clone(),
            damage.repair.clone(),
        ];
        lines.into_iter().chain(see_also(damage)).collect::<Vec<_>>().join("\n  ")
    };
    let notes: Vec<String> = notes(report).into_iter().map(|note| note.text).collect();
    let notes = (!notes.is_empty()).then(|| notes.join("\n"));
    report.findings.iter().map(paragraph).chain(notes).collect()
}
