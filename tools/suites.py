"""Installs what is missing and runs the checks: all suites, or one with arguments for pytest."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, NamedTuple

from . import launch
from .setup import REPOSITORY, environments

Command = Sequence[object]

_TIMEOUT_SECONDS = 900
_RUN_PYTEST = str(REPOSITORY / "tools/in_blender/run_pytest.py")
_RANDOM = "tests/blender/scenes/test_random_actions.py"
_EVERYWHERE = "not (slow or eevee or program)"


def _on_wheel(version: str) -> Callable[[Sequence[str]], list[Command]]:
    return lambda arguments: [[environments.bpy_python(version), "-P", _RUN_PYTEST, "--", *arguments]]


def _in_program(arguments: Sequence[str]) -> list[Command]:
    options = ["--background", "--factory-startup", "--python-exit-code", "1"]
    return [launch.blender([*options, "--python", _RUN_PYTEST, "--", *arguments])]


def _lint(_arguments: Sequence[str]) -> list[Command]:
    python = environments.lint_python()
    checks = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy", "-p", "wave_scene"])
    return [[python, "-P", "-m", *check] for check in checks]


class Suite(NamedTuple):
    commands: Callable[[Sequence[str]], list[Command]]
    selection: Sequence[str] = ()
    share: Sequence[str] = ()
    """Narrows the selection when all suites run."""


# Longest first, so that both cores stay busy to the end.
SUITES = {
    "slow": Suite(_on_wheel("5.2"), ["-m", "(slow or eevee) and not program", f"--ignore={_RANDOM}"]),
    "5.2": Suite(_on_wheel("5.2"), ["-m", _EVERYWHERE]),
    "random": Suite(_on_wheel("5.2"), [_RANDOM]),
    "blender": Suite(_in_program, ["-m", _EVERYWHERE], ["--half=0"]),
    "4.5": Suite(_on_wheel("4.5"), ["-m", _EVERYWHERE], ["--half=1"]),
    "program": Suite(_in_program, ["-m", "program"]),
    "4.2": Suite(_on_wheel("4.2"), ["tests/test_smoke.py"]),
    "lint": Suite(_lint),
}


def _passes(commands: list[Command], log: IO[str] | None = None) -> bool:
    statuses = []
    for command in commands:
        words = ["timeout", "--foreground", "--verbose", "--signal=KILL", _TIMEOUT_SECONDS, *command]
        statuses.append(subprocess.call(list(map(str, words)), cwd=REPOSITORY, stdout=log, stderr=log))
    return not any(statuses)


def _run_logged(name: str, commands: list[Command]) -> tuple[bool, str]:
    """Run a suite and print its output in one piece. Returns whether it passed, and a line that says so."""
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        passed = _passes(commands, log)
        log.seek(0)
        text = log.read()
    print(f"\n######## {name}\n{text}", flush=True)
    closing = re.findall(r"(?m)^(?:=+ .* in [\d.]+s.* =+|Success: .*|Found \d+ error.*)$", text)
    verdict = "ok" if passed else "FAILED"
    return passed, f"{name:8}{verdict:7}{time.monotonic() - start:4.0f} s  {''.join(closing[-1:])}"


def main() -> bool:
    parser = argparse.ArgumentParser(prog="tools/test", description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="replace the suite's choice of tests")
    options = parser.parse_args()
    os.environ["GLTF_VALIDATOR"] = str(environments.gltf_validator())
    os.environ["UV"] = str(environments.uv())
    if options.suite:
        suite = SUITES[options.suite]
        return _passes(suite.commands(options.arguments or suite.selection))
    # Set-up goes one step at a time, as the suites share packages. The first suites run meanwhile.
    commands = (
        suite.commands([*suite.selection, *suite.share, "--durations=5"]) for suite in SUITES.values()
    )
    print(f"Running {', '.join(SUITES)}. Each suite reports when it ends.", flush=True)
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 4)) as pool:
        results = list(pool.map(_run_logged, SUITES, commands))
    print("\n".join(line for _, line in results))
    return all(passed for passed, _ in results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
