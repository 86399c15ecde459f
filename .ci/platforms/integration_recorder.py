"""Compiles the Unity package in examples/recorder, runs it, and gives its files to the real binary.

There is no Unity here. The package is compiled against our own declarations of Unity's API, and runs
on a simulated game. Both are in .ci/recorder.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, ClassVar

from fixtures import ROOT, Case, run, write

PACKAGE = ROOT / "examples" / "recorder"
STAND_IN = ROOT / ".ci" / "recorder"
COMMANDS = "Playcal.Recorder.Editor.Commands"
DOTNET = Path(os.environ["DOTNET_ROOT"])
# Needs no ICU library, and writes no file outside the test's folder.
DOTNET_ENV = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_EnableDiagnostics": "0"}


def compile_csharp(output: Path, sources: Path, *flags: str) -> None:
    """Compiles as Unity 2021.3 does: C# 9, against .NET Standard 2.1."""
    [compiler] = DOTNET.glob("sdk/*/Roslyn/bincore/csc.dll")
    [standard] = DOTNET.glob("packs/NETStandard.Library.Ref/*/ref/netstandard2.1/netstandard.dll")
    command = [str(DOTNET / "dotnet"), str(compiler), "-nologo", "-langversion:9", "-warnaserror", "-optimize"]
    command += [f"-reference:{standard}", f"-out:{output}", *flags, *map(str, sources.glob("*.cs"))]
    subprocess.run(command, env=DOTNET_ENV, check=True)


def build_stand_ins(player: Path, editor: Path) -> None:
    """Makes a folder with the recorder as a player has it, and one as the editor has it."""
    player.mkdir()
    compile_csharp(player / "Unity.dll", STAND_IN, "-target:exe")
    runtime = {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}
    write(player / "Unity.runtimeconfig.json", json.dumps({"runtimeOptions": runtime}))
    shutil.copytree(player, editor)

    library = ["-target:library", f"-reference:{player / 'Unity.dll'}"]
    in_editor = editor / "Playcal.Recorder.dll"
    compile_csharp(player / in_editor.name, PACKAGE / "Runtime", *library, "-define:ENABLE_IL2CPP")
    compile_csharp(in_editor, PACKAGE / "Runtime", *library, "-define:UNITY_EDITOR")
    compile_csharp(editor / "Playcal.Recorder.Editor.dll", PACKAGE / "Editor", *library, f"-reference:{in_editor}")


