//! The oldest version of Unity's Test Framework that each of our features needs.
//!
//! An older version does not refuse an argument that it does not know. It runs every test, or none,
//! so `doctor` checks the project's version with [`too_old`].

use std::fmt;

use crate::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// `-assemblyNames`.
    SelectingAssemblies,
    /// The exclusion that ends every list of assemblies, and those of the first shard.
    SkippingExplicitTests,
    ExcludingAssemblies,
    ExcludingCategories,
}

impl Feature {
    pub fn oldest(self) -> &'static str {
        match self {
            Self::SelectingAssemblies => "1.1.14",
            // All of these put `!` before an entry of a filter.
            Self::SkippingExplicitTests | Self::ExcludingAssemblies | Self::ExcludingCategories => {
                "1.1.17"
            }
        }
    }
}

/// What the feature is for, as the subject of "needs version ...".
impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SelectingAssemblies => "running only the selected assemblies",
            Self::SkippingExplicitTests => {
                "using shards, and keeping [Explicit] tests out of a selection"
            }
            Self::ExcludingAssemblies => "`tests.exclude`",
            Self::ExcludingCategories => "leaving out a category with `!` in `tests.categories`",
        })
    }
}

/// The features that a pipeline with this config uses.
pub fn needed_by(config: &Config) -> Vec<Feature> {
    let tests = &config.tests;
    let mut features = vec![Feature::SelectingAssemblies, Feature::SkippingExplicitTests];
    features.extend((!tests.exclude.is_empty()).then_some(Feature::ExcludingAssemblies));
    let excludes_category = tests.categories.iter().any(|entry| entry.contains('!'));
    features.extend(excludes_category.then_some(Feature::ExcludingCategories));
    features
}

/// The needed features that `version` lacks. Empty if it is no version number, such as a git URL.
pub fn too_old(version: &str, config: &Config) -> Vec<Feature> {
    let Some(installed) = numbers(version) else { return Vec::new() };
    let mut features = needed_by(config);
    features.retain(|feature| numbers(feature.oldest()).is_some_and(|oldest| installed < oldest));
    features
}

/// `[2, 0, 1]` for `2.0.1-exp.2`.
fn numbers(version: &str) -> Option<Vec<u32>> {
    version.split('-').next()?.split('.').map(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_by_number() {
        let lacking = |version| too_old(version, &Config::default()).len();
        let versions = ["1.1.9", "1.1.14", "1.1.17", "2.0.1-exp.2", "file:../framework"];
        assert_eq!(versions.map(lacking), [2, 1, 0, 0, 0]);
    }
}
