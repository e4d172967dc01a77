# SPDX-License-Identifier: GPL-2.0-only
"""Boots a throwaway guest and judges how it ended."""

import dataclasses
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

from . import initramfs, kernels, qemu, uml
from .host import BUILD, Failure
from .matrix import Kernel, Machine

FAULT = (r"WARNING:|BUG:|kernel BUG|Oops|Kernel panic|UBSAN:"
         r"|INFO: (?:task|rcu)|rcu: INFO:|ODEBUG:|kmemleak: \d+ new")
# Each of these comes with one stack. oom_reap_task() gives up after a second,
# which a runnable victim can spend waiting for a CPU.
SHORTAGE = (r"invoked oom-killer|page allocation failure|vmalloc error"
            r"|unable to reap(?=(?s:(?! state:).){0,2000} state:R)")
KERNEL_REPORT = re.compile(
    f"(?P<shortage>{SHORTAGE})|(?P<stack>Call [Tt]race:)|{FAULT}")


def find_report(text: str, expect_oom: bool) -> str | None:
    """Reports from two CPUs can interleave, so the stacks are counted."""
    excused = 0
    for report in KERNEL_REPORT.finditer(text):
        if report["shortage"]:
            excused += expect_oom
        elif report["stack"] and excused:
            excused -= 1
        else:
            before = text[:report.start()].rsplit("\n", 4)[-4:]
            return "\n".join(before) + text[report.start():][:9000]
    return None


def check_console(console: Path, expect_oom: bool = False) -> None:
    if report := find_report(console.read_text(errors="replace"), expect_oom):
        raise Failure(f"the guest kernel reported a fault:\n{report}")


def console_tail(console: Path) -> str:
    return console.read_text(errors="replace")[-4000:]


def watch(process: subprocess.Popen[str], console: Path,
          timeout: float | None, expect_oom: bool) -> str:
    """Returns its errors. Gives up soon after the kernel's first report."""
    start = time.monotonic()
    reported = False
    while True:
        try:
            return process.communicate(timeout=5)[1]
        except subprocess.TimeoutExpired:
            late = timeout is not None and time.monotonic() - start > timeout
        if reported or late:
            check_console(console, expect_oom)
            raise Failure(f"the guest did not finish in {timeout} s:\n"
                          + console_tail(console))
        reported = timeout is not None and bool(
            find_report(console.read_text(errors="replace"), expect_oom))


def contents(kernel: Kernel, machine: Machine, script: str | None,
             files: initramfs.Files) -> initramfs.Files:
    """Every file of the guest, of which these are the caller's."""
    files = initramfs.base(kernel) | files
    if machine.has_command:
        files = initramfs.command(kernel.arch) | files
    if folder := kernels.fetch(kernel).drivers:
        files |= initramfs.drivers(
            folder, (initramfs.BALLOON if machine.balloon else ())
            + (initramfs.RAM_DISK if machine.ram_disk else ())
            + (initramfs.KVM if machine.kvm else ()))
    if script is not None:
        files["/command"] = script.encode()
    return files


def run(kernel: Kernel, machine: Machine, script: str | None,
        files: initramfs.Files, timeout: float | None,
        output: IO[bytes] | None = None) -> int:
    """Runs a shell script, or with None a shell. Returns its exit status."""
    if kernel.arch == "arm64":
        # Debian's kernel has no driver for one (CONFIG_ACPI_HOTPLUG_MEMORY).
        machine = dataclasses.replace(machine, dimm="")
    files = contents(kernel, machine, script, files)
    emulator = uml if kernel.user_mode else qemu
    files["/ports"] = " ".join(
        f"/dev/{name}" for name in emulator.ports(kernel)).encode()

    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        console, status = folder / "console", folder / "status"
        initramfs.pack(files, folder / "initrd")
        with emulator.started(kernel, machine, folder, output,
                              script is None) as process:
            errors = watch(process, console, timeout, machine.expect_oom)
        if process.returncode:
            raise Failure(f"the guest failed:\n{errors}"
                          + console_tail(console))
        check_console(console, machine.expect_oom)
        if not status.read_text().strip().isdigit():
            raise Failure("the guest ended without an exit status:\n"
                          + console_tail(console))
        return int(status.read_text())
