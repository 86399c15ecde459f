//! `init`, `doctor`, `schema` and `completions`.

mod evidence;
mod repository;
mod workflow;

use serde_json::{Value, json};

use crate::ci::arena;
use crate::sandbox::{Outcome, Sandbox};

/// The example's project in the folder `My Game`, on the branch `trunk`, with no config.
fn newcomer(remote: &str) -> Sandbox {
    let sandbox = arena("");
    sandbox.remove("playcal.yml").write("My Game/README.md", "");
    sandbox.git(&["mv", "Assets", "Packages", "ProjectSettings", "My Game"]);
    sandbox.git(&["branch", "-m", "trunk"]);
    sandbox.git(&["remote", "add", "origin", remote]);
    sandbox.commit("Move");
    sandbox
}

fn findings(report: &Value, name: &str) -> Vec<(String, String)> {
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["name"] == name && check["status"] != "ok");
    let finding = |check: &Value| {
        assert!(check["fix"].as_str().is_some_and(|fix| !fix.is_empty()), "{check}");
        (
            check["status"].as_str().unwrap().to_owned(),
            format!("{} {}", check["message"], check["fix"]),
        )
    };
    checks.map(finding).collect()
}

#[test]
fn init_writes_a_working_config_and_overwrites_nothing() {
    let sandbox = newcomer("https://github.example.invalid/studio/gitlab-sync.git");
    let outcome = sandbox.run(&["init", "--json", "--repository", "studio/tools"]).exits(0).json();
    assert_eq!(outcome["wrote"], json!(["playcal.yml", ".github/workflows/playcal.yml"]));
    let workflow = sandbox.read(".github/workflows/playcal.yml");
    for expected in [
        "PROJECT_PATH: \"My Game\"",
        "branches: [trunk]",
        "uses: studio/tools@v",
        "contents: write",
    ] {
        assert!(workflow.contains(expected), "{expected}");
    }
    assert!(sandbox.read("playcal.yml").contains("store: git"));
    sandbox.run(&["doctor"]).exits(0).says("4 test assemblies").says("default branch `trunk`");
    sandbox.run(&["--dry-run"]).exits(0);

    sandbox.write("playcal.yml", "# mine").write(".github/workflows/playcal.yml", "# mine");
    assert_eq!(sandbox.run(&["init", "--json"]).exits(0).json()["wrote"], json!([]));
    assert_eq!(
        [sandbox.read("playcal.yml"), sandbox.read(".github/workflows/playcal.yml")],
        ["# mine"; 2]
    );
}

#[test]
fn init_joins_an_existing_gitlab_pipeline() {
    let sandbox = newcomer("git@gitlab.example.invalid:studio/game.git");
    sandbox.write("My Game/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\r\n");
    sandbox.run(&["init"]).exits(0).says("Wrote .gitlab-ci.yml");
    assert!(sandbox.read(".gitlab-ci.yml").contains("UNITY_VERSION: \"2022.3.10f1\""));
    sandbox.run(&["init"]).exits(0).says("Kept .gitlab-ci.yml");
    sandbox
        .write(".gitlab-ci.yml", "build: { script: make }")
        .run(&["init"])
        .exits(0)
        .says("- local: .gitlab/playcal.yml");
    assert_eq!(sandbox.read(".gitlab-ci.yml"), "build: { script: make }");
}

#[test]
fn init_needs_a_project() {
    let sandbox = Sandbox::repo();
    sandbox.run(&["init"]).exits(2).says("PLAYCAL_E_PROJECT");
    assert!(!sandbox.path("playcal.yml").exists());
}

#[test]
fn doctor_gives_a_fix_for_each_finding() {
    let sandbox = arena(
        "affected: { ignore: [Desing/**, Assets/Scenes] }\ntests: { results: [artifacts/*.xml] }",
    );
    sandbox
        .write("Packages/manifest.json", r#"{"dependencies": {"com.studio.net": "file:../Net"}}"#);
    sandbox.write("Net/package.json", r#"{"name": "com.studio.net"}"#);
    sandbox.write("Net/Tests/T.asmdef", r#"{"name": "Net.Tests", "references": ["UnityEngine.TestRunner"], "defineConstraints": ["UNITY_INCLUDE_TESTS"]}"#);
    sandbox.write("Net/Tests/T.cs", "class T { [NUnit.Framework.Test] public void A() { } }");
    sandbox.git(&["branch", "-m", "solo"]);
    sandbox.commit("Package");
    let report = sandbox.run(&["doctor", "--json"]).exits(0).json();
    for (name, count, text) in
        [("base", 1, "--base"), ("assemblies", 1, "testables"), ("globs", 1, "Desing/**")]
    {
        let found = findings(&report, name);
        assert!(
            found.len() == count && found.iter().any(|(_, said)| said.contains(text)),
            "{report:#}"
        );
    }
    let in_ci = Outcome::of(sandbox.playcal(&["doctor", "--json"]).env("GITLAB_CI", "true"))
        .exits(0)
        .json();
    assert!(findings(&in_ci, "token")[0].1.contains("GITLAB_TOKEN"));
    assert!(!sandbox.path("playcal-out").exists());

    for (config, name) in [
        ("tets: {}", "config"),
        ("project: Gone", "project"),
        ("report: { template: gone.j2 }", "report"),
    ] {
        let report =
            sandbox.write("playcal.yml", config).run(&["doctor", "--json"]).exits(2).json();
        assert_eq!(findings(&report, name)[0].0, "fail");
    }
}

#[test]
fn the_schema_follows_the_config_types() {
    let schema = Sandbox::new().run(&["schema"]).exits(0).json();
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["definitions"]["Check"]["required"], json!(["name"]));
    assert_eq!(schema["definitions"]["Percentile"]["maximum"], 100);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new().run(&["completions", shell]).exits(0).says("checkpoint").says("dry-run");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_subcommands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("c.bash", sandbox.run(&["completions", "bash"]).exits(0).stdout);
    for (words, expected) in
        [("baseline sa", "save"), ("ci --dr", "--dry-run"), ("affected --ex", "--explain")]
    {
        let script = format!(
            ". ./c.bash; COMP_WORDS=(playcal-ci {words}); COMP_CWORD=2; $(complete -p | sed 's/.*-F //; s/ .*//') playcal-ci ${{COMP_WORDS[2]}} ${{COMP_WORDS[1]}}; echo $COMPREPLY"
        );
        let output = sandbox.command("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), expected, "{output:?}");
    }
}

#[test]
fn doctor_looks_for_the_configured_programs() {
    for (program, warnings) in [("git", 0), ("./nope.sh", 1), ("no-such-editor", 1)] {
        let sandbox = arena(&format!("tests: {{ command: [{program}] }}"));
        let report = sandbox.run(&["doctor", "--json"]).exits(0).json();
        assert_eq!(findings(&report, "commands").len(), warnings);
    }
}
