//! `tests.modes`, `tests.exclude` and `tests.categories`: the tests that a pipeline really runs.

use serde_json::{Value, json};

use super::*;

const SOAK: &str = "Assets/Tests/Combat/SoakTests.cs";
const SOAK_SOURCE: &str = r#"using NUnit.Framework;
namespace Arena.Combat.Tests {
    [Category("Performance")] public abstract class Benchmark { }
    public class SoakTests : Benchmark { [Test] public void AllNight() { } }
}"#;

fn plan(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["affected", "--json"], args].concat()).exits(0).json()
}

fn args(plan: &Value, mode: &str) -> String {
    plan["modes"][mode]["game_ci_args"].as_str().unwrap().to_owned()
}

fn with_soak_test(config: &str) -> Sandbox {
    let sandbox = arena(config);
    sandbox.write(SOAK, SOAK_SOURCE).commit("Soak");
    sandbox
}

#[test]
fn a_mode_that_is_not_listed_is_neither_started_nor_awaited() {
    let sandbox = branch(&format!("{RESULTS}  modes: [EditMode]\n"), SWORD);
    sandbox.write("artifacts/a.xml", nunit(&[(SWORD_TEST, "Passed")])).run(&["ci"]).exits(0);
    let (own, both) = (plan(&sandbox, &["--all"]), plan(&arena(""), &["--all"]));
    assert_eq!(
        [&own["modes"]["editmode"]["run"], &own["modes"]["playmode"]["run"]],
        ["all", "none"]
    );
    let tests = |plan: &Value| plan["known_tests"].as_u64().unwrap();
    assert_eq!(json!(tests(&both) - tests(&own)), own["left_out"]["tests"]);
}

#[test]
fn a_full_run_skips_a_mode_that_cannot_have_tests() {
    let sandbox = arena("tests: { exclude: [Arena.PlayTests] }");
    assert_eq!(plan(&sandbox, &["--all"])["modes"]["playmode"]["run"], "none");
    sandbox.write(
        "Packages/manifest.json",
        r#"{"dependencies": {"com.a.net": "1.0.0"}, "testables": ["com.a.net"]}"#,
    );
    assert_eq!(plan(&sandbox, &["--all"])["modes"]["playmode"]["run"], "all");
}

#[test]
fn excluded_assemblies_stay_out_of_every_filter() {
    let sandbox = arena("tests: { exclude: [Arena.UI.*, Net.*, Other.Tests] }");
    assert_eq!(
        args(&plan(&sandbox, &["--all"]), "editmode"),
        "-assemblyNames !Arena.UI.Tests;!Other.Tests"
    );
    let changed = plan(&sandbox, &["--changed", "Assets/Scripts/UI/ScoreLabel.cs"]);
    assert_eq!((&changed["assemblies"], &changed["compile"]), (&json!([]), &json!(true)));
    let shards = plan(&sandbox, &["--all", "--shards", "4"])["shards"].to_string();
    assert!(shards.contains("!Arena.UI.Tests") && !shards.contains("\"Arena.UI.Tests"), "{shards}");

    sandbox.write(
        "Packages/manifest.json",
        r#"{"dependencies": {"com.a.net": "1.0.0"}, "testables": ["com.a.net"]}"#,
    );
    assert!(
        args(&plan(&sandbox, &["--all"]), "editmode").ends_with(r"!(^|/|\x5c)Net\..{0,}\.dll$")
    );
}

#[test]
fn a_test_that_inherits_an_excluded_category_is_not_awaited() {
    let config = format!("affected: {{ granularity: fixture }}\n{RESULTS}");
    for (categories, exit) in [("", 1), ("  categories: ['!Performance']\n", 0)] {
        let sandbox = with_soak_test(&format!("{config}{categories}"));
        sandbox.write(SOAK, SOAK_SOURCE.replace("AllNight() {", "AllNight() { Assert.Pass();"));
        sandbox.write("artifacts/editmode-results.xml", "<test-run/>").run(&["ci"]).exits(exit);
    }
}

#[test]
fn every_start_of_unity_gets_the_categories() {
    let sandbox = with_soak_test("tests: { categories: ['!Performance', '!Very slow'] }");
    let categories = r"-testCategory !Performance;!Very\x20slow";
    assert_eq!(args(&plan(&sandbox, &["--all"]), "playmode"), categories);
    assert!(args(&plan(&sandbox, &["--changed", SWORD]), "editmode").ends_with(categories));
    let sharded = plan(&sandbox, &["--all", "--shards", "4"]);
    for shard in sharded["shards"].as_array().unwrap() {
        assert_eq!(
            shard["game_ci_args"].as_str().unwrap().matches(categories).count(),
            1,
            "{shard}"
        );
    }
}

#[test]
fn the_samples_of_a_performance_test_are_only_expected_when_it_runs() {
    let perf = "perf: { checks: [{ name: soak, samples: [artifacts/a.xml] }] }";
    let sandbox = with_soak_test(&format!("{RESULTS}{perf}"));
    assert_eq!(plan(&sandbox, &["--changed", SWORD])["checks"][0]["run"], true);
    sandbox.write("artifacts/a.xml", nunit(&[("Arena.UI.Tests.ScoreLabelTests.Starts", "Passed")]));
    sandbox.run(&["ci", "--changed", "Assets/Scripts/UI/ScoreLabel.cs"]).exits(0);
}
