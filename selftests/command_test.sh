#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The main job through the command, checked against the kernel's own reports.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

as_nobody() {
	su nobody -s /bin/sh -c "$*"
}

test_show_needs_neither_root_nor_the_module() {
	exits 0 as_nobody pagetune show --json
	same true "$(json_value module)"
	same "$(grep -c ' cpu: ' /proc/zoneinfo)" "$(grep -c '"cpu":' output)"
	rmmod pagetune
	exits 0 as_nobody pagetune
	says 'total'
	exits 4 pagetune drain
	says 'not loaded'
}

test_show_sums_a_saved_file() {
	cat /proc/zoneinfo >zoneinfo
	exits 0 pagetune show --from zoneinfo --json
	same "$(pages_cached_in zoneinfo)" "$(json_value cached_pages)"
}

test_set_and_reset() {
	exits 0 pagetune set --batch 11 --high 4M --dry-run
	says '-> 11 '
	none_has_batch 11
	exits 0 pagetune set --batch 11 --high 4M --cpus 0 --json
	same true "$(json_value changed)"
	holds grep -q "high: *$((4096 / PAGE_KIB))\$" /proc/zoneinfo
	exits 0 pagetune show
	says "\\*11 +\\*$((4096 / PAGE_KIB))"
	says "kernel's"
	exits 0 pagetune reset --dry-run
	some_have_batch 11
	exits 0 pagetune reset
	none_has_batch 11
}

test_set_for_a_while() {
	exits 0 pagetune set --batch 11 --for 1h --cpus 0
	says 'override, (1h|59m.*) left'
	lasting=$(pagesets_with 11)
	holds [ "$lasting" -gt 0 ]
	pagetune monitor --count 2 >events 2>ready &
	eventually test -s ready
	exits 0 pagetune set --batch 12 --for 100ms --cpus 1
	wait $!
	holds grep -q expired events
	eventually none_has_batch 12
	same "$lasting" "$(pagesets_with 11)"
}

test_all_cpus_takes_in_one_that_is_offline() {
	change /sys/devices/system/cpu/cpu1/online 0
	exits 0 pagetune bypass on --cpus all
	same "$(cat /sys/devices/system/cpu/possible)" "$(cat "$SYSFS/bypass_cpus")"
}

test_drain_bypass_and_recalc() {
	exits 0 pagetune drain --dry-run
	says 'Would free [1-9]'
	exits 0 pagetune drain --json
	holds [ "$(json_value freed_pages)" -gt 0 ]
	exits 0 pagetune bypass on --cpus all --dry-run
	holds grep -Eq 'batch: *([2-9]|[1-9][0-9])' /proc/zoneinfo
	exits 0 pagetune bypass on --cpus all
	same 0 "$(grep -c 'count: *[1-9]' /proc/zoneinfo)"
	exits 0 pagetune bypass off --cpus all --json
	same "" "$(cat "$SYSFS/bypass_cpus")"
	exits 0 pagetune recalc
	exits 0 pagetune recalc --dry-run --json
	same false "$(json_value changed)"
}

test_numa_stat() {
	need numa-stat
	change /proc/sys/vm/numa_stat 1
	exits 0 noisy numa-stat off --dry-run
	same 1 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 noisy numa-stat off
	says 'erases'
	says '^ +0 +[0-9]+ '
	same 0 "$(cat /proc/sys/vm/numa_stat)"
	exits 0 pagetune numa-stat
	says 'off'
	lacks 'HIT'
	exits 0 noisy numa-stat on --json
	same 1 "$(cat /proc/sys/vm/numa_stat)"
}

test_guard() {
	printf 'version = 1\nguard = true\n' >p.toml
	if ! grep -q guard "$SYSFS/features"; then
		exits 4 pagetune guard on
		exits 4 pagetune profile apply p.toml
		exits 4 pagetune guard
		return
	fi
	exits 0 pagetune guard on --dry-run
	exits 3 pagetune profile check p.toml
	exits 0 pagetune profile apply p.toml
	same 1 "$(cat "$SYSFS/guard")"
	exits 0 as_nobody pagetune guard
	says 'is on: 0 drains'
	exits 0 pagetune metrics
	says '^pagetune_guard_enabled 1'
	exits 0 pagetune profile revert
	same 0 "$(cat "$SYSFS/guard")"
	exits 0 pagetune trial --profile p.toml --runs 2 -- sh -c "cat $SYSFS/guard >>states"
	same 2 "$(grep -c 1 states)"
	exits 0 pagetune guard on --json
	same true "$(json_value changed)"
}

