# SPDX-License-Identifier: GPL-2.0-only
"""Runs kselftests in guests, and judges their TAP output."""

import fnmatch
import re
import shlex
import time
import unittest
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from . import build, guest, initramfs, matrix, userland
from .host import BUILD, JOBS, ROOT, Failure, say
from .matrix import Kernel, Machine

RESULT = re.compile(
    r"(not )?ok \d+ (?:pagetune\.)?(\w+) *(# SKIP.*)?")
PROGRAM = re.compile(r"selftests: pagetune: (\S+)")
PLAN = re.compile(r"# 1\.\.(\d+)")

# kmemleak reports an object only once two scans have missed it.
LEAK_CHECK = """
if [ -e /sys/kernel/debug/kmemleak ]; then
    for _ in 1 2; do sleep 3; echo scan >/sys/kernel/debug/kmemleak; done
    cat /sys/kernel/debug/kmemleak
fi
"""


@dataclass
class Tally:
    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)
    # The kselftests among those that passed, as PROGRAM:TEST.
    passes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (f"{self.passed} passed, {len(self.failures)} failed, "
                f"{self.skipped} skipped")


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.passed += tally.passed
        result.skipped += tally.skipped
        result.failures += tally.failures
        result.passes += tally.passes
    return result


def tally_of(result: unittest.TestResult) -> Tally:
    """No test of the scripts may skip."""
    bad = {str(test) for test, _ in
           [*result.failures, *result.errors, *result.skipped]}
    return Tally(passed=result.testsRun - len(bad), failures=sorted(bad))


def judge(output: str, programs: Iterable[str],
          skips: Iterable[str] | None) -> Tally:
    """Skips must be exactly those listed, if there is a list. Every program
    must finish with a result for each test that it planned."""
    tally = Tally()
    unfinished = set(programs)
    program = ""
    awaited = 0
    for line in output.splitlines():
        if heading := PROGRAM.search(line):
            program = heading[1]
            if line.startswith("ok") and awaited <= 0:
                unfinished.discard(program)
        elif plan := PLAN.fullmatch(line.rstrip()):
            awaited = int(plan[1])
        elif result := RESULT.fullmatch(line.removeprefix("# ").rstrip()):
            awaited -= 1
            name = f"{program}:{result[2]}"
            listed = bool(result[3]) if skips is None else any(
                fnmatch.fnmatch(name, skip) for skip in skips)
            if result[1]:
                tally.failures.append(name)
            elif result[3] and not listed:
                tally.failures.append(f"{name} (unexpected {result[3]})")
            elif listed and not result[3]:
                tally.failures.append(f"{name} (listed as a skip, but ran)")
            elif result[3]:
                tally.skipped += 1
            else:
                tally.passed += 1
                tally.passes.append(name)
    tally.failures += [
        f"{name} (did not end well)" for name in sorted(unfinished)
        if not any(known.startswith(f"{name}:") for known in tally.failures)]
    return tally


def files_for(kernel: Kernel, programs: list[str]) -> initramfs.Files:
    files = initramfs.tree(build.selftests(kernel.arch), "/selftests")
    files["/selftests/kselftest-list.txt"] = "".join(
        f"pagetune:{name}\n" for name in programs).encode()
    # The guest's own deadline applies instead.
    files["/selftests/pagetune/settings"] = b"timeout=0\n"
    for name in "/usr/bin/perl", "/selftests/kselftest/prefix.pl":
        files[name] = ROOT / "scripts/testbed/prefix-lines"
    if "ynl_test.sh" in programs:
        files |= initramfs.ynl_client(kernel.arch)
    if ({"hugeclear_test", "profile_test.sh", "zeroing_test"} & set(programs)
            and "hugeclear" not in kernel.features_off):
        files["/rival.ko"] = build.module(kernel, sources="selftests/rival")
    if "explain_test.sh" in programs:
        files["/greedy.ko"] = build.module(kernel, sources="selftests/greedy")
    if "probes_test.sh" in programs:
        files |= {f"/failing/{entry}":
                  build.module_without(kernel, entry.split(":")[0])
                  for entry in kernel.fail_probes}
    if "guards_test" in programs:
        files["/unguarded.ko"] = build.module(kernel, "REMOVABLE_GUARDS=y",
                                              variant="-unguarded")
    if "stress.sh" in programs:
        files |= initramfs.packaged_program(
            userland.fetch(kernel.arch, "stress-ng"), "usr/bin/stress-ng",
            kernel.arch)
    return files


def run_guest(kernel: Kernel, machine: Machine,
              variables: Mapping[str, str], timeout: float) -> Tally:
    programs = list(machine.tests)
    features = [name for name in matrix.FEATURES
                if name not in kernel.features_off]
    exported = {"PAGETUNE_FEATURES": " ".join(features), "YNL": "/opt/ynl",
                "PAGETUNE_DISPOSABLE": "1", "PAGETUNE_RIVAL": "/rival.ko",
                "PAGETUNE_GREEDY": "/greedy.ko",
                "PAGETUNE_UNGUARDED": "/unguarded.ko",
                "PAGETUNE_FAILING": "/failing", **variables}
    script = "\n".join([
        *(f"export {name}={shlex.quote(value)}"
          for name, value in exported.items()),
        machine.prepare, "/selftests/run_kselftest.sh", LEAK_CHECK])
    log = BUILD / "logs" / f"{kernel.name}-{machine.name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    faults = []
    with log.open("wb", buffering=0) as output:
        try:
            guest.run(kernel, machine, script, files_for(kernel, programs),
                      timeout, output)
        except Failure as failure:
            last = log.read_text(errors="replace").splitlines()[-4:]
            faults.append("\n".join(["after this output:", *last,
                                     str(failure)]))
    tally = judge(log.read_text(errors="replace"), programs,
                  None if kernel.image else kernel.skips + machine.skips)
    tally.failures += faults
    say(f"{kernel.name} on {machine.name}: {tally} "
        f"({time.monotonic() - start:.0f} s)")
    for text in tally.failures:
        say(f"  FAILED {text}\n  see {log}")
    return tally


def run_all(jobs: list[tuple[Kernel, Machine]],
            others: Iterable[Callable[[], Tally]],
            variables: Mapping[str, str], timeout: float) -> list[Tally]:
    """Builds first, so that no compiler competes with a guest. The tallies
    of the others come first."""
    for kernel in {kernel.name: kernel for kernel, _ in jobs}.values():
        initramfs.base(kernel)
        build.selftests(kernel.arch)
    with ThreadPoolExecutor(max(2, JOBS // 4)) as pool:
        running = [*(pool.submit(other) for other in others),
                   *(pool.submit(run_guest, kernel, machine, variables,
                                 timeout) for kernel, machine in jobs)]
        return [each.result() for each in running]
