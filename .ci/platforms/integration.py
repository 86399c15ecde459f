"""The real binary against a real Gitea, and the GitLab examples under gitlab-ci-local."""

import json
import re
import shutil
from pathlib import Path

from fixtures import LICENCE, ROOT, Case, config_in_header, run, write
from gitea import Gitea


class WithGitea(Case):
    def setUp(self) -> None:
        super().setUp()
        self.install_binary()
        self.gitea, self.game = Gitea(self), self.new_game()
        self.env["GIT_SSL_CAINFO"] = str(self.gitea.authority)

    def push(self, branch: str) -> None:
        self.git(self.game, "push", "-q", "--force", self.gitea.remote, branch)

    def shallow_clone(self, branch: str) -> Path:
        clone = self.top / "clone"
        shutil.rmtree(clone, ignore_errors=True)
        self.git(self.top, "clone", "-q", "--depth=1", "--branch", branch, self.gitea.remote, str(clone))
        return clone


class Comment(WithGitea):
    def run_job(self, run_id: int, **variables: str) -> str:
        head = {"sha": self.git(self.game, "rev-parse", "feature")}
        payload = {"pull_request": {"number": 1, "head": head, "base": {"ref": "main"}}}
        clone = self.shallow_clone("feature")
        env = self.env | variables | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": str(write(self.top / "event.json", json.dumps(payload))),
            "GITHUB_REPOSITORY": "studio/game",
            "GITHUB_RUN_ID": str(run_id),
            "GITHUB_API_URL": f"{self.gitea.url}/api/v1",
            "GITHUB_TOKEN": self.gitea.token,
        }
        script = """mkdir artifacts; unity-editor -runTests -projectPath . -testPlatform EditMode \
            -assemblyNames Core.Tests -testResults artifacts/editmode-results.xml; playcal-ci ci"""
        return run(["sh", "-c", script], clone, env)[1]

    def comments(self) -> list[tuple[int, str]]:
        return [(it["id"], it["body"]) for it in self.gitea.call("/repos/studio/game/issues/1/comments")]

    def test_one_comment_is_created_and_updated_behind_a_private_authority(self) -> None:
        self.push("main")
        self.git(self.game, "checkout", "-q", "-b", "feature")
        self.commit(self.game, "Assets/Core/Core.cs")
        self.push("feature")
        self.gitea.call_when_ready("/repos/studio/game/pulls", {"title": "Change", "head": "feature", "base": "main"})
        authority = str(self.gitea.authority)

        self.assertRegex(self.run_job(1), "not posted.*certificate.*SSL_CERT_FILE")
        self.assertIn("Posted the comment", self.run_job(2, SSL_CERT_FILE=authority))
        [(first, body)] = self.comments()
        self.assertIn("Passed", body)
        self.assertIn("up to date", self.run_job(3, NODE_EXTRA_CA_CERTS=authority))

        self.commit(self.game, "Assets/Core/Core.cs", "// BROKEN")
        self.push("feature")
        self.assertIn("Updated the comment", self.run_job(4, CI_SERVER_TLS_CA_FILE=authority))
        [(updated, body)] = self.comments()
        self.assertTrue(updated == first and "Failed" in body and "CoreTests.Works" in body, body)


