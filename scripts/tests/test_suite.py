# SPDX-License-Identifier: GPL-2.0-only
"""The judge of TAP output, and the check for indirect calls."""

import subprocess
import tempfile
import unittest

from testbed import matrix
from testbed.guest import find_report
from testbed.host import ROOT
from testbed.suite import judge, tally_of


def output(*lines, ending="ok 1 selftests: pagetune: a_test"):
    return "\n".join(["# selftests: pagetune: a_test", *lines, ending])


class Judge(unittest.TestCase):
    def test_counts_passes_and_listed_skips(self):
        tally = judge(output("# ok 1 pagetune.x", "# ok 2 y # SKIP why"),
                      ["a_test"], ["a_test:y"])
        self.assertEqual(str(tally), "1 passed, 0 failed, 1 skipped")

    def test_fails_a_failure(self):
        tally = judge(output("# not ok 1 pagetune.x"), ["a_test"], [])
        self.assertEqual(tally.failures, ["a_test:x"])

    def test_fails_an_unlisted_skip(self):
        self.assertTrue(judge(output("# ok 1 x # SKIP why"), [], []).failures)

    def test_fails_a_listed_skip_that_ran(self):
        self.assertTrue(judge(output("# ok 1 x"), [], ["*:x"]).failures)

    def test_fails_a_missing_result(self):
        lines = "# 1..2", "# ok 1 x", "# ok 2 y"
        self.assertFalse(judge(output(*lines), ["a_test"], []).failures)
        self.assertTrue(judge(output(*lines[:2]), ["a_test"], []).failures)

    def test_fails_a_program_that_did_not_end(self):
        tally = judge(output("# ok 1 x", ending=""), ["a_test", "b_test"], [])
        self.assertEqual(len(tally.failures), 2)


class Console(unittest.TestCase):
    def test_only_the_stack_of_a_shortage_is_excused(self):
        kill = "sh invoked oom-killer: order=0\nCPU: 0\nCall Trace:\n"
        self.assertTrue(find_report(kill, False))
        self.assertFalse(find_report(kill * 2, True))
        self.assertTrue(find_report(kill + "Call Trace:\n", True))
        self.assertTrue(find_report(kill.replace("CPU", "WARNING"), True))

    def test_two_reports_may_interleave(self):
        text = "invoked oom-killer\n" * 2 + "Call Trace:\n" * 2
        self.assertFalse(find_report(text, True))

    def test_a_victim_may_wait_for_a_cpu_but_not_be_stuck(self):
        text = "unable to reap pid:9 (sh)\ntask:sh state:R\nCall Trace:\n"
        self.assertFalse(find_report(text, True))
        self.assertIn("unable to reap",
                      find_report(text.replace(":R", ":D"), True))
        self.assertTrue(find_report(
            text.replace(":R", ":D") + "task:other state:R\n", True))


class Probes(unittest.TestCase):
    def test_the_matrix_fails_each(self):
        self.assertEqual(
            {path.stem for path in ROOT.glob("kmod/compat/probes/*.c")},
            {"toolchain", *(entry.split(":")[0]
                            for kernel in matrix.KERNELS.values()
                            for entry in kernel.fail_probes)})


class Counting(unittest.TestCase):
    def test_counts_results(self):
        suite = unittest.TestSuite(map(unittest.FunctionTestCase,
                                       [lambda: None, lambda: 1 / 0]))
        result = suite.run(unittest.TestResult())
        self.assertEqual(str(tally_of(result)),
                         "1 passed, 1 failed, 0 skipped")


class DirectCalls(unittest.TestCase):
    def check(self, body, *flags):
        with tempfile.NamedTemporaryFile(suffix=".o") as target:
            subprocess.run(
                ["gcc", "-O2", "-fno-pic", "-fcf-protection=none", *flags,
                 "-xc", "-c", "-o", target.name, "-"], check=True, text=True,
                input=f"int g(void); int f(int (*p)(void)) {{ {body} }}")
            return subprocess.run(
                [ROOT / "scripts/check-direct-calls", target.name],
                capture_output=True).returncode

    def test_passes_a_direct_call(self):
        self.assertEqual(self.check("return g() + 1;"), 0)

    def test_catches_calls_jumps_and_thunks(self):
        self.assertEqual(self.check("return p() + 1;"), 1)
        self.assertEqual(self.check("return p();"), 1)
        self.assertEqual(self.check("return p() + 1;",
                                    "-mindirect-branch=thunk-extern"), 1)
