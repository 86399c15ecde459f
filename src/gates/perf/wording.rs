//! Numbers with their units, and the sentence that goes with each verdict.

use super::change::MetricChange;
use super::difference::Design;
use super::reason::Reason;
use super::report::{BudgetVerdict, MetricReport, Shift, Statistic};
use crate::input::samples::{Direction, Unit};
use crate::words::{self, count};

const LISTED_NAMES: usize = 5;

/// Three or four significant digits, and the unit.
pub fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::None => number(value),
        Unit::Ms => format!("{} ms", number(value)),
        Unit::Bytes => {
            let power = (1..=3).take_while(|&power| value.abs() >= 1024_f64.powi(power)).count();
            format!(
                "{} {}",
                number(value / 1024_f64.powi(power as i32)),
                ["B", "KiB", "MiB", "GiB"][power]
            )
        }
    }
}

fn number(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 => 0,
        size if !(1e-4..1e12).contains(&size) => return format!("{value:.2e}"),
        size => {
            (3 - size.max(1.0).log10() as i32).clamp(0, 2) + (-size.log10()).ceil().max(0.0) as i32
        }
    };
    let text = format!("{value:.*}", decimals as usize);
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    }
}

/// A fraction as a signed percentage.
pub fn percent(fraction: f64) -> String {
    match (fraction * 100.0).abs() {
        size if size < 0.05 => "0.0%".to_owned(),
        size if size < 1e3 => format!("{:+.1}%", fraction * 100.0),
        size if size < 1e7 => format!("{:+.0}%", fraction * 100.0),
        _ => format!("{:+.1e}%", (fraction * 100.0).clamp(f64::MIN, f64::MAX)),
    }
}

pub fn short_commit(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

/// The first few names, quoted.
pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words::listed(names.into_iter().map(|name| format!("`{}`", name.as_ref())), LISTED_NAMES)
}

impl MetricReport {
    /// A value of this metric, with its unit.
    pub fn amount(&self, value: f64) -> String {
        match self.statistic {
            Statistic::Percentile(_) => amount(value, self.unit),
            Statistic::FramesOver(_) => format!("{}%", number(value)),
        }
    }

    /// What the levels are: `p95`, or `frames over 26 ms`.
    pub fn label(&self) -> String {
        match self.statistic {
            Statistic::Percentile(percentile) => format!("p{percentile}"),
            Statistic::FramesOver(limit) => format!("frames over {}", amount(limit, Unit::Ms)),
        }
    }

    pub fn budget_sentence(&self) -> Option<String> {
        let budget = self.budget?;
        let side = if self.better == Direction::Lower { "over" } else { "under" };
        let (now, limit) = (self.stands_at(), self.amount(budget.limit));
        Some(match budget.verdict {
            BudgetVerdict::Over => format!("{now}, {side} the budget of {limit}."),
            BudgetVerdict::Within => format!("{now}, within the budget of {limit}."),
            BudgetVerdict::Inconclusive => format!(
                "{now}, {side} the budget of {limit} by less than the noise. About {} should settle it.",
                count(self.runs[1].max(3), "more run")
            ),
        })
    }

    pub fn step_sentence(&self) -> Option<String> {
        let step = self.step.as_ref()?;
        Some(format!(
            "stepped {} at {}, and is compared with that level",
            self.span(step),
            start(step)
        ))
    }

    pub fn drift_sentence(&self) -> Option<String> {
        let drift = self.drift.as_ref()?;
        let runs = count(drift.runs, "run");
        Some(format!(
            "has drifted {} over {runs} since {}, with no one step to blame",
            self.span(drift),
            start(drift)
        ))
    }

    fn span(&self, shift: &Shift) -> String {
        let change = (shift.from != 0.0)
            .then(|| format!(" ({})", percent((shift.to - shift.from) / shift.from.abs())));
        format!(
            "from {} to {}{}",
            self.amount(shift.from),
            self.amount(shift.to),
            change.unwrap_or_default()
        )
    }

    fn subject(&self) -> String {
        match self.statistic {
            Statistic::Percentile(_) => self.label(),
            Statistic::FramesOver(_) => format!("The share of {}", self.label()),
        }
    }

    fn stands_at(&self) -> String {
        format!("{} is {}", self.subject(), self.amount(self.levels.new))
    }
}

fn start(shift: &Shift) -> String {
    match &shift.commit {
        Some(commit) => format!("commit {}", short_commit(commit)),
        None => format!("the save {} ago", count(shift.runs, "run")),
    }
}

pub fn without_baseline(report: &MetricReport) -> String {
    format!("{}, and there is no baseline to compare it with.", report.stands_at())
}

