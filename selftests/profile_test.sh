#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Profiles and metrics.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

write_profile() {
	printf '%s\r\n' 'version = 1' 'bypass = "0"' 'attach = ["stat"]' 'numa_stat = false' \
		"$(grep -q hugeclear "$SYSFS/features" && echo 'hugeclear = "extent"')" \
		'[[override]]' 'batch = 11' "$@" >p.toml
	change /proc/sys/vm/numa_stat 1
}

test_apply_check_export_and_revert() {
	write_profile "high = \"$((256 * PAGE_KIB))K\""
	pagetune set --batch 9 >/dev/null
	exits 3 pagetune profile check p.toml
	says 'batch 9, high auto +batch 11, high 256'
	exits 0 noisy profile apply p.toml --dry-run
	none_has_batch 11
	exits 0 noisy profile apply p.toml
	some_have_batch 11
	same 0 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 noisy profile apply p.toml --json
	same false "$(json_value changed)"
	exits 0 pagetune profile check p.toml
	exits 0 pagetune metrics
	says '^pagetune_zone_steered_cpus.* [2-9]'
	pagetune profile export >exported.toml

	exits 0 noisy profile revert p.toml
	none_has_batch 11
	some_have_batch 9
	same 1 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 pagetune hooks
	lacks ' attached'
	exits 1 noisy profile revert p.toml

	exits 0 noisy profile apply exported.toml
	exits 0 pagetune profile check p.toml
	exits 0 noisy profile revert --keep-hooks
	exits 0 pagetune hooks
	says 'stat +kept'
	! grep -q hugeclear "$SYSFS/features" || says 'hugeclear +kept'
}

test_a_refused_profile_changes_nothing() {
	write_profile 'high = "1T"'
	exits 2 noisy profile apply p.toml
	exits 0 pagetune hooks
	lacks ' attached'
	same 1 "$(cat /proc/sys/vm/numa_stat)"
	exits 1 noisy profile revert p.toml
	write_profile 'hihg = 50'
	exits 2 noisy profile apply p.toml
	says "p.toml:8: .*nearest is 'high'"
}

test_another_patch_refuses_a_profile_only_while_it_is_there() {
	need hugeclear
	[ -n "${PAGETUNE_IPMODIFY-}" ] || skip "PAGETUNE_IPMODIFY does not name the module built from ipmodify/"
	write_profile
	echo "rmmod ipmodify 2>/dev/null" >>"$work/undo"
	insmod "$PAGETUNE_IPMODIFY"
	exits 4 noisy profile apply p.toml
	says 'another patch'
	exits 0 pagetune hooks
	lacks ' attached'
	none_has_batch 11
	exits 1 noisy profile revert p.toml
	rmmod ipmodify
	exits 0 noisy profile apply p.toml
	exits 0 noisy profile revert p.toml
}

# The command must foresee which zones the module passes over.
test_skipped_zones_are_no_drift() {
	largest=$(awk '$1 == "managed" && $2 > most { most = $2 } END { print most }' /proc/zoneinfo)
	for rule in 'batch = 11' "high = $((largest / 8))"; do
		printf '%s\n' 'version = 1' '[[override]]' 'cpus = "0"' "$rule" >p.toml
		exits 0 noisy profile apply p.toml
		exits 0 pagetune profile check p.toml
		exits 0 noisy profile revert p.toml
	done
}

VM=/proc/sys/vm
THP=/sys/kernel/mm/transparent_hugepage

tunables() {
	cat $VM/watermark_scale_factor $VM/min_free_kbytes $VM/lowmem_reserve_ratio $THP/enabled
}

tunables_are() {
	[ "$1" = "$(tunables)" ]
}

write_tunables() {
	[ -e $THP/enabled ] || skip "needs THP"
	printf '%s\n' 'version = 1' '[sysctl]' '"vm.watermark_scale_factor" = 123' "$@" \
		'[thp]' 'enabled = "never"' >p.toml
	change $THP/enabled always
}

test_sysctls_and_thp_are_checked_applied_and_reverted() {
	write_tunables 'vm.lowmem_reserve_ratio = [33, 34]'
	before=$(tunables)
	exits 3 pagetune profile check p.toml
	says 'vm.watermark_scale_factor +10 +123'
	exits 0 pagetune metrics --profile p.toml
	says '^pagetune_profile_drift 3'
	exits 0 noisy profile apply p.toml
	same 123 "$(cat $VM/watermark_scale_factor)"
	holds grep -qF '[never]' $THP/enabled
	exits 0 pagetune profile check p.toml
	exits 0 pagetune profile export
	says '^vm.watermark_scale_factor = 123'
	exits 0 noisy profile revert p.toml
	same "$before" "$(tunables)"

	for wrong in 'vm.min_free_kbytes = 2000000000' 'vm.overcommit_memory = 2'; do
		write_tunables "$wrong"
		exits 2 noisy profile apply p.toml
		same "$before" "$(tunables)"
	done
}

test_a_trial_gives_the_sysctls_back_even_if_it_is_killed() {
	write_tunables
	before=$(tunables)
	exits 0 noisy trial --profile p.toml --runs 2 -- sh -c "cat $VM/watermark_scale_factor >>seen"
	same "2 3" "$(grep -c 123 seen) $(grep -cx 10 seen)"
	same "$before" "$(tunables)"

	pagetune trial ${FORCE:+--force} --profile p.toml -- \
		sh -c "! grep -q 123 $VM/watermark_scale_factor || sleep 600" >/dev/null &
	eventually reads $VM/watermark_scale_factor 123
	kill -KILL $!
	eventually tunables_are "$before"
}

test_hugeclear() {
	need hugeclear
	exits 0 noisy hugeclear auto --dry-run
	holds grep -qF '[off]' "$SYSFS/hugeclear"
	exits 0 noisy hugeclear auto
	holds grep -qF '[auto]' "$SYSFS/hugeclear"
	exits 2 noisy hugeclear calibrate --size 3M
	exits 0 noisy hugeclear calibrate --size 2M
	says '^2 MiB +stock'
	exits 0 pagetune hugeclear
	says '\(calibrated\)'
	exits 0 pagetune profile export
	says '^gigantic = '
}

test_stat_counts_the_huge_pages_cleared_meanwhile() {
	need hugeclear
	change /proc/sys/vm/nr_hugepages 3
	mkdir huge
	mount -t hugetlbfs -o pagesize=2M huge huge
	echo "umount $PWD/huge" >>undo
	exits 0 noisy hugeclear extent
	fallocate -l 2M huge/earlier
	exits 0 noisy stat -- fallocate -l 4M huge/meanwhile
	says 'in mode extent: 2 cleared'

	grep -q pool-zero "$SYSFS/features" || return 0
	rm huge/*
	exits 0 noisy pool zero
	fallocate -l 2M huge/earlier
	exits 0 noisy stat --json -- fallocate -l 4M huge/meanwhile
	same $((4 << 20)) "$(json_value spared_bytes)"
}

test_metrics_count_noise_while_its_hook_is_kept() {
	need_no_isolated_cpu
	need noise
	echo 1 >"$SYSFS/isolated_cpus"
	exits 0 pagetune metrics
	lacks '^pagetune_noise'
	exits 0 pagetune hooks attach noise --force
	echo 1 >/proc/sys/vm/stat_refresh
	exits 0 pagetune metrics
	says '^pagetune_noise_total\{cpu="1",kind="work"\} [1-9]'
	says '^pagetune_noise_mm_total\{cpu="1"\} [1-9]'
}

run_tests pagetune
