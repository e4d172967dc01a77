# SPDX-License-Identifier: GPL-2.0-only
"""Every command, on a small machine and on one that is ten times as large."""
import re
import statistics
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from testbed import matrix
from testbed.host import BUILD, run
from testbed.zoneinfo import made_up_zoneinfo

from .common import Job, in_guest
from .native import PAGETUNE, milliseconds

# In an order in which each finds what it needs.
COMMANDS = """
--version; show; show --per-cpu; doctor; who; who --search; top --count 1
snapshot /tmp/saved; diff /tmp/saved; metrics; features; hooks; frag; pool
explain /dev/kmsg; hooks attach stat; stat -- true; stat --since -1h
hooks attach noise; noise --cpus 1 -- true; who --trace -- true
set --batch 31; reset; recalc; drain; bypass on --cpus 1; bypass off --cpus 1
guard on; guard; numa-stat; numa-stat off; shield; hugeclear auto; hugeclear
compact --blocks 1; pool set --size 2M --pages 5; pool zero; pack on; pack
profile export /tmp/profile; profile check /tmp/profile
profile apply /tmp/profile; profile revert; monitor --for 1ms
bench --outstanding 64 --runs 1; trial --runs 3 --candidate batch=31 -- true
reset --all
"""
SYSFS = """
cat features; cat node0/DMA32/cached_pages; echo 31 >node0/DMA32/batch
echo auto >node0/DMA32/batch; echo 1 >recalc; echo all >drain
echo 1 >bypass_cpus; echo >bypass_cpus; echo 1 >guard; echo 0 >guard
"""
# Where each lock is taken and given back: p is a function's entry, r its end.
HOLDS = {
    "zone->lock, drain": ("p drain_zone_pages", "r drain_zone_pages"),
    "zone->lock, pack on": ("p pt_free_lists_agree", "r pt_free_lists_agree"),
    "zone->lock, stock": ("p pt_free_pages_of_type",
                          "r pt_free_pages_of_type"),
    "zone->lock, type": ("p pt_block_set_type", "r pt_block_set_type"),
    "hugetlb_lock": ("r pt_free_lists_lock", "p pt_free_lists_unlock"),
    "pcp_batch_high_lock": ("r pt_limits_trylock", "p pt_limits_unlock"),
    "mem_hotplug_lock": ("r pt_zones_trylock", "p pt_zones_unlock"),
}
SCRIPT = """
set +e
cd /sys/fs/cgroup; echo +memory >cgroup.subtree_control
for n in $(seq {size}0); do
    mkdir $n.service
    for _ in 1 2 3; do sleep 9999 & echo $! >$n.service/cgroup.procs; done
done
cd /sys/kernel/mm/pagetune
/selftests/pagetune/workload fill 8
while read -r line; do
    echo "= $line"
    /selftests/pagetune/cost sh -c "$line" </dev/null >/tmp/out 2>&1
    case $? in 0 | 3) ;; *) cat /tmp/out; exit 1 ;; esac
    tail -1 /tmp/out
done </commands

pagetune pool set --size 2M --pages 0 >/dev/null
cat /probes >/sys/kernel/tracing/kprobe_events
echo 1 >/sys/kernel/tracing/events/kprobes/enable
/selftests/pagetune/workload fill 8
while read -r line; do
    echo "= $line"
    echo >/sys/kernel/tracing/trace
    sh -c "$line" </dev/null >/dev/null 2>&1
    awk -f /holds /sys/kernel/tracing/trace
done </commands
"""
LONGEST_HOLDS = b"""
$5 ~ /^take/ { since[$1, substr($5, 5) + 0] = $4 }
$5 ~ /^give/ {
    lock = substr($5, 5) + 0
    if (($1, lock) in since && $4 - since[$1, lock] > most[lock])
        most[lock] = $4 - since[$1, lock]
    delete since[$1, lock]
}
END { for (lock in most) printf "held %d %d\\n", lock, most[lock] * 1e6 }
"""
SAVED = ("show", "show --per-cpu", "show --json", "doctor", "top --count 1",
         "metrics", "metrics --per-cpu", "snapshot")


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in re.split("[;\n]", text.strip())]


def measure(kernel: str, size: int) -> str:
    commands = [f"pagetune {line}" for line in lines_of(COMMANDS)]
    probes = "".join(
        f"{probe.replace(' ', f':{end}{number} ')}\n"
        for number, pair in enumerate(HOLDS.values())
        for end, probe in zip(("take", "give"), pair))
    machine = matrix.Machine(cpus=2 * size, nodes=size, memory=f"{size}G",
                             append="init_on_alloc=0", count_instructions=True)
    return in_guest(kernel, SCRIPT.format(size=size), machine, {
        "/commands": "\n".join([*commands, *lines_of(SYSFS), ""]).encode(),
        "/probes": probes.encode(), "/holds": LONGEST_HOLDS})


def table(kernel: str, size: int) -> str:
    lines = [f"\n{kernel}, {2 * size} CPUs, {size} nodes, {size} GiB, "
             f"{30 * size} processes: thousands of instructions"]
    longest: dict[str, tuple[int, str]] = {}
    for part in measure(kernel, size).split("= ")[1:]:
        command, *results = part.splitlines()
        for kind, *numbers in map(str.split, results):
            if kind == "ran":
                lines.append(f"{int(numbers[0]) // 1000:10}  {command}")
            elif kind == "held":
                lock = list(HOLDS)[int(numbers[0])]
                longest[lock] = max(longest.get(lock, (0, "")),
                                    (int(numbers[1]), command))
    return "\n".join(lines + [f"{held:10}  holding {lock}, in {command}"
                              for lock, (held, command) in longest.items()])


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(table, kernel, size)
            for kernel in kernels for size in (1, 10)]


def saved_speed() -> Iterable[str]:
    """From a zoneinfo, and from a snapshot of it."""
    def median(*words: str | Path) -> float:
        return statistics.median(milliseconds([PAGETUNE, *words])
                                 for _ in range(9))

    yield "ms, 8 nodes           zoneinfo: 256  2560 CPUs  snapshot: 256  2560"
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        texts = [Path(folder, f"zoneinfo-{cpus}") for cpus in (256, 2560)]
        for text, cpus in zip(texts, (256, 2560)):
            text.write_text(made_up_zoneinfo(8, cpus))
            run(PAGETUNE, "snapshot", "--from", text, f"{text}.json")
        inputs = [*texts, *(Path(f"{text}.json") for text in texts)]
        for command in SAVED:
            yield f"{command:<22}" + "".join(
                f"{median(*command.split(), '--from', each):12.1f}"
                for each in inputs)
        yield f"{'diff':<22}" + "".join(
            f"{median('diff', each, each):12.1f}" for each in inputs)
