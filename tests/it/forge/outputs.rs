//! What later steps and jobs get: outputs, the summary, annotations, dotenv and the plan.

use serde_json::{Value, json};

use super::job::{Job, game, pairs};
use super::server::{Flavour, Server};

fn github_job() -> Job {
    let game = game();
    Job::checkout(&game, &game.git(&["rev-parse", "HEAD"])).github(
        "workflow_dispatch",
        "refs/heads/any",
        json!({}),
    )
}

fn gitlab_job() -> Job {
    let game = game();
    Job::checkout(&game, &game.git(&["rev-parse", "HEAD"])).gitlab("web")
}

fn matrix(job: &Job) -> Vec<Value> {
    let matrix: Value = serde_json::from_str(&job.outputs()["matrix"]).unwrap();
    matrix["include"].as_array().unwrap().clone()
}

#[test]
fn affected_sets_every_output_of_the_contract() {
    let job = github_job();
    job.dir.write("../output", "earlier=kept\n").write(
        "playcal.yml",
        "perf: { checks: [{ name: fight, samples: [a], when: [Core] }, { name: menu, samples: [b], when: [Ui] }] }",
    );
    job.plan(&["--out", "plan", "--changed", "Assets/Core/Core.cs", "Assets/Save/Save.cs"]);
    let expected = r#"earlier=kept
run-editmode=true
run-playmode=false
editmode-assemblies=Core.Tests;Save.Tests;!_
playmode-assemblies=
editmode-args=-assemblyNames Core.Tests;Save.Tests;!_
playmode-args=
compile=true
compile-only=false
compile-mode=
compile-args=
checks=["fight"]
matrix={"include":[{"args":"-assemblyNames Core.Tests;Save.Tests;!_","mode":"editmode","shard":1}]}
run-any=true
out=plan
"#;
    assert_eq!(job.outputs(), pairs(expected));
}

#[test]
fn everything_means_no_filter() {
    let job = github_job();
    job.plan(&["--all"]);
    let outputs = job.outputs();
    let of =
        |suffix| ["editmode", "playmode"].map(|mode| outputs[&format!("{mode}-{suffix}")].as_str());
    assert_eq!((of("assemblies"), of("args")), (["", ""], ["", ""]));
    assert_eq!(
        matrix(&job),
        [
            json!({ "shard": 1, "mode": "editmode", "args": "" }),
            json!({ "shard": 2, "mode": "playmode", "args": "" })
        ]
    );
}

#[test]
fn with_nothing_to_run_the_matrix_is_valid_and_guarded() {
    let job = github_job();
    job.plan(&["--shards", "4", "--changed", "README.md"]);
    assert_eq!((matrix(&job).len(), job.outputs()["run-any"].as_str()), (0, "false"));
}

#[test]
fn untested_code_gets_one_launch_to_compile() {
    let job = github_job();
    for flags in [&[][..], &["--shards", "4"]] {
        job.plan(&[flags, &["--changed", "Assets/Untested/Untested.cs"]].concat());
        let outputs = job.outputs();
        let flags = ["run-editmode", "run-playmode", "compile-only", "run-any"]
            .map(|name| outputs[name].as_str());
        assert_eq!(flags, ["false", "false", "true", "true"]);
        assert_eq!(outputs["compile-mode"], "editmode");
        assert!(outputs["compile-args"].starts_with('-'), "the launch would run every test");
        assert_eq!(
            matrix(&job),
            [json!({ "shard": 1, "mode": "editmode", "args": outputs["compile-args"] })]
        );
    }
}

#[test]
fn a_name_that_game_ci_would_split_drops_the_filter_and_says_why() {
    let job = github_job();
    let file = "Assets/Core/Tests/Core.Tests.asmdef";
    job.dir.write(file, job.dir.read(file).replace("Core.Tests", "My Game.Tests"));
    job.run(&["affected", "--changed", "Assets/Core/Core.cs"])
        .exits(0)
        .says("cannot pass the name `My Game.Tests`");
    let outputs = job.outputs();
    let found =
        ["run-editmode", "editmode-args", "editmode-assemblies"].map(|name| outputs[name].as_str());
    assert_eq!(found, ["true", "", "My Game.Tests;!_"]);
}

#[test]
fn a_failing_run_writes_its_outputs_summary_and_annotations() {
    let server = Server::start(Flavour::GitHub);
    let (mut job, _) = Job::reviewing(&server);
    job.run(&["ci"]).exits(0);
    assert_eq!(job.outputs()["verdict"], "pass");

    job.fail_tests(&[("Breaks", "Expected: 100%\nBut was: 3")]);
    let run = job
        .run(&["ci", "--json"])
        .exits(1)
        .says("::error file=Assets/Core/Tests/CoreTests.cs,line=");
    assert_eq!(run.says("100%25").json()["ok"], false);
    let outputs = job.outputs();
    assert_eq!(
        ["verdict", "out", "run-editmode"].map(|name| outputs[name].as_str()),
        ["fail", "playcal-out", "true"]
    );
    assert!(job.dir.read("../summary").contains("Breaks"));
}

