# SPDX-License-Identifier: GPL-2.0-only
"""explain and --from read all that they are given, or name what they left."""

import bz2
import gzip
import io
import json
import os
import quopri
import random
import shutil
import subprocess
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

from testbed import userland
from testbed.host import BUILD, ROOT

EVIDENCE = {int(path.name[:2]): path.read_bytes()
            for path in (ROOT / "tools/tests/evidence").iterdir()}
LOG = EVIDENCE[1]
FRAGMENTED = [("allocation-failure", 4, "fragmented", 25117)]
BUDDYINFO = EVIDENCE[15]
NOISE = random.Random(1).randbytes(5000)


def pagetune(*words, given=b"", **environment):
    done = subprocess.run([BUILD / "pagetune", *words, "--json"], input=given,
                          capture_output=True, timeout=60,
                          env={**os.environ, "LC_ALL": "C", **environment})
    return done.returncode, json.loads(done.stdout or "{}"), done.stderr


def verdicts(output):
    return [(each["kind"], each["order"], each["cause"], each["free_pages"])
            for each in output["reports"]]


def ids(output):
    return [each["id"] for each in output["findings"]]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, **headers):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.pax_headers = len(content), headers
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


class Case(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def folder(self, files):
        """A text in the place of a file's bytes is a symbolic link."""
        top = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, content in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                (top / name).symlink_to(content)
            else:
                (top / name).write_bytes(content)
        return top

    def run_on(self, folder, *words):
        """The result, which must be that of the folder's archive too."""
        archive = f"{folder}.tar"
        with tarfile.open(archive, "w") as packed:
            for path in sorted(folder.rglob("*"), reverse=True):
                packed.add(path, path.relative_to(folder), recursive=False)
        result = pagetune(*words, "--from", folder)
        self.assertEqual(result[:2], pagetune(*words, "--from", archive)[:2])
        return result

    def assert_found(self, files):
        folder = self.folder({"README": b"notes\n", **files})
        status, output, _ = self.run_on(folder, "explain")
        self.assertEqual((status, verdicts(output), output["left_out"]),
                         (3, FRAGMENTED, []))
        status, found, _ = self.run_on(folder, "doctor")
        self.assertEqual((status, ids(found)), (3, ["allocation-failure"]))
        return output["reports"][0]

    def assert_left_out(self, files, words):
        folder = self.folder({"dmesg": b"all is well\n", **files})
        for command in "explain", "doctor":
            status, output, _ = self.run_on(folder, command)
            self.assertEqual(status, 1)
            self.assertRegex("\n".join(output["left_out"]), words)
            text = subprocess.run(
                [BUILD / "pagetune", command, "--from", folder],
                capture_output=True, text=True).stdout
            self.assertRegex(text, "^Not everything could be read")


class Archives(Case):
    def test_names_need_not_be_ascii(self):
        report = self.assert_found(
            {"a.zip": zipped({"Störung/ログ/kern.log": LOG})})
        self.assertEqual(report["file"], "a.zip/Störung/ログ/kern.log")

    def test_a_log_is_found_at_any_depth_and_by_any_name(self):
        for name in ("host1/console.log", "a/b/c/d/e/f", "dev/web1/messages",
                     "var/log/warn", "x/.hidden", "meminfo.txt"):
            with self.subTest(name):
                self.assertEqual(self.assert_found({name: LOG})["file"], name)

    def test_inner_archives_are_known_by_their_content(self):
        tar = tarred({"kern.log": LOG})
        zstd = subprocess.check_output(["zstd"], input=tar)
        for name, content in {
                "LOGS.ZIP": zipped({"kern.log": LOG}), "logs.tzst": zstd,
                "logs.tbz2": bz2.compress(tar), "attachment": tar,
                "plain.gz": LOG, "two.tar": tarred({"a": b"b"}) + tar,
                "messages.1.gz": gzip.compress(bytes(9000) + LOG)}.items():
            with self.subTest(name):
                self.assert_found({name: content})

    def test_past_three_archives_deep_is_named(self):
        content = gzip.compress(LOG)
        for _ in range(3):
            content = zipped({"in": content, "dmesg": b"all is well\n"})
        self.assertEqual(verdicts(pagetune("explain", given=content)[1]),
                         FRAGMENTED)
        content = tarred({"in": content, "dmesg": b"all is well\n"})
        for command in "explain", "doctor":
            status, output, _ = pagetune(command, "--from", "-", given=content)
            self.assertEqual(
                (status, output["left_out"]),
                (1, ["in/in/in, an archive inside three others"]))

    def test_what_cannot_be_read_is_named(self):
        for name, content in {
                "logs.rar": b"Rar!\x1a\x07\x01\x00" + NOISE,
                "var/log/console.lzo": NOISE,
                "wide.txt": LOG.decode().encode("utf-16-le"),
                "cut.gz": gzip.compress(NOISE.hex().encode())[:-900],
                "a.eml": b"To: a\nContent-Transfer-Encoding: base64\n\nYQo=\n"
        }.items():
            with self.subTest(name):
                self.assert_left_out({name: content}, name)

    def test_what_is_no_log_is_named_and_fails_nothing(self):
        folder = self.folder({"var/log/messages": b"all is well\n",
                              "var/log/sa/sa01": NOISE, "boot/vmlinuz": NOISE,
                              "var/log/README": "/usr/share/doc/README.logs"})
        for command in "explain", "doctor":
            status, output, _ = self.run_on(folder, command)
            self.assertEqual(
                (status, [each.split(",")[0]
                          for each in output["passed_over"]]),
                (0, ["boot/vmlinuz", "var/log/README", "var/log/sa/sa01"]))

    def test_other_commands_name_it_too(self):
        folder = self.folder({"buddyinfo": BUDDYINFO, "more.rar": NOISE})
        status, _, note = self.run_on(folder, "frag")
        self.assertEqual(status, 0)
        self.assertIn(b"Left out: more.rar", note)

    def test_a_warning_of_libarchive_is_passed_on(self):
        tar = tarred({"dmesg": b"all is well\n"}, comment="x" * 20)
        status, output, _ = pagetune(
            "explain", given=tar.replace(b"32 comment=", b"99 comment="))
        self.assertEqual(status, 1)
        self.assertIn("header of dmesg", output["left_out"][0])

    def test_no_program_is_started_for_a_filter_that_libarchive_lacks(self):
        # What libarchive does where it was built without libzstd.
        source = b"""
            int archive_read_support_filter_program_signature(
                void *, const char *, const void *, unsigned long);
            int archive_read_support_filter_zstd(void *reader) {
                archive_read_support_filter_program_signature(
                    reader, "zstd -d -qq", "\\x28\\xb5\\x2f\\xfd", 4);
                return -20;
            }"""
        library, started = self.scratch / "lacks.so", self.scratch / "started"
        subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-o", library, "-"],
                       input=source, check=True)
        programs = self.folder(
            {"zstd": f"#!/bin/sh\n: >{started}\n".encode()})
        (programs / "zstd").chmod(0o755)
        status, _, _ = pagetune(
            "explain", given=subprocess.check_output(["zstd"], input=LOG),
            LD_PRELOAD=str(library), PATH=str(programs))
        self.assertEqual((status, started.exists()), (1, False))

    def test_an_endless_device_is_refused(self):
        status, _, error = pagetune("explain", "/dev/zero")
        self.assertEqual(status, 2)
        self.assertIn(b"256 MiB", error)


