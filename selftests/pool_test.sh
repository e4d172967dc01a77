#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The command pool with pages of 2 MiB, against the kernel's own counts.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"
WORKLOAD=$(cd "$(dirname "$0")" && pwd)/workload
POOL=/sys/devices/system/node/node0/hugepages/hugepages-2048kB
OTHER=/sys/devices/system/node/node1/hugepages/hugepages-2048kB
ALL=/sys/kernel/mm/hugepages/hugepages-2048kB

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

# Usage: pool_profile NODES PAGES
pool_profile() {
	printf 'version = 1\n[[pool]]\nnode = "%s"\nsize = "2M"\npages = %s\n' "$1" "$2"
}

# Usage: counts FOLDER   Its total, free and surplus pages.
counts() {
	cat "$1/nr_hugepages" "$1/free_hugepages" "$1/surplus_hugepages" | xargs
}

# Usage: value_in FILE KEY
value_in() {
	sed -n "s/^ *\"$2\": \([0-9]*\).*/\1/p" "$1"
}

meminfo_kib() {
	awk -v name="$1:" '$1 == name { print $2 }' /proc/meminfo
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
	says '^ *all +2M +8 +8 +0 +0'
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
	exits 0 noisy pool set --size 2M --pages 9 --dry-run --force
	says '0 -> 9'
	holds reads /proc/sys/vm/nr_hugepages 0
}

test_free_blocks_go_first_and_nothing_moves() {
	start
	moved=$(vmstat pgmigrate_success)
	exits 0 noisy pool set --size 2M --pages 50 --node 0-1
	holds reads $POOL/nr_hugepages 50
	holds reads $OTHER/nr_hugepages 50
	same "$moved" "$(vmstat pgmigrate_success)"
	rmmod pagetune
	exits 0 noisy pool set --size 2M --pages 60 --node 0
	exits 0 noisy pool set --size 2M --pages 7 --node 1
	holds reads /proc/sys/vm/nr_hugepages 67
}

test_then_the_cheapest_within_the_limit() {
	start
	need compact
	# The lists may hold whole blocks, which would cost nothing either.
	cat >job <<-'END'
		pagetune drain >/dev/null
		free=$(pagetune pool --node 0 --size 2M --json | tr -dc 'a-z_0-9\n' |
			sed -n 's/^more_at_no_cost//p')
		set -- pagetune pool set $FORCE --size 2M --node 0 --json --allow-large \
			--pages $((free + 20))
		"$@" --max-pages 0 >limited
		"$@" --dry-run >plan
		"$@"
	END
	exits 0 "$WORKLOAD" physical 1 60 sh job
	holds reads $POOL/nr_hugepages "$(json_value wanted_pages)"
	holds grep -q '"stopped_by": "max-pages"' limited
	planned=$(value_in plan moved_pages)
	holds [ "$planned" -gt 0 ]
	holds [ "$(json_value moved_pages)" -le $((2 * planned)) ]
}

# Usage: beside_users USED_ON_0 USED_ON_1 RESERVED COMMAND
# Each of two nodes starts with 10 pages. It leaves the counts from just after COMMAND in files.
beside_users() {
	echo 0 >$ALL/nr_hugepages
	echo 10 >$POOL/nr_hugepages
	echo 10 >$OTHER/nr_hugepages
	exits 0 "$WORKLOAD" hold 0 "$1" 0 "$WORKLOAD" hold 1 "$2" "$3" sh -ec "$4
		cat $ALL/nr_hugepages >total
		echo \$((\$(cat total) - \$(cat $ALL/surplus_hugepages))) >lasting"
}

