# SPDX-License-Identifier: GPL-2.0-only
"""Turns a kernel of the matrix into an image and a tree to build against."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import debian, source
from .host import Failure, cached, say
from .matrix import ARCHITECTURES, Kernel, compiler_prefix, kbuild_variables

NO_MODULE_BTF = "CONFIG_DEBUG_INFO_BTF_MODULES="


@dataclass(frozen=True)
class KernelFiles:
    image: Path
    kdir: Path
    drivers: Path | None
    make_variables: tuple[str, ...] = ()


def only(folder: Path, *patterns: str) -> Path:
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    if not found:
        raise Failure(f"{folder} has no {' or '.join(patterns)}")
    return found[0]


def versioned_packages(archive: debian.Archive, kernel: Kernel) -> list[str]:
    """Follows the meta-packages, so that no version is pinned."""
    wanted = r"linux-(image|headers|binary|modules|base|kbuild)-\d"
    packages = []
    for kind in ("image", "headers"):
        meta = f"linux-{kind}-{kernel.flavour}"
        for package in debian.dependencies(archive, meta, wanted):
            packages += [package, *debian.dependencies(archive, package,
                                                       wanted)]
    return sorted({name for name in packages if "-unsigned" not in name})


def relocate_headers(root: Path) -> None:
    """The packages expect to be installed at /."""
    for makefile in root.glob("usr/src/linux-headers-*/Makefile"):
        if "common" not in makefile.parent.name:
            makefile.write_text(re.sub(r"(?<=[\s=])/usr/src/",
                                       f"{root}/usr/src/",
                                       makefile.read_text()))


def bind_to_own_libc(root: Path, folders: list[Path]) -> None:
    """Wraps programs of a newer suite, which the host's libc cannot run."""
    libraries = root / "usr/lib/x86_64-linux-gnu"
    loader = shlex.join([str(libraries / "ld-linux-x86-64.so.2"),
                         "--library-path", str(libraries)])
    for program in [path for top in folders for path in top.rglob("*")]:
        if program.is_symlink() or not program.is_file():
            continue
        with program.open("rb") as file:
            is_elf = file.read(4) == b"\x7fELF"
        if is_elf and os.access(program, os.X_OK):
            real = program.rename(program.with_name(program.name + ".real"))
            program.write_text(f'#!/bin/sh\nexec {loader} --argv0 "$0" '
                               f'{shlex.quote(str(real))} "$@"\n')
            program.chmod(0o755)


def needs_own_toolchain(kernel: Kernel) -> bool:
    return kernel.compiler != Kernel.compiler


def fetch_stock(kernel: Kernel, root: Path) -> None:
    say(f"Fetching kernel {kernel.name}")
    target = debian.open_archive(kernel.suites, kernel.arch)
    host = (target if kernel.arch == "amd64"
            else debian.open_archive(kernel.suites, "amd64"))
    packages = versioned_packages(target, kernel)
    kbuild = [name for name in packages if name.startswith("linux-kbuild")]
    debian.unpack(target, sorted(set(packages) - set(kbuild)), root)
    debian.unpack(host, kbuild, root)
    relocate_headers(root)
    if needs_own_toolchain(kernel):
        cross = ARCHITECTURES[kernel.arch].cross
        compiler = f"{kernel.compiler}-{cross}".rstrip("-")
        toolchain = [compiler, "libelf1t64", "libdw1t64"]
        debian.unpack(host, debian.closure(host, toolchain), root)
        bind_to_own_libc(root, [root / "usr/bin", *root.glob("usr/libexec/g*"),
                                only(root, "usr/lib/linux-kbuild-*")])


def fetch(kernel: Kernel) -> KernelFiles:
    if kernel.image and kernel.headers:
        return KernelFiles(kernel.image, kernel.headers, kernel.drivers,
                           (NO_MODULE_BTF,))
    cross = compiler_prefix(kernel.arch)
    if kernel.configs:
        root = source.build_kernel(kernel)
        return KernelFiles(root / "vmlinuz", root, None,
                           kbuild_variables(kernel))

    root = cached(f"kernels/{kernel.name}",
                  lambda folder: fetch_stock(kernel, folder))
    compiler = cross + kernel.compiler
    if needs_own_toolchain(kernel):
        compiler = f"{root}/usr/bin/{compiler}"
    return KernelFiles(
        only(root, "boot/vmlinuz-*", "usr/lib/modules/*/vmlinuz"),
        only(root, f"usr/src/linux-headers-*-{kernel.arch}*"),
        only(root, "lib/modules/*/kernel", "usr/lib/modules/*/kernel"),
        (f"CC={compiler}", NO_MODULE_BTF, *kbuild_variables(kernel)))


def fetch_emulator() -> Path:
    """Debian 13's QEMU for x86. Debian 12's can go on running a breakpoint
    that the guest has finished patching out, which is an oops."""
    def fill(root: Path) -> None:
        say("Fetching QEMU")
        archive = debian.open_archive(("trixie",), "amd64")
        debian.unpack(archive, debian.closure(archive, ["qemu-system-x86"]),
                      root)
        bind_to_own_libc(root, [root / "usr/bin"])

    return cached("emulator", fill)