#[test]
fn a_full_summary_is_left_as_it_is() {
    let job = github_job();
    let earlier = "x".repeat(1_048_570);
    job.dir.write("../summary", &earlier);
    job.run(&["ci"]).exits(0);
    assert!(job.dir.read("../summary") == earlier);
}

#[test]
fn gitlab_gets_junit_dotenv_and_metrics_from_a_failing_run() {
    let server = Server::start(Flavour::GitLab);
    let (mut job, _) = Job::reviewing(&server);
    job.configure("perf: { checks: [{ name: fight, samples: [frames.json] }] }");
    job.dir.write("frames.json", json!({ "frame_ms": vec![16.666; 300] }).to_string());
    job.run(&["baseline", "save", "fight", "frames.json"]).exits(0);
    job.fail_tests(&[("Breaks", "no")]).run(&["ci"]).exits(1);

    let dotenv = pairs(&job.dir.read("playcal-out/playcal.env"));
    let found = ["PLAYCAL_VERDICT", "PLAYCAL_EDITMODE_ASSEMBLIES", "PLAYCAL_RUN_PLAYMODE"]
        .map(|name| dotenv[name].as_str());
    assert_eq!(found, ["fail", "Core.Tests;!_", "false"]);
    assert!(dotenv.len() <= 20, "a self-managed server takes twenty variables");
    let metrics = job.dir.read("playcal-out/metrics.txt");
    for line in [
        "playcal_tests_failed 1\n",
        "playcal_perf{check=\"fight\",metric=\"frame_ms\"} 16.7\n",
        "# EOF\n",
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    assert!(job.dir.read("playcal-out/junit.xml").contains("<failure"));
}

#[test]
fn each_launch_has_a_file_of_arguments_and_an_earlier_plan_leaves_none() {
    let job = gitlab_job();
    job.plan(&["--out", "plan", "--all"]);
    assert_eq!(job.dir.read("plan/shards/2.args"), "-testPlatform\nPlayMode\n");
    job.plan(&["--out", "plan", "--changed", "Assets/Core/Core.cs"]);
    assert_eq!(
        job.dir.read("plan/shards/1.args"),
        "-testPlatform\nEditMode\n-assemblyNames\nCore.Tests;!_\n"
    );
    assert!(!job.dir.path("plan/shards/2.args").exists());
}

#[test]
fn a_parallel_gitlab_job_is_told_only_its_own_shard() {
    let mut job = gitlab_job();
    job.set("CI_NODE_TOTAL", 3);
    let flags =
        ["--out", "plan", "--shards", "3", "--changed", "Assets/Core/Core.cs", "Assets/Ui/Ui.cs"];
    let mut shares = [1, 2, 3].map(|index| {
        job.set("CI_NODE_INDEX", index).plan(&flags);
        let dotenv = pairs(&job.dir.read("plan/playcal.env"));
        ["RUN_ANY", "EDITMODE_ASSEMBLIES", "PLAYMODE_ASSEMBLIES"]
            .map(|name| dotenv[&format!("PLAYCAL_{name}")].as_str())
            .join(",")
    });
    shares.sort();
    assert_eq!(shares, ["false,,", "true,,Ui.Tests;!_", "true,Core.Tests;!_,"]);
    job.set("CI_NODE_INDEX", 0).run(&["affected"]).exits(2).says("CI_NODE_INDEX");
}

#[test]
fn a_later_job_judges_by_the_plan_and_refuses_another_commits() {
    let server = Server::start(Flavour::GitHub);
    let (job, pull) = Job::reviewing(&server);
    job.plan(&["--out", "plan", "--changed", "Assets/Core/Core.cs", "Assets/Ui/Ui.cs"]);
    job.run(&["ci", "--plan", "plan/plan.json"]).exits(1).says("Ui.Tests");
    job.dir.git(&["fetch", "-q", "--depth=1", "origin", &pull.source]);
    job.dir.git(&["checkout", "-q", &pull.source]);
    job.run(&["ci", "--plan", "plan/plan.json"]).exits(2).says("PLAYCAL_E_PLAN");
}

#[test]
fn the_comment_links_to_the_html_report() {
    for (flavour, link) in [
        (Flavour::GitHub, "(https://ci.invalid/studio/game/actions/runs/100#artifacts)"),
        (Flavour::GitLab, "(https://ci.invalid/jobs/5/artifacts/file/my%20out/report.html)"),
    ] {
        let server = Server::start(flavour);
        let (mut job, _) = Job::reviewing(&server);
        job.set("GITHUB_SERVER_URL", "https://ci.invalid")
            .set("CI_JOB_URL", "https://ci.invalid/jobs/5");
        job.run(&["ci", "--out", "my out"]).exits(0);
        assert!(server.only_comment().body.contains(link), "{:?}", server.only_comment());
    }
}
