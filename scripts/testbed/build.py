# SPDX-License-Identifier: GPL-2.0-only
"""Builds the module, the command and the selftests for a test kernel."""

import functools
import re
import shutil
from pathlib import Path

from . import kernels, source, userland
from .host import BUILD, JOBS, ROOT, Failure, digest_of, locked, run
from .matrix import Kernel, compiler_prefix

# Debian's compiler may be a point release ahead, and we generate no BTF.
ABOUT_THE_TOOLCHAIN = re.compile(
    "warning: (the compiler|pahole version) differs")


@functools.cache
def module(kernel: Kernel, *extra: str, sources: str = "kmod",
           variant: str = "") -> Path:
    """Builds with W=1. On a kernel of the matrix, a warning is an error."""
    files = kernels.fetch(kernel)
    folder = BUILD / sources / (kernel.name + variant)
    flags = " ".join([*files.make_variables, "W=1", *extra])
    with locked(folder):
        output = run("make", "-C", ROOT, f"-j{JOBS}", "module",
                     f"KDIR={files.kdir}", f"MODULE_BUILD={folder}",
                     f"MODULE_SOURCE={sources}", f"KBUILD_FLAGS={flags}")
        output = ABOUT_THE_TOOLCHAIN.sub("", output)
        if not kernel.image and re.search(r"(?i)warning:|error:", output):
            for stale in folder.rglob("*.o"):
                stale.unlink()
            raise Failure(f"warnings on kernel {kernel.name}:\n{output}")
    return next(folder.glob("*.ko"))


@functools.cache
def module_without(kernel: Kernel, probe: str) -> bytes:
    """As if one compile probe had failed. It is built again only when what
    depends on the probes has changed, or the interface to the command."""
    sources = [*sorted(ROOT.glob("kmod/compat/**/*.*")), ROOT / "kmod/Kbuild",
               ROOT / "kmod/abi/include/uapi/linux/pagetune.h"]
    digest = digest_of("".join([str(kernels.fetch(kernel).kdir),
                                *(path.read_text() for path in sources)]))
    kept = BUILD / "failing" / f"{kernel.name}-{probe}-{digest}.ko"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        # A distribution's debug information is most of the size, and slow.
        shutil.copy(module(kernel, f"FAIL_PROBE={probe}", "KCFLAGS=-g0",
                           variant="-failing"), kept)
    return kept.read_bytes()


@functools.cache
def command(arch: str) -> Path:
    cross = compiler_prefix(arch)
    folder = BUILD / arch if cross else BUILD
    variables = [f"CROSS_COMPILE={cross}", f"SYSROOT={userland.system(arch)}",
                 f"BUILD={folder}"] if cross else []
    with locked(folder / "pagetune"):
        run("make", "-C", ROOT, f"-j{JOBS}", "command", *variables)
    return folder / "pagetune"


@functools.cache
def selftests(arch: str) -> Path:
    """Returns an installed kselftest tree."""
    folder = BUILD / "selftests" / arch
    with locked(folder):
        run("make", "-sC", ROOT / "selftests", f"-j{JOBS}", "install",
            f"CROSS_COMPILE={compiler_prefix(arch)}",
            f"KSRC={source.kernel_tools()}", f"OUTPUT={folder}/objects",
            f"INSTALL_PATH={folder}/install")
    return folder / "install"
