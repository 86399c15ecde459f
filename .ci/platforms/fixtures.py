"""What the platform checks share: a small game, stand-ins for programs, and a release server."""

import functools
import hashlib
import http.server
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "playcal-ci"
VERSION: str = re.findall(r'^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[0]
CONFIG = """\
tests:
  results: ["artifacts/**/*-results.xml"]
  logs: ["artifacts/**/*.log"]
history:
  store: git
"""
LICENCE = {"UNITY_SERIAL": "made-up", "UNITY_EMAIL": "test@example.invalid", "UNITY_PASSWORD": "made-up"}
YAML_HEADER = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"


class Case(unittest.TestCase):
    """A test with a folder of its own, and none of this machine's tokens or git settings."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.top = Path(folder.name).resolve()
        (self.top / "bin").mkdir()
        others = [part for part in os.get_exec_path() if not Path(part, "playcal-ci").exists()]
        self.env = {
            "PATH": os.pathsep.join([str(self.top / "bin"), *others]),
            "HOME": str(self.top),
            "GIT_CONFIG_NOSYSTEM": "1",
            "UNITY_LOG": str(self.top / "unity.log"),
        }
        # No check may start a real build or fetch a toolchain.
        for name in ("cargo", "rustup"):
            self.program(name, f"echo 'unexpected {name}' >&2; exit 99")
        self.program("unity-editor", f'exec "{sys.executable}" "{HERE / "unity_stand_in.py"}" "$@"')

    def program(self, name: str, script: str) -> None:
        write(self.top / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def install_binary(self) -> None:
        (self.top / "bin" / "playcal-ci").symlink_to(BINARY)

    def git(self, folder: Path, *args: str) -> str:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        code, log = run(["git", *identity, *args], folder, self.env)
        self.assertEqual(code, 0, log)
        return log.strip()

    def commit(self, game: Path, file: str = "README.md", line: str = "// changed") -> str:
        """Adds `line` to the file. A class also gets a new field, since a comment alone selects no test."""
        text = (game / file).read_text() if (game / file).exists() else ""
        if file.endswith(".cs"):
            text = text.replace("{", f"{{ int added{len(text)} = 1;", 1)
        write(game / file, f"{text}{line}\n")
        self.git(game, "add", "-A")
        self.git(game, "commit", "-q", "-m", f"Change {file}")
        return self.git(game, "rev-parse", "HEAD")

    def new_game(self) -> Path:
        """Core and Save have EditMode tests, Ui has PlayMode tests, and Untested has none. Cave.prefab uses Rock.mat."""
        game = self.top / "game"
        write(game / "ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.0.1f1\n")
        write(game / "Packages/manifest.json", '{"dependencies": {}}')
        write(game / "playcal.yml", CONFIG)
        for name, platforms in [("Core", ["Editor"]), ("Save", ["Editor"]), ("Ui", []), ("Untested", None)]:
            folder = game / "Assets" / name
            write(folder / f"{name}.asmdef", json.dumps({"name": name}))
            write(folder / f"{name}.cs", f"public class {name} {{}}\n")
            if platforms is not None:
                references = [name, "UnityEngine.TestRunner"]
                definition = {"name": f"{name}.Tests", "references": references, "includePlatforms": platforms}
                write(folder / "Tests" / f"{name}.Tests.asmdef", json.dumps(definition))
                test = f"public class {name}Tests {{ [Test] public void Works() {{ new {name}(); }} }}\n"
                write(folder / "Tests" / f"{name}Tests.cs", "using NUnit.Framework;\n" + test)
        write(game / "Assets/Rock.mat", f"{YAML_HEADER}--- !u!21 &2100000\nMaterial:\n  m_Name: Rock\n")
        material = f"{{fileID: 2100000, guid: {guid('Rock.mat')}, type: 2}}"
        write(game / "Assets/Cave.prefab", f"{YAML_HEADER}--- !u!23 &1\nMeshRenderer:\n  m_Materials:\n  - {material}\n")
        for asset in list((game / "Assets").rglob("*")):
            name = asset.relative_to(game / "Assets").as_posix()
            write(Path(f"{asset}.meta"), f"fileFormatVersion: 2\nguid: {guid(name)}\n")
        self.git(game, "init", "-q", "-b", "main")
        self.commit(game)
        return game

    def launches(self) -> list[str]:
        """The assemblies that each start of Unity has run since the last call."""
        log = Path(self.env["UNITY_LOG"])
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(lines)

    def serve_release(self, asset: str, script: str, checksum: str | None = None) -> str:
        """Serves `script` as the asset of tools/playcal-ci's release, and returns the server's address."""
        release = self.top / f"www/tools/playcal-ci/releases/download/v{VERSION}"
        checksum = checksum or hashlib.sha256(script.encode()).hexdigest()
        write(release / asset, script)
        write(release / "SHA256SUMS", f"{'0' * 64}  {asset}.other\n{checksum}  {asset}\n")
        handler = functools.partial(QuietHandler, directory=str(self.top / "www"))
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def run(command: list[str], folder: Path, env: dict[str, str]) -> tuple[int, str]:
    """The exit code, and both streams as one log."""
    done = subprocess.run(
        command, cwd=folder, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    return done.returncode, done.stdout


def guid(asset: str) -> str:
    return hashlib.sha256(asset.encode()).hexdigest()[:32]


def config_in_header(example: Path) -> str:
    """The config that an example workflow says it expects, with the stand-in as the editor."""
    lines = [line.removeprefix("#   ") for line in example.read_text().splitlines() if line.startswith("#   ")]
    return "\n".join(lines).replace("/opt/unity/Editor/Unity", "unity-editor") + "\n"


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def echoing_binary(origin: str, version: str = VERSION) -> str:
    """A stand-in for playcal-ci that tells where it came from, and its arguments."""
    return f"""#!/bin/sh
if [ "$1" = --version ]; then echo "playcal-ci {version}"; else printf '<%s>' "{origin}" "$@"; fi
"""
