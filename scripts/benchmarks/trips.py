# SPDX-License-Identifier: GPL-2.0-only
"""Trips to the zone lock under several limits."""
import json
from functools import partial
from typing import Any

from .common import Job, in_guest


def trips(kernel: str, outstanding: int, *candidates: str) -> str:
    options = "".join(f" --candidate {text}" for text in candidates)
    results: list[dict[str, Any]] = json.loads(in_guest(
        kernel, f"pagetune bench --json --outstanding {outstanding}{options}")
    )["results"]
    return "\n".join(
        f"{kernel:<7}{outstanding:>6} outstanding  {result['settings']:<22}"
        f"{result['trips_per_1000_pages']:8.2f} trips per 1000 pages"
        for result in results)


def jobs(kernels: list[str]) -> list[Job]:
    return [*(partial(trips, kernel, 1000, "batch=7,high=42",
                      "batch=63,high=378", "batch=63,high=2048")
              for kernel in kernels),
            partial(trips, kernels[0], 20000, "batch=63,high=24000")]
