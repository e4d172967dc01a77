# SPDX-License-Identifier: GPL-2.0-only
"""top in a real terminal, on a saved machine with 256 CPUs."""

import subprocess
import tempfile
import time
import unittest

from testbed.host import BUILD
from testbed.zoneinfo import made_up_zoneinfo


class Top(unittest.TestCase):
    def tmux(self, *words):
        return subprocess.run(["tmux", "-S", f"{self.folder}/socket", *words],
                              capture_output=True, text=True).stdout

    def screen_with(self, text):
        for _ in range(300):
            if text in (screen := self.tmux("capture-pane", "-p")):
                return screen
            time.sleep(0.1)
        self.fail(f"no {text!r} in:\n{screen}")

    def test_it_sorts_scrolls_resizes_and_quits(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(self.tmux, "kill-server")
        with open(f"{self.folder}/zoneinfo", "w") as file:
            file.write(made_up_zoneinfo(nodes=4, cpus=256))
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x80", "-y24",
                  "sh", "-c", '"$0" top --from "$1"; echo "status $?"; cat',
                  BUILD / "pagetune", f"{self.folder}/zoneinfo")
        self.assertIn("\n255 ", self.screen_with("1-14 of 256 by cached"))
        self.tmux("send-keys", "s", "s", "Down")
        self.assertNotIn("\n255 ", self.screen_with("2-15 of 256 by CPU"))
        self.tmux("resize-window", "-x120", "-y40")
        self.screen_with("2-31 of 256")
        self.tmux("send-keys", "q")
        self.screen_with("status 0")
