#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: dkms-build.sh KERNEL_HEADERS [VARIABLE=VALUE...]
# A failed DKMS build fails the installation of the kernel itself. So where the module
# cannot be built, one takes its place that says so and refuses to load.
set -eu
headers=$1
shift

if ! make -j"$(nproc)" -C "$headers" M="$PWD" "$@" modules; then
	echo "pagetune cannot be built for this kernel, and will refuse to load there." >&2
	make -C "$headers" M="$PWD/unbuilt" "$@" modules
	cp unbuilt/pagetune.ko .
fi