class GitLabExamples(WithGitea):
    def adopt(self, example: str) -> None:
        """As pasted, but with the component included from a file rather than from the web."""
        text = (ROOT / "examples/workflows" / example).read_text()
        text = re.sub(r"remote: .*", "local: component.yml", text).replace("/opt/unity/Editor/Unity", "unity-editor")
        config = re.findall(r"config: (.*)", text)[0]
        write(self.game / config, config_in_header(ROOT / "examples/workflows" / example))
        self.name = "".join(re.findall(r"      name: (.*)", text)) or "playcal"
        write(self.game / ".gitlab-ci.yml", re.sub(r"repository: .*", 'repository: ""', text))
        shutil.copy(ROOT / "templates/playcal-ci.yml", self.game / "component.yml")
        self.commit(self.game)
        self.push("main")

    def run_pipeline(self, branch: str, **variables: str) -> str:
        """Returns the report job's verdict, or STOPPED if the select job failed."""
        clone = self.shallow_clone(branch)
        # The tool's own defaults would point at a public server.
        variables |= {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", "CI_API_V4_URL": f"{self.gitea.url}/api/v4"}
        variables |= LICENCE
        command = ["gitlab-ci-local", "--force-shell-executor", "--shell-isolation", "--no-color"]
        command += [f"--variable={name}={value}" for name, value in variables.items()]
        _, self.log = run(command, clone, self.env)
        # Once a stage has been skipped, gitlab-ci-local runs no later job, even with `when: always`.
        if re.search(r"FAIL +playcal-select", self.log):
            return "STOPPED"
        verdicts: list[str] = re.findall(rf"(PASS|FAIL) +{self.name}-report", self.log)
        self.assertEqual(len(verdicts), 1, self.log)
        for file in ("junit.xml", "playcal.env", "metrics.txt", "code-quality.json"):
            self.assertTrue((clone / f"{self.name}-out" / file).exists(), self.log)
        return verdicts[0]

    def merge_request(self, files: list[str], line: str = "// changed") -> str:
        self.git(self.game, "checkout", "-q", "-B", "feature", "main")
        for file in files:
            self.commit(self.game, file, line)
        self.push("feature")
        return self.run_pipeline(
            "feature",
            CI_PIPELINE_SOURCE="merge_request_event",
            CI_MERGE_REQUEST_EVENT_TYPE="detached",
            CI_MERGE_REQUEST_IID="1",
            CI_MERGE_REQUEST_DIFF_BASE_SHA=self.git(self.game, "rev-parse", "main"),
        )

    def test_the_example_runs_what_is_needed_and_the_report_job_has_the_verdict(self) -> None:
        self.adopt("gitlab.yml")
        for file, line, launches, verdict in [
            ("README.md", "More", [], "PASS"),
            ("Assets/Ui/Ui.cs", "// fine", ["Ui.Tests"], "PASS"),
            ("Assets/Save/Save.cs", "// BROKEN", ["Save.Tests"], "FAIL"),
            ("Assets/Untested/Untested.cs", "// SYNTAX", [], "FAIL"),
        ]:
            self.assertEqual((self.merge_request([file], line), self.launches()), (verdict, launches), self.log)

    def test_the_sharded_example_splits_by_the_history_that_the_default_branch_pushed(self) -> None:
        self.adopt("gitlab-sharded.yml")
        self.assertEqual(self.run_pipeline("main"), "PASS", self.log)
        self.assertEqual(sorted(" ".join(self.launches()).split()), ["Core.Tests", "Save.Tests", "Ui.Tests"])
        self.assertIn("playcal-history", self.git(self.game, "ls-remote", self.gitea.remote), self.log)

        verdict = self.merge_request(["Assets/Core/Core.cs", "Assets/Save/Save.cs"])
        self.assertEqual((verdict, self.launches()), ("PASS", ["Core.Tests", "Save.Tests"]), self.log)

    def test_damage_stops_the_pipeline_before_unity(self) -> None:
        for example, expected in [("gitlab.yml", "STOPPED"), ("gitlab-no-unity.yml", "FAIL")]:
            self.git(self.game, "checkout", "-q", "main")
            self.adopt(example)
            write(self.game / "playcal.yml", "integrity: { damage: fail }\naffected: { run_all: ['**'] }\n")
            self.commit(self.game)
            self.push("main")
            verdict = self.merge_request(["Assets/Cave.prefab"], "<<<<<<< HEAD\n=======\n>>>>>>> other")
            self.assertEqual((verdict, self.launches()), (expected, []), self.log)
        self.assertIn("Cave.prefab", (self.top / "clone/playcal-out/code-quality.json").read_text())

    def test_the_player_example_finds_a_slowdown(self) -> None:
        self.adopt("gitlab-player.yml")
        for line, verdict in [("// fine", "PASS"), ("// SLOW", "FAIL")]:
            self.assertEqual(self.merge_request(["Assets/Core/Core.cs"], line), verdict, self.log)
        self.assertIn("frame_ms", (self.top / "clone/player-out/comment.md").read_text())

    def test_the_nightly_example_keeps_a_history(self) -> None:
        self.adopt("gitlab-nightly.yml")
        self.assertEqual(self.run_pipeline("main", CI_PIPELINE_SOURCE="schedule"), "PASS", self.log)
        self.assertIn("playcal-history", self.git(self.game, "ls-remote", self.gitea.remote), self.log)
