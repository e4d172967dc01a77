# SPDX-License-Identifier: GPL-2.0-only
"""What the module and each of its switches cost, in instructions."""
from functools import partial

from testbed import matrix

from .common import Job, helper_module, in_guest

MACHINE = matrix.Machine(cpus=2, nodes=1, memory="1G", isolate="1",
                         append="init_on_alloc=0", count_instructions=True)
MEASURE = b"""
echo $(taskset -c $1 /selftests/pagetune/cost) \\
    $(taskset -c $1 cat /sys/module/allocate/parameters/time)
"""
# Each is a CPU and a command. One that ends in -c runs the measurement itself.
STATES = {
    "idle module": (0, "true"),
    "guard": (0, "pagetune guard on"),
    "hugeclear auto": (0, "pagetune hugeclear auto --force"),
    "pool zero": (0, "pagetune pool zero --force"),
    "stat's hook, kept": (0, "pagetune hooks attach stat --force"),
    "stat": (0, "pagetune hooks attach stat --force; pagetune stat -- sh -c"),
    "noise": (0, "pagetune noise --force -- sh -c"),
    "trace's hook, kept": (0, "pagetune hooks attach trace --force"),
    "pack": (0, "pagetune pack on --force"),
    "bypass": (0, "pagetune bypass on --cpus 0"),
    "numa_stat off": (0, "pagetune numa-stat off --force"),
    "shield, other CPU": (0, "pagetune shield on --force --give-way"),
    "shield": (1, "pagetune shield on --force"),
    "shield, giving way": (1, "pagetune shield on --force --give-way"),
}


def step(cpu: int, command: str) -> str:
    measure = f"sh /measure {cpu} >/tmp/cost"
    run = (f"{command} '{measure}' || true" if command.endswith("-c")
           else f"{command}; {measure}")
    return f"""sh /measure {cpu}
insmod /pagetune.ko
({run}) >/dev/null
cat /tmp/cost; rm /tmp/cost
rmmod pagetune
echo 1 >/proc/sys/vm/numa_stat"""


def table(kernel: str) -> str:
    steps = [step(*state) for state in STATES.values()]
    script = "\n".join(["rmmod pagetune; insmod /allocate.ko", *steps])
    files = helper_module(kernel, "allocate") | {"/measure": MEASURE}
    rows = [[int(word) / 1000 for word in line.split()] for line in
            in_guest(kernel, script, MACHINE, files).splitlines()]
    lines = [f"\n{kernel + ', instructions':<22}" + "".join(
        f"{name:>27}" for name in ("system call", "fault", "allocation"))]
    for name, before, after in zip(STATES, rows[::2], rows[1::2], strict=True):
        lines.append(f"{name:<22}" + "".join(
            f"{old:9.1f} {new - old:+8.1f} {100 * (new / old - 1):+6.1f} %"
            for old, new in zip(before, after)))
    return "\n".join(lines)


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(table, kernel) for kernel in kernels]
