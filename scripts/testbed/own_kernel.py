# SPDX-License-Identifier: GPL-2.0-only
"""Finds the files of a kernel that the user brings."""

import os
import re
from pathlib import Path

from .host import Failure
from .matrix import Kernel


def release_of(headers: Path) -> str:
    path = headers / "include/generated/utsrelease.h"
    if path.is_file() and (match := re.search(r'"([\w.+~-]+)"',
                                              path.read_text())):
        return match[1]
    raise Failure(f"{headers} is not the headers of a built kernel; "
                  "install them, or name their folder")


def release_in_name(image: Path) -> str:
    """Distributions use /boot/vmlinuz-RELEASE or modules/RELEASE/vmlinuz."""
    return image.name.partition("-")[2] or image.parent.name


def installed_image(release: str) -> Path:
    beside_modules = Path("/lib/modules", release, "vmlinuz")
    return (beside_modules if beside_modules.exists()
            else Path(f"/boot/vmlinuz-{release}"))


def drivers_of(release: str, image: Path, headers: Path) -> Path:
    """The packages may be installed, or unpacked under any folder. A kernel
    that is still in its build tree has its drivers there."""
    for top in *image.parents, *headers.parents:
        for modules in "lib/modules", "usr/lib/modules":
            if (folder := top / modules / release / "kernel").is_dir():
                return folder
    return headers


def describe(image: Path | None, headers: Path | None) -> Kernel:
    """What is not named follows from the other, or from the running kernel."""
    if not headers:
        release = release_in_name(image) if image else os.uname().release
        headers = Path("/lib/modules", release, "build")
    headers = headers.resolve()
    release = release_of(headers)
    image = (image or installed_image(release)).resolve()
    if not image.is_file():
        raise Failure(f"there is no kernel image at {image}")
    if not os.access(image, os.R_OK):
        raise Failure(f"only root may read {image}; name a copy of it")
    if not (headers / "arch/x86/include/generated").is_dir():
        raise Failure(f"{headers} is not for x86-64")
    return Kernel(release, image=image, headers=headers,
                  drivers=drivers_of(release, image, headers))
