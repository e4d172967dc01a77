# SPDX-License-Identifier: GPL-2.0-only
"""explain, doctor and diff on other machines' evidence, as users run them."""

import gzip
import json
import subprocess
import tarfile
import tempfile
import unittest

from testbed.host import BUILD, ROOT

EVIDENCE = {int(path.name[:2]): path
            for path in (ROOT / "tools/tests/evidence").iterdir()}


def pagetune(*words, given=b""):
    done = subprocess.run([BUILD / "pagetune", *words, "--json"], input=given,
                          capture_output=True)
    return done.returncode, json.loads(done.stdout or "null"), done.stderr


class Evidence(unittest.TestCase):
    def test_explain_exits_by_what_it_found(self):
        status, output, _ = pagetune("explain", EVIDENCE[11], EVIDENCE[1])
        self.assertEqual(
            (status, [[report[key] for key in ("kind", "order", "cause",
                                               "free_pages", "cached_pages")]
                      for report in output["reports"]]),
            (3, [["sysrq", None, "none", 1692675, 5853],
                 ["allocation-failure", 4, "fragmented", 25117, None]]))
        self.assertEqual(pagetune("explain", EVIDENCE[11])[0], 0)
        self.assertEqual(pagetune("explain", given=b"all is well\n")[:2],
                         (0, {"reports": [], "lines": 1, "left_out": [],
                              "passed_over": []}))
        self.assertEqual(pagetune("explain", EVIDENCE[1], "missing")[:2],
                         (2, None))

    def test_a_damaged_log_is_never_called_clean(self):
        log = gzip.compress(b"".join(b"%d\n" % n for n in range(200000)))
        status, output, _ = pagetune("explain", given=log[:-9000])
        self.assertEqual((status, len(output["left_out"])), (1, 1))

    def test_doctor_reads_an_archives_log_from_standard_input(self):
        with tempfile.TemporaryFile() as file:
            with tarfile.open(fileobj=file, mode="w:xz") as archive:
                archive.add(EVIDENCE[15], "sos/proc/buddyinfo")
                archive.add(EVIDENCE[3], "sos/sos_commands/kernel/dmesg")
            file.seek(0)
            status, output, note = pagetune("doctor", "--from", "-",
                                            given=file.read())
        self.assertEqual((status, [each["id"] for each in output["findings"]]),
                         (3, ["allocation-failure"]))
        self.assertIn(b"buddyinfo in sos/proc/buddyinfo", note)

    def test_diff_takes_any_two_inputs_or_the_samples_of_one(self):
        def change(*inputs):
            output = pagetune("diff", *inputs)[1]
            return next((each["before"], each["after"], each["per_second"])
                        for each in output["values"]
                        if each["name"] == "node 0 Normal free huge blocks")

        self.assertEqual(change(EVIDENCE[15], EVIDENCE[16]), (359, 80, None))
        self.assertEqual(change(EVIDENCE[18]), (108, 0, -0.9))
