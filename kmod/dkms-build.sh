#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: dkms-build.sh RELEASE ARCHITECTURE KERNEL_HEADERS [VARIABLE=VALUE...]
# A failed DKMS build fails the installation of the kernel itself, and in Debian 12 so does a
# BUILD_EXCLUSIVE directive. So where the module is not supported or cannot be built, one takes
# its place that says so and refuses to load.
set -eu
release=$1 architecture=$2 headers=$3
shift 3

# Linux 5.10 and later, and RHEL 8.
supported='^(x86_64|aarch64) (4\.18\..*el8|5\.[1-9][0-9]|[6-9]\.|[1-9][0-9])'

if ! echo "$architecture $release" | grep -Eq "$supported"; then
	echo "pagetune does not support Linux $release on $architecture." >&2
elif make -j"$(nproc)" -C "$headers" M="$PWD" "$@" modules; then
	exit 0
fi
make -C "$headers" M="$PWD/unbuilt" "$@" modules
cp unbuilt/pagetune.ko .
