//! How the gate writes numbers, and the sentences that can be made from a report alone.

use super::report::{BudgetVerdict, MarkerChange, MetricReport, Shift, Statistic, SuspectCommit};
use crate::input::samples::{Direction, MARKER_PREFIX, Unit};
use crate::words::{self, count, short_commit};

const LISTED_NAMES: usize = 5;
const LISTED_COMMITS: usize = 6;
const SUBJECT_CHARACTERS: usize = 50;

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

pub(super) fn number(value: f64) -> String {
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

/// The first few names, quoted.
pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words::listed(names.into_iter().map(|name| format!("`{}`", name.as_ref())), LISTED_NAMES)
}

/// `text` as a YAML value: bare if that is safe, and otherwise in quotes.
pub fn yaml_string(text: &str) -> String {
    let is_word = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_./".contains(it))
        && !["true", "false", "null"].contains(&text.to_lowercase().as_str());
    if is_word { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

impl Statistic {
    /// A value of this statistic, with its unit.
    pub fn amount(self, value: f64, unit: Unit) -> String {
        match self {
            Self::Percentile(_) | Self::TypicalFrame => amount(value, unit),
            Self::FramesOver(_) => format!("{}%", number(value)),
        }
    }

    /// Such as `p95`, or `frames over 26 ms`.
    pub fn label(self) -> String {
        match self {
            Self::Percentile(percentile) => format!("p{percentile}"),
            Self::FramesOver(limit) => format!("frames over {}", amount(limit, Unit::Ms)),
            Self::TypicalFrame => "middle 80%".to_owned(),
        }
    }
}

impl MetricReport {
    /// A value of this metric, with its unit.
    pub fn amount(&self, value: f64) -> String {
        self.statistic.amount(value, self.unit)
    }

    pub fn label(&self) -> String {
        self.statistic.label()
    }

    /// By how much the metric fails, in the few characters that fit the report's first line.
    pub fn failing_figure(&self) -> Option<String> {
        let new = self.amount(self.levels.new);
        if !self.is_unaccepted_slowdown() {
            return Some(format!("{new}, budget {}", self.amount(self.budget?.limit)));
        }
        // A rate near zero changes by huge fractions of itself, and zero by no fraction at all.
        Some(match self.change.filter(|_| !self.statistic.is_rate()) {
            Some(change) => percent(change),
            None => format!("{} to {new}", self.amount(self.levels.base?)),
        })
    }

    pub fn budget_sentence(&self) -> Option<String> {
        let budget = self.budget?;
        let side = if self.better == Direction::Lower { "over" } else { "under" };
        let (now, limit) = (self.stands_at(), self.amount(budget.limit));
        Some(match budget.verdict {
            BudgetVerdict::Over => format!("{now}, {side} the budget of {limit}."),
            BudgetVerdict::Within => format!("{now}, within the budget of {limit}."),
            BudgetVerdict::Inconclusive => format!(
                "{now}, {side} the budget of {limit}, but by less than the noise. A few more runs should settle it."
            ),
        })
    }

    /// Completes "frame_ms ...".
    pub fn step_sentence(&self) -> Option<String> {
        // An open regression has a finding of its own.
        let step = self.step.as_ref().filter(|step| !self.open_regressions.contains(step))?;
        Some(format!(
            "stepped {} {}, and is compared with that level",
            self.span(step),
            step.place()
        ))
    }

    /// Completes "frame_ms ...".
    pub fn drift_sentence(&self) -> Option<String> {
        let drift = self.drift.as_ref()?;
        let since =
            drift.commit.as_deref().map(|it| format!(", since commit {}", short_commit(it)));
        Some(format!(
            "has drifted {} over the last {}{}. No single commit made the difference",
            self.span(drift),
            count(drift.runs, "run"),
            since.unwrap_or_default()
        ))
    }

    pub fn open_regression_sentence(&self, step: &Shift) -> String {
        format!(
            "{} went {} on the default branch {}. That has been neither fixed nor accepted.",
            self.subject(),
            self.span(step),
            step.place()
        )
    }

    /// Such as "+3.1 ms in all. The marker that rose most: AI.Update +2.9 ms."
    ///
    /// Markers nest, so their rises are not parts of the total, and can add up to more.
    pub fn markers_sentence(&self) -> Option<String> {
        let added = |ms: f64| format!("+{}", amount(ms, Unit::Ms));
        let part = |marker: &MarkerChange| {
            format!("{} {}", marker_label(&marker.name), added(marker.rise()))
        };
        let parts: Vec<String> = self.explained_by.iter().map(part).collect();
        let total = self.levels.new - self.levels.base?;
        let markers = match parts.len() {
            0 => return None,
            1 => "The marker that rose most",
            _ => "The markers that rose most, which may include one another",
        };
        Some(format!("{} in all. {markers}: {}.", added(total), parts.join(", ")))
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

    /// The figure, as the start of a sentence.
    pub(super) fn subject(&self) -> String {
        match self.statistic {
            Statistic::Percentile(_) => self.label(),
            Statistic::FramesOver(_) => format!("The share of {}", self.label()),
            Statistic::TypicalFrame => "The typical frame".to_owned(),
        }
    }

    pub(super) fn stands_at(&self) -> String {
        format!("{} is {}", self.subject(), self.amount(self.levels.new))
    }
}

impl Shift {
    /// Where the step happened, such as "at commit 1a2b3c4d5e by Ada (Add fog)".
    pub fn place(&self) -> String {
        let describe = |commit: &SuspectCommit| {
            let subject = words::shortened(&commit.subject, SUBJECT_CHARACTERS);
            format!("{} by {} ({subject})", short_commit(&commit.id), commit.author)
        };
        match (&self.commits[..], &self.last_good, &self.commit) {
            ([only], ..) => format!("at commit {}", describe(only)),
            ([_, ..], Some(good), Some(bad)) => format!(
                "in one of the {} commits {}..{}: {}",
                self.commits.len(),
                short_commit(good),
                short_commit(bad),
                words::listed(self.commits.iter().map(describe), LISTED_COMMITS)
            ),
            (_, Some(good), Some(bad)) if good != bad => {
                format!(
                    "at commit {} or before it, but after {}",
                    short_commit(bad),
                    short_commit(good)
                )
            }
            (_, _, Some(bad)) => format!("at commit {}", short_commit(bad)),
            (_, _, None) => format!("{} ago", count(self.runs, "run")),
        }
    }
}

/// A marker's name without the `marker/` that sample files put before it.
pub fn marker_label(name: &str) -> String {
    name.replacen(MARKER_PREFIX, "", 1)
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
