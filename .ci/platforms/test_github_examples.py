"""The GitHub examples from end to end, with the real binary and a stand-in for Unity."""

import json
import shutil

from fixtures import ROOT, Case, write
from github_runner import run_workflow

EXAMPLES = ROOT / "examples/workflows"


class Examples(Case):
    def setUp(self) -> None:
        super().setUp()
        self.install_binary()
        self.game = self.new_game()

    def run_event(self, example: str, name: str, ref: str) -> dict[str, str]:
        payload = write(self.top / "event.json", json.dumps({"repository": {"default_branch": "main"}}))
        variables = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(payload),
            "GITHUB_REF": ref,
            "GITHUB_SHA": self.git(self.game, "rev-parse", ref),
        }
        results, self.log = run_workflow(self, EXAMPLES / example, self.game, variables)
        return results

    def pull_request(self, example: str, files: list[str], line: str = "// changed") -> dict[str, str]:
        self.git(self.game, "checkout", "-q", "-B", "feature", "main")
        for file in files:
            self.commit(self.game, file, line)
        self.git(self.game, "checkout", "-q", "--detach", "main")
        self.git(self.game, "merge", "-q", "--no-ff", "-m", "Merge", "feature")
        self.git(self.game, "update-ref", "refs/pull/7/merge", "HEAD")
        return self.run_event(example, "pull_request", "refs/pull/7/merge")

    def test_game_ci_runs_what_is_needed_and_the_report_job_has_the_verdict(self) -> None:
        for example in ("github-game-ci.yml", "github-sharded.yml"):
            for file, line, launches, verdict in [
                ("README.md", "More", [], "success"),
                ("Assets/Ui/Ui.cs", "// fine", ["Ui.Tests"], "success"),
                ("Assets/Save/Save.cs", "// BROKEN", ["Save.Tests"], "failure"),
                ("Assets/Untested/Untested.cs", "// fine", ["Core.Tests"], "success"),
                ("Assets/Untested/Untested.cs", "// SYNTAX", [], "failure"),
            ]:
                with self.subTest(example=example, file=file, line=line):
                    results = self.pull_request(example, [file], line)
                    self.assertEqual((self.launches(), results["report"]), (launches, verdict), self.log)
                    self.assertTrue((self.top / "artifacts/playcal-report/report.json").exists())
        self.assertEqual(self.git(self.game, "branch", "--list", "playcal-history"), "")

    def test_the_default_branchs_history_outlives_its_runner_and_shapes_the_shards(self) -> None:
        results = self.run_event("github-sharded.yml", "push", "refs/heads/main")
        self.assertEqual(set(results.values()), {"success"}, self.log)
        self.assertEqual(sorted(" ".join(self.launches()).split()), ["Core.Tests", "Save.Tests", "Ui.Tests"])
        self.assertNotEqual(self.git(self.game, "ls-tree", "playcal-history"), "")

        # The stand-in reports a quarter of an hour for each assembly, which is worth a second runner.
        results = self.pull_request("github-sharded.yml", ["Assets/Core/Core.cs", "Assets/Save/Save.cs"])
        self.assertEqual((self.launches(), results["report"]), (["Core.Tests", "Save.Tests"], "success"), self.log)

    def test_a_shard_that_leaves_no_results_fails_the_report(self) -> None:
        shutil.move(self.top / "bin/unity-editor", self.top / "bin/editor")
        self.program("unity-editor", 'case "$*" in *playmode*) exit 1 ;; *) exec editor "$@" ;; esac')
        results = self.pull_request("github-sharded.yml", ["Assets/Core/Core.cs", "Assets/Ui/Ui.cs"])
        self.assertEqual((self.launches(), results["report"]), (["Core.Tests"], "failure"), self.log)

    def test_self_hosted_with_the_config_in_its_header(self) -> None:
        lines = (EXAMPLES / "github-self-hosted.yml").read_text().splitlines()
        config = "\n".join(line.removeprefix("#   ") for line in lines if line.startswith("#   "))
        write(self.game / "playcal.yml", config.replace("/opt/unity/Editor/Unity", "unity-editor"))
        self.commit(self.game)
        for line, verdict in [("// fine", "success"), ("// BROKEN", "failure")]:
            results = self.pull_request("github-self-hosted.yml", ["Assets/Core/Core.cs"], line)
            self.assertEqual((self.launches(), results["test"]), (["Core.Tests"], verdict), self.log)
