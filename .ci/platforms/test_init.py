"""What `init` writes, and what it tells a user to add, passes the linters and works when it is run."""

import json
import shutil
from pathlib import Path
from typing import Any

import additions
from fixtures import ROOT, run, write
from github_case import GitHubCase

TEAM_WORKFLOW = """\
on: pull_request
jobs:
  tests:
    runs-on: ubuntu-latest
    {strategy}
    steps:
      - uses: actions/checkout@v6
      - uses: game-ci/unity-test-runner@v4
        with: {{ testMode: "{mode}", customParameters: -nographics }}
"""
MATRIX = "strategy: { matrix: { testMode: [editmode, playmode] } }"


class Init(GitHubCase):
    def init(self, *flags: str) -> dict[str, Any]:
        code, log = run(["playcal-ci", "init", "--json", "--repository", "tools/playcal-ci", *flags], self.game, self.env)
        self.assertEqual(code, 0, log)
        return dict(json.loads(log))

    def assert_sound(self, workflow: Path, *doctor_flags: str) -> None:
        self.commit(self.game)
        for command in (["actionlint", str(workflow)], ["playcal-ci", "doctor", *doctor_flags]):
            code, log = run(command, self.game, self.env)
            self.assertEqual(code, 0, log + workflow.read_text())

    def test_a_config_in_the_projects_folder_reaches_every_step(self) -> None:
        (self.game / "Game").mkdir()
        self.git(self.game, "mv", "Assets", "Packages", "ProjectSettings", "playcal.yml", "Game")
        self.commit(self.game, "Game/playcal.yml", "affected: { rules: [{ paths: [data.txt], select: [Save.Tests] }] }")
        self.commit(self.game, "Game/Assets/Save/Save.cs", "// BROKEN")
        workflow = self.game / self.init()["wrote"][0]
        self.assert_sound(workflow, "--config", "Game/playcal.yml")
        for file, launches, verdict in [
            ("data.txt", ["Save.Tests"], "failure"),
            ("Game/Assets/Core/Core.cs", ["Core.Tests"], "success"),
        ]:
            results = self.pull_request(workflow, [file])
            self.assertEqual((self.launches(), results["report"]), (launches, verdict), self.log)

    def test_the_workflows_for_a_project_that_needs_everything_pass_the_linters(self) -> None:
        packages = {"a": "git@github.com:studio/a.git", "b": "https://github.com/studio/b.git"}
        write(self.game / "Packages/manifest.json", json.dumps({"dependencies": packages}))
        write(self.game / ".gitmodules", '[submodule "x"]\n\tpath = Assets/Shared\n')
        write(self.game / ".gitattributes", "*.psd filter=lfs\n")
        self.git(self.game, "remote", "add", "origin", "git@github.com:studio/game.git")
        self.assert_sound(self.game / self.init()["wrote"][0])
        policy = write(self.top / "zizmor.yml", (ROOT / ".github/zizmor.yml").read_text().replace("OWNER", "tools"))
        self.init("--forge", "gitlab")
        for command in [
            ["zizmor", "--offline", "--config", str(policy), ".github/workflows/playcal.yml"],
            ["check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", ".gitlab-ci.yml"],
        ]:
            code, log = run(command, self.game, self.env)
            self.assertEqual(code, 0, log)

    def test_the_lines_for_an_existing_workflow_make_it_select_and_report(self) -> None:
        for strategy, mode, expected in [
            ("", "all", ["Save.Tests", "Ui.Tests"]),
            ("", "editmode", ["Save.Tests"]),
            ("", "playmode", ["Ui.Tests"]),
            (MATRIX, "${{ matrix.testMode }}", ["Save.Tests", "Ui.Tests"]),
        ]:
            with self.subTest(mode=mode):
                (self.game / "playcal.yml").unlink()
                shutil.rmtree(self.game / ".github", ignore_errors=True)
                workflow = write(self.game / ".github/workflows/t.yml", TEAM_WORKFLOW.format(strategy=strategy, mode=mode))
                additions.apply(workflow, self.init()["add"])
                self.assert_sound(workflow)
                for files, line, launches, verdict in [
                    (["Assets/Save/Save.cs", "Assets/Ui/Ui.cs"], "// fine", expected, "success"),
                    (["Assets/Untested/Untested.cs"], "// SYNTAX", [], "failure"),
                ]:
                    *_, last_job = self.pull_request(workflow, files, line).values()
                    self.assertEqual((self.launches(), last_job), (launches, verdict), self.log)
                self.assertIn("CS1002", self.comment())
