# SPDX-License-Identifier: GPL-2.0-only
"""Says of each feature of the module what its tests found."""

import fnmatch
import itertools
import re
import textwrap
from collections.abc import Iterable

from . import matrix
from .host import ROOT
from .matrix import Kernel
from .suite import Tally, total

MANUAL = ROOT / "Documentation/kernels.rst"
MARK = ".. make test-matrix writes this table when all of it has passed."


def count(names: Iterable[str], feature: str) -> int:
    return sum(any(fnmatch.fnmatch(name, pattern)
                   for pattern in matrix.TESTS_OF[feature]) for name in names)


def verdict(feature: str, tally: Tally) -> str:
    """A fault that no test of its own accounts for, such as a crash, leaves
    every feature in doubt."""
    if failed := count(tally.failures, feature):
        return f"FAILED {failed} of its tests"
    if any(not any(count([failure], other) for other in matrix.FEATURES)
           for failure in tally.failures):
        return "in doubt: something else failed"
    if passed := count(tally.passes, feature):
        return f"passed {passed} of its tests"
    return "NOT TESTED: none of its tests ran"


def untested(off: Iterable[str], tally: Tally) -> list[str]:
    return [name for name in matrix.FEATURES
            if name not in off and not count(tally.passes, name)]


def table(reasons_off: dict[str, str], tally: Tally) -> str:
    rows = {"FEATURE": "RESULT"} | {
        name: f"off: {reasons_off[name]}" if name in reasons_off
        else verdict(name, tally) for name in matrix.FEATURES}
    return "\n".join(f"{name:<14}{result}" for name, result in rows.items())


def manual_table(kernels: list[Kernel], tallies: list[Tally]) -> str:
    """Each guest has one entry in both lists."""
    def wrapped(names: Iterable[str]) -> list[str]:
        return textwrap.wrap(", ".join(names) or "none", 38,
                             break_on_hyphens=False)

    rows = [("Kernel", "Passed", "Features that are off",
             "On, but not tested on this kernel")]
    for kernel in matrix.KERNELS.values():
        own = total(tally for each, tally in zip(kernels, tallies)
                    if each == kernel)
        rows += itertools.zip_longest(
            [kernel.name], [str(own.passed)], wrapped(kernel.features_off),
            wrapped(untested(kernel.features_off, own)), fillvalue="")
    widths = [max(map(len, column)) for column in zip(*rows)]
    rule = ["=" * width for width in widths]
    return "".join(" ".join(map(str.ljust, row, widths)).rstrip() + "\n"
                   for row in [rule, rows[0], rule, *rows[1:], rule])


def write_manual(kernels: list[Kernel], tallies: list[Tally]) -> None:
    MANUAL.write_text(re.sub(
        rf"(?<={re.escape(MARK)}\n\n)(.+\n)+", manual_table(kernels, tallies),
        MANUAL.read_text()))
