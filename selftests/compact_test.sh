#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# frag and compact, on memory that has been fragmented.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

workload=$(realpath "$(dirname "$0")/workload")
pool=/sys/devices/system/node/node0/hugepages/hugepages-${BLOCK_KIB}kB/nr_hugepages
# A machine has few blocks where they are large.
wanted=$((BLOCK_KIB > 32768 ? 2 : 10))

fragment() {
	[ -n "${PAGETUNE_DISPOSABLE-}" ] || skip "fills the machine's memory"
	change /proc/sys/vm/compaction_proactiveness 0
	change /proc/sys/vm/watermark_boost_factor 0
	"$workload" physical 1 $((BLOCK_KIB > 32768 ? 2048 : 75 * PAGE_KIB)) sh -c 'touch ready; while [ -e ready ]; do sleep 1; done' &
	eventually test -e ready
}

free_blocks() {
	awk -v pages=$((BLOCK_KIB / PAGE_KIB)) '$2 == "0," {
		size = 1
		for (column = 5; column <= NF; column++) {
			blocks += $column * int(size / pages)
			size *= 2
		}
	} END { print blocks }' /proc/buddyinfo
}

test_frag_works_with_and_without_the_module() {
	exits 0 pagetune frag --svg map.svg --types
	says 'each cell is'
	says 'Unmovable'
	holds grep -q '</svg>' map.svg
	rmmod pagetune
	exits 0 pagetune frag
	says 'no map'
}

test_compact_gains_what_buddyinfo_shows() {
	need compact
	fragment
	change "$pool" 0
	# Blocks that only cached pages keep busy cost nothing, which leaves no plan to compare with.
	exits 0 pagetune drain
	before=$(free_blocks)
	exits 0 noisy compact --node 0 --blocks $wanted --dry-run --json
	least=$(json_value pages_to_move)
	exits 0 noisy compact --node 0 --size $((wanted * BLOCK_KIB))K --json
	holds [ "$(json_value gained_blocks)" -ge $wanted ]
	holds [ "$(json_value moved_pages)" -le $((least * 2)) ]
	holds [ "$(free_blocks)" -ge $((before + wanted * 4 / 5)) ]

	exits 1 noisy compact --node 0 --blocks $wanted --max-pages 1
	says 'fell short: --max-pages'
	exits 0 noisy compact --node 0 --blocks $((wanted / 4 + 1)) --reserve
	same $((wanted / 4 + 1)) "$(cat "$pool")"
	exits 1 noisy compact --blocks 100000 --timeout 1s
	rm ready
	wait
}

# How long the stalls took is up to the machine, so the verdict is held to the figures beside it.
due_verdict() {
	awk -v total="$(json_value total_ns compaction)" -v longest="$(json_value longest_ns compaction)" \
		-v seconds="$(json_value seconds)" \
		'BEGIN { print (longest >= 3e7 || total >= seconds * 1e7) ? "ruled-in" : "ruled-out" }'
}

compaction_verdict() {
	sed -n 's/^ *"id": "\(.*\)",$/\1/p' output | tail -n 1
}

test_stat_rules_compaction_in_or_out() {
	fragment
	change "$pool" 0
	exits 0 noisy stat --json -- true
	same 0 "$(json_value stalls compaction)"
	same ruled-out "$(compaction_verdict)"
	before=$(vmstat compact_stall)
	# After failures, the kernel puts off all but one attempt in 64, and kcompactd may get that one.
	cat >insist <<-'END'
		scanned_directly() {
			awk '/^compact_migrate_scanned / { sum += $2 }
				/^compact_daemon_migrate_scanned / { sum -= $2 } END { print sum }' /proc/vmstat
		}
		first=$(scanned_directly)
		for round in $(seq 50); do
			for try in $(seq 16); do echo 1000 >"$1"; done
			[ "$(scanned_directly)" -le "$first" ] || break
		done
		echo 0 >"$1"
	END
	exits 0 noisy stat --json -- sh insist "$pool"
	same $(($(vmstat compact_stall) - before)) "$(json_value stalls compaction)"
	same '"sh"' "$(json_value name compaction)"
	holds [ "$(json_value total_ns compaction)" -gt 0 ]
	same "$(due_verdict)" "$(compaction_verdict)"
	rm ready
	wait
}

run_tests pagetune
