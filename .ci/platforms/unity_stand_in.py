"""Stands in for the Unity editor on the game in fixtures.py, with the Test Framework's filter rules.

A library whose source says BROKEN fails its test, and one that says SYNTAX does not compile.
It also builds a player, which is this script again, and is slower if a source says SLOW.
"""

import json
import os
import random
import re
import sys
from pathlib import Path


def option(name: str) -> str:
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else ""


def passes(option_name: str, names: list[str], is_pattern: bool) -> bool:
    def matches(part: str) -> bool:
        return any(re.search(part, name) if is_pattern else part == name for name in names)

    parts = [part for part in option(option_name).split(";") if part]
    wanted = [part for part in parts if not part.startswith("!")]
    excluded = any(matches(part[1:]) for part in parts if part.startswith("!"))
    return not excluded and (not wanted or any(map(matches, wanted)))


def write_log(*lines: str) -> None:
    text = "\n".join(["Unity Editor version:    6000.0.1f1 (0123456789ab)", *lines, ""])
    if option("-logFile") in ("", "-", "/dev/stdout"):
        print(text)
    else:
        Path(option("-logFile")).write_text(text)


def build_player(assets: Path) -> int:
    is_slow = any("SLOW" in source.read_text() for source in assets.glob("*/*.cs"))
    player = Path(option("-playcal-player"))
    player.parent.mkdir(parents=True, exist_ok=True)
    player.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" -frame-ms {20 if is_slow else 10} "$@"\n')
    player.chmod(0o755)
    write_log("Build Finished, Result: Success.", "Exiting batchmode successfully now!")
    return 0


def play() -> int:
    noise = random.Random(option("-playcal-out"))
    frames = [float(option("-frame-ms")) * noise.uniform(0.97, 1.03) for _ in range(300)]
    samples = Path(option("-playcal-out"))
    samples.parent.mkdir(parents=True, exist_ok=True)
    metrics = {"frame_ms": frames, "marker/Ai": [frame - 8 for frame in frames], "probe_ms": [2.0] * 300}
    samples.write_text(json.dumps(metrics))
    return 0


def main() -> int:
    if "-playcal-scenes" in sys.argv:
        return play()
    if "-runTests" not in sys.argv and "-playcal-player" not in sys.argv:
        return 0
    assets = Path(option("-projectPath"), "Assets")
    for source in assets.glob("*/*.cs"):
        if "SYNTAX" in source.read_text():
            error = f"{source.relative_to(assets.parent)}(2,1): error CS1002: ; expected"
            write_log(error, "Aborting batchmode due to failure:", "Scripts have compiler errors.")
            return 1
    return build_player(assets) if "-playcal-player" in sys.argv else run_tests(assets)


def run_tests(assets: Path) -> int:
    mode = {"editmode": "EditMode", "playmode": "PlayMode"}[option("-testPlatform").lower()]
    ran, suites = [], ""
    for file in sorted(assets.glob("*/Tests/*.asmdef")):
        definition, library = json.loads(file.read_text()), file.parent.parent.name
        assembly, fixture = definition["name"], f"{library}Tests"
        if (
            (definition["includePlatforms"] == ["Editor"]) == (mode == "EditMode")
            and passes("-assemblyNames", [assembly], is_pattern=False)
            and passes("-testFilter", [f"/{assembly}.dll", fixture, f"{fixture}.Works"], is_pattern=True)
        ):
            result = "Failed" if "BROKEN" in (assets / library / f"{library}.cs").read_text() else "Passed"
            ran.append(assembly)
            suites += f"""<test-suite type="Assembly" name="{assembly}.dll" duration="900">
<properties><property name="platform" value="{mode}"/></properties>
<test-suite type="TestFixture" name="{fixture}" fullname="{fixture}" duration="900">
<test-case name="Works" fullname="{fixture}.Works" classname="{fixture}" result="{result}" duration="900"/>
</test-suite></test-suite>"""
    Path(option("-testResults")).write_text(f"<test-run>{suites}</test-run>")
    with open(os.environ["UNITY_LOG"], "a") as log:
        log.write(" ".join(ran) + "\n")
    code = 2 if 'result="Failed"' in suites else 0
    write_log(f"Test run completed. Exiting with code {code}.")
    return code


if __name__ == "__main__":
    sys.exit(main())
