# SPDX-License-Identifier: GPL-2.0-only
"""Programs and libraries for guests, unpacked so that no service starts."""

import os
import re
from pathlib import Path

from . import debian
from .host import ROOT, Failure, cached, digest_of, run, say
from .matrix import ARCHITECTURES

HOST_SUITE = "bookworm"
PYTHON = ("python3", "python3-yaml")


def keep_links_inside(root: Path) -> None:
    for link in root.rglob("*"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(f"{root}{target}", link.parent))


def fetch(arch: str, *packages: str, alone: bool = False) -> Path:
    """A tree with the packages and, unless alone, all that they need."""
    def fill(root: Path) -> None:
        say(f"Fetching {', '.join(packages)} for {arch} guests")
        archive = debian.open_archive((HOST_SUITE,), arch)
        debian.unpack(archive, list(packages) if alone
                      else debian.closure(archive, list(packages)), root)
        keep_links_inside(root)

    digest = digest_of(" ".join(packages))
    return cached(f"programs/{packages[0]}-{arch}-{digest}", fill)


def system(arch: str) -> Path:
    """What the command is built against and runs on: for amd64, the host."""
    if not ARCHITECTURES[arch].cross:
        return Path("/")
    libraries = run(ROOT / "scripts/deps", "--list", "libraries").split()
    return fetch(arch, *libraries, *PYTHON, "libstdc++6", "ncurses-base")


def libraries_of(program: Path, root: Path, arch: str) -> dict[str, Path]:
    """By guest path. ldd could not read another architecture's programs."""
    folders = [f"{top}/{ARCHITECTURES[arch].triplet}"
               for top in ("lib", "usr/lib")]
    found: dict[str, Path] = {}
    unread = [program]
    while unread:
        headers = run("readelf", "--dynamic", "--segments", unread.pop())
        for loader in re.findall(r"interpreter: /(\S+)\]", headers):
            found[f"/{loader}"] = root / loader
        for name in re.findall(r"Shared library: \[(\S+)\]", headers):
            places = [f"{folder}/{name}" for folder in folders
                      if (root / folder / name).exists()]
            if not places:
                raise Failure(f"{program} needs {name}, which {root} lacks")
            if f"/{places[0]}" not in found:
                found[f"/{places[0]}"] = root / places[0]
                unread.append(root / places[0])
    return found
