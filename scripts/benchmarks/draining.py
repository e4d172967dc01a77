# SPDX-License-Identifier: GPL-2.0-only
"""How long a drain takes, and how long it keeps another CPU waiting."""
import statistics
from collections.abc import Iterable
from functools import partial

from testbed import matrix

from .common import Job, helper_module, in_guest, in_uml

TRIALS = 201
DRAINERS = ["pagetune", "kernel", "interrupts", "nobody"]
STEPS = ("takes the zone lock", "allocates and frees")
SCRIPT = """
pagetune set --batch {batch} --high 32768 >/dev/null
insmod /delay.ko step={step} drain_all_pages_at=0x$(
    awk '$3 == "drain_all_pages" {{ print $1 }}' /proc/kallsyms)
cd /sys/module/delay/parameters
taskset -p 1 $$ >/dev/null
for trial in $(seq {trials}); do
    for drainer in {drainers}; do
        echo $drainer >drainer
        read -r pages longest whole <trial
        echo $pages $longest $whole
    done
done
"""


def delays() -> Iterable[str]:
    """A trial's worst step is its figure. The host spoils some trials."""
    yield ("CPU 1 meanwhile       batch  drainer      pages"
           "  worst us: median   90 %  whole drain us")
    for number, step in enumerate(STEPS, 1):
        for batch in 63, 255:
            rows = [list(map(int, line.split())) for line in in_uml(
                SCRIPT.format(batch=batch, step=number,
                              trials=TRIALS, drainers=" ".join(DRAINERS)),
                "delay").splitlines()]
            for index, drainer in enumerate(DRAINERS):
                pages, worst, whole = zip(*rows[index::len(DRAINERS)])
                yield (f"{step:<22}{batch:5}  {drainer:<11}"
                       f"{statistics.median(pages):7.0f}"
                       f"{statistics.median(worst) / 1000:18.1f}"
                       f"{statistics.quantiles(worst, n=10)[-1] / 1000:7.1f}"
                       f"{statistics.median(whole) / 1000:16.0f}")


def instructions(kernel: str) -> str:
    """The other CPU sleeps meanwhile, so that only the drain is counted."""
    machine = matrix.Machine(cpus=2, nodes=1, memory="6G",
                             append="init_on_alloc=0", count_instructions=True)
    script = SCRIPT.format(batch=63, step=0, trials=5,
                           drainers="pagetune kernel")
    rows = [list(map(int, line.split())) for line in in_guest(
        kernel, script, machine, helper_module(kernel, "delay")).splitlines()]
    ours, its = (min(whole / pages for pages, _, whole in rows[first::2])
                 for first in (0, 1))
    return (f"{kernel:<7}instructions for each page drained: "
            f"pagetune {ours:.1f}, the kernel {its:.1f}")


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(instructions, kernel) for kernel in kernels]
