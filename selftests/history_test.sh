#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What stat, top, doctor and metrics say of stalls: while they happen, and afterwards.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

CGROUP=/sys/fs/cgroup/system.slice/api.service

# Usage: make_service FILE VALUE   The script ./in-service then runs its arguments there.
make_service() {
	[ -n "${PAGETUNE_DISK-}" ] || skip "needs PAGETUNE_DISK"
	[ -n "${PAGETUNE_DISPOSABLE-}" ] || skip "needs a disposable machine"
	mkdir -p $CGROUP
	for parent in ../.. ..; do echo +memory >$CGROUP/$parent/cgroup.subtree_control; done
	echo "$2" >"$CGROUP/$1"
	echo "rm $PAGETUNE_DISK/hole; rmdir $CGROUP" >>"$work/undo"
	truncate -s 96M "$PAGETUNE_DISK/hole"
	# shellcheck disable=SC2016 # for that script
	printf '#!/bin/sh\necho 0 >%s/cgroup.procs\nexec "$@"\n' $CGROUP >in-service
	chmod +x in-service
}

stalls_in_top() {
	./in-service dd if="$PAGETUNE_DISK/hole" of=/dev/null bs=64k 2>/dev/null
	grep -Eq '^limit .* dd +/system.slice/api' frames
}

test_stat_names_the_service_at_its_limit() {
	need stall-stat
	make_service memory.max 8M
	exits 0 noisy stat -- ./in-service dd if="$PAGETUNE_DISK/hole" of=/dev/null bs=64k
	says '^limit .* /system.slice/api.service$'
	says '^limit .* dd +/system.slice/api.service$'
	says_in_any_layout "api.service lost .* to reclaim at a cgroup's memory.max"
	says 'Next: raise MemoryMax= of api.service'
	lacks 'No allocation had to reclaim'
}

test_without_the_module_the_cgroups_tell() {
	make_service memory.max 8M
	rmmod pagetune
	exits 0 pagetune stat --json -- ./in-service dd if="$PAGETUNE_DISK/hole" of=/dev/null bs=64k
	same "$(awk '$1 == "max" { print $2 }' $CGROUP/memory.events)" "$(json_value limit_hits)"
	says '"text": "api.service waited .* hit its memory.max'
	lacks '"cgroup": "/system.slice"'
	exits 4 pagetune stat --since -1h
}

test_top_names_the_process() {
	need stall-stat
	make_service memory.max 8M
	noisy hooks attach stat >/dev/null
	pagetune top --interval 1s >frames &
	top=$!
	eventually stalls_in_top
	kill $top
}

test_the_night_is_told_in_the_morning() {
	need stall-stat
	make_service memory.high 8M
	exits 4 pagetune stat --since -1h
	says 'no history has been kept'
	export TZ=CET-1
	date -s '2030-03-01 02:58:05' >/dev/null
	noisy hooks attach stat >/dev/null
	timeout 4 ./in-service dd if=/dev/zero of=/dev/null bs=64M || true
	echo max >$CGROUP/memory.high
	echo 8M >$CGROUP/memory.max
	./in-service dd if=/dev/zero of=/dev/null bs=64M || true
	pagetune set --batch 11 >/dev/null

	exits 0 pagetune stat --since 02:30 --svg night.svg
	says '^02:58 .* s +#+ .* api.service, high$'
	says_in_any_layout ' 02:5[89]:[0-9]+ dd \([0-9]+\) in api.service was killed'
	says 'pagetune: .*set'
	says 'Not covered: 2030-03-01 02:30:00 to 2030-03-01 02:58:'
	says_in_any_layout 'api.service lost [0-9.]+ s between 02:58 and 02:59 to throttling'
	holds grep -q 'api.service was killed' night.svg
	exits 0 pagetune stat --since 01:00 --until 02:00
	says 'does not cover that time'
	exits 2 pagetune stat --since 23:00
	says yesterday

	exits 3 pagetune doctor
	says_in_any_layout 'warning: stalled api.service lost [0-9.]+ s between 02:58 and 02:59'
	says_in_any_layout 'Not checked: who stalled before 02:58'
	exits 0 pagetune metrics
	says '^pagetune_stall_seconds_count\{kind="high"\} [1-9]'
	says '^pagetune_finding\{id="oom-kill",severity="warning"\} [1-9]'
	says '^pagetune_finding\{id="stalled"'

	pagetune snapshot night.json
	rmmod pagetune
	export TZ=UTC
	exits 0 pagetune stat --from night.json --since -1h
	says_in_any_layout 'api.service lost [0-9.]+ s between 01:58 and 01:59'
	says 'was killed'
}

run_tests pagetune
