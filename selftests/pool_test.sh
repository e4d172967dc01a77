#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The command pool with pages of 2 MiB, against the kernel's own counts.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"
WORKLOAD=$(cd "$(dirname "$0")" && pwd)/workload
POOL=/sys/devices/system/node/node0/hugepages/hugepages-2048kB
OTHER=/sys/devices/system/node/node1/hugepages/hugepages-2048kB

start() {
	[ -d $OTHER ] || skip "needs two nodes with pools of 2 MiB"
	[ "$(cat /proc/sys/vm/nr_hugepages)" = 0 ] || skip "the pool is in use"
	change /proc/sys/vm/nr_hugepages 0
	change /proc/sys/vm/compaction_proactiveness 0
	change /proc/sys/vm/watermark_boost_factor 0
}

zeroed_is() {
	exits 0 pagetune pool --node 0 --size 2M --json
	[ "$(json_value zeroed)" = "$1" ]
}

test_the_figures_are_the_kernels_with_or_without_the_module() {
	start
	echo 5 >$POOL/nr_hugepages
	echo 3 >$OTHER/nr_hugepages
	pagetune snapshot --output saved.json
	rmmod pagetune
	for from in '' '--from saved.json' '--from /'; do
		# shellcheck disable=SC2086 # a list of words
		exits 0 pagetune pool $from
		says '^ +0 +2M +5 +5 '
		says '^ +1 +2M +3 +3 '
		says '^ +all +2M +8 +8 +0 +0'
	done
	grep -i huge /proc/meminfo >pasted
	exits 0 pagetune pool --from pasted
	says '^ +all +2M +8 +8 +0 +0'
}

test_bad_input_changes_nothing() {
	start
	exits 2 pagetune pool set --size 4M --pages 1
	says 'Choose from 2M'
	exits 2 pagetune pool set --size 2M --pages 1 --node 0,9
	exits 2 pagetune pool set --size 2M --pages -1
	exits 2 pagetune pool set --pages 1
	exits 2 pagetune pool --pages 1
	exits 1 su nobody -c 'pagetune pool set --size 2M --pages 1'
	echo 1 >"$SYSFS/isolated_cpus"
	exits 1 pagetune pool set --size 2M --pages 1
	says 'isolated CPU'
	exits 0 pagetune pool set --size 2M --pages 9 --dry-run --force
	says '0 -> 9'
	holds reads /proc/sys/vm/nr_hugepages 0
}

test_free_blocks_go_first_and_nothing_moves() {
	start
	moved=$(vmstat pgmigrate_success)
	exits 0 pagetune pool set --size 2M --pages 50 --node 0-1
	holds reads $POOL/nr_hugepages 50
	holds reads $OTHER/nr_hugepages 50
	same "$moved" "$(vmstat pgmigrate_success)"
	rmmod pagetune
	exits 0 pagetune pool set --size 2M --pages 60 --node 0
	exits 0 pagetune pool set --size 2M --pages 7 --node 1
	holds reads /proc/sys/vm/nr_hugepages 67
}

test_then_the_cheapest_within_the_limit() {
	start
	need compact
	cat >job <<-'END'
		free=$(pagetune pool --node 0 --size 2M --json | tr -dc 'a-z_0-9\n' |
			sed -n 's/^more_at_no_cost//p')
		set -- pagetune pool set --size 2M --node 0 --json --pages $((free + 20))
		"$@" --max-pages 0 >limited
		"$@" --dry-run >plan
		"$@"
	END
	exits 0 "$WORKLOAD" physical 1 60 sh job
	holds reads $POOL/nr_hugepages "$(json_value wanted_pages)"
	holds grep -q '"stopped_by": "max-pages"' limited
	planned=$(sed -n 's/.*"moved_pages": \([0-9]*\).*/\1/p' plan)
	holds [ "$planned" -gt 0 ]
	holds [ "$(json_value moved_pages)" -le $((2 * planned)) ]
}

test_too_many_is_a_failure_that_leaves_the_node_alive() {
	start
	exits 1 pagetune pool set --size 2M --pages 100000 --node 1
	says_in_any_layout 'not the 100000 wanted'
	says "0 -> $(cat $OTHER/nr_hugepages)\$"
	holds [ "$(cat $OTHER/nr_hugepages)" -gt 100 ]
}

test_a_timeout_stops_it() {
	start
	exits 1 pagetune pool set --size 2M --pages 100000 --node 1 --timeout 1ms --json
	same '"timeout"' "$(json_value stopped_by)"
	holds reads $OTHER/nr_hugepages "$(json_value after)"
}

test_a_profile_states_a_pool() {
	start
	printf 'version = 1\n[[pool]]\nnode = 1\nsize = "2M"\npages = 6\n' >pool.toml
	echo 2 >$POOL/nr_hugepages
	exits 3 pagetune profile check pool.toml
	says '^pool +node 1 2M +0 pages +6 pages'
	exits 0 pagetune profile apply pool.toml
	holds reads $OTHER/nr_hugepages 6
	pagetune profile export exported.toml
	exits 0 pagetune profile check exported.toml
	echo 3 >$POOL/nr_hugepages
	exits 3 pagetune profile check exported.toml
	exits 0 pagetune profile revert
	holds reads $OTHER/nr_hugepages 0
	holds reads $POOL/nr_hugepages 3
}

# Usage: pool_profile NODES PAGES
pool_profile() {
	printf 'version = 1\n[[pool]]\nnode = "%s"\nsize = "2M"\npages = %s\n' "$1" "$2"
}

test_revert_restores_pools_that_were_added_later() {
	start
	echo 2 >$POOL/nr_hugepages
	echo 'version = 1' >first.toml
	exits 0 pagetune profile apply first.toml
	pool_profile 0 5 >first.toml
	exits 0 pagetune profile apply first.toml
	pool_profile 0-1 7 >second.toml
	exits 0 pagetune profile apply second.toml
	exits 0 pagetune profile revert first.toml
	holds reads $POOL/nr_hugepages 2
	holds reads $OTHER/nr_hugepages 0
}

test_one_signal_stops_every_pool_of_a_profile() {
	start
	pool_profile 0-1 100 >pool.toml
	exits 1 "$WORKLOAD" interrupt $POOL/nr_hugepages pagetune profile apply pool.toml
	says 'stopped by a signal'
	holds reads $OTHER/nr_hugepages 0
	exits 0 pagetune profile revert
	holds reads /proc/sys/vm/nr_hugepages 0
}

test_zero_lasts_until_the_hook_is_detached() {
	start
	need pool-zero
	echo 8 >$POOL/nr_hugepages
	exits 0 pagetune pool zero --dry-run
	says '16(.0)? MiB'
	holds zeroed_is 0
	exits 0 pagetune pool zero
	holds zeroed_is 8
	exits 0 pagetune hooks detach hugeclear
	holds zeroed_is 0
}

test_zero_watches_for_pages_that_are_freed_or_added() {
	start
	need pool-zero
	echo 8 >$POOL/nr_hugepages
	pagetune pool zero --watch >watched 2>&1 &
	watcher=$!
	eventually zeroed_is 8
	exits 0 "$WORKLOAD" tenant 2
	eventually zeroed_is 8
	echo 12 >$POOL/nr_hugepages
	eventually zeroed_is 12
	exits 0 "$WORKLOAD" tenant 2
	exits 0 pagetune hooks detach hugeclear
	wait $watcher
	holds grep -q 'let go' watched
	holds zeroed_is 0
}

run_tests pagetune
