# SPDX-License-Identifier: GPL-2.0-only
"""Runs kselftests in guests, and judges their TAP output."""

import dataclasses
import fnmatch
import re
import shlex
import shutil
import time
import unittest
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from . import build, guest, initramfs, matrix, passes, qemu, userland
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
    # How many of them did so in an earlier run.
    remembered: int = 0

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
        result.remembered += tally.remembered
    return result


def tally_of(result: unittest.TestResult) -> Tally:
    """No test of the scripts may skip."""
    bad = {str(test) for test, _ in
           [*result.failures, *result.errors, *result.skipped]}
    return Tally(passed=result.testsRun - len(bad), failures=sorted(bad))


def judge(output: str, programs: Iterable[str],
          skips: Iterable[str] | None) -> Tally:
    """Skips must be exactly those listed or, without a list, give a reason.
    Every program must finish with a result for each test that it planned."""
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
            has_reason = bool((result[3] or "").removeprefix("# SKIP"))
            listed = has_reason if skips is None else any(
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


def uses_command(program: str) -> bool:
    source = ROOT / "selftests" / f"{program}.c"
    return (program.endswith("_test.sh") or source.exists() and bool(
        re.search("NEED_COMMAND|command -v pagetune", source.read_text())))


def every_program() -> tuple[str, ...]:
    return tuple(sorted(path.name.removesuffix(".c") for path in
                        (ROOT / "selftests").glob("*_test.*")))


def files_for(kernel: Kernel, programs: list[str]) -> initramfs.Files:
    """Leaves out other programs, so that changing one reruns only its own
    guests."""
    installed = build.selftests(kernel.arch)
    files = initramfs.tree(installed / "pagetune", "/selftests/pagetune")
    has_script = any(program.endswith(".sh") for program in programs)
    files = {name: path for name, path in files.items()
             if name.rpartition("/")[2] in programs
             or (has_script and not re.search(r"_test(\.sh)?$", name))}
    files["/selftests/pagetune-test"] = installed / "pagetune-test"
    files["/selftests/kselftest-list.txt"] = "".join(
        f"pagetune:{name}\n" for name in programs).encode()
    if "ynl_test.sh" in programs:
        files |= initramfs.ynl_client(kernel.arch)
    if ({"hugeclear_test", "profile_test.sh", "zeroing_test"} & set(programs)
            and "hugeclear" not in kernel.features_off):
        files["/ipmodify.ko"] = build.module(
            kernel, sources="selftests/ipmodify")
    if {"explain_test.sh", "culprit_test.sh", "noise_test"} & set(programs):
        files["/greedy.ko"] = build.module(kernel, sources="selftests/greedy")
    if "who_test.sh" in programs and "census" not in kernel.features_off:
        files["/hoard.ko"] = build.module(kernel, sources="selftests/hoard")
    if ({"pack_test", "stress.sh"} & set(programs)
            and "pack" not in kernel.features_off):
        files["/lists.ko"] = build.module(kernel, sources="selftests/lists")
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


@dataclass
class Job:
    kernel: Kernel
    machine: Machine
    script: str
    files: initramfs.Files


def job_for(kernel: Kernel, machine: Machine,
            variables: Mapping[str, str]) -> Job:
    """Builds all that the guest needs."""
    own = dict(entry.split(":") for entry in kernel.memory)
    size = (qemu.mebibytes(own.get(machine.name, machine.memory))
            * min(kernel.memory_scale, machine.max_scale))
    added = [entry.split(":")[1] for entry in kernel.append
             if entry.startswith(f"{machine.name}:")]
    if machine.every_program:
        machine = dataclasses.replace(
            machine, tests=machine.tests or every_program())
    machine = dataclasses.replace(
        machine, memory=f"{size}M", append=" ".join([machine.append, *added]),
        has_command=any(map(uses_command, machine.tests)))
    features = [name for name in matrix.FEATURES
                if name not in kernel.features_off]
    exported = {"PAGETUNE_FEATURES": " ".join(features), "YNL": "/opt/ynl",
                "PAGETUNE_DISPOSABLE": "1",
                "PAGETUNE_IPMODIFY": "/ipmodify.ko",
                "PAGETUNE_GREEDY": "/greedy.ko",
                "PAGETUNE_HOARD": "/hoard.ko",
                "PAGETUNE_LISTS": "/lists.ko",
                "PAGETUNE_UNGUARDED": "/unguarded.ko",
                "PAGETUNE_FAILING": "/failing", **variables}
    script = "\n".join([
        *(f"export {name}={shlex.quote(value)}"
          for name, value in exported.items()),
        machine.prepare, "/selftests/pagetune-test", LEAK_CHECK])
    return Job(kernel, machine, script, guest.contents(
        kernel, machine, script, files_for(kernel, list(machine.tests))))


def judge_log(job: Job, log: Path) -> Tally:
    kernel, machine = job.kernel, job.machine
    any_may_skip = kernel.image or machine.every_program
    tally = judge(log.read_text(errors="replace"), machine.tests,
                  None if any_may_skip else kernel.skips + machine.skips)
    if machine.every_program and tally.passed <= tally.skipped:
        tally.failures.append("most tests skipped")
    return tally


def run_guest(job: Job, timeout: float, remember: bool) -> Tally:
    kernel, machine = job.kernel, job.machine
    title = f"{kernel.name} on {machine.name}"
    record = passes.record_of(kernel, machine, job.files)
    if (remember and record.exists()
            and not (tally := judge_log(job, record)).failures):
        say(f"{title}: {tally} (remembered)")
        return dataclasses.replace(tally, remembered=tally.passed)

    log = BUILD / "logs" / f"{kernel.name}-{machine.name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    faults = []
    with log.open("wb", buffering=0) as output:
        try:
            guest.run(kernel, machine, job.script, job.files, timeout, output)
        except Failure as failure:
            last = log.read_text(errors="replace").splitlines()[-4:]
            faults.append("\n".join(["after this output:", *last,
                                     str(failure)]))
    tally = judge_log(job, log)
    tally.failures += faults
    say(f"{title}: {tally} ({time.monotonic() - start:.0f} s)")
    for text in tally.failures:
        say(f"  FAILED {text}\n  see {log}")
    if not tally.failures:
        record.parent.mkdir(exist_ok=True)
        shutil.copy(log, record)
    return tally


def run_all(guests: list[tuple[Kernel, Machine]],
            others: Iterable[Callable[[], Tally]],
            variables: Mapping[str, str], timeout: float,
            remember: bool = False) -> list[Tally]:
    """Builds first, so that no compiler competes with a guest. The tallies
    of the others come first."""
    jobs = [job_for(kernel, machine, variables) for kernel, machine in guests]
    with ThreadPoolExecutor(max(2, JOBS // 4)) as pool:
        running = [*(pool.submit(other) for other in others),
                   *(pool.submit(run_guest, job, timeout, remember)
                     for job in jobs)]
        return [each.result() for each in running]
