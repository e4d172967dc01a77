# SPDX-License-Identifier: GPL-2.0-only
"""How long a drain keeps another CPU waiting, in user-mode Linux."""
import statistics
from collections.abc import Iterable

from .common import in_uml

TRIALS = 201
DRAINERS = ["pagetune", "kernel", "nobody"]
STEPS = {"takes the zone lock": "N", "allocates and frees": "Y"}
SCRIPT = """
pagetune set --batch {batch} --high 32768 >/dev/null
insmod /delay.ko allocating={allocating} drain_all_pages_at=0x$(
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
    yield ("CPU 1 meanwhile       batch  drainer    pages"
           "  worst us: median   90 %  whole drain us")
    for step, allocating in STEPS.items():
        for batch in 63, 255:
            rows = [list(map(int, line.split())) for line in in_uml(
                SCRIPT.format(batch=batch, allocating=allocating,
                              trials=TRIALS, drainers=" ".join(DRAINERS)),
                "delay").splitlines()]
            for index, drainer in enumerate(DRAINERS):
                pages, worst, whole = zip(*rows[index::len(DRAINERS)])
                yield (f"{step:<22}{batch:5}  {drainer:<9}"
                       f"{statistics.median(pages):7.0f}"
                       f"{statistics.median(worst) / 1000:18.1f}"
                       f"{statistics.quantiles(worst, n=10)[-1] / 1000:7.1f}"
                       f"{statistics.median(whole) / 1000:16.0f}")