test_pack() {
	need pack
	printf 'version = 1\npack = true\n' >p.toml
	exits 0 noisy pack on --dry-run
	exits 3 pagetune profile check p.toml
	exits 0 noisy profile apply p.toml
	same 1 "$(cat "$SYSFS/pack")"
	exits 0 as_nobody pagetune pack
	says_in_any_layout 'Packing is on: .* Only root'
	exits 0 pagetune pack --json
	holds test "$(json_value fewest_blocks)" -gt 0
	holds test "$(json_value pinned_blocks)" -ge "$(json_value fewest_blocks)"
	exits 0 pagetune metrics
	says '^pagetune_pack_enabled 1'
	says '^pagetune_pinned_blocks [1-9]'
	exits 0 noisy profile revert
	same 0 "$(cat "$SYSFS/pack")"
	exits 0 pagetune hooks
	lacks ' attached'
	exits 0 noisy trial --profile p.toml --runs 2 -- sh -c "cat $SYSFS/pack >>states"
	same 2 "$(grep -c 1 states)"
	exits 2 pagetune pack of
}

test_features_and_monitor() {
	exits 0 pagetune features
	says '^override +on'
	# The first change also tells the module of cpuset partitions, which is an event of its own.
	pagetune reset >/dev/null
	pagetune monitor --count 2 --json >events 2>ready &
	eventually test -s ready
	echo 0 >"$SYSFS/bypass_cpus"
	pagetune set --batch 11 >/dev/null
	wait $!
	exits 0 cat events
	says '"type":"bypass","source":"sysfs"'
	says '"type":"set","source":"netlink".*"batch":11'
}

test_show_lists_what_is_in_force_and_reset_gives_it_all_back() {
	exits 0 pagetune show
	lacks 'ALSO IN FORCE'
	pagetune set --batch 11 >/dev/null
	noisy hooks attach stat >/dev/null
	echo 0 >"$SYSFS/bypass_cpus"
	! grep -q guard "$SYSFS/features" || echo 1 >"$SYSFS/guard"
	exits 0 pagetune show
	says_in_any_layout 'ALSO IN FORCE.* attach .*stat'
	exits 0 noisy reset --all --dry-run
	some_have_batch 11
	exits 0 noisy reset --all
	none_has_batch 11
	same "" "$(cat "$SYSFS/bypass_cpus")"
	same 0 "$(cat "$SYSFS/guard")"
	exits 0 pagetune hooks
	lacks ' attached'
	exits 0 pagetune show
	lacks 'ALSO IN FORCE'
}

test_a_module_of_another_release_is_named_and_looking_goes_on() {
	echo 0.0.1 >version
	mount --bind version /sys/module/pagetune/version
	echo "umount /sys/module/pagetune/version 2>/dev/null" >>undo
	exits 4 pagetune set --batch 11
	says '0\.0\.1'
	none_has_batch 11
	exits 0 pagetune show --json
	same false "$(json_value module)"
	umount /sys/module/pagetune/version
}

test_watching_ends_after_for() {
	for command in monitor top stat; do
		exits 0 timeout 60 pagetune $command --for 100ms
	done
}

test_bad_input_changes_nothing() {
	exits 2 pagetune set --batch 11 --high 11
	says 'high must be at least 4 times batch'
	exits 2 pagetune set --high 100G
	says 'at most [0-9]+ pages'
	exits 2 pagetune darin
	says "did you mean 'drain'"
	exits 2 pagetune set --batch 11x
	exits 2 pagetune set --batch 11 --zone Nowhere
	exits 2 pagetune set --batch 11 --cpus 8190
	exits 1 as_nobody pagetune set --batch 11
	says 'CAP_SYS_ADMIN'
	none_has_batch 11
}

test_a_cpuset_partition_counts_as_isolated() {
	need_no_isolated_cpu
	group=/sys/fs/cgroup/pagetune-test
	cpu=$(($(nproc) - 1))
	if [ "$cpu" = 0 ] || [ ! -e "/sys/devices/system/cpu/cpu$cpu" ]; then
		skip "needs two CPUs"
	fi
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	echo "rmdir $group" >>undo
	echo "$cpu" >"$group/cpuset.cpus"
	echo isolated >"$group/cpuset.cpus.partition" || skip "needs isolated partitions"
	echo "echo member >$group/cpuset.cpus.partition" >>undo
	if grep -q hugeclear "$SYSFS/features"; then
		exits 1 pagetune hugeclear calibrate --dry-run
		says 'force'
	fi
	exits 1 pagetune numa-stat off
	says 'force'
	same "$cpu" "$(cat "$SYSFS/isolated_cpus")"
}

run_tests pagetune
