//! Predicts which tests Unity's `-testCategory` runs.
//!
//! Each entry is a regular expression that may match anywhere in a category's name, so `Perf` also
//! matches `Performance`. A test runs if no entry with `!` matches one of its categories, and, where
//! there are other entries, one of those does.

use crate::affected::TestMethod;

/// The category that the Test Framework gives a test which has none.
const UNCATEGORIZED: &str = "Uncategorized";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    Included,
    Excluded,
    /// The source does not show all of its categories, or an entry is not understood. The test stays
    /// in the plan, and its results are not awaited.
    Unknown,
}

/// The entries of `tests.categories`, each without its `!`.
pub struct CategoryFilter {
    wanted: Vec<String>,
    excluded: Vec<String>,
}

impl CategoryFilter {
    pub fn new(entries: &[String]) -> Self {
        let mut filter = Self { wanted: Vec::new(), excluded: Vec::new() };
        for entry in entries.iter().flat_map(|entry| entry.split(';')).map(str::trim) {
            match entry.strip_prefix('!') {
                Some(pattern) => filter.excluded.push(pattern.to_owned()),
                None => filter.wanted.push(entry.to_owned()),
            }
        }
        filter
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.excluded.is_empty()
    }

    /// The value of `-testCategory`. A space is written as its code, because game-ci would split there.
    pub fn argument(&self) -> String {
        let excluded = self.excluded.iter().map(|pattern| format!("!{pattern}"));
        let entries: Vec<String> = self.wanted.iter().cloned().chain(excluded).collect();
        entries.join(";").replace(' ', r"\x20")
    }

    pub fn inclusion_of(&self, method: &TestMethod) -> Inclusion {
        let is_wanted =
            if self.wanted.is_empty() { Some(true) } else { any_matches(&self.wanted, method) };
        match (is_wanted, any_matches(&self.excluded, method)) {
            (Some(false), _) | (_, Some(true)) => Inclusion::Excluded,
            (Some(true), Some(false)) => Inclusion::Included,
            _ => Inclusion::Unknown,
        }
    }
}

/// Whether one of `patterns` matches a category of `method`. `None` if that cannot be told.
fn any_matches(patterns: &[String], method: &TestMethod) -> Option<bool> {
    let mut categories: Vec<&str> = method.categories.iter().map(String::as_str).collect();
    if categories.is_empty() && method.categories_known {
        categories.push(UNCATEGORIZED);
    }
    let mut is_certain = method.categories_known || patterns.is_empty();
    for pattern in patterns {
        for category in &categories {
            match matches(pattern, category) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => is_certain = false,
            }
        }
    }
    is_certain.then_some(false)
}

/// Understands plain names, `^`, `$` and `|`. `None` for any other regular expression.
fn matches(pattern: &str, category: &str) -> Option<bool> {
    if pattern.contains(['\\', '(', '[', '{', '*', '+', '?']) {
        return None;
    }
    let matches_alternative = |alternative: &str| {
        let name = alternative.trim_start_matches('^').trim_end_matches('$');
        match (alternative.starts_with('^'), alternative.ends_with('$')) {
            (true, true) => category == name,
            (true, false) => category.starts_with(name),
            (false, true) => category.ends_with(name),
            (false, false) => category.contains(name),
        }
    };
    Some(pattern.split('|').any(matches_alternative))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_judged_as_the_test_framework_would() {
        use Inclusion::{Excluded, Included, Unknown};
        for (entries, categories, categories_known, expected) in [
            ("!Performance", &["Performance"][..], true, Excluded),
            ("!Perf", &["Fast", "Performance"], false, Excluded),
            ("!^Perf$", &["Performance"], true, Included),
            ("!Performance", &[], true, Included),
            ("!Performance", &[], false, Unknown),
            ("Smoke", &[], true, Excluded),
            ("Smoke", &["Smoke"], false, Included),
            ("Uncategorized", &[], true, Included),
            ("Smoke;!Slow", &["Smoke", "Slow"], true, Excluded),
            ("Sm.*e", &["Smoke"], true, Unknown),
        ] {
            let method = TestMethod {
                name: "Works".to_owned(),
                categories: categories.iter().map(|&it| it.to_owned()).collect(),
                categories_known,
                explicit: false,
                ignored: false,
                certain: true,
            };
            let filter = CategoryFilter::new(&[entries.to_owned()]);
            assert_eq!(filter.inclusion_of(&method), expected, "{entries} {categories:?}");
        }
    }
}
