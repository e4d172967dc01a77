#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: dkms-register.sh VERSION
# Has DKMS build /usr/src/pagetune-VERSION afresh for every kernel that has headers.
set -eu
module=pagetune/$1

[ -z "$(dkms status "$module")" ] || dkms remove "$module" --all
dkms add "$module"
for headers in /lib/modules/*/build; do
	[ ! -e "$headers/Makefile" ] ||
		dkms install --force "$module" -k "$(basename "$(dirname "$headers")")"
done
