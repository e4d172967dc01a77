# SPDX-License-Identifier: GPL-2.0-only
"""Remembers that a guest passed, by a hash of all that went into it."""

import functools
import hashlib
from pathlib import Path

from . import kernels
from .host import BUILD
from .initramfs import Files
from .matrix import Kernel, Machine

FOLDER = BUILD / "passes"
# What boots a guest, and judges it.
TEST_BED = [Path(__file__).with_name(f"{name}.py")
            for name in ("guest", "initramfs", "qemu", "suite", "uml")]


@functools.cache
def hash_of(content: Path | bytes) -> str:
    return hashlib.sha256(content if isinstance(content, bytes)
                          else content.read_bytes()).hexdigest()


def record_of(kernel: Kernel, machine: Machine, files: Files) -> Path:
    """Where the log of a pass is kept. It is judged anew each time."""
    parts = [repr(machine), hash_of(kernels.fetch(kernel).image),
             *map(hash_of, TEST_BED),
             *(f"{name} {hash_of(files[name])}" for name in sorted(files))]
    digest = hash_of("\n".join(parts).encode())
    return FOLDER / f"{kernel.name}-{machine.name}-{digest[:32]}.log"
