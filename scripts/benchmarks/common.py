# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmarks share."""
import io
import tempfile
from collections.abc import Callable

from testbed import build, guest, initramfs, matrix
from testbed.host import Failure

# Boots its own guest, and returns lines to print.
Job = Callable[[], str]

WORKLOAD = "/selftests/pagetune/workload"
MACHINE = matrix.Machine(cpus=2, nodes=1)
START = """set -e
insmod /pagetune.ko
echo 0 >/proc/sys/vm/compaction_proactiveness
echo 0 >/proc/sys/vm/watermark_boost_factor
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
