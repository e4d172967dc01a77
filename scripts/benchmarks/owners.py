# SPDX-License-Identifier: GPL-2.0-only
"""What the census, the search and the trace find, and what they cost."""
import statistics
from functools import partial
from typing import Any

from testbed import matrix

from .common import Job, documents, helper_module, in_guest

MIB = 1 << 20
MACHINE = matrix.Machine(cpus=1, nodes=1, memory="2G", ram_disk=True,
                         append="init_on_alloc=0", count_instructions=True)
WAYS = ("pages high-order compound split bulk kmalloc dma lru-list own-list "
        "hashed nodes adapter vmalloc page-pool slab").split()
WAY_MIB, EARLY_MIB, LOST_MIB, LEAK_MIB, LEAKS = 16, 16, 32, 1024, 3
SCRIPT = f"""
cd /selftests/pagetune
take() {{ echo "$*" >/sys/module/hoard/parameters/take; }}
look() {{
    echo 1 >/proc/sys/vm/stat_refresh
    pagetune who --json
    awk 'BEGIN {{ print "{{" }} {{ print "\\"" $1 "\\":", $2 "," }}
         END {{ print "\\"\\": 0\\n}}" }}' /proc/vmstat
    pagetune who --search --json
    ./census_cost
}}
look
rmmod pagetune
insmod /hoard.ko early_mib={EARLY_MIB}
for way in {" ".join(WAYS)}; do take $way {WAY_MIB}; done
take lost {LOST_MIB}
ifconfig lo up
for kind in anon:300 shared:100 pipes:32 sockets:32 tables:8; do
    ./hold ${{kind%:*}} ${{kind#*:}} ${{kind%:*}} >/tmp/$kind &
    until [ -s /tmp/$kind ]; do sleep 0.1; done
done
mkdir /disk && mke2fs -b 4096 /dev/ram0 >/dev/null && mount /dev/ram0 /disk
truncate -s 2G /disk/hole && cat /disk/hole >/dev/null
insmod /pagetune.ko
look
killall anon shared pipes sockets tables
umount /disk
rmmod hoard
insmod /allocate.ko
for action in detach attach; do
    pagetune hooks $action trace >/dev/null
    printf '{{\\n"ps": %s\\n}}\\n' $(cat /sys/module/allocate/parameters/time)
done
insmod /hoard.ko
for _ in $(seq {LEAKS}); do
    take lost {LEAK_MIB}
    pagetune who --json
    take lost 0
done
"""


def held(report: Any, **wanted: str | None) -> int:
    return sum(holder["bytes"] for holder in report["holders"]
               if all(holder.get(key) == wanted[key] for key in wanted))


def against_vmstat(census: Any, vmstat: Any) -> str:
    pages = census["census_pages"]
    counters = {
        "free": vmstat["nr_free_pages"],
        "anonymous": vmstat["nr_anon_pages"],
        "shared": vmstat["nr_shmem"],
        "cache": vmstat["nr_file_pages"] - vmstat["nr_shmem"],
        "page-table": vmstat["nr_page_table_pages"]}
    slab = vmstat["nr_slab_reclaimable"] + vmstat["nr_slab_unreclaimable"]
    return ", ".join(f"{name} {pages[name]}/{count}"
                     for name, count in (counters | {"slab": slab}).items())


def describe(state: str, census: Any, vmstat: Any, search: Any,
             cost: Any) -> list[str]:
    def named(report: Any) -> float:
        unknown = held(report, kind="unaccounted", name=None)
        return 100 * (1 - unknown / float(report["total_bytes"]))

    gib = census["total_bytes"] / (1 << 30)
    return [f"  {state}: {named(census):.1f} % named by the census, "
            f"{named(search):.1f} % with the search",
            f"    census/vmstat: {against_vmstat(census, vmstat)}",
            f"    census {cost['census'] / gib / 1e6:.1f} million "
            f"instructions a GiB; search {cost['search'] / cost['pages']:.0f} "
            f"a page and pass, in {search['search']['passes']} passes"]


def table(kernel: str) -> str:
    files = helper_module(kernel, "hoard") | helper_module(kernel, "allocate")
    results = documents(in_guest(kernel, SCRIPT, MACHINE, files))
    search, (plain, traced) = results[6], results[8:10]
    hoard = (held(search, module="hoard") + held(search, name="hoard_objects")
             + held(search, name="page pool of hoard.0"))
    truth = (len(WAYS) * WAY_MIB + EARLY_MIB) * MIB
    leaks = [100 * sum(each["bytes"] for each in report["trace"]["allocators"]
                       if each["function"] == "take_page") / MIB / LEAK_MIB
             - 100 for report in results[10:]]
    leaked = held(search, name="probably leaked") / MIB
    return "\n".join([
        f"\n{kernel}, owners", *describe("idle", *results[:4]),
        *describe("loaded", *results[4:8]),
        f"  a hoard of {truth // MIB} MiB: {100 * hoard / truth - 100:+.1f} %;"
        f" {leaked:.1f} MiB probably leaked, of {LOST_MIB} that were lost",
        f"  trace: {plain['ps'] / 1000:.0f} instructions an allocation, "
        f"{100 * traced['ps'] / plain['ps'] - 100:+.1f} %; leaks of 1 GiB: "
        + ", ".join(f"{error:+.1f} %" for error in leaks)
        + f"; mean {statistics.mean(leaks):+.1f} %"])


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(table, kernel) for kernel in kernels]
