//! What a config must satisfy beyond the types of its values.

use std::collections::HashSet;

use super::key_path::{KeyPath, Problem};
use super::model::{Check, Config};

pub fn check(config: &Config) -> Result<(), Problem> {
    require(
        config.version.is_none_or(|version| version == 1),
        "version",
        "this playcal-ci reads version 1 only",
    )?;
    for (index, rule) in config.affected.rules.iter().enumerate() {
        let at = format!("affected.rules.{index}");
        require(!rule.paths.is_empty(), &format!("{at}.paths"), "name at least one pattern")?;
        let message = "name at least one assembly; `affected.ignore` selects nothing";
        require(!rule.select.is_empty(), &format!("{at}.select"), message)?;
    }
    let has_command = config.tests.command.is_some();
    require(
        has_command || !config.tests.checkpoint,
        "tests.checkpoint",
        "this needs `tests.command`",
    )?;
    let mut names = HashSet::new();
    for (index, check) in config.perf.checks.iter().enumerate() {
        let at = format!("perf.checks.{index}");
        // Names become file names, and some file systems ignore case.
        let is_new = names.insert(check.name.as_str().to_lowercase());
        require(is_new, &format!("{at}.name"), "another check has this name")?;
        check_source(check, &at)?;
    }
    if let Some(difficulty) = &config.difficulty {
        let has_both = !difficulty.human.is_empty() && !difficulty.bot.is_empty();
        require(has_both, "difficulty", "set both `human` and `bot`")?;
    }
    require(
        is_ref_name(&config.history.git_ref),
        "history.ref",
        "give a full ref, as in refs/heads/playcal-history",
    )
}

fn check_source(check: &Check, at: &str) -> Result<(), Problem> {
    require(
        check.samples.is_empty() == check.measure.is_some(),
        at,
        "set exactly one of `samples` and `measure`",
    )?;
    for (index, accept) in check.accept.iter().enumerate() {
        let at = format!("{at}.accept.{index}.reason");
        require(!accept.reason.trim().is_empty(), &at, "tell the reviewer why")?;
    }
    let pairs_fit =
        check.measure.as_ref().is_none_or(|measure| (2..=1000).contains(&measure.max_pairs));
    require(pairs_fit, &format!("{at}.measure.max_pairs"), "out of range, expected 2 to 1000")
}

fn is_ref_name(name: &str) -> bool {
    let plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && !part.ends_with(".lock")
            && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-'))
    };
    name.starts_with("refs/")
        && !name.contains("..")
        && !name.ends_with('.')
        && name.split('/').all(plain)
}

fn require(holds: bool, at: &str, message: &str) -> Result<(), Problem> {
    if holds {
        return Ok(());
    }
    Err(Problem { path: KeyPath::of(at), message: message.to_owned(), hint: None })
}