test_used_reserved_and_surplus_pages_end_as_with_the_sysctl() {
	start
	change /proc/sys/vm/nr_overcommit_hugepages 10
	for mix in '10 0 0 0' '0 10 0 0' '4 6 0 0' '0 0 12 0' '5 0 8 0' '14 0 0 0' '14 2 3 0' \
		'10 0 0 3' '4 8 2 6' '14 0 0 12'; do
		# shellcheck disable=SC2086 # a list of words
		set -- $mix
		echo "used $1 and $2, reserved $3, wanted $4"
		beside_users "$1" "$2" "$3" "echo $((2 * $4)) >/proc/sys/vm/nr_hugepages"
		lasting=$(cat lasting)
		total=$(cat total)
		kept=$(($(cat $ALL/nr_hugepages) - $(cat $ALL/surplus_hugepages)))
		beside_users "$1" "$2" "$3" "pagetune pool set ${FORCE-} --size 2M --node 0-1 --pages $4"
		same "$lasting" "$(cat lasting)"
		# The sysctl may take any node's pages, and beside surplus ones it can strand some.
		[ "$4" != 0 ] || holds [ "$(cat total)" -le "$total" ]
		[ "$4" != 0 ] || same $(($1 + $2 + $3)) "$(cat total)"
		same "$kept" "$(cat $ALL/nr_hugepages)"
		same "$4 $4 0" "$(counts $POOL)"
		same "$4 $4 0" "$(counts $OTHER)"
	done
}

test_a_node_is_sized_beside_the_surplus_of_another() {
	start
	for pages in 18 8 0; do
		beside_users 10 0 0 "pagetune pool set ${FORCE-} --size 2M --node 0 --pages 0
			pagetune pool set ${FORCE-} --size 2M --node 1 --pages $pages"
		same $((10 + pages)) "$(cat total)"
		same "0 0 0" "$(counts $POOL)"
		same "$pages $pages 0" "$(counts $OTHER)"
	done
}

# Node 1's pages become surplus for a reservation, which is then used on node 0.
strand_pages() {
	echo 0 >$ALL/nr_hugepages
	echo 4 >$OTHER/nr_hugepages
	exits 0 "$WORKLOAD" reserve 4 sh -ec "echo 0 >$OTHER/nr_hugepages; echo 4 >$POOL/nr_hugepages"
}

test_stranded_pages_are_drift_and_are_freed() {
	start
	pool_profile 1 0 >pool.toml
	for mend in 'profile apply pool.toml' 'pool set --size 2M --node 1 --pages 0'; do
		strand_pages
		exits 3 pagetune profile check pool.toml
		says 'node 1 2M +0 pages, 4 idle surplus'
		# shellcheck disable=SC2086 # a list of words
		exits 0 noisy $mend
		same "0 0 0" "$(counts $OTHER)"
		exits 0 pagetune profile check pool.toml
	done
}

test_a_pool_that_leaves_too_little_is_refused_beforehand() {
	start
	# MemAvailable leaves out the per-CPU lists, which can hold more than the margin.
	kib=$(($(meminfo_kib MemAvailable) + $(pages_cached_in /proc/zoneinfo) * PAGE_KIB))
	pages=$((kib / 2048 / 2))
	pool_profile 0-1 $pages | sed '1a guard = true' >pool.toml
	for command in "pool set --size 2M --node 0-1 --pages $pages" 'profile apply pool.toml'; do
		for dry in '' --dry-run; do
			# shellcheck disable=SC2086 # lists of words
			exits 1 noisy $command $dry
			says 'the machine has .* available and must keep 128 MiB'
			says 'for each node.*--allow-large'
		done
	done
	pages=$(awk '$3 == "MemTotal:" { print int($4 / 2048) }' $OTHER/../../meminfo)
	exits 1 noisy pool set --size 2M --node 1 --pages "$pages"
	says 'node 1 has .* available'
	holds reads /proc/sys/vm/nr_hugepages 0
	exits 0 pagetune guard --json
	same false "$(json_value enabled)"
	sed -i '1a allow_large = true' pool.toml
	exits 0 noisy profile apply pool.toml --dry-run
	exits 0 noisy pool set --size 2M --node 0-1 --pages 20
	says "^Total of 2 nodes: 40 pages, $(($(meminfo_kib Hugetlb) / 1024))(.0)? MiB.* 20 for each node"
}

