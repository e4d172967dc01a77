# SPDX-License-Identifier: GPL-2.0-only
"""Starts user-mode Linux: a kernel that is a process, at native speed."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from . import kernels
from .host import Failure
from .matrix import Kernel, Machine


def ports(kernel: Kernel) -> list[str]:
    """For the output, the exit status, and a monitor that it does not have."""
    return ["tty1", "tty2", "null"]


def check_machine(machine: Machine) -> None:
    if (machine.nodes > 1 or machine.isolate or machine.dimm
            or machine.count_instructions):
        raise Failure("user-mode Linux has one node, and cannot isolate "
                      "CPUs, add memory or count instructions")


@contextlib.contextmanager
def pipe_to(file: IO[bytes] | None) -> Iterator[int]:
    """It polls its ports, which a plain file does not allow."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file) as cat:
        assert cat.stdin
        yield cat.stdin.fileno()


@contextlib.contextmanager
def started(kernel: Kernel, machine: Machine, folder: Path,
            output: IO[bytes] | None, interactive: bool
            ) -> Iterator[subprocess.Popen[str]]:
    check_machine(machine)
    with (open(folder / "console", "wb") as console_file,
          open(folder / "status", "wb") as status_file,
          pipe_to(console_file) as console, pipe_to(status_file) as status,
          pipe_to(output) as out):
        # It signals its whole process group when it ends.
        with subprocess.Popen(
                [kernels.fetch(kernel).image, f"mem={machine.memory}",
                 f"ncpus={machine.cpus}", "seccomp=on", "initrd=initrd",
                 "uml_dir=.", "loglevel=5", "panic=-1", "oops=panic",
                 "con=null", f"con0=null,fd:{console}",
                 f"con1={'fd:0' if interactive else 'null'},fd:{out}",
                 f"con2=null,fd:{status}", *machine.append.split()],
                cwd=folder, env=os.environ | {"TMPDIR": "/dev/shm"},
                stdin=None if interactive else subprocess.DEVNULL,
                stdout=console, stderr=subprocess.PIPE, text=True,
                pass_fds=(console, status, out),
                start_new_session=True) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
