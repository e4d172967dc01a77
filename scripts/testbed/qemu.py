# SPDX-License-Identifier: GPL-2.0-only
"""Turns a machine's shape into QEMU's arguments, and starts it."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from . import kernels
from .host import Failure
from .matrix import Kernel, Machine

MIB_PER_UNIT = {"M": 1, "G": 1024}
CHARDEVS = ["console", "output", "status", "to-monitor"]

# While one CPU probes a PCI memory BAR, the emulator can misdirect another's
# write to its APIC, or abort. Legacy virtio without MSI-X has only I/O BARs.
NO_MEMORY_BARS = ["-global", "virtio-balloon-pci.disable-modern=on",
                  "-global", "virtio-balloon-pci.vectors=0",
                  "-global", "virtio-blk-pci.disable-modern=on",
                  "-global", "virtio-blk-pci.vectors=0"]


def mebibytes(size: str) -> int:
    match = re.fullmatch(r"([1-9]\d{0,6})([MG])", size.upper())
    if not match:
        raise Failure(f"bad size {size!r}; write it like 512M or 2G")
    return int(match[1]) * MIB_PER_UNIT[match[2]]


def has_kvm() -> bool:
    """/dev/kvm can exist where it cannot boot a stock kernel."""
    flags = Path("/proc/cpuinfo").read_text()
    return (bool(re.search(r"\b(vmx|svm)\b", flags))
            and os.access("/dev/kvm", os.R_OK | os.W_OK))


def processor(kernel: Kernel, machine: Machine) -> list[str]:
    single = machine.take_turns or machine.count_instructions
    emulate = ["-accel", f"tcg,thread={'single' if single else 'multi'}"]
    if machine.count_instructions:
        emulate += ["-icount", "shift=0,sleep=off"]
    if kernel.arch == "arm64":
        return ["qemu-system-aarch64", "-machine", "virt,gic-version=3",
                "-cpu", "neoverse-n1", *emulate]
    # Paravirtual guests bypass the lock contention tracepoints.
    model = "max,-la57" + (",-hypervisor" if machine.bare_metal else "")
    if has_kvm() and not machine.count_instructions:
        return ["qemu-system-x86_64", "-cpu", model, "-accel", "kvm"]
    usr = kernels.fetch_emulator() / "usr"
    return [f"{usr}/bin/qemu-system-x86_64", "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios", "-cpu", model, *emulate,
            *NO_MEMORY_BARS]


def topology(machine: Machine) -> list[str]:
    """Spreads CPUs and memory evenly. A DIMM gets a node of its own."""
    nodes = range(machine.nodes)
    with_cpus = [n for n in nodes if n not in machine.cpuless_nodes]
    with_memory = [n for n in nodes if n not in machine.memoryless_nodes]
    node_size = mebibytes(machine.memory) // len(with_memory) // 2 * 2
    total = node_size * len(with_memory)

    memory = f"{total}M"
    if machine.dimm:
        memory += f",slots=1,maxmem={total + mebibytes(machine.dimm)}M"
    arguments = ["-smp", f"{machine.cpus},sockets={machine.cpus}",
                 "-m", memory]
    for node in nodes:
        options = f"node,nodeid={node}"
        for cpu in range(machine.cpus):
            if with_cpus[cpu * len(with_cpus) // machine.cpus] == node:
                options += f",cpus={cpu}"
        if node in with_memory:
            options += f",memdev=ram{node}"
            arguments += ["-object", f"memory-backend-ram,id=ram{node},"
                                     f"size={node_size}M,reserve=off"]
        arguments += ["-numa", options]
    if machine.dimm:
        arguments += [
            "-numa", f"node,nodeid={machine.nodes}",
            "-object", f"memory-backend-ram,id=dimm,size={machine.dimm}",
            "-device", f"pc-dimm,memdev=dimm,node={machine.nodes}"]
    return arguments


def serial_ports(kernel: Kernel) -> tuple[list[str], list[str]]:
    """Returns arguments, and the guest's names. The first is the console."""
    if kernel.arch == "amd64":
        return ([word for name in CHARDEVS
                 for word in ("-serial", f"chardev:{name}")],
                [f"ttyS{index}" for index in range(len(CHARDEVS))])
    console, *others = CHARDEVS
    return (["-serial", f"chardev:{console}",
             *(word for name in others
               for word in ("-device", f"pci-serial,chardev={name}"))],
            ["ttyAMA0", *(f"ttyS{index}" for index in range(len(others)))])


def command_line(machine: Machine, console: str) -> str:
    words = [f"console={console}", "loglevel=5", "panic=-1", "oops=panic",
             "no_timer_check", "cryptomgr.notests", "mitigations=off",
             "memhp_default_state=offline", "sysctl.kernel.hung_task_panic=1"]
    if machine.isolate:
        words += [f"nohz_full={machine.isolate}",
                  f"isolcpus={machine.isolate}"]
    return " ".join([*words, machine.append])


def ports(kernel: Kernel) -> list[str]:
    """For the output, the exit status and QEMU's monitor."""
    return serial_ports(kernel)[1][1:]


@contextlib.contextmanager
def started(kernel: Kernel, machine: Machine, folder: Path,
            output: IO[bytes] | None, interactive: bool
            ) -> Iterator[subprocess.Popen[str]]:
    # Tests write to QEMU's monitor over a serial port, to work the balloon.
    # Its answers are dropped: a terminal would echo them back.
    os.mkfifo(folder / "monitor.in")
    (folder / "monitor.out").symlink_to(os.devnull)
    serials, devices = serial_ports(kernel)
    arguments = [
        *processor(kernel, machine), *topology(machine),
        "-nodefaults", "-display", "none", "-nic", "none", "-no-reboot",
        *(["-device", "virtio-balloon-pci"] if machine.balloon else []),
        "-kernel", str(kernels.fetch(kernel).image), "-initrd", "initrd",
        "-append", command_line(machine, devices[0]),
        "-chardev", "file,id=console,path=console",
        "-chardev", "file,id=status,path=status",
        "-chardev", f"stdio,id=output,signal={'off' if interactive else 'on'}",
        "-chardev", "pipe,id=monitor,path=monitor",
        "-chardev", "file,id=to-monitor,path=monitor.in",
        "-mon", "monitor", *serials]
    try:
        process = subprocess.Popen(
            arguments, cwd=folder, stdout=output,
            stdin=None if interactive else subprocess.DEVNULL,
            stderr=subprocess.PIPE, text=True)
    except FileNotFoundError as error:
        raise Failure(f"{arguments[0]} is missing; "
                      "run scripts/deps matrix") from error
    with process:
        try:
            yield process
        finally:
            process.kill()
