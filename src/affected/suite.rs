//! Fits a plan to the tests that a team's pipeline really runs.

/// Whether a file of samples, or a glob for some, is one that a run of Unity's tests writes: the
/// test results themselves, or the JSON file of Unity Performance Testing.
pub fn is_written_by_tests(path: &str) -> bool {
    path.ends_with(".xml") || path.contains("PerformanceTestResults")
}
