"""As much of GitHub's runner as the action and the examples use, after its documentation.

Their own steps really run. Other people's actions are played by the methods of `Job`.
"""

import itertools
import json
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fixtures import LICENCE, ROOT, Case, run, write
from ruamel.yaml import YAML

Yaml = dict[str, Any]
TOKEN = re.compile(r"'[^']*'|&&|\|\||!(?!=)|[A-Za-z_][\w.*-]*\(?")


def load(path: Path) -> Yaml:
    return dict(YAML(typ="safe").load(path))


def evaluate(expression: str, contexts: Yaml) -> Any:
    def look_up(value: Any, path: list[str]) -> Any:
        if not path:
            return value
        if path[0] == "*":
            return [look_up(item, path[1:]) for item in value.values()]
        return look_up(value.get(path[0], "") if isinstance(value, dict) else "", path[1:])

    def to_python(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith("'") or token.endswith("("):
            return token
        return {"&&": " and ", "||": " or ", "!": " not "}.get(token, f"context({token!r})")

    functions = {
        "context": lambda path: look_up(contexts, path.split(".")),
        "always": lambda: True,
        "cancelled": lambda: False,
        "success": lambda: contexts["all_well"],
        "failure": lambda: not contexts["all_well"],
        "contains": lambda items, item: item in items,
        "format": str.format,
        "fromJSON": json.loads,
    }
    return eval(TOKEN.sub(to_python, expression).strip(), {"__builtins__": {}}, functions)


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def expand(value: Any, contexts: Yaml) -> str:
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: as_text(evaluate(match[1], contexts)), as_text(value))


def should_run(item: Yaml, contexts: Yaml, all_well: bool) -> bool:
    """After a failure, only a condition that asks about the status can make a step or job run."""
    condition = item.get("if", "'yes'").strip().removeprefix("${{").removesuffix("}}")
    asks_status = re.search(r"(always|cancelled|failure)\(", condition)
    return bool((all_well or asks_status) and evaluate(condition, contexts | {"all_well": all_well}))


