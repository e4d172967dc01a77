# SPDX-License-Identifier: GPL-2.0-only
"""The memory that a process gets before it is killed."""
from collections import defaultdict
from functools import partial
from pathlib import Path

from testbed import build, matrix

from .common import WORKLOAD, Job, in_guest

MACHINE = matrix.Machine(cpus=4, nodes=1, memory="512M", expect_oom=True,
                         append="init_on_alloc=0")


def measure(kernel: str, part: str) -> str:
    """The script prints a case, then its figures after a colon."""
    greedy = build.module(matrix.KERNELS[kernel], sources="selftests/greedy")
    text = in_guest(
        kernel, f"WORKLOAD={WORKLOAD} sh /pressure.sh {part}", MACHINE,
        {"/greedy.ko": greedy,
         "/pressure.sh": Path(__file__).with_suffix(".sh")})
    cases = defaultdict(list)
    for line in text.splitlines():
        case, _, figures = line.partition(": ")
        cases[case].append(figures)
    return "\n".join(f"{kernel:<7}{case:<30}{'; '.join(runs)}"
                     for case, runs in cases.items())


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(measure, kernel, part)
            for kernel in kernels for part in ("kills", "failures")]
