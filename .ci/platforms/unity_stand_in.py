"""Stands in for the Unity editor on the game in fixtures.py, with the Test Framework's filter rules.

A library whose source says BROKEN fails its test, and one that says SYNTAX does not compile.
"""

import json
import os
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


def main() -> int:
    if "-runTests" not in sys.argv:
        return 0
    assets = Path(option("-projectPath"), "Assets")
    if any("SYNTAX" in source.read_text() for source in assets.glob("*/*.cs")):
        return 1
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
    return 2 if 'result="Failed"' in suites else 0


if __name__ == "__main__":
    sys.exit(main())