@dataclass
class Job:
    """One job on a runner that is thrown away afterwards. `variables` are the event's."""

    case: Case
    variables: dict[str, str]
    remote: Path | None = None
    log: str = ""
    path: list[str] = field(default_factory=list)
    matrix_index: int = 0
    step_outputs: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.home = self.case.top / "a runner"
        shutil.rmtree(self.home, ignore_errors=True)
        self.workspace = self.home / "game"
        self.action_path = self.home / "_actions/tools/playcal-ci/v0"
        for folder in (self.workspace, self.home / "_temp", self.action_path):
            folder.mkdir(parents=True)
        for name in ("action", "src", "templates", "examples/workflows"):
            shutil.copytree(ROOT / name, self.action_path / name)
        for name in ("action.yml", "Cargo.toml", "Cargo.lock"):
            shutil.copy(ROOT / name, self.action_path)

    def run_steps(self, steps: list[Yaml], contexts: Yaml) -> bool:
        """Whether they succeeded. Their outputs are left in `contexts`."""
        all_well, contexts["steps"] = True, {}
        for step in steps:
            if should_run(step, contexts, all_well):
                succeeded, outputs = self.run_step(step, contexts)
                outcome = "success" if succeeded else "failure"
                contexts["steps"][step.get("id")] = {"outputs": outputs, "outcome": outcome}
                all_well &= succeeded or step.get("continue-on-error", False)
        return all_well

    def run_step(self, step: Yaml, contexts: Yaml) -> tuple[bool, dict[str, str]]:
        env = {name: expand(value, contexts) for name, value in step.get("env", {}).items()}
        if "run" in step:
            return self.shell(expand(step["run"], contexts), env, expand(step.get("working-directory", "."), contexts))
        name = step["uses"].split("@")[0]
        if name in ("actions/cache", "webfactory/ssh-agent"):  # the stand-in needs no Library and no key
            return True, {}
        inputs = {key: expand(value, contexts) for key, value in step.get("with", {}).items()}
        if name.endswith("/playcal-ci"):
            return self.action(inputs)
        return {
            "actions/checkout": self.checkout,
            "actions/cache/restore": self.restore_cache,
            "actions/cache/save": self.save_cache,
            "actions/upload-artifact": self.upload,
            "actions/download-artifact": self.download,
            "game-ci/unity-test-runner": self.unity,
        }[name](inputs)

    def shell(self, script: str, env: dict[str, str], folder: str = ".") -> tuple[bool, dict[str, str]]:
        files = Path(tempfile.mkdtemp(dir=self.home))
        commands = {f"GITHUB_{name}": write(files / name, "") for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        everything = {
            **self.case.env,
            **{name: str(file) for name, file in commands.items()},
            "PATH": ":".join([*self.path, self.case.env["PATH"]]),
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(self.action_path),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.home / "_temp"),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            **self.variables,
            **env,
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
        code, log = run(command, self.workspace / folder, everything)
        self.log += log
        self.path[:0] = commands["GITHUB_PATH"].read_text().splitlines()
        lines = commands["GITHUB_OUTPUT"].read_text().splitlines()
        return code == 0, dict(line.split("=", 1) for line in lines)

    def action(self, given: dict[str, str]) -> tuple[bool, dict[str, str]]:
        action = load(self.action_path / "action.yml")
        self.case.assertLessEqual(set(given), set(action["inputs"]))
        contexts: Yaml = {"github": {"token": "made-up-token"}, "strategy": {"job-index": self.matrix_index}}
        defaults = {name: expand(spec.get("default", ""), contexts) for name, spec in action["inputs"].items()}
        contexts["inputs"] = defaults | given
        succeeded = self.run_steps(action["runs"]["steps"], contexts)
        self.step_outputs = contexts["steps"].get("run", {}).get("outputs", {})
        return succeeded, {name: expand(spec["value"], contexts) for name, spec in action["outputs"].items()}

    def checkout(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        script = """git init -q "$FOLDER"; cd "$FOLDER"; git remote add origin "$REMOTE"
            git fetch -q $DEPTH origin "$GITHUB_SHA"; git checkout -q FETCH_HEAD"""
        if inputs.get("submodules"):
            script += "; git -c protocol.file.allow=always submodule -q update --init --recursive"
        depth = "" if inputs.get("fetch-depth") == "0" else "--depth=1"
        return self.shell(script, {"REMOTE": f"file://{self.remote}", "FOLDER": inputs.get("path", "."), "DEPTH": depth})

    def restore_cache(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        saved = self.case.top / "cache" / inputs["key"]
        if saved.exists():
            shutil.copytree(saved, inputs["path"], dirs_exist_ok=True)
        return True, {"cache-hit": "true" if saved.exists() else ""}

    def save_cache(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        shutil.copytree(inputs["path"], self.case.top / "cache" / inputs["key"])
        return True, {}

    def upload(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        """With no files to upload, an earlier attempt's artifact of that name stays."""
        paths = inputs["path"].split("\n")
        found = [path for path in paths if path and any((self.workspace / path).glob("*"))]
        saved = self.case.top / "artifacts" / inputs["name"]
        if found and saved.exists():
            if inputs.get("overwrite") != "true":
                return False, {}
            shutil.rmtree(saved)
        for path in found:
            below = path if len(paths) > 1 else "."
            shutil.copytree(self.workspace / path, saved / below, ignore=shutil.ignore_patterns(".*"))
        return True, {}

    def download(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        found = list((self.case.top / "artifacts").glob(inputs.get("name") or inputs["pattern"]))
        for artifact in found:
            below = artifact.name if len(found) > 1 else "."
            shutil.copytree(artifact, self.workspace / inputs["path"] / below, dirs_exist_ok=True)
        return bool(found) or "pattern" in inputs, {}

    def unity(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        # game-ci writes at the workspace's root, and leaves the parameters unquoted, like this.
        script = """mkdir -p artifacts; unity-editor -projectPath "$projectPath" -runTests -testPlatform $testMode \
            -logFile artifacts/$testMode.log -testResults artifacts/$testMode-results.xml $customParameters"""
        return self.shell(script, {"projectPath": ".", **inputs})


@dataclass
class Run:
    """One run of a workflow. `variables` are the event's."""

    case: Case
    file: Path
    remote: Path
    variables: dict[str, str]
    secrets: dict[str, str] = field(default_factory=lambda: dict(LICENCE))
    log: str = ""
    attempt: int = 0
    needs: dict[str, Yaml] = field(default_factory=dict)
    passed_legs: set[tuple[str, int]] = field(default_factory=set)

    def start(self) -> dict[str, str]:
        """Returns the result of each job. A second call is GitHub's "Re-run failed jobs"."""
        if not self.attempt:
            shutil.rmtree(self.case.top / "artifacts", ignore_errors=True)
        self.attempt += 1
        workflow, started = load(self.file), set[str]()
        for name, definition in workflow["jobs"].items():
            needed = definition.get("needs", [])
            needed = [needed] if isinstance(needed, str) else needed
            if started.intersection(needed):
                self.passed_legs = {leg for leg in self.passed_legs if leg[0] != name}
            elif self.needs.get(name, {}).get("result") in ("success", "skipped"):
                continue
            started.add(name)
            self.needs[name] = self.run_job(name, workflow, {job: self.needs[job] for job in needed})
        return {name: job["result"] for name, job in self.needs.items()}

    def run_job(self, name: str, workflow: Yaml, needs: dict[str, Yaml]) -> Yaml:
        definition = workflow["jobs"][name]
        event = json.loads(Path(self.variables["GITHUB_EVENT_PATH"]).read_text())
        github = {"event_name": self.variables["GITHUB_EVENT_NAME"], "event": event}
        contexts: Yaml = {"needs": needs, "github": github, "secrets": self.secrets}
        if not should_run(definition, contexts, all(job["result"] == "success" for job in needs.values())):
            return {"result": "skipped"}
        env = workflow.get("env", {}) | definition.get("env", {})
        contexts["env"] = {key: expand(value, contexts) for key, value in env.items()}
        identity = {"GITHUB_JOB": name, "GITHUB_RUN_ATTEMPT": str(self.attempt)}
        legs = self.legs(definition.get("strategy", {}).get("matrix", {}), contexts)
        for index, contexts["matrix"] in enumerate(legs):
            if (name, index) not in self.passed_legs:
                job = Job(self.case, self.variables | contexts["env"] | identity, self.remote, matrix_index=index)
                contexts["strategy"] = {"job-index": index}
                if job.run_steps(definition["steps"], contexts):
                    self.passed_legs.add((name, index))
                self.log += job.log
        all_well = all((name, index) in self.passed_legs for index in range(len(legs)))
        outputs = {key: expand(value, contexts) for key, value in definition.get("outputs", {}).items()}
        return {"result": "success" if all_well else "failure", "outputs": outputs}

    def legs(self, matrix: Yaml | str, contexts: Yaml) -> list[Yaml]:
        if isinstance(matrix, str):
            legs: list[Yaml] = evaluate(matrix.strip("${} "), contexts)["include"]
            self.case.assertTrue(legs, "GitHub refuses an empty matrix")
            return legs
        return [dict(zip(matrix, values, strict=True)) for values in itertools.product(*matrix.values())]
