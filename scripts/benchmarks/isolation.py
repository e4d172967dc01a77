# SPDX-License-Identifier: GPL-2.0-only
"""What each trigger costs a task on an isolated CPU, stock and shielded."""
from collections import defaultdict
from functools import partial

from testbed import matrix

from .common import Job, in_guest

MACHINE = matrix.MACHINES["shielded"]
STATES = {"stock": "pagetune shield off --force",
          "shield": "pagetune shield on --force",
          "give way": "pagetune shield on --force --give-way"}
CASES = [("other", "stock"), ("other", "shield"), ("fifo", "stock"),
         ("fifo", "shield"), ("fifo", "give way")]


def disturb(kernel: str, runs: list[tuple[str, str]]) -> list[str]:
    """Returns the output of each run."""
    steps = [f"{STATES[state]} >/dev/null; echo ==; "
             f"PAGETUNE_DISPOSABLE=1 /selftests/pagetune/disturb {words}"
             for words, state in runs]
    return in_guest(kernel, "\n".join([MACHINE.prepare, *steps]),
                    MACHINE).split("==\n")[1:]


def table(kernel: str) -> str:
    outputs = disturb(kernel, [*CASES, *(("storm 20000", state)
                                         for state in STATES)])
    rows = defaultdict(list, {kernel: [" ".join(case) for case in CASES]})
    for line in "".join(outputs[:len(CASES)]).splitlines():
        trigger, cost = line.split()
        rows[trigger].append(cost)
    return "\n".join([
        "\ninterrupts+ticks/switches",
        *(f"{name:<19}" + "".join(f"{cell:>14}" for cell in cells)
          for name, cells in rows.items()),
        *(f"faulting task, {state}: {output.strip()}"
          for state, output in zip(STATES, outputs[len(CASES):]))])


def jobs(kernels: list[str]) -> list[Job]:
    real_time = ["6.12-rt"] if len(kernels) > 1 else []
    return [partial(table, kernel)
            for kernel in dict.fromkeys(kernels + real_time)]
