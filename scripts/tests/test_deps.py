# SPDX-License-Identifier: GPL-2.0-only
"""scripts/deps on other systems, whose package managers are stand-ins."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from testbed.host import ROOT

# Only make is installed.
STAND_INS = {
    "dpkg-query": 'case $* in *" make") echo install ok installed; esac',
    "rpm": 'case $* in *" make") ;; *) exit 1; esac',
    "apt-get": 'echo apt-get "$@" >>"$CALLS"',
    "dnf": 'echo dnf "$@" >>"$CALLS"',
    "sudo": 'exec "$@"',
}


def deps(os_release, group):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for program, text in STAND_INS.items():
            (folder / program).write_text(f"#!/bin/sh\n{text}\n")
            (folder / program).chmod(0o755)
        (folder / "os-release").write_text(os_release)
        (folder / "calls").touch()
        done = subprocess.run(
            [ROOT / "scripts/deps", group], capture_output=True, text=True,
            env={"PATH": f"{folder}:{os.environ['PATH']}",
                 "OS_RELEASE": folder / "os-release",
                 "CALLS": folder / "calls"})
        return done, (folder / "calls").read_text().split()


class Deps(unittest.TestCase):
    def test_each_family_gets_its_own_missing_packages(self):
        for os_release, manager, package in [
                ("ID=debian", "apt-get", "libfmt-dev"),
                ("ID=ubuntu\nID_LIKE=debian", "apt-get", "libfmt-dev"),
                ("ID=fedora", "dnf", "fmt-devel"),
                ('ID=almalinux\nID_LIKE="rhel centos"', "dnf", "fmt-devel")]:
            done, calls = deps(os_release, "build")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertLessEqual({manager, package, "python3-docutils"},
                                 set(calls))
            self.assertNotIn("make", calls)

    def test_an_unknown_system_gets_only_the_names(self):
        done, calls = deps('ID=sles\nID_LIKE="suse"', "build")
        self.assertEqual((done.returncode, calls), (0, []))
        self.assertIn("libfmt-dev", done.stderr)

    def test_an_unknown_group_installs_nothing(self):
        for os_release, group in ("ID=debian", "tset"), ("ID=fedora", "test"):
            done, calls = deps(os_release, group)
            self.assertEqual((done.returncode, calls), (2, []))
