# SPDX-License-Identifier: GPL-2.0-only
"""Everything that a release offered to programs is still there."""

import unittest

from testbed import interface
from testbed.host import ROOT


class Released(unittest.TestCase):
    def test_nothing_is_gone(self):
        records = list(ROOT.glob("tools/tests/stored/interface-*.txt"))
        self.assertTrue(records)
        facts = interface.facts()
        for record in records:
            promised = set(record.read_text().splitlines())
            self.assertEqual(sorted(promised - facts), [], record.name)
