# SPDX-License-Identifier: GPL-2.0-only
"""Unpacks Debian packages of any suite without installing them."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .host import CACHE, Failure, locked, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Archive:
    """Package lists of our own, apart from the host's."""
    options: tuple[str, ...]


def find_mirror() -> str:
    if mirror := os.environ.get("PAGETUNE_MIRROR"):
        return mirror
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)",
                  "Label: Debian").split()
    if not mirrors:
        raise Failure("apt knows no Debian mirror; run apt-get update, "
                      "or set PAGETUNE_MIRROR")
    return mirrors[0]


def find_security_mirror() -> str | None:
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)",
                  "Label: Debian-Security").split()
    return mirrors[0] if mirrors else None


def sources_list(suites: tuple[str, ...], arch: str) -> str:
    lines = []
    for suite in suites:
        mirror = (find_security_mirror() if suite.endswith("-security")
                  else find_mirror())
        if mirror:
            lines.append(f"deb [arch={arch} signed-by={KEYRING}] "
                         f"{mirror} {suite} main\n")
    return "".join(lines)


def open_archive(suites: tuple[str, ...], arch: str) -> Archive:
    """Refreshes the lists: old point releases leave the archive."""
    home = CACHE / "apt" / "+".join((*suites, arch))
    settings = {
        "Dir::Etc::sourcelist": home / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": home / "lists",
        "Dir::State::status": home / "status",
        "Dir::Cache": home / "cache",
        "APT::Architecture": arch,
        "APT::Architectures::": arch,
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
        "Acquire::Retries": "3",
    }
    options = tuple(f"-o{key}={value}" for key, value in settings.items())
    with locked(home):
        (home / "lists/partial").mkdir(parents=True, exist_ok=True)
        (home / "cache/archives/partial").mkdir(parents=True, exist_ok=True)
        (home / "status").touch()
        (home / "sources.list").write_text(sources_list(suites, arch))
        run("apt-get", *options, "update", "--error-on=any")
    return Archive(options)


def dependencies(archive: Archive, package: str, pattern: str) -> list[str]:
    """The direct dependencies of a package whose names match."""
    text = run("apt-cache", *archive.options, "depends", "--important",
               package)
    names = re.findall(r"^ +\|?(?:Pre)?Depends: (\S+)$", text, re.MULTILINE)
    return [name for name in names if re.match(pattern, name)]


def closure(archive: Archive, packages: list[str]) -> list[str]:
    """The packages that an empty system needs in order to run these."""
    text = run("apt-get", *archive.options, "install", "--simulate",
               "--no-install-recommends", *packages)
    return re.findall(r"^Inst (\S+)", text, re.MULTILINE)


def unpack(archive: Archive, packages: list[str], folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
        run("apt-get", *archive.options, "download", *packages,
            cwd=Path(downloads))
        for deb in sorted(Path(downloads).glob("*.deb")):
            run("dpkg-deb", "-x", deb, folder)
