# SPDX-License-Identifier: GPL-2.0-only
"""What the pool's commands spare a starting VM, and what they move."""
import dataclasses
import re
from functools import partial
from pathlib import Path

from testbed import initramfs, matrix

from .common import WORKLOAD, Job, documents, in_guest

LARGE = matrix.MACHINES["gigantic"]
COUNTING = dataclasses.replace(LARGE, cpus=1, count_instructions=True)
QEMU = "/usr/bin/qemu-system-x86_64"
ACCELERATOR = "/usr/lib/x86_64-linux-gnu/qemu/accel-tcg-x86_64.so"
# It quits as soon as its memory is there.
START_VM = """
mkdir /huge; mount -t hugetlbfs -o pagesize={size} none /huge
pagetune pool set --size {size} --pages {pages} >/dev/null
start() {{
    echo quit | /selftests/pagetune/cost {qemu} -machine none -nodefaults \
        -display none -monitor stdio -object \
        memory-backend-file,id=ram,size=1G,mem-path=/huge,prealloc=on
    pagetune hugeclear --json
}}
start
pagetune pool zero >/dev/null
start
"""
GROW = b"""
moved() { awk '$1 == "pgmigrate_success" { print $2 }' /proc/vmstat; }
pagetune frag --json
before=$(moved)
eval "$1" >/dev/null
echo "result $(($(moved) - before)) $(cat $2)"
"""
POOL = "/sys/kernel/mm/hugepages/hugepages-{}kB/nr_hugepages"
GIGANTIC, HUGE = POOL.format(2**20), POOL.format(2048)
METHODS = {"pool set": "pagetune pool set --size 1G --pages 1",
           "nr_hugepages": f"echo 1 >{GIGANTIC}"}
AGING = matrix.Machine(cpus=2, nodes=1, memory="1G", ram_disk=True)
# With the kernel's default settings, and three bursts of 170 MiB.
AGE = f"""
echo 20 >/proc/sys/vm/compaction_proactiveness
echo 15000 >/proc/sys/vm/watermark_boost_factor
mkdir /disk; mke2fs -b 4096 /dev/ram0 >/dev/null; mount /dev/ram0 /disk
truncate -s 2G /disk/hole
{WORKLOAD} age /disk/hole 170 3 sh /fill
"""
FILL = f"""
pool() {{ echo "result $1 $(cat {HUGE})"; echo 0 >{HUGE}; }}
blocks() {{ awk -v name="$1" '{{ n += $14 + 2 * $15 }}
    END {{ print "result", name, n }}' /proc/buddyinfo; }}
refill() {{ {WORKLOAD} age /disk/hole 0 0 true; }}
drop() {{ echo 1 >/proc/sys/vm/drop_caches; }}
set -- pagetune pool set --size 2M --pages 1000 --allow-large
possible() {{
    drop; echo 1 >/proc/sys/vm/compact_memory
    for try in $(seq 100); do echo 1000 >{HUGE}; done; pool possible
}}
echo 1000 >{HUGE}; pool "one write"
refill; "$@"; pool "pool set"; possible
refill; pagetune compact --blocks 1000; blocks compact
drop; pagetune compact --blocks 1000; blocks "compact without cache"
echo 1 >/proc/sys/vm/compact_memory; blocks compact_memory
refill; rmmod pagetune; "$@"; pool "pool set without module"; possible
""".encode()


def start_vm(kernel: str, size: str, pages: int) -> str:
    files = initramfs.program(Path(QEMU), QEMU)
    text = in_guest(kernel, START_VM.format(size=size, pages=pages, qemu=QEMU),
                    COUNTING, files | {ACCELERATOR: Path(ACCELERATOR)})
    stock, zeroed = (int(count) for count in re.findall(r"took (\d+)", text))
    spared = int(re.findall(r'"spared_bytes": (\d+)', text)[-1])
    return (f"{kernel:<7}QEMU with 1 GiB of {size} pages: {stock / 1e6:.0f} M "
            f"instructions, zeroed {zeroed / 1e6:.1f} M "
            f"({stock / zeroed:.1f}x), clearing {2**30 - spared} bytes")


def grow(kernel: str, layout: str, method: str) -> str:
    text = in_guest(kernel, f"{WORKLOAD} scatter {layout} sh /grow "
                            f"'{METHODS[method]}' {GIGANTIC} | grep -v ^range",
                    LARGE, {"/grow": GROW})
    survey, result = text.split("result")
    moved, got = result.split()
    least = min((each["pages"]["movable"] for each in
                 documents(survey)[0]["ranges"] if not each["blocked"]),
                default="none")
    return (f"{kernel:<7}1G, {layout:<8}{method:<13} got {got}, "
            f"moved {moved:>6}; least possible {least}")


def take_free_blocks(kernel: str) -> str:
    command = "pagetune pool set --size 2M --pages 400"
    moved, got = in_guest(kernel, f"sh /grow '{command}' {HUGE}",
                          files={"/grow": GROW}).split("result")[1].split()
    return f"{kernel:<7}2M, fresh   pool set      got {got}, moved {moved}"


def fill_beside_cache(kernel: str) -> str:
    text = in_guest(kernel, AGE, AGING, {"/fill": FILL})
    counts = ", ".join(line.removeprefix("result ")
                       for line in text.splitlines()
                       if line.startswith("result "))
    return f"{kernel:<7}2M, cache full: {counts}"


def jobs(kernels: list[str]) -> list[Job]:
    return [job for kernel in kernels for job in (
        partial(start_vm, kernel, "2M", 512),
        partial(start_vm, kernel, "1G", 1),
        *(partial(grow, kernel, layout, method)
          for layout in ("movable", "pins") for method in METHODS),
        partial(take_free_blocks, kernel),
        partial(fill_beside_cache, kernel))]
