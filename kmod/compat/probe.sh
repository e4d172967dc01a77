#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: probe.sh FOLDER SYMVERS CC FLAGS...
# Prints a header with PT_HAVE_<NAME> for each FOLDER/name.c that compiles, and whose
# "Needs the export", if it has one, is in SYMVERS.
set -eu
folder=$1 symvers=$2
shift 2

# A probe fails on a wrong type, never on a warning that this kernel happens to turn on.
set -- "$@" -fms-extensions -fsyntax-only -Wno-error -Werror=implicit-function-declaration \
	-Werror=int-conversion -Werror=incompatible-pointer-types

if ! "$@" "$folder/toolchain.c"; then
	echo "pagetune: cannot compile against these kernel headers" >&2
	exit 1
fi

for probe in "$folder"/*.c; do
	name=$(basename "$probe" .c)
	export=$(sed -n 's/.*Needs the export \([a-z_]*\).*/\1/p' "$probe")
	if "$@" "$probe" 2>/dev/null &&
		{ [ -z "$export" ] || grep -Eq "[[:space:]]$export(_noprof)?[[:space:]]" "$symvers"; }; then
		echo "#define PT_HAVE_$(echo "$name" | tr '[:lower:]' '[:upper:]') 1"
	fi
done
