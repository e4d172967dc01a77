#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: probe.sh FOLDER CC FLAGS...
# Prints a header with PT_HAVE_<NAME> for each FOLDER/name.c that compiles.
set -eu
folder=$1
shift

# Without this check a broken toolchain would read as "an old kernel".
if ! "$@" -Werror -fsyntax-only "$folder/toolchain.c"; then
	echo "pagetune: cannot compile against these kernel headers" >&2
	exit 1
fi

for probe in "$folder"/*.c; do
	if "$@" -Werror -fsyntax-only "$probe" 2>/dev/null; then
		name=$(basename "$probe" .c | tr '[:lower:]' '[:upper:]')
		echo "#define PT_HAVE_$name 1"
	fi
done
