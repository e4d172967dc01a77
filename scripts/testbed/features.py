# SPDX-License-Identifier: GPL-2.0-only
"""Says of each feature of the module what its tests found."""

import fnmatch
from collections.abc import Iterable

from . import matrix
from .suite import Tally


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
    return "not tested: its tests cannot run on this kernel"


def table(reasons_off: dict[str, str], tally: Tally) -> str:
    rows = {"FEATURE": "RESULT"} | {
        name: f"off: {reasons_off[name]}" if name in reasons_off
        else verdict(name, tally) for name in matrix.FEATURES}
    return "\n".join(f"{name:<14}{result}" for name, result in rows.items())
