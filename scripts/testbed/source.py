# SPDX-License-Identifier: GPL-2.0-only
"""The kernel source package: its tools, and kernels built from it."""

import os
import shutil
from pathlib import Path

from . import debian
from .host import JOBS, Failure, cached, digest_of, run, say
from .matrix import ARCHITECTURES, Kernel, kbuild_variables

SUITES = ("bookworm", "bookworm-security")
CONFIGS = Path(__file__).parent / "configs"
BUILD_TOOLS = ("flex", "bison", "bc", "pahole")
TOOLS = (
    "Documentation/netlink/genetlink.yaml",
    "scripts/checkpatch.pl",
    "scripts/const_structs.checkpatch",
    "scripts/spelling.txt",
    "tools/net/ynl",
    "tools/testing/selftests/kselftest",
    "tools/testing/selftests/kselftest.h",
    "tools/testing/selftests/kselftest_harness.h",
    "tools/testing/selftests/run_kselftest.sh",
)


def extract(folder: Path, members: tuple[str, ...] = (),
            package: str = Kernel.source,
            suites: tuple[str, ...] = SUITES) -> None:
    def download(target: Path) -> None:
        say(f"Fetching {package}")
        archive = debian.open_archive(suites, "amd64")
        # A meta-package is followed, so that no version is pinned.
        debian.unpack(archive, debian.dependencies(
            archive, package, r"linux-source-\d") or [package], target)

    tarball = next(cached(package.replace("/", "-"), download)
                   .glob("usr/src/linux-source-*.tar.xz"))
    top = tarball.name.removesuffix(".tar.xz")
    run("tar", "-x", "-I", "xz -T0", "-f", tarball, "-C", folder,
        "--strip-components=1", *(f"{top}/{name}" for name in members))


def kernel_tools() -> Path:
    """A tree with the kselftest harness, checkpatch and ynl."""
    if tree := os.environ.get("KSRC"):
        return Path(tree).resolve()
    return cached("tools", lambda folder: extract(folder, TOOLS))


def read_options(fragments: tuple[str, ...]) -> dict[str, str]:
    """Later fragments override earlier ones."""
    options = {}
    for fragment in fragments:
        for line in (CONFIGS / fragment).read_text().splitlines():
            if line.startswith("CONFIG_"):
                name, value = line.split("=", 1)
                options[name] = value
    return options


def configure(make: list[str | Path], config: Path,
              options: dict[str, str]) -> None:
    run(*make, "tinyconfig")
    with config.open("a") as file:
        file.writelines(f"{name}={value}\n" for name, value in options.items())
    run(*make, "olddefconfig")
    chosen = dict(line.split("=", 1) for line in config.read_text().split("\n")
                  if line.startswith("CONFIG_"))
    lost = [name for name, value in options.items()
            if chosen.get(name, "n") != value]
    if lost:
        raise Failure(f"Kconfig did not accept {', '.join(lost)}")


def patch_of(kernel: Kernel) -> str:
    return (CONFIGS / kernel.patch).read_text() if kernel.patch else ""


def source_tree(kernel: Kernel) -> Path:
    def fill(folder: Path) -> None:
        extract(folder, (), kernel.source, kernel.suites or SUITES)
        run("sh", "-c", patch_of(kernel), cwd=folder)

    differs = patch_of(kernel) or kernel.source.removeprefix(Kernel.source)
    return cached(f"tree-{digest_of(differs)}" if differs else "tree", fill)


def build_kernel(kernel: Kernel) -> Path:
    """Returns the Kbuild output folder."""
    options = read_options(kernel.configs)
    digest = digest_of(repr(sorted(options.items())) + patch_of(kernel))

    def build(folder: Path) -> None:
        if missing := [tool for tool in BUILD_TOOLS if not shutil.which(tool)]:
            raise Failure(f"building a kernel needs {', '.join(missing)}; "
                          "run scripts/deps matrix")
        make: list[str | Path] = ["make", "-C", source_tree(kernel),
                                  f"O={folder}", f"-j{JOBS}",
                                  *kbuild_variables(kernel)]
        say(f"Building the {kernel.name} kernel; "
            "this takes several minutes, once")
        configure(make, folder / ".config", options)
        image = (folder / "linux" if kernel.user_mode
                 else folder / "arch" / ARCHITECTURES[kernel.arch].image)
        run(*make, image.name, "modules")
        shutil.copy(image, folder / "vmlinuz")

    return cached(f"kernels/{kernel.name}-{digest}", build)
