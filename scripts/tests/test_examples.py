# SPDX-License-Identifier: GPL-2.0-only
"""Each command that the manual shows works, in a guest with the module."""

import re
import tempfile
import unittest

from testbed import build, guest, matrix
from testbed.host import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("Documentation/*.rst"))]
IN_BLOCK = re.compile(
    r"^ {4}(?:\$ )?((?:sudo |\w+ [-\w ]*\| )?pagetune(?: .*)?)$", re.M)
IN_TABLE = re.compile(r"`((?:sudo )?pagetune[^`]*)`(?=.* \|$)", re.M)
MACHINE = matrix.Machine(cpus=2, nodes=1, memory="1G", isolate="1",
                         take_turns=True, append="init_on_alloc=0")
# The reader's own files and programs. A command that watches gets Ctrl-C.
SCRIPT = r"""
date -s 03:00; insmod /pagetune.ko
mkdir -p /tmp/examples/sosreport-db1/proc /etc/pagetune; cd /tmp/examples
for file in zoneinfo buddyinfo meminfo vmstat; do
    cat /proc/$file >sosreport-db1/proc/$file
done
tar cf sosreport-db1.tar.xz sosreport-db1
for program in load backup /bin/workload; do
    printf '#!/bin/sh\n' >$program; chmod +x $program
done
pagetune hooks attach stat --force
pagetune snapshot before.json
xclip() { cat /proc/buddyinfo; }
run() { eval "$1" </dev/null >said 2>&1; }
pagetune() {
    case $* in top | *--for*) seconds=2 ;; *) seconds=200 ;; esac
    timeout -s INT $seconds env pagetune "$@"
}
while read -r line; do
    run "$line"
    status=$?
    if grep -q 'Add --force' said; then
        case $line in
        *' -- '*) run "${line%% -- *} --force -- ${line#* -- }" ;;
        *) run "$line --force" ;;
        esac
        status=$?
    fi
    echo "== $status $line"
    cat said
done </examples
"""


def examples():
    found = [command for page in PAGES for pattern in (IN_BLOCK, IN_TABLE)
             for command in pattern.findall(page.read_text())]
    plain = (re.sub(r"^sudo | +#.*", "", command).replace("Normal", "DMA32")
             for command in found)
    return [command for command in dict.fromkeys(plain)
            if not command.startswith("pagetune:")]


class Examples(unittest.TestCase):
    def test_every_command_in_the_manual_works(self):
        files = {"/examples": "\n".join([*examples(), ""]).encode(),
                 "/script": SCRIPT.encode(),
                 "/fragment": build.selftests("amd64") / "pagetune/workload"}
        with tempfile.TemporaryFile() as output:
            guest.run(matrix.KERNELS["6.12"], MACHINE,
                      "/fragment physical 1 300 sh /script", files, 600,
                      output)
            output.seek(0)
            results = output.read().decode().split("\n== ")[1:]
        self.assertEqual(len(results), len(examples()))
        self.assertGreater(len(results), 40)
        for result in results:
            with self.subTest(result):
                # No guest of this size has room for a page of 1 GiB.
                expected = ["1"] if "--size 1G" in result else ["0", "3"]
                self.assertIn(result.split()[0], expected)
