#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Profiles and metrics.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

write_profile() {
	printf '%s\r\n' 'version = 1' 'bypass = "0"' 'attach = ["stat"]' 'numa_stat = false' \
		'hugeclear = "extent"' '[[override]]' 'batch = 11' "$@" >p.toml
	change /proc/sys/vm/numa_stat 1
}

test_apply_check_export_and_revert() {
	write_profile 'high = "1M"'
	pagetune set --batch 9 >/dev/null
	exits 3 pagetune profile check p.toml
	says 'batch 9, high auto +batch 11, high 256'
	exits 0 pagetune profile apply p.toml --dry-run
	none_has_batch 11
	exits 0 pagetune profile apply p.toml
	some_have_batch 11
	same 0 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 pagetune profile apply p.toml --json
	same false "$(json_value changed)"
	exits 0 pagetune profile check p.toml
	exits 0 pagetune metrics
	says '^pagetune_zone_steered_cpus.* [2-9]'
	pagetune profile export >exported.toml

	exits 0 pagetune profile revert p.toml
	none_has_batch 11
	some_have_batch 9
	same 1 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 pagetune hooks
	lacks ' attached'
	exits 1 pagetune profile revert p.toml

	exits 0 pagetune profile apply exported.toml
	exits 0 pagetune profile check p.toml
	exits 0 pagetune profile revert --keep-hooks
	exits 0 pagetune hooks
	lacks 'detached'
}

test_a_refused_profile_changes_nothing() {
	write_profile 'high = "1T"'
	exits 2 pagetune profile apply p.toml
	exits 0 pagetune hooks
	lacks ' attached'
	same 1 "$(cat /proc/sys/vm/numa_stat)"
	exits 1 pagetune profile revert p.toml
	write_profile 'hihg = 50'
	exits 2 pagetune profile apply p.toml
	says "p.toml:8: .*nearest is 'high'"
}

test_hugeclear() {
	exits 0 pagetune hugeclear auto --dry-run
	grep -qF '[off]' "$SYSFS/hugeclear"
	exits 0 pagetune hugeclear auto
	grep -qF '[auto]' "$SYSFS/hugeclear"
	exits 2 pagetune hugeclear calibrate --size 3M
	exits 0 pagetune hugeclear calibrate --size 2M
	says '^2 MiB +stock'
	exits 0 pagetune hugeclear
	says '\(calibrated\)'
	exits 0 pagetune profile export
	says '^gigantic = '
}

run_tests pagetune
