"""As much of GitHub's runner as the action and the examples use, after its documentation.

Their own steps really run. Other people's actions are played by the methods of `Job`.
"""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fixtures import ROOT, Case, run, write
from ruamel.yaml import YAML

Yaml = dict[str, Any]
TOKEN = re.compile(r"'[^']*'|&&|\|\||!(?!=)|[A-Za-z_][\w.-]*\(?")


def load(path: Path) -> Yaml:
    return dict(YAML(typ="safe").load(path))


def evaluate(expression: str, contexts: Yaml) -> Any:
    def look_up(path: str) -> Any:
        value: Any = contexts
        for part in path.split("."):
            value = value.get(part, "") if isinstance(value, dict) else ""
        return value

    def to_python(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith("'") or token.endswith("("):
            return token
        return {"&&": " and ", "||": " or ", "!": " not "}.get(token, f"look_up({token!r})")

    functions = {"look_up": look_up, "always": lambda: True, "fromJSON": json.loads}
    return eval(TOKEN.sub(to_python, expression).strip(), {"__builtins__": {}}, functions)


def expand(value: Any, contexts: Yaml) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], contexts)), text)


def should_run(item: Yaml, contexts: Yaml, all_well: bool) -> bool:
    condition = item.get("if", "'yes'")
    return (all_well or "always()" in condition) and bool(evaluate(condition, contexts))


@dataclass
class Job:
    """One job on a runner that is thrown away afterwards. `variables` are the event's."""

    case: Case
    variables: dict[str, str]
    remote: Path | None = None
    log: str = ""
    path: list[str] = field(default_factory=list)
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
                contexts["steps"][step.get("id")] = {"outputs": outputs}
                all_well &= succeeded or step.get("continue-on-error", False)
        return all_well

    def run_step(self, step: Yaml, contexts: Yaml) -> tuple[bool, dict[str, str]]:
        if "run" in step:
            env = {name: expand(value, contexts) for name, value in step.get("env", {}).items()}
            return self.shell(expand(step["run"], contexts), env, expand(step.get("working-directory", "."), contexts))
        name = step["uses"].split("@")[0]
        if name == "actions/cache":  # Unity's Library folder
            return True, {}
        inputs = {key: expand(value, contexts) for key, value in step.get("with", {}).items()}
        return {
            "OWNER/playcal-ci": self.action,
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
        contexts: Yaml = {"github": {"token": "", "action_repository": ""}}
        defaults = {name: expand(spec.get("default", ""), contexts) for name, spec in action["inputs"].items()}
        contexts["inputs"] = defaults | given
        succeeded = self.run_steps(action["runs"]["steps"], contexts)
        self.step_outputs = contexts["steps"].get("run", {}).get("outputs", {})
        return succeeded, {name: expand(spec["value"], contexts) for name, spec in action["outputs"].items()}

    def checkout(self, _: dict[str, str]) -> tuple[bool, dict[str, str]]:
        script = 'git init -q; git remote add origin "$REMOTE"; git fetch -q --depth=1 origin "$GITHUB_SHA"'
        return self.shell(script + "; git checkout -q FETCH_HEAD", {"REMOTE": f"file://{self.remote}"})

    def restore_cache(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        saved = self.case.top / "cache" / inputs["key"]
        if saved.exists():
            shutil.copytree(saved, inputs["path"], dirs_exist_ok=True)
        return True, {"cache-hit": "true" if saved.exists() else ""}

    def save_cache(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        shutil.copytree(inputs["path"], self.case.top / "cache" / inputs["key"])
        return True, {}

    def upload(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        if (self.workspace / inputs["path"]).exists():
            saved = self.case.top / "artifacts" / inputs["name"]
            shutil.copytree(self.workspace / inputs["path"], saved, ignore=shutil.ignore_patterns(".*"))
        return True, {}

    def download(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        found = list((self.case.top / "artifacts").glob(inputs.get("name") or inputs["pattern"]))
        for artifact in found:
            below = artifact.name if len(found) > 1 else "."
            shutil.copytree(artifact, self.workspace / inputs["path"] / below, dirs_exist_ok=True)
        return bool(found) or "pattern" in inputs, {}

    def unity(self, inputs: dict[str, str]) -> tuple[bool, dict[str, str]]:
        # game-ci leaves the parameters unquoted, like this.
        script = """mkdir -p artifacts; unity-editor -projectPath "$projectPath" -runTests -testPlatform $testMode \
            -testResults artifacts/$testMode-results.xml $customParameters"""
        return self.shell(script, inputs)


def run_workflow(case: Case, file: Path, remote: Path, variables: dict[str, str]) -> tuple[dict[str, str], str]:
    """The result of each job, and the log."""
    workflow, log = load(file), ""
    needs: dict[str, Yaml] = {}
    shutil.rmtree(case.top / "artifacts", ignore_errors=True)
    for name, definition in workflow["jobs"].items():
        contexts: Yaml = {"needs": needs, "env": workflow.get("env", {})}
        if not should_run(definition, contexts, all(job["result"] == "success" for job in needs.values())):
            needs[name] = {"result": "skipped"}
            continue
        matrix = definition.get("strategy", {}).get("matrix")
        entries = evaluate(matrix.strip("${} "), contexts)["include"] if matrix else [{}]
        case.assertTrue(entries, "GitHub refuses an empty matrix")
        all_well = True
        for contexts["matrix"] in entries:
            job = Job(case, variables, remote)
            all_well &= job.run_steps(definition["steps"], contexts)
            log += job.log
        outputs = {key: expand(value, contexts) for key, value in definition.get("outputs", {}).items()}
        needs[name] = {"result": "success" if all_well else "failure", "outputs": outputs}
    return {name: job["result"] for name, job in needs.items()}, log
