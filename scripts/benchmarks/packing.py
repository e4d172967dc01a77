# SPDX-License-Identifier: GPL-2.0-only
"""The huge pages that are left after ageing, with and without packing."""
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from testbed import matrix

from .common import Job, documents, in_guest

MACHINE = matrix.Machine(cpus=2, nodes=1, memory="700M", ram_disk=True,
                         has_command=False, append="init_on_alloc=0")
SEEDS = (1, 2, 3)
SETTINGS = {"stock": "",
            "pack": "echo 1 >/sys/kernel/mm/pagetune/pack",
            "defrag_mode": "echo 1 >/proc/sys/vm/defrag_mode"}
# With the kernel's default settings.
SCRIPT = """
echo 20 >/proc/sys/vm/compaction_proactiveness
echo 15000 >/proc/sys/vm/watermark_boost_factor
mkdir /disk; mke2fs -b 4096 /dev/ram0 >/dev/null; mount /dev/ram0 /disk
truncate -s {file} /disk/hole
cp /selftests/pagetune/age /
{setting}
rm -r /selftests /pagetune.ko /drivers
/age {kind} /disk/hole {mib} {rounds} {seed} {command}
"""
# Prints how many pages of 1 GiB can be had.
GIGANTIC = b"""
pool=/sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages
echo 1 >/proc/sys/vm/drop_caches
for _ in 1 2 3; do echo 9 >$pool; done
printf '{\\n"gigantic": %s\\n}\\n' $(cat $pool)
echo 0 >$pool
"""


@dataclass(frozen=True)
class Ageing:
    kind: str
    mib: int
    rounds: int
    counted: bool = False


HARSH = (Ageing("pipes", 130, 24), Ageing("sockets", 130, 24))
MILD = Ageing("pipes", 16, 12)
COUNTED = (Ageing("pipes", 130, 2, True), Ageing("sockets", 130, 2, True))


def run(kernel: str, ageing: Ageing, setting: str, seed: int) -> list[Any]:
    script = SCRIPT.format(setting=SETTINGS[setting], seed=seed,
                           file="1400M", command="", **vars(ageing))
    machine = replace(MACHINE, count_instructions=ageing.counted)
    return documents(in_guest(kernel, script, machine))


@cache
def without_bursts(kernel: str) -> int:
    return int(run(kernel, Ageing("pipes", 0, 0), "stock", 1)[1]["huge_pages"])


def age(kernel: str, ageing: Ageing, setting: str, seed: int) -> str:
    during, after = run(kernel, ageing, setting, seed)
    allowed = without_bursts(kernel) - after["grown_blocks"]
    return (f"{kernel:<7}{ageing.kind:<8}{ageing.mib:>4} MiB, seed {seed}, "
            f"{setting:<12}{after['huge_pages']:>4} huge pages, "
            f"{allowed} allowed by the peak; "
            f"THP {after['thp_percent']:>3} %; {during['cache_mib']} MiB of "
            f"cache, {during['misses']} misses, {during['stalls']} stalls, "
            f"{during['moved']} moved"
            + f", {during['seconds']:.2f} G instructions" * ageing.counted)


def gigantic(kernel: str, setting: str) -> str:
    script = SCRIPT.format(setting=SETTINGS[setting], seed=1, file="12G",
                           command="sh /gigantic", kind="pipes", mib=300,
                           rounds=8)
    machine = replace(MACHINE, memory="6G", append="init_on_alloc=0 nokaslr")
    _, large, small = documents(
        in_guest(kernel, script, machine, {"/gigantic": GIGANTIC}))
    return (f"{kernel:<7}6 GiB, {setting:<6}{large['gigantic']} pages of "
            f"1 GiB, or {small['huge_pages']} of 2 MiB")


def gigantic_jobs(kernels: list[str]) -> list[Job]:
    return [partial(gigantic, kernel, setting)
            for kernel in kernels for setting in ("stock", "pack")]


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(age, kernel, ageing, setting, seed)
            for seed in SEEDS for kernel in kernels
            for ageing in (*HARSH, MILD, *(COUNTED if seed == 1 else ()))
            for setting in SETTINGS
            if setting != "defrag_mode"
            or (kernel == "latest" and ageing in HARSH)]