# Usage: near GOT POSSIBLE PERCENT
near() {
	echo "got $1 of $2, with $shared blocks of shared memory"
	holds [ "$1" -ge 50 ]
	holds [ $(($1 * 100)) -ge $((($2 - shared) * $3)) ]
}

# Usage: pinned_in FILE   The blocks that compact found slab or other kernel pages in.
pinned_in() {
	awk '$1 ~ /^"(kernel|slab)":/ { blocks += $2 } END { print blocks }' "$1"
}

test_clean_page_cache_is_room() {
	start
	need compact
	[ -n "${PAGETUNE_DISPOSABLE-}" ] || skip "fills the machine's memory"
	[ -n "${PAGETUNE_DISK-}" ] || skip "needs a file system in PAGETUNE_DISK"
	hole=$PAGETUNE_DISK/hole
	truncate -s "$(awk '$3 == "MemTotal:" { print 2 * $4 "K" }' $POOL/../../meminfo)" "$hole"
	echo "rm '$hole'" >>"$work/undo"
	# The initramfs may lie on either node. It cannot be dropped, and may find nowhere to move.
	shared=$(awk '$3 == "Shmem:" { print int($4 / 2048) }' $POOL/../../meminfo)
	cat >job <<-END
		compact() { pagetune compact ${FORCE-} --node 0 --blocks 1000 --json; }
		refill() { echo 0 >$POOL/nr_hugepages; "$WORKLOAD" age "$hole" 0 0 true; }
		# Prints the pool, and then what the kernel's own reclaim and compaction make of it.
		got_and_possible() {
			cat $POOL/nr_hugepages
			echo 1 >/proc/sys/vm/compact_memory
			for try in \$(seq 100); do echo 1000 >$POOL/nr_hugepages; done
			cat $POOL/nr_hugepages
		}
		for cache in /sys/kernel/slab/*/shrink; do echo 1 >\$cache; done
		set -- pagetune pool set ${FORCE-} --size 2M --node 0 --pages 1000 --allow-large
		compact >full
		echo 1 >/proc/sys/vm/drop_caches
		compact >dropped
		compact >later
		refill
		"\$@" --dry-run --json >plan
		"\$@"
		got_and_possible >with_module
		refill
		rmmod pagetune
		"\$@" >/dev/null
		got_and_possible >without_module
	END
	# KASAN's quarantine pins blocks with what commands have freed. Shrinking the caches
	# empties it, and on a CPU of node 1 the commands' slab stays off node 0.
	cpu=$(sed 's/[-,].*//' $OTHER/../../cpulist)
	exits 0 "$WORKLOAD" age "$hole" 140 1 taskset -c "${cpu:-0}" sh job
	cat full dropped | tr -d ' \n' && echo
	# The cache's xarray nodes pin blocks until it is dropped. RCU frees them, so count later.
	possible=$(($(value_in dropped free_blocks_after) - $(pinned_in full) + $(pinned_in later)))
	near "$(value_in full free_blocks_after)" "$possible" 95
	near "$(head -n 1 without_module)" "$(tail -n 1 without_module)" 95
	got=$(head -n 1 with_module)
	near "$got" "$(tail -n 1 with_module)" 95
	near "$got" "$(value_in plan after)" 91
	holds [ $(($(value_in plan after) * 100)) -ge $((got * 80)) ]
	# Which limit comes first depends on where the page tables fell.
	says_in_any_layout 'no more memory to spare|freed in node 0: .*[0-9]+ (kernel|slab)'
}

test_too_many_is_a_failure_that_leaves_the_node_alive() {
	start
	exits 1 noisy pool set --size 2M --pages 100000 --node 1 --allow-large
	says_in_any_layout 'not the 100000 wanted'
	says "0 -> $(cat $OTHER/nr_hugepages)\$"
	holds [ "$(cat $OTHER/nr_hugepages)" -gt 100 ]
}

test_a_timeout_stops_it() {
	start
	exits 1 noisy pool set --size 2M --pages 100000 --node 1 --timeout 1ms --json --allow-large
	same '"timeout"' "$(json_value stopped_by)"
	holds reads $OTHER/nr_hugepages "$(json_value after)"
}

