# SPDX-License-Identifier: GPL-2.0-only
"""Private functions are not called where the kernel would fault on that."""

import subprocess
import unittest

from testbed.host import ROOT


def is_safe(*options):
    return not subprocess.run(
        ["gcc", "-E", *(f"-DCONFIG_{option}" for option in options),
         ROOT / "kmod/compat/probes/safe_static_calls.c"],
        capture_output=True).returncode


class StaticCalls(unittest.TestCase):
    def test_bti_checks_the_branch_of_a_trampoline(self):
        self.assertFalse(is_safe("ARM64_BTI_KERNEL"))
        self.assertFalse(
            is_safe("ARM64_BTI_KERNEL", "CFI", "HAVE_STATIC_CALL"))

    def test_cfi_checks_only_a_call_through_a_pointer(self):
        self.assertFalse(is_safe("CFI"))
        self.assertFalse(is_safe("CFI_CLANG"))
        self.assertTrue(is_safe("CFI", "HAVE_STATIC_CALL"))
        self.assertTrue(is_safe())
