# SPDX-License-Identifier: GPL-2.0-only
"""The man page and the completion know every command and flag."""

import re
import subprocess
import unittest

from testbed.host import BUILD, ROOT, run

PAGETUNE = BUILD / "pagetune"


def flags_by_command():
    commands = re.findall(r"^  ([a-z-]+) ", run(PAGETUNE, "--help"), re.M)
    return {name: set(re.findall(r"^ +(?:-h,)?(--[a-z-]+)",
                                 run(PAGETUNE, name, "--help"), re.M))
            for name in commands}


def complete(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _pagetune "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    return set(subprocess.check_output(
        ["bash", "-c", script, ROOT / "scripts/packaging/completion.bash",
         PAGETUNE, *words], text=True).split())


class Manual(unittest.TestCase):
    def test_the_man_page_has_every_command_and_flag(self):
        page = (ROOT / "Documentation/man/pagetune.8.rst").read_text()
        shared, commands = page.split("\nCOMMANDS\n")
        sections = dict(re.findall(r"^([a-z-]+)\n-+\n(.*?)(?=^\S+\n[-=]+\n)",
                                   commands, re.M | re.S))
        self.assertEqual(set(sections), set(flags_by_command()))
        for name, flags in flags_by_command().items():
            known = set(re.findall(r"--[a-z-]+", shared + sections[name]))
            self.assertEqual(flags - known, set(), name)

    def test_completion_offers_every_command_and_flag(self):
        self.assertGreater(len(flags_by_command()), 20)
        self.assertEqual(complete(""), set(flags_by_command()))
        for name, flags in flags_by_command().items():
            self.assertIn("--json", flags)
            self.assertEqual(complete(name, "--"), flags, name)

    def test_completion_offers_live_nodes_and_zones(self):
        with open("/proc/buddyinfo") as file:
            rows = [line.replace(",", "").split() for line in file]
        self.assertEqual(complete("show", "--zone", ""),
                         {row[3] for row in rows})
        self.assertEqual(complete("drain", "--node", ""),
                         {row[1] for row in rows} | {"all"})
        self.assertEqual(complete("profile", "re"), {"revert"})