class Links(Case):
    def test_a_link_inside_gives_its_target_its_name(self):
        folder = self.folder({
            "proc/buddyinfo": "../now/b", "now": "saved", "loop": "loop",
            "saved/b": BUDDYINFO, "var/log/messages": "../../srv/m",
            "srv/m": b"all is well\n"})
        _, output, _ = self.run_on(folder, "doctor")
        self.assertEqual(
            (output["found"], output["left_out"]),
            (["buddyinfo in saved/b", "a log in srv/m"],
             ["loop, a link to something that is not inside"]))

    def test_a_link_that_leads_outside_is_named_and_not_followed(self):
        outside = self.folder({"messages": LOG})
        for name, target in {"var/log/messages": f"{outside}/messages",
                             "var/log": str(outside), "a": "../gone"}.items():
            with self.subTest(name):
                self.assert_left_out({name: target}, f"{name}, a link to")

    def test_two_machines_may_share_hard_links(self):
        names = "proc/buddyinfo", "var/log/messages"
        folder = self.folder({f"db2/{name}": content for name, content
                              in zip(names, (BUDDYINFO, LOG))})
        shutil.copytree(folder / "db2", folder / "db1", copy_function=os.link)
        archive = self.scratch / "a.tar"
        with tarfile.open(archive, "w") as packed:
            for host in "db2", "db1":
                packed.add(folder / host, host)
        for given in folder, archive:
            _, output, _ = pagetune("doctor", "--from", given)
            self.assertEqual(
                (ids(output), output["left_out"]),
                (["allocation-failure"],
                 ["the buddyinfo in db2/proc/buddyinfo"]))


