# SPDX-License-Identifier: GPL-2.0-only
"""Whether trial chooses well, in user-mode Linux."""
from collections.abc import Iterable
from typing import Any

from .common import WORKLOAD, documents, in_uml

JOB = f"-- {WORKLOAD} files 16 8"
PICKS = 3
EQUAL_TRIALS = 20


def means_of(report: Any) -> dict[str, float]:
    return {each["name"]: each["elapsed_seconds"]["mean"]
            for each in report["candidates"]}


def picks() -> Iterable[str]:
    """One long trial is the yardstick for several of the usual length."""
    trial = "pagetune trial --json --sweep"
    for start in "pagetune set --batch 7 --high 42", "true":
        long, *short = documents(in_uml("\n".join(
            [f"{start} >/dev/null", f"{trial} --runs 40 {JOB}",
             *[f"{trial} {JOB}"] * PICKS])))
        means = means_of(long)
        yield f"After '{start}': " + ", ".join(
            f"{name} {1000 * time:.0f} ms" for name, time in means.items())
        for report in short:
            pick = report["winner"] or "present"
            miss = means[pick] / min(means.values()) - 1
            yield (f"  picks {pick} after {report['runs']} rounds, "
                   f"{100 * miss:.1f} % over the best")


def flukes() -> Iterable[str]:
    """Settings that were the very same would never be compared at all."""
    trial = f"pagetune trial --json --candidate batch=63,high=379 {JOB}"
    reports = documents(in_uml("\n".join(
        ["pagetune set --batch 63 --high 378 >/dev/null",
         *[trial] * EQUAL_TRIALS])))
    claims = sum(report["candidates"][1]["versus_present"] != "same"
                 for report in reports)
    yield f"high 378 against 379: a difference in {claims} of {len(reports)}"
