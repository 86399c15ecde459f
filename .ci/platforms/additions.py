"""Edits a GitHub workflow as a user would who follows the lines that `init` prints."""

import copy
from pathlib import Path
from typing import Any

from github_runner import Yaml, load
from ruamel.yaml import YAML


def set_keys(target: Yaml, keys: Yaml) -> None:
    for key, value in keys.items():
        target[key] = target.get(key, {}) | value if key in ("with", "env") else value


def apply(workflow_file: Path, additions: list[dict[str, Any]]) -> None:
    """`additions` is the key `add` of `init --json`."""
    workflow = load(workflow_file)
    original_steps = {name: list(job.get("steps", [])) for name, job in workflow["jobs"].items()}
    copied: list[Yaml] = []
    for addition in additions:
        lines, position = YAML(typ="safe").load(addition["lines"]), addition["position"]
        if position == "new_job":
            workflow["jobs"] |= lines
            continue
        job = workflow["jobs"][addition["job"]]
        if position == "in_job":
            job |= lines
        else:
            step = original_steps[addition["job"]][addition["step"] - 1]
            index = [other is step for other in job["steps"]].index(True)
            if position == "before_step":
                job["steps"][index:index] = lines
            elif position == "after_step":
                after = index + 1 + copied.count(step)
                job["steps"][after:after] = lines
            elif position == "in_copy_of_step":
                copied.append(step)
                job["steps"].insert(index + 1, copy.deepcopy(step))
                job["steps"][index + 1].pop("id", None)
                set_keys(job["steps"][index + 1], lines)
            else:
                set_keys(step, lines)
    writer = YAML()
    writer.width = 1000
    writer.dump(workflow, workflow_file)