class Recorder(Case):
    builds: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.builds = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.builds)
        build_stand_ins(cls.builds / "player", cls.builds / "editor")

    def setUp(self) -> None:
        super().setUp()
        self.install_binary()
        self.env |= DOTNET_ENV
        for name in ("player", "editor"):
            self.program(name, f'exec "{DOTNET / "dotnet"}" "{self.builds / name / "Unity.dll"}" "$@"')

    def start(self, command: str, game: str = "", exits: int = 0) -> str:
        code, log = run(command.split(), self.top, self.env | {"GAME": game})
        self.assertEqual(code, exits, log)
        return log

    def playcal(self, command: str, exits: int = 0) -> Any:
        words = ["playcal-ci", *command.split(), "--json"]
        done = subprocess.run(words, cwd=self.top, env=self.env, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, exits, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def means(self, file: str) -> dict[str, float]:
        """The mean of each metric, as playcal-ci reads the file."""
        stats = self.playcal(f"baseline save game {file}")["stats"]
        return {name: round(metric["mean"], 3) for name, metric in stats.items()}

    def test_one_scene_is_recorded_with_vsync_off(self) -> None:
        self.start("player -playcal-scenes arena -playcal-markers 3")
        [file] = (self.top / "perf").iterdir()
        means = self.means(str(file))
        expected = {"frame_ms": 4.125, "gc_alloc_bytes": 64, "draw_calls": 120, "exceptions": 0, "probe_ms": 2}
        markers = {"AI.Update": 2, "Physics.Simulate": 1.125, 'FPS "Counter"\\Draw': 0.5, "GC.Collect": 0}
        self.assertEqual(means, expected | {f"marker/{name}": ms for name, ms in markers.items()})

        [stored] = json.loads((self.top / ".playcal/baselines/game.json").read_text())["runs"]
        environment = {
            "device": 'Stand-in "PC", Stand-in GPU',
            "processor": "Stand-in CPU",
            "platform": "LinuxPlayer",
            "unity_version": "6000.0.40f1",
            "scripting_backend": "IL2CPP",
            "graphics_api": "Vulkan",
            "resolution": "1280x720",
        }
        self.assertEqual(stored["environment"], environment)

    def test_a_slowdown_fails_and_is_explained_by_its_marker(self) -> None:
        for side, game in (("base", ""), ("head", "slow-ai")):
            for number in range(3):
                self.start(f"player -playcal-scenes Arena -playcal-run {side}{number}", game)
        self.playcal("baseline save game perf/base0.json perf/base1.json perf/base2.json")
        head = "perf/head0.json perf/head1.json perf/head2.json"
        report = self.playcal(f"baseline check game {head} --control probe_ms --marker marker/*", exits=1)
        self.assertEqual(report["metrics"]["frame_ms"]["verdict"], "slower")
        self.assertIn("AI.Update", report["markers"][0]["name"])

    def test_several_scenes_share_one_file(self) -> None:
        self.start("player -playcal-scenes Boss;Assets/Levels/Arena.unity -playcal-out run.json")
        means = self.means("run.json")
        self.assertEqual((means["Arena/frame_ms"], means["Boss/frame_ms"]), (4.125, 6.125))
        self.assertEqual(means["marker/Boss/AI.Update"], 4)
        self.start("player -playcal-scenes all -playcal-out run.json")
        self.assertIn("Menu/frame_ms", self.means("run.json"))

    def test_what_a_build_cannot_measure_is_left_out_and_not_zero(self) -> None:
        log = self.start("player -playcal-scenes Arena -playcal-out run.json", "release no-graphics")
        self.assertEqual(set(self.means("run.json")), {"frame_ms", "exceptions", "probe_ms"})
        self.assertRegex(log, "(?s)not a development build.*Nothing was drawn")

    def test_split_draw_calls_and_exceptions_are_counted(self) -> None:
        self.env["PLAYCAL_SAMPLES"] = str(self.top / "head-1")
        self.start("player -playcal-scenes Arena", "split-draw-calls throws")
        means = self.means("head-1")
        self.assertEqual((means["draw_calls"], means["exceptions"]), (120, 1))

    def test_a_failed_run_exits_with_1_and_writes_nothing(self) -> None:
        for flags, game, said in [
            ("-playcal-scenes Arena;Atlantis", "", 'no scene "Atlantis", only Menu, Arena, Boss'),
            ("-playcal-scene Arena", "", "-playcal-scene is not a flag"),
            ("-playcal-scenes -logFile", "", "-playcal-scenes needs a value"),
            ("-playcal-scenes Arena -playcal-frames 0", "", "whole number from 1"),
            ("-playcal-scenes Arena", "returns-to-menu", "left Arena for Menu"),
            ("-playcal-scenes Arena", "quits", "before the recording ended"),
        ]:
            with self.subTest(flags=flags, game=game):
                self.assertIn(said, self.start(f"player {flags}", game, exits=1))
                self.assertEqual(list(self.top.glob("perf/*")), [])

    def test_without_its_flags_the_recorder_leaves_the_game_alone(self) -> None:
        self.assertEqual(self.start("player", exits=99).strip(), "The game is still running.")

    def test_the_editor_records_and_builds(self) -> None:
        record = f"editor -executeMethod {COMMANDS}.Record -playcal-scenes Arena -playcal-out run.json"
        self.start(record)
        self.assertEqual(self.means("run.json")["frame_ms"], 4.125)
        self.assertIn("Leave out -quit", self.start(f"{record} -quit", exits=1))

        build = f"editor -quit -executeMethod {COMMANDS}.BuildPlayer -customBuildPath build/Game"
        self.assertIn("Building build/Game as Development, from Assets/Menu.unity", self.start(build))
        self.assertIn("The build ended as Failed", self.start(build, "broken-build", exits=1))

    def test_every_file_has_a_meta_file_with_a_guid_of_its_own(self) -> None:
        """Unity cannot add .meta files to a package from git, and ignores a file that has none."""
        assets = [path for path in PACKAGE.rglob("*") if path.suffix != ".meta"]
        metas = [Path(f"{path}.meta").read_text() for path in assets]
        guids = {guid for meta in metas for guid in re.findall(r"^guid: ([0-9a-f]{32})$", meta, re.MULTILINE)}
        self.assertEqual(len(guids), len(assets))
