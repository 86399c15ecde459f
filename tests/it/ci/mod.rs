//! The whole job, on a copy of the example project.
//!
//! The snapshots are in `snapshots/`. After a deliberate change, run the tests with
//! `INSTA_UPDATE=always` and read the diff before committing it.

#[cfg(unix)]
mod command;
mod comment;
mod example;
mod flaky;
mod logs;
#[cfg(unix)]
mod paths;
mod released;
mod report;
mod results;
#[cfg(unix)]
mod retries;
mod shards;
mod stale;
mod suite;

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

pub const SWORD: &str = "Assets/Scripts/Combat/Sword.cs";
const RESULTS: &str = "tests:\n  results: [\"artifacts/**/*.xml\"]\n";
/// What a change to the sword selects.
const SWORD_TEST: &str = "Arena.Combat.Tests.SwordTests.Strikes";
const PLAY_TEST: &str = "Arena.PlayTests.ArenaTests.Survives";

/// The start of a log, with a serial number and a user's name that no report may repeat.
const LOG_START: &str = "Unity Editor version:    6000.0.40f1 (157d81624ddf)
[Licensing::Module] Error: Access token is unavailable; failed to update
[Licensing::Module] Serial number assigned to: \"F4-AB12-CD34-EF56-GH78-XXXX\"
Successfully changed project path to: /home/mwangi/game
DisplayProgressbar: Compiling Scripts
";
const NO_LICENCE: &str = "No valid Unity Editor license found. Please activate your license.\n";
const COMPILE_ERRORS: &str =
    "Assets/Scripts/UI/ScoreLabel.cs(3,1): error CS0246: The type 'Sword' could not be found
Assets/Scripts/Combat/Sword.cs(12,9): error CS1002: ; expected
Assets/Scripts/Combat/Sword.cs(12,9): error CS1002: ; expected
*** Tundra build failed (0.1 seconds), 2 items updated
Scripts have compiler errors.
";

/// The example's Unity project with `config`, committed on `main`.
pub fn arena(config: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    copy_example(&sandbox, &["Assets", "Packages", "ProjectSettings"]);
    sandbox.write("playcal.yml", config).write(".gitignore", "/artifacts/\n/.playcal/\n/log\n");
    sandbox.commit("Start");
    sandbox
}

fn copy_example(sandbox: &Sandbox, folders: &[&str]) {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/arena");
    for entry in folders.iter().flat_map(|folder| walkdir::WalkDir::new(example.join(folder))) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            sandbox.write(
                path.strip_prefix(&example).unwrap().to_str().unwrap(),
                std::fs::read(&path).unwrap(),
            );
        }
    }
}

fn edit(sandbox: &Sandbox, path: &str) {
    sandbox.write(path, sandbox.read(path) + "class Added { }\n");
}

/// Changes the fixture in `path`, so that selection by fixture picks it.
fn add_test(sandbox: &Sandbox, path: &str) {
    sandbox.write(
        path,
        sandbox.read(path).replacen("[Test]", "[Test] public void Added() { }\n[Test]", 1),
    );
}

/// [`arena`], on a branch that changes `path`.
fn branch(config: &str, path: &str) -> Sandbox {
    let sandbox = arena(config);
    sandbox.git(&["switch", "-qc", "feature"]);
    edit(&sandbox, path);
    sandbox.commit("Change");
    sandbox
}

/// Unity's XML for `(full name, result)` pairs. The example's namespaces are its assemblies' names.
fn nunit(cases: &[(&str, &str)]) -> String {
    let suite = |(full_name, result): &(&str, &str)| {
        let (fixture, name) = full_name.rsplit_once('.').unwrap();
        let (assembly, _) = fixture.rsplit_once('.').unwrap();
        let mode = if assembly.contains("Play") { "PlayMode" } else { "EditMode" };
        let failure = "<failure><message>Expected: 80\n  But was: 75</message><stack-trace>at Strikes () [0x00001] in /github/workspace/Assets/Tests/Combat/SwordTests.cs:14</stack-trace></failure>";
        format!(
            r#"<test-suite type="Assembly" name="{assembly}.dll"><properties><property name="platform" value="{mode}"/></properties>
            <test-suite type="TestFixture" fullname="{fixture}"><test-case name="{name}" fullname="{full_name}" result="{result}" duration="300">{}</test-case></test-suite></test-suite>"#,
            if *result == "Failed" { failure } else { "" }
        )
    };
    format!("<test-run>{}</test-run>", cases.iter().map(suite).collect::<String>())
}

fn sword_results(result: &str) -> String {
    nunit(&[(SWORD_TEST, result), (PLAY_TEST, "Passed")])
}

/// Results from every test assembly, with `result` for the sword's test.
fn all_results(result: &str) -> String {
    let others =
        ["Arena.Core.Tests.HealthTests.Lowers", "Arena.UI.Tests.ScoreLabelTests.Starts", PLAY_TEST];
    nunit(&[&others.map(|name| (name, "Passed"))[..], &[(SWORD_TEST, result)]].concat())
}

/// A GitLab pipeline of the default branch, which may write history. It names no server.
fn run_on_main(sandbox: &Sandbox, before: &str, args: &[&str]) -> Outcome {
    let mut command = sandbox.playcal(args);
    command.envs([
        ("GITLAB_CI", "true"),
        ("CI_PIPELINE_SOURCE", "push"),
        ("CI_DEFAULT_BRANCH", "main"),
        ("CI_COMMIT_BRANCH", "main"),
    ]);
    command
        .env("CI_COMMIT_BEFORE_SHA", before)
        .env("CI_COMMIT_SHA", sandbox.git(&["rev-parse", "HEAD"]));
    Outcome::of(&mut command)
}
