# SPDX-License-Identifier: GPL-2.0-only
"""The emulated machine, as its own kernel sees it."""

import unittest
from unittest import mock

from testbed import guest, matrix, qemu

COUNT_MEMORY_BARS = """
set -e
grep -q 0x1af4 /sys/bus/pci/devices/*/vendor
count=0
for flags in $(cut -d ' ' -f 3 /sys/bus/pci/devices/*/resource); do
    count=$((count + (flags & 0x200 ? 1 : 0)))
done
exit $count
"""


class Emulator(unittest.TestCase):
    @mock.patch.object(qemu, "has_kvm", lambda: False)
    def test_no_device_has_a_memory_bar(self):
        self.assertEqual(0, guest.run(
            matrix.KERNELS["6.12"], matrix.MACHINES["balloon"],
            COUNT_MEMORY_BARS, {}, 300))
