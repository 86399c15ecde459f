"""The GitHub examples from end to end, with the real binary and a stand-in for Unity."""

import shutil

from fixtures import config_in_header, write
from github_case import EXAMPLES, GitHubCase

GAME_CI, SHARDED = EXAMPLES / "github-game-ci.yml", EXAMPLES / "github-sharded.yml"


class Examples(GitHubCase):
    def use_config_of(self, example: str, name: str = "playcal.yml", more: str = "") -> None:
        write(self.game / name, config_in_header(EXAMPLES / example) + more)
        self.commit(self.game)

    def let_the_editor_crash_in_playmode(self) -> None:
        shutil.move(self.top / "bin/unity-editor", self.top / "bin/editor")
        self.program("unity-editor", 'case "$*" in *playmode*) exit 1 ;; *) exec editor "$@" ;; esac')

    def test_game_ci_runs_what_is_needed_and_the_report_job_has_the_verdict(self) -> None:
        for example in (GAME_CI, SHARDED):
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
                    self.assertEqual("CS1002" in self.comment(), line == "// SYNTAX")
        self.assertEqual(self.git(self.game, "branch", "--list", "playcal-history"), "")

    def test_the_default_branchs_history_outlives_its_runner_and_shapes_the_shards(self) -> None:
        results = self.run_event(SHARDED, "push", "refs/heads/main")
        self.assertEqual(set(results.values()), {"success"}, self.log)
        self.assertEqual(sorted(" ".join(self.launches()).split()), ["Core.Tests", "Save.Tests", "Ui.Tests"])
        self.assertNotEqual(self.git(self.game, "ls-tree", "playcal-history"), "")

        # The stand-in reports a quarter of an hour for each assembly, which is worth a second runner.
        results = self.pull_request(SHARDED, ["Assets/Core/Core.cs", "Assets/Save/Save.cs"])
        self.assertEqual((self.launches(), results["report"]), (["Core.Tests", "Save.Tests"], "success"), self.log)

    def test_a_shard_that_leaves_no_results_fails_the_report_and_is_the_only_one_to_run_again(self) -> None:
        self.let_the_editor_crash_in_playmode()
        results = self.pull_request(SHARDED, ["Assets/Core/Core.cs", "Assets/Ui/Ui.cs"])
        self.assertEqual((self.launches(), results["report"]), (["Core.Tests"], "failure"), self.log)
        shutil.move(self.top / "bin/editor", self.top / "bin/unity-editor")
        results = self.last_run.start()
        self.assertEqual((self.launches(), results["report"]), (["Ui.Tests"], "success"), self.log)

    def test_a_re_run_starts_unity_again_and_never_judges_the_old_results(self) -> None:
        self.pull_request(GAME_CI, ["Assets/Core/Core.cs", "Assets/Ui/Ui.cs"], "// BROKEN")
        self.assertEqual(self.launches(), ["Core.Tests", "Ui.Tests"], self.log)
        self.assertIn("CoreTests.Works", self.comment())
        self.program("unity-editor", "exit 1")
        self.assertEqual(self.last_run.start()["report"], "failure")
        self.assertNotIn("CoreTests.Works", self.comment())

    def test_missing_licence_secrets_are_named_as_the_cause(self) -> None:
        self.secrets.clear()
        results = self.pull_request(GAME_CI, ["Assets/Core/Core.cs", "Assets/Ui/Ui.cs"])
        self.assertEqual((self.launches(), results["report"]), ([], "failure"), self.log)
        self.assertRegex(self.comment().splitlines()[0], "licen[cs]e")

    def test_a_broken_config_reaches_the_report_although_the_select_job_left_no_plan(self) -> None:
        results = self.pull_request(GAME_CI, ["playcal.yml"], "tets: 1")
        self.assertEqual(results, {"select": "failure", "unity": "skipped", "report": "failure"}, self.log)
        self.assertIn("unknown key", self.comment())

    def test_damage_is_shown_before_unity_and_stops_it_only_if_the_config_says_so(self) -> None:
        for example in ("github-game-ci.yml", "github-self-hosted.yml"):
            for damage, verdict in [("warn", "success"), ("fail", "failure")]:
                self.use_config_of(example, more=f"integrity: {{ damage: {damage} }}\naffected: {{ run_all: ['**'] }}\n")
                *_, last_job = self.pull_request_that_deletes_a_used_asset(EXAMPLES / example).values()
                self.assertEqual((last_job, bool(self.launches())), (verdict, damage == "warn"), self.log)
                self.assertRegex(self.log, "::(warning|error) file=Assets/Cave.prefab")
                self.assertIn("Rock.mat", self.comment())

    def test_the_workflow_without_unity_fails_only_on_damage(self) -> None:
        workflow = EXAMPLES / "github-no-unity.yml"
        self.use_config_of(workflow.name)
        self.assertEqual(self.pull_request(workflow, ["Assets/Core/Core.cs"]), {"report": "success"}, self.log)
        self.assertEqual(self.pull_request_that_deletes_a_used_asset(workflow), {"report": "failure"}, self.log)

    def test_self_hosted_with_the_config_in_its_header(self) -> None:
        self.use_config_of("github-self-hosted.yml")
        for line, verdict in [("// fine", "success"), ("// BROKEN", "failure")]:
            results = self.pull_request(EXAMPLES / "github-self-hosted.yml", ["Assets/Core/Core.cs"], line)
            self.assertEqual((self.launches(), results["test"]), (["Core.Tests"], verdict), self.log)

    def test_the_player_workflow_builds_both_sides_and_finds_a_slowdown(self) -> None:
        self.use_config_of("github-player.yml", "playcal-player.yml")
        for line, verdict in [("// fine", "success"), ("// SLOW", "failure")]:
            results = self.pull_request(EXAMPLES / "github-player.yml", ["Assets/Core/Core.cs"], line)
            self.assertEqual(results["measure"], verdict, self.log)
        self.assertIn("frame_ms", self.comment())

    def test_the_nightly_workflow_judges_each_night_against_those_before(self) -> None:
        self.use_config_of("github-nightly.yml", "playcal-nightly.yml")
        text = (EXAMPLES / "github-nightly.yml").read_text().replace("/opt/unity/Editor/Unity", "unity-editor")
        workflow = write(self.top / "nightly.yml", text)
        for line, verdict in [("// fine", "success")] * 3 + [("// SLOW", "failure")]:
            self.commit(self.game, "Assets/Core/Core.cs", line)
            self.assertEqual(self.run_event(workflow, "schedule", "refs/heads/main"), {"measure": verdict}, self.log)
        self.assertTrue(list((self.top / "artifacts/playcal-nightly/playcal-out/trends").glob("*.html")))
