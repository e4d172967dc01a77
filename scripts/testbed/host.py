# SPDX-License-Identifier: GPL-2.0-only
"""Folders, child processes and the download cache on the host."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME")
             or Path.home() / ".cache") / "pagetune"
JOBS = len(os.sched_getaffinity(0))


class Failure(Exception):
    """An error whose text is all that the user needs."""


def say(text: str) -> None:
    """Progress goes to standard error: standard output is the guest's."""
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path, cwd: Path | None = None,
        env: Mapping[str, str] | None = None) -> str:
    """Runs a command and returns its standard output and error."""
    # An outer make's flags and variables must not leak into Kbuild.
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    try:
        done = subprocess.run(
            command, cwd=cwd, text=True, errors="replace",
            env={**inherited, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
    except FileNotFoundError as error:
        raise Failure(f"{command[0]} is missing; run scripts/deps") from error
    if done.returncode:
        words = " ".join(map(str, command))
        raise Failure(f"{words} failed:\n{done.stdout[-8000:]}")
    return done.stdout


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes and threads from building the same path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(path.name + ".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Returns a cache folder, filled once. A half-filled one is redone."""
    folder = CACHE / name
    with locked(folder):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            fill(folder)
            (folder / ".complete").touch()
    return folder


def run_main(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except Failure as failure:
        say(f"{Path(sys.argv[0]).name}: {failure}")
        sys.exit(125)
    except KeyboardInterrupt:
        sys.exit(130)
