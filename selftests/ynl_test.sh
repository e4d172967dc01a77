#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Drives the family with the kernel's own client, from the spec alone.
# YNL names the kernel tree's tools/net/ynl.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

spec=$(realpath "$(dirname "$0")/pagetune.yaml")

# Compiling Python's library is slow under emulation, so it is done once.
ynl() {
	python3 -X pycache_prefix="$PWD/bytecode" "$YNL/cli.py" --no-schema --spec "$spec" "$@"
}

test_ynl_sets_and_dumps() {
	[ -n "${YNL-}" ] || skip "YNL is not set"
	exits 0 ynl --do settings-set --json '{"rule": [{"cpus": "0", "batch": 11, "high": 110}]}'
	some_have_batch 11
	exits 0 ynl --dump pageset-get
	same "$(pagesets_with 11)" "$(grep -c "'override-batch': 11" output)"
	ynl --do settings-set --json '{"rule": [{"batch": 0}]}' >output 2>&1 || true
	says 'batch must be from 1 to 256'
}

run_tests python3
