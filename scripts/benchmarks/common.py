# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmarks share."""
import io
import json
import tempfile
from collections.abc import Callable
from typing import Any

from testbed import build, guest, initramfs, matrix
from testbed.host import Failure

# Boots its own guest, and returns lines to print.
Job = Callable[[], str]

WORKLOAD = "/selftests/pagetune/workload"
MACHINE = matrix.Machine(cpus=2, nodes=1)
START = """set -e
insmod /pagetune.ko
for knob in compaction_proactiveness watermark_boost_factor; do
    [ ! -e /proc/sys/vm/$knob ] || echo 0 >/proc/sys/vm/$knob
done
"""


def in_guest(kernel: str, script: str, machine: matrix.Machine = MACHINE,
             files: initramfs.Files | None = None) -> str:
    tests = initramfs.tree(build.selftests("amd64"), "/selftests")
    with tempfile.TemporaryFile() as output:
        status = guest.run(matrix.KERNELS[kernel], machine, START + script,
                           tests | (files or {}), 1800, output)
        output.seek(0)
        text = io.TextIOWrapper(output).read()
    if status:
        raise Failure(f"the benchmark failed on {kernel}:\n{text}")
    return text


def helper_module(kernel: str, name: str) -> initramfs.Files:
    return {f"/{name}.ko": build.module(matrix.KERNELS[kernel],
                                        sources=f"selftests/{name}")}


def in_uml(script: str, *helpers: str) -> str:
    machine = matrix.Machine(cpus=2, nodes=1, memory="4G")
    files: initramfs.Files = {}
    for name in helpers:
        files |= helper_module("uml", name)
    return in_guest("uml", script, machine, files)


def documents(text: str) -> list[Any]:
    """What several commands printed with --json."""
    return list(json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]"))
