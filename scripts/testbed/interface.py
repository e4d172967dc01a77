# SPDX-License-Identifier: GPL-2.0-only
"""Lists what programs may rely on, one fact on each line: flags, JSON keys,
exit codes, metrics, sysfs files and netlink numbers."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import build, guest, matrix
from .host import ROOT, run

UAPI = ROOT / "kmod/abi/include/uapi/linux/pagetune.h"
MACHINE = matrix.Machine(cpus=2, nodes=1, memory="512M")
# In this order, so that each finds a state with something to tell.
COMMANDS = """features
snapshot before.json
set --batch 11 --high 1M --for 1h
bypass on --cpus 1
show
top --count 1
diff before.json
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
numa-stat
numa-stat off
doctor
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
"""
# Without fragmented memory, compact would have no plan to print.
START = "/workload physical 1 350 sh /script"
SCRIPT = """cd /tmp
insmod /pagetune.ko
echo 'version = 1' >empty.toml
pagetune monitor --json >events 2>ready &
until [ -s ready ]; do sleep 0.1; done
while read -r command; do
    pagetune --json $command >output 2>/dev/null
    echo "$command|$?|$(tr -d '\\n ' <output)"
done </commands
sed 's/^/monitor|0|/' events
find /sys/kernel/mm/pagetune -type f
"""


def flags() -> Iterator[str]:
    program = build.command("amd64")
    for name in re.findall(r"^  ([a-z-]+) ", run(program, "--help"), re.M):
        for flag in re.findall(r"^ +(?:-h,)?(--[a-z-]+)",
                               run(program, name, "--help"), re.M):
            yield f"flag {name} {flag}"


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
            # Which findings there are is up to the machine.
            if key != "evidence":
                yield from keys_of(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")


def facts_of_a_guest() -> Iterator[str]:
    with tempfile.TemporaryFile() as output:
        guest.run(matrix.KERNELS["6.12"], MACHINE, START, {
            "/commands": COMMANDS.encode(), "/script": SCRIPT.encode(),
            "/workload": build.selftests("amd64") / "pagetune/workload",
        }, 300, output)
        output.seek(0)
        lines = output.read().decode().splitlines()
    for line in lines:
        if line.startswith("/sys"):
            yield f"sysfs {line}"
            continue
        command, status, text = line.split("|", 2)
        document = json.loads(text or "{}")
        yield f"exit {command}: {status}"
        yield from (f"json {command}: {key}" for key in keys_of(document))
        for metric in document.get("metrics", []):
            yield f"metric {metric['name']} {sorted(metric['labels'])}"


def facts() -> set[str]:
    return {*flags(), *netlink_numbers(), *facts_of_a_guest()}
