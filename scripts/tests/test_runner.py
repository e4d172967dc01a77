# SPDX-License-Identifier: GPL-2.0-only
"""pagetune-test passes only when something was tested."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from testbed import build
from testbed.host import ROOT, run

PASSES = "echo 1..2; echo ok 1 a; echo 'ok 2 b # SKIP why'"


def run_programs(*bodies, arguments=()):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pagetune").mkdir()
        shutil.copy(ROOT / "selftests/pagetune-test", folder)
        for number, body in enumerate(bodies):
            program = folder / f"pagetune/p{number}"
            program.write_text(f"#!/bin/sh\n{body}\n")
            program.chmod(0o755)
        (folder / "kselftest-list.txt").write_text("".join(
            f"pagetune:p{number}\n" for number in range(len(bodies))))
        done = subprocess.run([folder / "pagetune-test", *arguments],
                              capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[-1:]


class Runner(unittest.TestCase):
    def test_it_counts(self):
        self.assertEqual(run_programs(PASSES, PASSES),
                         (0, ["# 2 passed, 0 failed, 2 skipped"]))

    def test_skips_alone_fail(self):
        self.assertEqual(run_programs("echo 1..1; echo 'ok 1 a # SKIP why'"),
                         (1, ["# 0 passed, 0 failed, 1 skipped"]))
        self.assertEqual(run_programs()[0], 1)

    def test_every_bad_ending_fails(self):
        for body in ("echo 1..1; echo not ok 1 a", "true", "kill -SEGV $$",
                     "echo 1..2; echo 'ok 1 a # SKIP'",
                     "echo 1..1; echo 'ok 1 a # SKIP'; exit 1"):
            status, last = run_programs(PASSES, body)
            self.assertEqual(status, 1, body)
            self.assertRegex(last[0], "^# 1 passed, 1 failed", body)

    def test_programs_can_be_named(self):
        self.assertEqual(run_programs("false", PASSES, arguments=["p1"])[0], 0)
        self.assertEqual(run_programs(PASSES, arguments=["../p0"]), (2, []))

    def test_the_kernels_runner_finds_them_too(self):
        self.assertIn("pagetune:drain_test", run(
            build.selftests("amd64") / "run_kselftest.sh", "--list").split())