class Machines(Case):
    def test_one_machine_is_not_judged_with_anothers_log(self):
        one = {"db1/proc/buddyinfo": BUDDYINFO}
        two = {**one, "db2/proc/buddyinfo": BUDDYINFO}
        for files, log in ((two, "db2/var/log/messages"), (two, "dmesg"),
                           (one, "db2/var/log/messages"), (one, "db2/a.txt")):
            with self.subTest(log):
                status, output, _ = self.run_on(
                    self.folder({**files, log: LOG}), "doctor")
                self.assertEqual((status, ids(output)), (1, []))
                self.assertIn(f"the log in {log},", output["left_out"][-1])

    def test_its_own_log_counts_wherever_it_is_kept(self):
        for log in "db1/var/log/messages", "db1/a/b", "dmesg", "Logs/a.txt":
            with self.subTest(log):
                self.assert_found({"db1/proc/buddyinfo": BUDDYINFO, log: LOG})

    def test_its_own_report_counts_although_another_has_the_same(self):
        folder = self.folder({
            f"{host}/{name}": content for host in ("db1", "db2")
            for name, content in (("buddyinfo", BUDDYINFO), ("dmesg", LOG))})
        status, output, _ = self.run_on(folder, "doctor")
        self.assertEqual((status, output["found"][-1]),
                         (3, "a log in db1/dmesg"))

    def test_settings_are_read_from_a_folder_and_its_archive_alike(self):
        group = "sys/fs/cgroup"
        tree = {"proc/zoneinfo": EVIDENCE[16],
                "proc/sys/vm/min_free_kbytes": b"777\n",
                f"{group}/cgroup.controllers": b"cpuset\n",
                f"{group}/a/cpuset.cpus.partition": b"root\n",
                f"{group}/a/b/cpuset.cpus.partition": b"isolated\n",
                f"{group}/a/b/cpuset.cpus.effective": b"1\n"}
        proc = {"zoneinfo": EVIDENCE[16], "sys/vm/min_free_kbytes": b"777\n"}
        for files in tree, proc, {"sos.tar": tarred(tree)}:
            _, output, _ = self.run_on(self.folder(files), "snapshot")
            self.assertEqual(output["sysctls"], {"min_free_kbytes": 777})
            self.assertEqual(output["topology"]["isolated"],
                             [] if files is proc else [1])

    def test_a_running_system_gives_its_settings(self):
        for folder in "/", "/proc":
            status, output, _ = pagetune("snapshot", "--from", folder)
            self.assertEqual(
                (status, output["sysctls"]["min_free_kbytes"]),
                (0, int(Path("/proc/sys/vm/min_free_kbytes").read_text())))


