#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Pages of 1 GiB. These tests take all memory, so they need a disposable machine of 7 GiB.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"
WORKLOAD=$(cd "$(dirname "$0")" && pwd)/workload
POOL=/sys/kernel/mm/hugepages/hugepages-1048576kB

is_large() {
	[ "$(awk '$1 == "MemFree:" { print $2 }' /proc/meminfo)" -gt 5000000 ]
}

start() {
	need "$1"
	[ -n "${PAGETUNE_DISPOSABLE-}" ] || skip "needs a disposable machine"
	is_large || skip "needs 5 GiB of free memory"
	change /proc/sys/vm/nr_hugepages 0
	change $POOL/nr_hugepages 0
	change /proc/sys/vm/compaction_proactiveness 0
	change /proc/sys/vm/watermark_boost_factor 0
}

# Usage: scattered HOW COMMAND   Leaves the pages that the kernel moved for it in a file.
scattered() {
	cat >job <<-END
		moved() { awk '\$1 == "pgmigrate_success" { print \$2 }' /proc/vmstat; }
		before=\$(moved)
		$2
		status=\$?
		echo \$((\$(moved) - before)) >moved
		exit \$status
	END
	"$WORKLOAD" scatter "$1" sh job
}

test_the_cheapest_range_is_handed_over() {
	start pool-grow
	# The thinnest range keeps only a few blocks, and by chance none. Then the first step takes it.
	# shellcheck disable=SC2016 # for the inner shell
	exits 0 scattered movable 'pagetune pool set $FORCE --size 1G --pages 2 --max-pages 10
		echo $(($(cat '$POOL'/nr_hugepages) + 1)) >wanted
		pagetune pool set $FORCE --size 1G --pages $(cat wanted) --dry-run --json >plan
		pagetune frag --json >survey
		pagetune pool set $FORCE --size 1G --pages $(cat wanted)'
	says 'not the 2 wanted: --max-pages stopped'
	holds reads $POOL/nr_hugepages "$(cat wanted)"
	# What the workload's own page tables say that it has in the ranges that are not blocked.
	awk '$1 == "range" { pages[$2 ","] = $3 } $1 ~ /^"pfn"/ { pfn = $2 }
	     /"blocked": false/ { print pages[pfn] }' "$work/output" survey | sort -n >open
	least=$(head -n 1 open)
	holds [ "$(tail -n 1 open)" -gt $((least * 5 / 4)) ]
	# Ranges differ by whole blocks. Other tasks, and the command itself, add up to half of one.
	for pages in "$(cat moved)" "$(sed -n 's/.*"moved_pages": \([0-9]*\).*/\1/p' plan)"; do
		holds [ "$pages" -ge "$least" ]
		holds [ "$pages" -lt $((least + BLOCK_KIB / PAGE_KIB)) ]
	done
	exits 0 "$WORKLOAD" use-pool 1024
}

test_a_pin_is_named_and_nothing_moves() {
	start range-map
	# shellcheck disable=SC2016 # for the inner shell
	exits 1 scattered pins 'pagetune pool set $FORCE --size 1G --pages 1'
	says_in_any_layout '1 pinned page of process [0-9]+ \(workload\)'
	says_in_any_layout 'slab page'
	says_in_any_layout 'reserved page'
	says '^Pins: '
	holds reads moved 0
	holds reads $POOL/nr_hugepages 0
}

test_it_takes_what_the_survey_promised_and_gives_all_back() {
	start pool-grow
	free=$(vmstat nr_free_pages)
	exits 1 noisy pool set --size 1G --pages 9 --allow-large
	holds [ "$(cat $POOL/nr_hugepages)" -ge 2 ]
	says "0 -> $(cat $POOL/nr_hugepages)\$"
	exits 0 pagetune frag --svg map.svg
	says 'all huge pages'
	holds grep -q 'Ranges of 1' map.svg
	exits 0 noisy pool set --size 1G --pages 0
	holds [ "$(vmstat nr_free_pages)" -gt $((free - 65536)) ]
}

zeroed() {
	pagetune pool --node 0 --size "$1" --json | sed -n 's/.*"zeroed": \([0-9]*\).*/\1/p'
}

test_a_zeroed_page_is_zero_and_so_are_its_pieces() {
	start pool-zero
	noisy pool set --size 1G --pages 1
	exits 0 "$WORKLOAD" use-pool 1024
	exits 0 noisy pool zero
	same 1 "$(zeroed 1G)"
	exits 0 "$WORKLOAD" use-pool 1024
	same 0 "$(zeroed 1G)"
	exits 0 pagetune hugeclear --json
	same 0 "$(json_value cleared)"
	same 0 "$(json_value left_to_kernel)"

	exits 0 noisy pool zero
	echo 1 >$POOL/demote
	holds reads /proc/sys/vm/nr_hugepages 512
	holds [ "$(zeroed 2M)" -le 1 ]
	exits 0 "$WORKLOAD" use-pool 2
}

test_a_page_that_replaces_a_zeroed_one_is_dirty() {
	start pool-zero
	exits 0 scattered huge "pagetune pool zero ${FORCE-} && echo 1 >$POOL/nr_hugepages"
	reads $POOL/nr_hugepages 1 || skip "this kernel moves no huge page for a gigantic one"
	holds [ "$(zeroed 2M)" -lt "$(cat /proc/sys/vm/nr_hugepages)" ]
	exits 0 "$WORKLOAD" use-pool 2
}

# Slab grows with each command under KASAN. Once a test has reordered the free lists, every block
# that it took would pin another range, so it gets its blocks first.
if [ -n "${PAGETUNE_DISPOSABLE-}" ] && [ -z "${BLOCKS_PINNED-}" ] && is_large; then
	BLOCKS_PINNED=1 exec "$WORKLOAD" pin-blocks 128 sh "$0"
fi
run_tests pagetune
