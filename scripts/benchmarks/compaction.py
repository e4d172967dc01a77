# SPDX-License-Identifier: GPL-2.0-only
"""Pages moved for each free block, by compact and by the kernel."""
import re
from functools import partial

from .common import WORKLOAD, Job, documents, in_guest

BLOCKS = 50
# Huge pages count as gained blocks, less the free blocks that they used up.
MEASURE = b"""#!/bin/sh
state() {
    awk '{ blocks += $14 + 2 * $15 } END { print blocks }' /proc/buddyinfo
    cat /proc/sys/vm/nr_hugepages
    awk '$1 == "pgmigrate_success" { print $2 }' /proc/vmstat
}
pagetune drain >/dev/null
least=$(pagetune compact --blocks 50 --dry-run --json | grep pages_to_move)
before=$(state)
eval "$1" >/dev/null || true
pagetune drain >/dev/null
echo "result" $before $(state) $least
"""

SHAPES = {"physical": "physical 1", "virtual": "virtual 1",
          "even": "physical 0"}

METHODS = {
    "pagetune compact": f"pagetune compact --blocks {BLOCKS}",
    "vm.nr_hugepages": "echo $((${before%%[!0-9]*} + " + str(BLOCKS)
                       + ")) >/proc/sys/vm/nr_hugepages",
    "vm.compact_memory": "echo 1 >/proc/sys/vm/compact_memory",
}


def compaction(kernel: str, shape: str, method: str) -> str:
    text = in_guest(kernel, f"{WORKLOAD} {SHAPES[shape]} 150 sh /measure "
                            f"'{METHODS[method]}'",
                    files={"/measure": MEASURE})
    free, pool, moved, free_after, pool_after, moved_after, least = map(
        int, re.findall(r"\d+", text.split("result")[-1]))
    gained = free_after + pool_after - free - pool
    moved = moved_after - moved
    return (f"{kernel:<7}{shape:<9}{method:<18}{gained:4} gained {moved:7} "
            f"moved {moved / max(gained, 1):6.1f} per block; the cheapest "
            f"{BLOCKS} hold {least}")


def thpscale(kernel: str, first: str) -> str:
    text = in_guest(kernel, f"{WORKLOAD} thpscale {first}")
    return (f"{kernel:<7}thpscale {'after compact' if first else 'alone':<14}"
            + text.splitlines()[-1])


def scans(kernel: str) -> str:
    text = in_guest(kernel, f"pagetune stat --json -- {WORKLOAD} thpscale "
                            "2>/dev/null")
    counts = documents(text)[0]["compaction"]
    return (f"{kernel:<7}thpscale: migration scans "
            f"{counts['migrate_scanned_pages']}, free scans "
            f"{counts['free_scanned_pages']}, moved {counts['moved_pages']}, "
            f"rescanned {counts['observer']['rescanned_pages']}")


def scan_jobs(kernels: list[str]) -> list[Job]:
    return [partial(scans, kernel) for kernel in kernels]


def jobs(kernels: list[str]) -> list[Job]:
    last = "6.12" if "6.12" in kernels else kernels[0]
    return [*(partial(compaction, kernel, shape, method)
              for shape in ("physical", "virtual")
              for kernel in kernels for method in METHODS),
            *(partial(compaction, last, "even", method) for method in METHODS),
            *(partial(thpscale, last, first) for first in
              ("", "sh -c 'pagetune compact --blocks 220 || true'"))]
