# SPDX-License-Identifier: GPL-2.0-only
"""Lists what programs may rely on, one fact on each line: flags, JSON keys,
exit codes, metrics, sysfs files and netlink numbers."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import build, guest, matrix
from .host import ROOT, Failure, run

UAPI = ROOT / "kmod/abi/include/uapi/linux/pagetune.h"
LOG = ROOT / "tools/tests/evidence/08-5.15-one-node-dmesg-T.txt"
# The keys below these are data.
UP_TO_THE_MACHINE = {"evidence", "least_pages_above_min", "slab_caches",
                     "vmstat"}
# Every machine has blocks with reserved and with slab pages, but not the rest.
BY_CHANCE = re.compile(r"\.obstacles\.(?!reserved|slab)")
SCRIPT = """cd /tmp
insmod /pagetune.ko
echo 'version = 1' >empty.toml
pagetune monitor --json >events 2>ready &
until [ -s ready ]; do sleep 0.1; done
while read -r command; do
    case $command in
    '$ '*) eval "${command#$ }" </dev/null >/dev/null; continue ;;
    esac
    eval "pagetune --json $command" >output 2>/dev/null
    echo "$command|$?|$(sed 's/^ *//' output | tr -d '\\n')"
done </commands
sed 's/^/monitor|0|/' events
find /sys/kernel/mm/pagetune -type f
"""


@dataclass(frozen=True)
class Tour:
    """Commands in an order in which each finds a state with something to
    tell. A line that starts with $ is for the shell."""
    kernel: str
    machine: matrix.Machine
    workload: str
    commands: str


# Without fragmented memory, compact would have no plan to print, and without
# the file, diff would name a holder only by chance.
ORDINARY = Tour(
    "6.12", matrix.Machine(cpus=2, nodes=1, memory="512M"), "physical 50 300",
    """features
snapshot before.json
set --batch 11 --high 1M --for 1h
bypass on --cpus 1
show
top --count 1
$ dd if=/dev/zero of=grown bs=1M count=8 2>&1
diff before.json
$ rm grown
metrics --per-cpu
drain
recalc
reset
hooks attach stat
hooks
hugeclear extent
hugeclear calibrate --size 2M
hugeclear
stat -- true
stat --since -1h
hooks detach stat
pack on
pack
pack off
numa-stat
numa-stat off
doctor
who --search --trace -- true
frag --types
compact --blocks 1 --dry-run
compact --blocks 100000 --max-pages 0
bench --outstanding 1 --runs 2
trial --candidate batch=7 --dry-run -- true
trial --candidate batch=7 --runs 2 -- true
profile export
profile check empty.toml
profile apply empty.toml
profile revert
set --batch 0
bypass off --cpus 1
numa-stat on
hugeclear auto
hugeclear nontemporal
hugeclear off
""")
# The pins give the pool ranges to report, and the sysctl doctor a finding.
# Linux 6.1 has no fair server, so work stays stuck behind the spinner.
ISOLATED = Tour(
    "6.1", matrix.Machine(cpus=2, nodes=1, memory="2200M", isolate="1"),
    "scatter pins", """guard on
guard
explain /kernel.log
explain empty.toml
doctor --from /kernel.log
pool set --size 2M --pages 4
pool set --size 2M --pages 4 --force
pool set --size 1G --pages 1 --force
pool zero --force
pool
frag
$ sysctl -qw kernel.numa_balancing=1
doctor
hooks attach noise --force
noise -- sysctl -qw vm.stat_refresh=1
$ PAGETUNE_DISPOSABLE=1 /disturb spin >spinning & spinner=$!
$ until [ -s spinning ]; do sleep 0.1; done
$ sysctl -qw vm.stat_refresh=1 & waiter=$!
$ until grep -q 'State:.D' /proc/$waiter/status; do sleep 0.1; done
noise --for 10ms
shield on --give-way --force
$ kill $spinner; wait $waiter
shield
metrics
stat --force -- true
snapshot
profile export full.toml
shield off --force
guard off
pool zero off --force
profile check full.toml
profile apply full.toml --force
""")
TOURS = ORDINARY, ISOLATED


def helps() -> dict[str, str]:
    program = build.command("amd64")
    return {name: run(program, name, "--help") for name in
            re.findall(r"^  ([a-z-]+) ", run(program, "--help"), re.M)}


def left_out() -> list[str]:
    """The commands, and words such as the set of pool, that no tour has."""
    lines = [f"{line} " for tour in TOURS
             for line in tour.commands.splitlines()] + ["monitor "]
    wanted = []
    for name, text in helps().items():
        words = re.search(r"^ +WORDS +\[?([a-z]+(?:\|[a-z]+)+)", text, re.M)
        wanted += [name, *(f"{name} {word}" for word in
                           (words[1].split("|") if words else ()))]
    return [each for each in wanted
            if not any(line.startswith(f"{each} ") for line in lines)]


def flags() -> Iterator[str]:
    for name, text in helps().items():
        for names in re.findall(r"^ +(?:-h,)?(--[a-z,-]+)", text, re.M):
            yield from (f"flag {name} {flag}" for flag in names.split(","))


def netlink_numbers() -> Iterator[str]:
    names = re.findall(r"^\t(PAGETUNE_\w+)(?: = \d+)?,$", UAPI.read_text(),
                       re.M)
    lines = "".join(f'printf("netlink {name} %d\\n", {name});'
                    for name in names)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "numbers")
        subprocess.run(
            ["gcc", "-xc", "-include", "stdio.h", "-include", UAPI, "-o",
             program, "-"], input=f"int main(void) {{ {lines} }}", text=True,
            check=True)
        yield from run(program).splitlines()


def keys_of(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in UP_TO_THE_MACHINE:
                yield from keys_of(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")


def facts_of(tour: Tour) -> Iterator[str]:
    programs = build.selftests("amd64") / "pagetune"
    with tempfile.TemporaryFile() as output:
        guest.run(matrix.KERNELS[tour.kernel], tour.machine,
                  f"/workload {tour.workload} sh /script", {
            "/commands": tour.commands.encode(), "/script": SCRIPT.encode(),
            "/kernel.log": LOG, "/workload": programs / "workload",
            "/disturb": programs / "disturb",
        }, 300, output)
        output.seek(0)
        lines = output.read().decode().splitlines()
    for line in lines:
        if line.startswith("/sys"):
            yield f"sysfs {line}"
        if "|" not in line:
            continue
        command, status, text = line.split("|", 2)
        document = json.loads(text or "{}")
        yield f"exit {command}: {status}"
        yield from (f"json {command}: {key}" for key in keys_of(document)
                    if not BY_CHANCE.search(key))
        for metric in document.get("metrics", []):
            yield f"metric {metric['name']} {sorted(metric['labels'])}"


def facts() -> set[str]:
    if missing := left_out():
        raise Failure(f"no tour runs {', '.join(missing)}")
    return {*flags(), *netlink_numbers(),
            *(fact for tour in TOURS for fact in facts_of(tour))}
