# SPDX-License-Identifier: GPL-2.0-only
"""What recording costs an allocation that stalls, and the memory it takes."""
from functools import partial

from testbed import matrix

from .common import Job, documents, in_guest

MACHINE = matrix.Machine(cpus=1, nodes=1, memory="1G", ram_disk=True,
                         append="init_on_alloc=0 possible_cpus=256",
                         count_instructions=True)
# The same read at a cgroup's limit, in turns with and without the hook.
# The history then has its first hour, and takes 4 KiB for each further minute.
SCRIPT = """
mkdir /disk; mke2fs -b 4096 /dev/ram0 >/dev/null; mount /dev/ram0 /disk
truncate -s 256M /disk/hole
cd /sys/fs/cgroup
echo +memory >cgroup.subtree_control; mkdir limited
echo 16M >limited/memory.max
waited() { sed -n 's/^some.*total=//p' limited/memory.pressure; }
hits() { awk '$1 == "max" { print $2 }' limited/memory.events; }
used() {
    echo 3 >/proc/sys/vm/drop_caches
    awk '/^(SUnreclaim|VmallocUsed|Percpu)/ { kib += $2 } END { print kib }' \\
        /proc/meminfo
}
read_hole() {
    time=$(waited) count=$(hits)
    sh -c 'echo 0 >limited/cgroup.procs; exec cat /disk/hole' >/dev/null
    printf '{\\n"us": %s, "stalls": %s\\n}\\n' \\
        $(($(waited) - time)) $(($(hits) - count))
}
for action in detach detach attach detach attach detach attach detach; do
    pagetune hooks $action stat >/dev/null
    read_hole
done
before=$(used)
pagetune hooks attach stat >/dev/null
read_hole
printf '{\\n"kib": %s\\n}\\n' $(($(used) - before))
"""


def table(kernel: str) -> str:
    *reads, _, memory = documents(in_guest(kernel, SCRIPT, MACHINE))
    plain, recorded = (1000 * sum(each["us"] for each in some)
                       / sum(each["stalls"] for each in some)
                       for some in (reads[1::2], reads[2::2]))
    return (f"{kernel:<7}a stall at memory.max: {plain:.0f} instructions, "
            f"{100 * recorded / plain - 100:+.2f} % recorded; "
            f"{memory['kib'] / 1024:.1f} MiB with 256 possible CPUs")


def jobs(kernels: list[str]) -> list[Job]:
    return [partial(table, kernel) for kernel in kernels]
