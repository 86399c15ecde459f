//! From recorded durations to shards, and from their results to one report.

use super::*;

fn plan(sandbox: &Sandbox, args: &[&str]) -> Vec<serde_json::Value> {
    let plan =
        sandbox.run(&[&["affected", "--json", "--out", "../plan"], args].concat()).exits(0).json();
    plan["shards"].as_array().unwrap().clone()
}

#[test]
fn recorded_durations_decide_how_many_shards_pay() {
    for (seconds, shards) in [("0.5", 2), ("300", 4)] {
        let sandbox = arena(RESULTS);
        sandbox.write("artifacts/a.xml", all_results("Passed").replace("300", seconds));
        run_on_main(&sandbox, "0", &["ci"]).exits(0);
        assert!(
            (shards.min(3)..=shards).contains(&plan(&sandbox, &["--all", "--shards", "4"]).len()),
            "{seconds}"
        );
        assert_eq!(plan(&sandbox, &["--changed", "README.md", "--shards", "4"]).len(), 0);
    }
}

#[test]
fn a_missing_shard_fails_the_merged_report() {
    let sandbox = arena(&format!("{RESULTS}affected: {{ granularity: fixture }}"));
    let fixtures = ["Arena.Core.Tests.HealthTests", "Arena.Core.Tests.ScoreTests"];
    let results = fixtures.map(|fixture| nunit(&[(&format!("{fixture}.T"), "Passed")]));
    sandbox.write("artifacts/1/r.xml", &results[0]).write("artifacts/2/r.xml", &results[1]);
    run_on_main(&sandbox, "0", &["ci"]).exits(1);
    let changed =
        ["--changed", "Assets/Tests/Core/HealthTests.cs", "Assets/Tests/Core/ScoreTests.cs"];
    assert_eq!(plan(&sandbox, &[&["--shards", "2"], &changed[..]].concat()).len(), 2);

    let merge = || sandbox.run(&["ci", "--plan", "../plan/plan.json", "--json"]);
    assert_eq!(merge().exits(0).json()["tests"]["passed"], 2);
    sandbox.remove("artifacts/2");
    assert_eq!(
        merge().exits(1).json()["tests"]["missing"].as_array().unwrap().last().unwrap(),
        "shard 2 of 2"
    );
}

#[test]
fn a_plan_for_another_commit_is_refused() {
    let sandbox = branch(RESULTS, SWORD);
    plan(&sandbox, &[]);
    sandbox.commit("Later");
    sandbox
        .run(&["ci", "--plan", "../plan/plan.json"])
        .exits(2)
        .says("PLAYCAL_E_PLAN")
        .says("but this run is for");
}
