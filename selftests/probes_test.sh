#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A failed compile probe means an unknown kernel, never an old one. PAGETUNE_FAILING names a
# folder of modules called PROBE:FEATURE, each built as if that probe had failed.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

test_each_failed_probe_turns_its_feature_off() {
	[ -d "${PAGETUNE_FAILING-}" ] || skip "PAGETUNE_FAILING is not set"
	for module in "$PAGETUNE_FAILING"/*; do
		rmmod pagetune
		insmod "$module"
		exits 0 pagetune features
		says "^${module##*:} +off +[a-z]"
		lacks '^[a-z-]+ +off *$'
		# What is left must work, fail or be unavailable, and never hang or crash.
		for command in drain 'set --batch 11' recalc 'guard on' 'pack on' frag who 'compact --blocks 1'; do
			# shellcheck disable=SC2086 # a list of words
			pagetune $command >/dev/null 2>&1 && status=0 || status=$?
			case $status in
			0 | 1 | 4) ;;
			*) fail "$command exited with $status on ${module##*/}" ;;
			esac
		done
	done
	rmmod pagetune
	none_has_batch 11
}

run_tests pagetune