/// `exceeded` is the `up_to` of an `accept` entry that did not reach far enough.
pub fn why(
    report: &MetricReport,
    reason: &Reason,
    change: &MetricChange,
    exceeded: Option<f64>,
) -> String {
    let (base, new) =
        (report.amount(report.levels.base.unwrap_or(0.0)), report.amount(report.levels.new));
    let mut text = format!("{} went from {base} to {new}", report.subject());
    if let (Some(change), Some([low, high]), Statistic::Percentile(_)) =
        (report.change, report.ci95, report.statistic)
    {
        text +=
            &format!(" ({}, 95% interval {} to {})", percent(change), percent(low), percent(high));
    }
    if let Some(accepted) = &report.accepted {
        return format!(
            "{text}, which is accepted up to {}: {}",
            report.amount(accepted.up_to),
            accepted.reason
        );
    }
    text += &format!(", {}.", clause(report, reason, change));
    if let Some(up_to) = exceeded {
        text += &format!(" The `accept` entry allows only {}.", report.amount(up_to));
    }
    if reason.verdict() == super::Verdict::Inconclusive {
        text += &format!(" {}", remedy(report.more_runs, &change.difference.design));
    }
    text
}

fn clause(
    report: &MetricReport,
    reason: &Reason,
    MetricChange { rule, family, difference }: &MetricChange,
) -> String {
    let tolerance = format!("the {}% tolerance", number(rule.tolerance * 100.0));
    let at = |commit: &Option<String>| {
        commit
            .as_deref()
            .map_or_else(String::new, |it| format!(", at commit {},", short_commit(it)))
    };
    match reason {
        Reason::PastTolerance if report.change.is_none() => "worse than a baseline of zero by more than the noise".to_owned(),
        Reason::PastTolerance => format!("past {tolerance} by more than the noise"),
        Reason::Faster => format!("better by more than {tolerance}"),
        Reason::WithinTolerance => format!("no worse than {tolerance} allows"),
        Reason::WithinFloor => format!("within the floor of {}", report.amount(rule.floor)),
        Reason::NoClearRise => "which is no clear rise".to_owned(),
        Reason::TooFewSamples if difference.comparison().is_none() => format!("but {} is too few to tell from noise", count(report.runs[0], "pair")),
        Reason::TooFewSamples => format!("but {} against {} is too few to tell from noise", count(report.n[0], "sample"), report.n[1]),
        Reason::NoiseTooLarge => format!("and the noise leaves it open whether that is past {tolerance}"),
        Reason::AssumedNoise => format!("past {tolerance}, but not by more than the assumed {}% noise between runs", number(rule.noise * 100.0)),
        Reason::ManyMetrics => {
            let others = match family.checks {
                1 => count(family.metrics, "metric"),
                checks => format!("the metrics of {checks} checks"),
            };
            format!("past {tolerance}, but chance now and then does that to one of {others}")
        }
        Reason::SeenBefore => format!("past {tolerance}, but several of the baseline's own runs were like this"),
        Reason::AlreadyOnBase(commit) => format!("past {tolerance}, but the default branch's latest run{} was already like this", at(commit)),
        Reason::UndoesGain(commit) => format!("within {tolerance}, but the default branch's latest runs{} were far better", at(commit)),
        Reason::Borderline => "but the baseline has as many frames just short of that length; set `hitch_ms` further from them".to_owned(),
        Reason::NearAccepted(up_to) => format!("past the accepted {} by less than the noise", report.amount(*up_to)),
    }
}

fn remedy(more_runs: Option<[usize; 2]>, design: &Design) -> String {
    match (more_runs, design) {
        (None, _) => {
            "It is so near the tolerance that even 1000 more runs would not settle it.".to_owned()
        }
        (Some([_, pairs]), Design::Paired { .. }) => {
            format!("About {} should settle it.", count(pairs, "more pair"))
        }
        (Some([base, 0]), _) => {
            format!("About {} of the default branch should settle it.", count(base, "more run"))
        }
        (Some([0, new]), _) => {
            format!("About {} of this change should settle it.", count(new, "more run"))
        }
        (Some([_, each]), _) => {
            format!("About {} on each side should settle it.", count(each, "more run"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_short_and_carry_their_unit() {
        let cases = [
            (16.666_67, Unit::Ms, "16.67 ms"),
            (120.0, Unit::None, "120"),
            (1234.56, Unit::None, "1235"),
            (0.020_44, Unit::Ms, "0.0204 ms"),
            (0.0, Unit::Bytes, "0 B"),
            (1_572_864.0, Unit::Bytes, "1.5 MiB"),
            (-3e200, Unit::None, "-3.00e200"),
        ];
        for (value, unit, expected) in cases {
            assert_eq!(amount(value, unit), expected);
        }
    }
}
