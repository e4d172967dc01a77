# SPDX-License-Identifier: GPL-2.0-only
"""The check that includes point one way."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from testbed.host import ROOT


def complaint(*includes):
    with tempfile.TemporaryDirectory() as root:
        for name, header in includes:
            source = Path(root, name)
            for path in source, Path(root, name.split("/")[0], header):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            source.write_text(f'#include "{header}"\n')
        done = subprocess.run([ROOT / "scripts/check-includes", root],
                              capture_output=True, text=True)
    return done.stderr if done.returncode else ""


class Includes(unittest.TestCase):
    def test_downward_and_between_features_is_fine(self):
        self.assertEqual("", complaint(("kmod/a/a.c", "b/b.h"),
                                       ("kmod/b/b.c", "core/c.h"),
                                       ("tools/cli/a.cpp", "base/b.hpp")))

    def test_upward_fails(self):
        self.assertIn("above", complaint(("kmod/core/c.c", "new/n.h")))
        self.assertIn("above", complaint(("tools/model/m.cpp", "cli/c.hpp")))

    def test_both_ways_fails(self):
        self.assertIn("cycle", complaint(("kmod/a/x.c", "b/y.h"),
                                         ("kmod/b/z.c", "a/w.h")))
        self.assertIn("cycle", complaint(("kmod/core/a.c", "core/b.h"),
                                         ("kmod/core/b.c", "core/a.h")))
