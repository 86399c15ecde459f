//! A game's remote, and a CI job on a checkout of it as each platform leaves one.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::server::{Flavour, Server, TOKEN};
use crate::sandbox::{Outcome, Sandbox};

/// A repository on `main` with three libraries, each with a test assembly. Only Ui's is PlayMode.
pub fn game() -> Sandbox {
    game_with(&[])
}

pub fn game_with(init_flags: &[&str]) -> Sandbox {
    let game = Sandbox::new();
    game.git(&[&["init", "-q", "-b", "main"], init_flags].concat());
    game.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.0.1f1\n")
        .write("Packages/manifest.json", r#"{"dependencies": {}}"#)
        .write("Assets/Untested/Untested.asmdef", r#"{"name": "Untested"}"#)
        .write("Assets/Untested/Untested.cs", "class Untested {}\n")
        .write("README.md", "A game\n");
    for (name, platforms) in [("Core", &["Editor"][..]), ("Save", &["Editor"]), ("Ui", &[])] {
        let tests = json!({
            "name": format!("{name}.Tests"),
            "references": [name, "UnityEngine.TestRunner"],
            "includePlatforms": platforms,
            "precompiledReferences": ["nunit.framework.dll"],
            "overrideReferences": true,
        });
        game.write(&format!("Assets/{name}/{name}.asmdef"), json!({ "name": name }).to_string())
            .write(&format!("Assets/{name}/{name}.cs"), format!("public class {name} {{}}\n"))
            .write(&format!("Assets/{name}/Tests/{name}.Tests.asmdef"), tests.to_string())
            .write(
                &format!("Assets/{name}/Tests/{name}Tests.cs"),
                format!("using NUnit.Framework;\npublic class {name}Tests {{\n  [Test] public void Works() {{ new {name}(); }}\n}}\n"),
            );
    }
    game.commit("Start");
    game
}

/// Commits a change to one library, and returns the commit.
pub fn edit(game: &Sandbox, library: &str) -> String {
    let file = format!("Assets/{library}/{library}.cs");
    game.write(&file, game.read(&file) + "// changed\n");
    game.commit(library)
}

/// The commits of a pull request that changes Core, while Save has changed on `main`.
pub struct Pull {
    pub branch_point: String,
    pub source: String,
    pub target: String,
    pub merge: String,
}

impl Pull {
    pub fn open(game: &Sandbox) -> Self {
        let branch_point = game.git(&["rev-parse", "HEAD"]);
        game.git(&["checkout", "-q", "-b", "feature"]);
        let source = edit(game, "Core");
        game.git(&["checkout", "-q", "main"]);
        let target = edit(game, "Save");
        game.git(&["checkout", "-q", "--detach"]);
        game.git(&["merge", "-q", "--no-ff", "-m", "Merge", "feature"]);
        let merge = game.git(&["rev-parse", "HEAD"]);
        game.git(&["update-ref", "refs/pull/7/merge", &merge]);
        game.git(&["checkout", "-q", "main"]);
        Self { branch_point, source, target, merge }
    }

    /// The payload's base lags, as GitHub's can.
    pub fn payload(&self) -> Value {
        let repo = json!({ "full_name": "studio/game" });
        json!({ "number": 7, "pull_request": {
            "number": 7,
            "base": { "sha": self.branch_point, "ref": "main", "repo": repo },
            "head": { "sha": self.source, "ref": "feature", "repo": repo },
        }})
    }
}

pub struct Job {
    pub dir: Sandbox,
    variables: BTreeMap<String, String>,
    /// Kept for as long as the job may fetch from it.
    remote: Option<Sandbox>,
}

impl Job {
    /// One commit, detached, and no branch of the remote.
    pub fn checkout(game: &Sandbox, commit: &str) -> Self {
        Self::checkout_with(game, commit, &[], &["--depth=1"])
    }

    pub fn checkout_with(
        game: &Sandbox,
        commit: &str,
        init_flags: &[&str],
        fetch_flags: &[&str],
    ) -> Self {
        let dir = Sandbox::new();
        dir.git(&[&["init", "-q"], init_flags].concat());
        dir.git(&["remote", "add", "origin", &format!("file://{}", game.root().display())]);
        dir.git(&[&["fetch", "-q"], fetch_flags, &["origin", commit]].concat());
        dir.git(&["checkout", "-q", "--detach", commit]);
        Self { dir, variables: BTreeMap::new(), remote: None }
    }

    pub fn set(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.variables.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn github(mut self, event: &str, git_ref: &str, mut payload: Value) -> Self {
        payload["repository"] = json!({ "default_branch": "main" });
        self.dir.write("../event.json", payload.to_string());
        let head = self.dir.git(&["rev-parse", "HEAD"]);
        let files = [
            ("GITHUB_EVENT_PATH", "../event.json"),
            ("GITHUB_OUTPUT", "../output"),
            ("GITHUB_STEP_SUMMARY", "../summary"),
            ("GITHUB_WORKSPACE", ""),
        ];
        for (name, file) in files {
            self.set(name, self.dir.path(file).display());
        }
        self.set("GITHUB_ACTIONS", true)
            .set("GITHUB_EVENT_NAME", event)
            .set("GITHUB_REF", git_ref)
            .set("GITHUB_SHA", head)
            .set("GITHUB_REPOSITORY", "studio/game")
            .set("GITHUB_RUN_ID", 100);
        self
    }

    pub fn gitlab(mut self, source: &str) -> Self {
        let (head, root) = (self.dir.git(&["rev-parse", "HEAD"]), self.dir.path(""));
        self.set("GITLAB_CI", true)
            .set("CI_PIPELINE_SOURCE", source)
            .set("CI_COMMIT_SHA", head)
            .set("CI_COMMIT_BEFORE_SHA", "0".repeat(40))
            .set("CI_DEFAULT_BRANCH", "main")
            .set("CI_PROJECT_DIR", root.display())
            .set("CI_PIPELINE_ID", 100);
        self
    }

    pub fn merge_request(self, kind: &str, pull: &Pull) -> Self {
        let mut job = self.gitlab("merge_request_event");
        let if_merged = |id: &str| {
            if kind == "detached" { String::new() } else { id.to_owned() }
        };
        job.set("CI_MERGE_REQUEST_EVENT_TYPE", kind)
            .set("CI_MERGE_REQUEST_IID", 7)
            .set("CI_MERGE_REQUEST_PROJECT_ID", 42)
            .set("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")
            .set("CI_MERGE_REQUEST_DIFF_BASE_SHA", &pull.branch_point)
            .set("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", if_merged(&pull.source))
            .set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", if_merged(&pull.target));
        job
    }

    /// The job of [`Pull::open`] on the server's platform, with a token and passing results.
    pub fn reviewing(server: &Server) -> (Self, Pull) {
        let game = game();
        let pull = Pull::open(&game);
        let job = Self::checkout(&game, &pull.merge);
        let mut job = match server.flavour {
            Flavour::GitHub => job.github("pull_request", "refs/pull/7/merge", pull.payload()),
            Flavour::GitLab => job.merge_request("merged_result", &pull),
        };
        job.remote = Some(game);
        job.connect(server).configure("").fail_tests(&[]);
        (job, pull)
    }

    pub fn connect(&mut self, server: &Server) -> &mut Self {
        let (url, token) = match server.flavour {
            Flavour::GitHub => ("GITHUB_API_URL", "GITHUB_TOKEN"),
            Flavour::GitLab => ("CI_API_V4_URL", "GITLAB_TOKEN"),
        };
        self.set(url, server.url()).set(token, TOKEN)
    }

    pub fn as_run(&mut self, id: u64) -> &mut Self {
        self.set("GITHUB_RUN_ID", id).set("CI_PIPELINE_ID", id)
    }

    /// Turns the test gate on, and adds `more` to the config.
    pub fn configure(&mut self, more: &str) -> &mut Self {
        self.dir.write("playcal.yml", format!("tests: {{ results: [results.xml] }}\n{more}"));
        self
    }

    /// Results of Core.Tests: one case that passed, and these `(name, message)` that failed.
    pub fn fail_tests(&mut self, failures: &[(&str, &str)]) -> &mut Self {
        let xml = |text: &str| {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('"', "&quot;")
                .replace('\n', "&#10;")
        };
        let cases = failures.iter().map(|(name, message)| {
            let (name, message) = (xml(name), xml(message));
            format!(
                r#"<test-case name="{name}" fullname="CoreTests.{name}" classname="CoreTests" result="Failed">
                <failure><message>{message}</message></failure></test-case>"#
            )
        });
        let results = format!(
            r#"<test-run><test-suite type="Assembly" name="Core.Tests.dll">
            <properties><property name="platform" value="EditMode"/></properties>
            <test-suite type="TestFixture" name="CoreTests" fullname="CoreTests">
            <test-case name="Works" fullname="CoreTests.Works" classname="CoreTests" result="Passed"/>
            {}</test-suite></test-suite></test-run>"#,
            cases.collect::<String>()
        );
        self.dir.write("results.xml", results);
        self
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.dir.playcal(args).envs(&self.variables))
    }

    /// The `affected` document.
    #[track_caller]
    pub fn plan(&self, flags: &[&str]) -> Value {
        self.run(&[&["affected", "--json"], flags].concat()).exits(0).json()
    }

    /// The step's outputs so far.
    pub fn outputs(&self) -> BTreeMap<String, String> {
        pairs(&self.dir.read("../output"))
    }
}

pub fn pairs(text: &str) -> BTreeMap<String, String> {
    let pairs = text.lines().map(|line| line.split_once('=').unwrap());
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[track_caller]
pub fn assert_selects(plan: &Value, base: &str, assemblies: &[&str]) {
    let found = (&plan["run_all"], &plan["base"], &plan["assemblies"]);
    assert_eq!(found, (&json!(false), &json!(base), &json!(assemblies)), "{plan:#}");
}

#[track_caller]
pub fn assert_selects_everything(plan: &Value, why: &str) {
    assert_eq!(plan["run_all"], true, "{plan:#}");
    assert!(plan["fallbacks"].to_string().contains(why), "{plan:#}");
}
