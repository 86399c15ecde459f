"""The scripts inside the GitLab files, which no linter looks at."""

import platform
import re
from typing import Any

from fixtures import ROOT, VERSION, Case, echoing_binary, run, write
from ruamel.yaml import YAML

COMPONENT = ROOT / "templates/playcal-ci.yml"
SPEC, JOBS = YAML(typ="safe").load_all(COMPONENT.read_text())
ASSET = f"playcal-ci-{platform.machine()}-unknown-linux-gnu"


def scripts(jobs: dict[str, Any]) -> list[str]:
    keys = ("before_script", "script", "after_script")
    return ["\n".join(job[key]) for job in jobs.values() for key in keys if key in job]


class Component(Case):
    def run_select_job(self, repository: str, **pipeline: str) -> str:
        script = "\n".join(scripts(JOBS)[:2])
        variables = {"REPOSITORY": repository, "VERSION": VERSION, "NAME": "playcal", "CONFIG": "a b", "SHARDS": "0"}
        env = self.env | pipeline | {f"PLAYCAL_JOB_{name}": value for name, value in variables.items()}
        return run(["sh", "-ec", script], self.top, env)[1]

    def test_the_release_is_fetched_once_and_run(self) -> None:
        repository = self.serve_release(ASSET, echoing_binary("release")) + "/tools/playcal-ci"
        for source in (repository, ""):
            select = "<release><affected><--out><playcal-plan><--config><a b>"
            self.assertEqual(self.run_select_job(source), select + "<release><integrity><--gate><--config><a b>")

    def test_a_branch_pipeline_judges_the_whole_branch(self) -> None:
        self.program("playcal-ci", echoing_binary("path"))
        for branch, count in [("feature", 2), ("main", 0), ("", 0)]:
            log = self.run_select_job("", CI_PIPELINE_SOURCE="push", CI_COMMIT_BRANCH=branch, CI_DEFAULT_BRANCH="main")
            self.assertEqual(log.count("<--base><main>"), count, log)

    def test_a_wrong_checksum_stops_the_job(self) -> None:
        server = self.serve_release(ASSET, echoing_binary("release"), checksum="1" * 64)
        log = self.run_select_job(server + "/tools/playcal-ci")
        self.assertTrue("does not match the checksum" in log and "<release>" not in log, log)

    def test_without_a_release_it_builds_from_the_tag(self) -> None:
        built = write(self.top / "built", echoing_binary("source"))
        self.program("cargo", f"echo \"$*\"; install '{built}' .playcal-tool/bin/playcal-ci")
        repository = self.serve_release("another", "") + "/tools/playcal-ci"
        self.assertIn(f"--git {repository} --tag v{VERSION} playcal-ci\n<source>", self.run_select_job(repository))

    def test_without_a_source_it_says_what_to_set(self) -> None:
        self.assertIn("Set the input 'repository'", self.run_select_job(""))

    def test_every_input_is_both_declared_and_used(self) -> None:
        self.assertEqual(set(re.findall(r"inputs\.([\w-]+)", COMPONENT.read_text())), set(SPEC["spec"]["inputs"]))

    def test_every_script_passes_shellcheck(self) -> None:
        examples = [YAML(typ="safe").load(file) for file in (ROOT / "examples/workflows").glob("gitlab*.yml")]
        found = [("sh", script) for script in scripts(JOBS)]
        found += [("bash", script) for example in examples for script in scripts(example)]
        self.assertEqual(len(found), 7)
        for shell, script in found:
            write(self.top / "script", script)
            self.assertEqual(run(["shellcheck", "--shell", shell, "script"], self.top, self.env), (0, ""))