class Journals(Case):
    def journal(self, kernel_lines):
        """Made by systemd. Other programs' lines must not count."""
        entries = [("kernel", "kernel", line) for line in kernel_lines]
        entries += [("stdout", "cat", line)
                    for line in EVIDENCE[8].split(b"\n")]
        export = b"".join(
            f"__REALTIME_TIMESTAMP={1700000000000000 + number}\n"
            f"__MONOTONIC_TIMESTAMP={1 + number}\n_BOOT_ID={'1' * 32}\n"
            f"_HOSTNAME=db1\n_TRANSPORT={transport}\n"
            f"SYSLOG_IDENTIFIER={program}\nMESSAGE\n".encode()
            + len(line).to_bytes(8, "little") + line + b"\n\n"
            for number, (transport, program, line) in enumerate(entries))
        file = self.folder({}) / "a.journal"
        root = userland.fetch("amd64", "systemd-journal-remote")
        libraries = [root / folder / "x86_64-linux-gnu" / more for folder, more
                     in (("lib", ""), ("usr/lib", ""), ("usr/lib", "systemd"))]
        subprocess.run(
            [libraries[0] / "ld-linux-x86-64.so.2", "--library-path",
             ":".join(map(str, libraries)),
             root / "lib/systemd/systemd-journal-remote", "-o", file, "-"],
            input=export, check=True, capture_output=True)
        return file.read_bytes()

    def test_a_journal_is_read_wherever_it_is(self):
        # The kernel's totals are one message of several lines.
        journal = self.journal(line.replace(b"\0", b"\n ") for line in
                               LOG.replace(b"\n ", b"\0").split(b"\n"))
        name = "var/log/journal/0123abcd/system.journal"
        for files in ({name: journal}, {"log/journal/0123abcd/x": journal},
                      {"a.zip": zipped({name: journal})},
                      {"a.journal.gz": gzip.compress(journal)}):
            with self.subTest(*files):
                self.assertEqual(self.assert_found(files)["time"],
                                 "2023-11-14T22:13:20Z")
        copies = self.folder({})
        output = pagetune("explain", given=journal, TMPDIR=str(copies))[1]
        self.assertEqual((verdicts(output), os.listdir(copies)),
                         (FRAGMENTED, []))
        status, _, error = pagetune("explain", given=journal,
                                    TMPDIR=str(copies / "missing"))
        self.assertEqual(status, 2)
        self.assertIn(b"TMPDIR", error)

    def test_a_clean_journal_is_a_log_that_was_checked(self):
        folder = self.folder({"x": self.journal([b"all is well"])})
        status, output, _ = self.run_on(folder, "explain")
        self.assertEqual((status, output["lines"]), (0, 1))
        status, output, _ = self.run_on(folder, "doctor")
        self.assertEqual((status, output["found"]), (0, ["a log in x"]))

    def test_a_damaged_journal_is_never_called_clean(self):
        journal = self.journal(b"line %d" % n for n in range(500))
        middle = journal.index(b"line 250")
        for content in (b"LPKSHHRH" + LOG, journal[:middle],
                        journal[:middle] + bytes(len(journal) - middle)):
            self.assert_left_out({"system.journal": content},
                                 "binary journal system.journal")


class Mail(Case):
    def test_quoted_printable_gives_what_the_plain_text_does(self):
        for number, text in EVIDENCE.items():
            command = "explain" if number < 15 else "snapshot"
            text = "Grüße,\n\n".encode() + text.replace(b"  ", b" \xc2\xa0")
            mail = quopri.encodestring(text)
            results = [pagetune(command, "--from", "-", given=given)[:2]
                       for given in (text, mail, mail.replace(b"\n", b"\r\n"),
                                     mail.decode().encode("utf-16"))]
            for _, output in results:
                output.pop("lines", None)
                for report in output.get("reports", []):
                    del report["line"]
            with self.subTest(number):
                self.assertEqual(results[1:], 3 * results[:1])