test_a_profile_states_a_pool() {
	start
	printf 'version = 1\n[[pool]]\nnode = 1\nsize = "2M"\npages = 6\n' >pool.toml
	echo 2 >$POOL/nr_hugepages
	exits 3 pagetune profile check pool.toml
	says '^pool +node 1 2M +0 pages +6 pages'
	exits 0 noisy profile apply pool.toml
	holds reads $OTHER/nr_hugepages 6
	pagetune profile export exported.toml
	exits 0 pagetune profile check exported.toml
	echo 3 >$POOL/nr_hugepages
	exits 3 pagetune profile check exported.toml
	exits 0 noisy profile revert
	holds reads $OTHER/nr_hugepages 0
	holds reads $POOL/nr_hugepages 3
}

test_revert_restores_pools_that_were_added_later() {
	start
	echo 2 >$POOL/nr_hugepages
	echo 'version = 1' >first.toml
	exits 0 noisy profile apply first.toml
	pool_profile 0 5 >first.toml
	exits 0 noisy profile apply first.toml
	pool_profile 0-1 7 >second.toml
	exits 0 noisy profile apply second.toml
	exits 0 noisy profile revert first.toml
	holds reads $POOL/nr_hugepages 2
	holds reads $OTHER/nr_hugepages 0
}

test_one_signal_stops_every_pool_of_a_profile() {
	start
	[ -d /proc/sys/fs/inotify ] || skip "needs inotify"
	pool_profile 0-1 100 >pool.toml
	exits 1 "$WORKLOAD" interrupt $POOL/nr_hugepages \
		pagetune profile apply ${FORCE:+--force} pool.toml
	says 'stopped by a signal'
	holds reads $OTHER/nr_hugepages 0
	exits 0 noisy profile revert
	holds reads /proc/sys/vm/nr_hugepages 0
}

test_zero_lasts_until_the_hook_is_detached() {
	start
	need pool-zero
	echo 8 >$POOL/nr_hugepages
	exits 0 noisy pool zero --dry-run
	says '16(.0)? MiB'
	holds zeroed_is 0
	exits 0 noisy pool zero
	holds zeroed_is 8
	exits 0 noisy hooks detach hugeclear
	holds zeroed_is 0
}

test_only_a_profile_that_names_zeroing_switches_it() {
	start
	need pool-zero
	echo 8 >$POOL/nr_hugepages
	echo 'version = 1' >plain.toml
	printf 'version = 1\npool_zero = true\n' >on.toml
	printf 'version = 1\npool_zero = false\n' >off.toml
	exits 3 pagetune profile check on.toml
	exits 0 noisy profile apply on.toml
	holds zeroed_is 8
	exits 0 pagetune profile export
	says '^pool_zero = true'
	exits 0 noisy profile revert
	holds zeroed_is 0

	# What restarting pagetune.service does.
	exits 0 noisy pool zero
	for profile in plain.toml on.toml; do
		exits 0 noisy profile apply $profile
		exits 0 noisy profile revert --keep-hooks
		holds zeroed_is 8
		exits 0 noisy profile apply plain.toml
		exits 0 pagetune profile check plain.toml
		holds zeroed_is 8
	done
	exits 0 noisy profile apply off.toml
	holds zeroed_is 0
	exits 0 pagetune hooks
	lacks ' attached'
}

test_zero_watches_for_pages_that_are_freed_or_added() {
	start
	need pool-zero
	echo 8 >$POOL/nr_hugepages
	pagetune pool zero ${FORCE:+--force} --watch >watched 2>&1 &
	watcher=$!
	eventually zeroed_is 8
	exits 0 "$WORKLOAD" use-pool 2
	eventually zeroed_is 8
	echo 12 >$POOL/nr_hugepages
	eventually zeroed_is 12
	exits 0 "$WORKLOAD" use-pool 2
	exits 0 noisy pool zero off
	wait $watcher
	holds grep -q 'turned off' watched
	holds zeroed_is 0
}

run_tests pagetune
