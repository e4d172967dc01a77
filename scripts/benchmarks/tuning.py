# SPDX-License-Identifier: GPL-2.0-only
"""Times in user-mode Linux: what recalc and other limits gain."""
import statistics
from collections.abc import Iterable
from typing import Any

from .common import WORKLOAD, documents, in_uml

ROUNDS = 15
SHAPES = [(outstanding, cpus) for outstanding in (64, 1000, 100000)
          for cpus in ("0", "0-1")]
SWEEP = ["batch=7,high=42", "batch=15,high=90", "batch=63,high=378",
         "batch=31,high=8192", "batch=63,high=8192", "batch=255,high=8192",
         "batch=63,high=110000", "batch=255,high=110000"]
STALE = "insmod /stale.ko; rmmod stale; pagetune drain >/dev/null"
RECALC = "pagetune recalc >/dev/null"
# Their pages are allocated inside the kernel: a fault costs this kernel a
# round trip through its host, which would hide everything else.
PROGRAMS = {
    "dd to tmpfs, 2 CPUs": "sh -c 'for cpu in 0 1; do taskset -c $cpu dd "
    "if=/dev/zero of=/tmp/$cpu bs=16M count=32 2>/dev/null & done; wait; "
    "rm /tmp/0 /tmp/1'",
    "files of 4 MiB, 2 CPUs": f"{WORKLOAD} files 4 200",
}


def bench(outstanding: int, cpus: str, runs: int,
          candidates: Iterable[str] = ()) -> str:
    return (f"pagetune bench --json --runs {runs} --outstanding {outstanding} "
            f"--cpus {cpus}"
            + "".join(f" --candidate {text}" for text in candidates))


def times_in(report: Any) -> list[float]:
    return [result["ns_per_page"]["mean"] for result in report["results"]]


def before_and_after(name: str, times: list[float], unit: str) -> str:
    """The gain is taken within each pair, since a host's pace drifts."""
    stale, mended = times[::2], times[1::2]
    gain = statistics.median(a / b for a, b in zip(stale, mended))
    return (f"{name:<28}{statistics.median(stale):8.0f}"
            f"{statistics.median(mended):8.0f} {unit:<10}{gain:6.2f}x")


def in_pairs(command: str) -> str:
    return "\n".join([STALE, command, RECALC, command] * ROUNDS)


def recalc() -> Iterable[str]:
    yield f"{'recalc':<28}   stale  mended"
    for outstanding, cpus in SHAPES:
        text = in_uml(in_pairs(bench(outstanding, cpus, 1)), "stale")
        yield before_and_after(
            f"{outstanding} pages, CPUs {cpus}",
            [times_in(report)[0] for report in documents(text)], "ns a page")
    for name, program in PROGRAMS.items():
        text = in_uml(in_pairs(f"/selftests/pagetune/cost {program}"), "stale")
        yield before_and_after(
            name, [int(word) / 1e6 for word in text.split()[1::2]], "ms")


def sweep_times(reports: list[Any]) -> list[float]:
    return [statistics.median(times) for times in zip(*map(times_in, reports))]


def sweep() -> Iterable[str]:
    """Then asks bench, with its default number of runs, to pick again."""
    columns, misses = [], []
    for outstanding, cpus in SHAPES:
        reports = documents(in_uml("\n".join(
            [bench(outstanding, cpus, 1, SWEEP)] * ROUNDS
            + [bench(outstanding, cpus, 5, SWEEP)])))
        times, own = sweep_times(reports[:-1]), times_in(reports[-1])
        columns.append(times)
        misses.append(times[own.index(min(own))] / min(times) - 1)
    yield f"{'ns a page; pages/CPUs':<24}" + "".join(
        f"{f'{outstanding}/{cpus}':>11}" for outstanding, cpus in SHAPES)
    for name, *times in zip(["the kernel's", *SWEEP], *columns):
        yield f"{name:<24}" + "".join(f"{time:11.0f}" for time in times)
    yield f"{'bench picks, over best':<24}" + "".join(
        f"{100 * miss:9.1f} %" for miss in misses)
