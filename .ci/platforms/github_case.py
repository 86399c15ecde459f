"""A game on a remote, and the GitHub events that start its workflows."""

import json
from collections.abc import Callable
from pathlib import Path

from fixtures import LICENCE, ROOT, Case, write
from github_runner import Run

EXAMPLES = ROOT / "examples/workflows"


class GitHubCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.install_binary()
        self.game = self.new_game()
        self.secrets = dict(LICENCE)

    def run_event(self, workflow: Path, name: str, ref: str) -> dict[str, str]:
        """The result of each job. The run stays in `self.last_run`."""
        payload = write(self.top / "event.json", json.dumps({"repository": {"default_branch": "main"}}))
        variables = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(payload),
            "GITHUB_REF": ref,
            "GITHUB_SHA": self.git(self.game, "rev-parse", ref),
        }
        self.last_run = Run(self, workflow, self.game, variables, self.secrets)
        return self.last_run.start()

    def pull_request(self, workflow: Path, files: list[str], line: str = "// changed") -> dict[str, str]:
        """Runs the workflow for a pull request that adds `line` to each of the files."""
        return self.pull_request_of(workflow, lambda: [self.commit(self.game, file, line) for file in files])

    def pull_request_that_deletes_a_used_asset(self, workflow: Path) -> dict[str, str]:
        def change() -> None:
            self.git(self.game, "rm", "-q", "*/Rock.mat", "*/Rock.mat.meta")
            self.commit(self.game)

        return self.pull_request_of(workflow, change)

    def pull_request_of(self, workflow: Path, commit_change: Callable[[], object]) -> dict[str, str]:
        self.git(self.game, "checkout", "-q", "-B", "feature", "main")
        commit_change()
        self.git(self.game, "checkout", "-q", "--detach", "main")
        self.git(self.game, "merge", "-q", "--no-ff", "-m", "Merge", "feature")
        self.git(self.game, "update-ref", "refs/pull/7/merge", "HEAD")
        self.git(self.game, "checkout", "-q", "main")
        return self.run_event(workflow, "pull_request", "refs/pull/7/merge")

    @property
    def log(self) -> str:
        return self.last_run.log

    def comment(self) -> str:
        """The text of the last run's comment, without Markdown's escapes."""
        return (self.top / "artifacts/playcal-report/comment.md").read_text().replace("\\", "")
