"""The action's own steps: where the binary comes from, and what it is told."""

import re

from fixtures import ROOT, VERSION, Case, echoing_binary, write
from github_runner import Job, load

ASSET = "playcal-ci-x86_64-unknown-linux-gnu"


class Install(Case):
    def run_action(self, **variables: str) -> tuple[bool, Job]:
        job = Job(self, variables)
        return job.action({})[0], job

    def allow_build(self, cargo_version: str = "9.0.0") -> None:
        built = write(self.top / "built", echoing_binary("source"))
        script = f"""[ "$1" = --version ] && echo "cargo {cargo_version} (abc)" && exit
echo "compiling with ${{RUSTUP_TOOLCHAIN:-the default}}"; for last; do :; done
mkdir -p "$last/release"; install '{built}' "$last/release/playcal-ci" """
        self.program("cargo", script)

    def test_a_matching_binary_on_path_comes_first(self) -> None:
        self.program("playcal-ci", echoing_binary("path"))
        _, job = self.run_action(GITHUB_SERVER_URL=self.serve_release(ASSET, echoing_binary("release")))
        self.assertIn("<path><ci>", job.log)

    def test_another_version_on_path_gives_way_to_the_release_which_is_fetched_once(self) -> None:
        self.program("playcal-ci", echoing_binary("path", f"{VERSION}1"))
        _, job = self.run_action(GITHUB_SERVER_URL=self.serve_release(ASSET, echoing_binary("release")))
        job.action({"command": "affected"})
        self.assertRegex(job.log, r"(?s)checksum matches.*<release><ci>.*from PATH.*<release><affected>")

    def test_each_platform_takes_an_asset_that_the_release_workflow_builds(self) -> None:
        builds = load(ROOT / ".github/workflows/release.yml")["jobs"]["build"]["strategy"]["matrix"]["include"]
        runners = ["Linux X64", "Linux ARM64", "macOS X64", "macOS ARM64", "Windows X64"]
        for build, runner in zip(builds, runners, strict=True):
            asset, (system, architecture) = f"playcal-ci-{build['target']}{build.get('suffix', '')}", runner.split()
            server = self.serve_release(asset, echoing_binary(asset))
            _, job = self.run_action(GITHUB_SERVER_URL=server, RUNNER_OS=system, RUNNER_ARCH=architecture)
            self.assertIn("its checksum matches", job.log, runner)

    def test_a_wrong_checksum_stops_the_action_and_nothing_of_it_runs(self) -> None:
        server = self.serve_release(ASSET, f"#!/bin/sh\ntouch {self.top}/ran", checksum="1" * 64)
        succeeded, job = self.run_action(GITHUB_SERVER_URL=server)
        self.assertIn("does not match the checksum", job.log)
        self.assertFalse(succeeded or (self.top / "ran").exists())

    def test_without_a_usable_release_it_builds_once_and_then_uses_the_cache(self) -> None:
        self.allow_build()
        for number, (asset, script) in enumerate([("another", ""), (ASSET, "#!/bin/sh\nexit 127")]):
            succeeded, job = self.run_action(GITHUB_SERVER_URL=self.serve_release(asset, script))
            self.assertTrue(succeeded and "<source><ci>" in job.log, job.log)
            self.assertEqual("compiling with the default" in job.log, number == 0)

    def test_changed_source_is_built_again(self) -> None:
        self.allow_build()
        self.run_action()
        job = Job(self, {})
        write(job.action_path / "src/new.rs", "// changed")
        job.action({})
        self.assertIn("compiling", job.log)

    def test_an_old_rust_is_replaced_for_the_build(self) -> None:
        self.allow_build("1.9.0")
        self.program("rustup", 'echo "rustup $*"')
        self.assertRegex(self.run_action()[1].log, r"(?s)rustup toolchain install (1\.\d+) .*compiling with \1")


class Inputs(Case):
    def test_an_input_is_one_argument_whatever_it_holds(self) -> None:
        self.program("playcal-ci", echoing_binary("path"))
        text = "-x \"a b\" $(touch ran) `touch ran` *;'"
        for inputs, expected in [
            ({"plan": text, "dry-run": "true"}, f"<ci><--plan={text}><--dry-run>"),
            ({"report-id": text}, f"<ci><--report-id={text}>"),
            ({"command": "integrity", "config": text}, f"<integrity><--gate><--config={text}>"),
            ({"command": "publish", "report": text}, f"<publish><--><{text}>"),
            ({"command": "affected", "shards": "4"}, "<affected><--out=playcal-plan><--shards=4>"),
        ]:
            job = Job(self, {})
            job.action(inputs)
            self.assertTrue(job.log.endswith(expected) and not (job.workspace / "ran").exists(), job.log)

    def test_a_mistaken_input_is_refused(self) -> None:
        self.program("playcal-ci", echoing_binary("path"))
        for inputs in [{"command": "init"}, {"command": "publish"}, {"shards": "2"}, {"all": "yes"}]:
            job = Job(self, {})
            self.assertFalse(job.action(inputs)[0])
            self.assertTrue("::error" in job.log and "<path>" not in job.log, job.log)

    def test_the_binary_takes_every_input_and_sets_every_output(self) -> None:
        self.install_binary()
        game = self.new_game()
        base, head = self.git(game, "rev-parse", "HEAD"), self.commit(game, "Assets/Core/Core.cs")
        job = Job(self, {"GITHUB_SHA": head}, game)
        job.checkout({})
        common = {"config": "../playcal.yml", "working-directory": "Assets", "base": base, "head": head}
        only_affected = {"project": "..", "granularity": "fixture", "shards": "2", "out": "../plan"}
        succeeded, outputs = job.action({"command": "affected", **common, **only_affected})
        self.assertTrue(succeeded, job.log)
        self.assertEqual((outputs["editmode-assemblies"], outputs["out"]), ("Core.Tests;!_", "plan"))

        succeeded, outputs = job.action({"plan": "plan/plan.json"})
        self.assertEqual((succeeded, outputs["verdict"], outputs["exit-code"]), (False, "fail", "1"))
        self.assertEqual(outputs, job.step_outputs)
        published = job.action({"command": "publish", "report": "playcal-out/report.json", "dry-run": "true"})
        self.assertTrue(published[0], job.log)
        self.assertEqual(job.action({"all": "true", "base": base})[1]["verdict"], "error")

    def test_every_input_is_both_declared_and_used(self) -> None:
        used = set(re.findall(r"inputs\.([\w-]+)", (ROOT / "action.yml").read_text()))
        self.assertEqual(used, set(load(ROOT / "action.yml")["inputs"]))
