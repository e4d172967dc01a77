#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Hides known amounts of memory, and has pagetune who find them.
# PAGETUNE_HOARD names the module built from hoard/.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

programs=$(realpath "$(dirname "$0")")
CGROUP=/sys/fs/cgroup/pagetune-test.slice
TAKE=/sys/module/hoard/parameters/take

total_kib() {
	awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo
}

start() {
	[ -n "${PAGETUNE_DISPOSABLE-}" ] || skip "needs a machine that does nothing else"
	[ "$PAGE_KIB" = 4 ] || skip "needs pages of 4 KiB"
	[ "$(total_kib)" -lt 1350000 ] || skip "needs a smaller machine"
}

load_hoard() {
	[ -n "${PAGETUNE_HOARD-}" ] || skip "PAGETUNE_HOARD is not set"
	insmod "$PAGETUNE_HOARD" "$@"
	echo '[ ! -e /sys/module/hoard ] || rmmod hoard' >>undo
}

# Usage: hold KIND MIB NAME   It runs in a cgroup of its own.
hold() {
	if [ ! -e $CGROUP ]; then
		echo +memory >/sys/fs/cgroup/cgroup.subtree_control
		mkdir $CGROUP
		echo "until rmdir $CGROUP 2>/dev/null; do sleep 0.1; done" >>undo
	fi
	rm -f ready
	(echo 0 >$CGROUP/cgroup.procs && exec "$programs/hold" "$@") >ready &
	echo "kill -9 $!" >>undo
	eventually test -s ready
}

# Usage: kib_of LIST PATTERN   Adds up the entries of a JSON list that match, each as one line.
kib_of() {
	awk -v list="\"$1\":" -v pattern="$2" '
		$1 == list { inside = 1; depth = index($0, "\"") }
		inside && index($0, "]") == depth { inside = 0 }
		inside { $1 = $1; entry = entry " " $0 }
		inside && $1 == "\"bytes\":" { bytes = $2 + 0 }
		inside && $1 ~ /^}/ { if (entry ~ pattern) sum += bytes; entry = "" }
		END { printf "%d\n", sum / 1024 }' "$work/output"
}

# Usage: has MIB PERCENT PATTERN [LIST]
has() {
	kib=$(kib_of "${4:-holders}" "$3")
	error=$((kib - $1 * 1024))
	[ $((${error#-} * 100)) -le $(($1 * 1024 * $2)) ] ||
		fail "$3 has $kib KiB, not $1 MiB within $2 %: $(tr -d ' \n' <"$work/output" | cut -c -1500)"
}

adds_up() {
	total=$(total_kib)
	same "$total" "$(kib_of holders .)"
	same $((total * 1024)) "$(json_value total_bytes)"
}

test_without_the_module_or_root() {
	start
	rmmod pagetune
	for _ in 1 2 3; do hold anon 20 worker; done
	mkdir 'my files'
	mount -t tmpfs files 'my files'
	echo "umount '$PWD/my files'" >>undo
	fallocate -l 40M 'my files/file'
	change /proc/sys/vm/nr_hugepages 16
	exits 0 pagetune who --json
	adds_up
	has 60 3 '"processes", "name": "worker".*"count": 3.*"cgroup": "/pagetune-test.slice"'
	has 40 1 '"shared", "name": "tmpfs on .*/my files"'
	has 32 0 '"huge-pages", "name": "unused"'
	has 60 5 pagetune-test.slice cgroups
	holds [ "$(kib_of holders '"slab", "name": "dentry"')" -gt 0 ]
	exits 0 su nobody -c 'pagetune who'
	says '60(\..)? MiB .* processes +worker \(3 processes\) in pagetune-test.slice'
	says '^As root it would also name'
	exits 4 pagetune who --search
}

test_doctor_diff_and_metrics_see_a_hoard() {
	start
	load_hoard
	pagetune snapshot before.json
	echo 'pages 280' >$TAKE
	exits 3 pagetune doctor
	says '^warning: unaccounted-memory'
	exits 0 pagetune diff before.json
	holds sh -c "sed -n 2p output | grep -Eq '^unaccounted .* \+2[78]. MiB'"
	exits 0 pagetune metrics
	says '^pagetune_memory_bytes\{kind="unaccounted"\} (29|3[0-9])[0-9]{7}$'
	echo 'pages 0' >$TAKE
	echo 'slab 280' >$TAKE
	exits 3 pagetune doctor
	says 'The slab cache hoard_objects holds'
	lacks '^warning: unaccounted'
}

test_the_census_names_what_has_a_mark() {
	need census
	start
	load_hoard
	for way in vmalloc slab; do echo "$way 16" >$TAKE; done
	hold pipes 24 logger
	exits 0 pagetune who --json
	adds_up
	has 16 0 '"vmalloc", "name": "take_vmalloc".*"module": "hoard"'
	has 24 3 '"charged pages".*"cgroup": "/pagetune-test.slice"'
	slabs=$(awk '$1 == "hoard_objects" { print $6 * $15 * 4 }' /proc/slabinfo)
	same "$slabs" "$(kib_of holders '"slab", "name": "hoard_objects"')"
	if grep -qw page_pool_create /proc/kallsyms; then
		echo 'page-pool 16' >$TAKE
		exits 0 pagetune who --json
		has 16 2 '"network", "name": "page pool of hoard.0"'
	fi
}

test_the_census_says_who_pins_blocks() {
	need census
	start
	load_hoard
	echo 'slab 128' >$TAKE
	exits 0 pagetune frag --svg map.svg
	says '^ *[5-9][0-9] +[3-9][0-9] +[0-9]+  slab hoard_objects$'
	says_in_any_layout 'Without .*slab hoard_objects.* of them could be emptied'
	holds grep -q 'above all slab hoard_objects' map.svg
	exits 0 pagetune pool
	says_in_any_layout 'Without .*slab hoard_objects'
}

test_the_census_sees_the_balloon() {
	need census
	start
	[ -e /dev/qemu-monitor ] || skip "needs a balloon"
	size=$(echo /sys/devices/system/memory/memory[0-9]* | wc -w)
	size=$((size * 128))
	before=$(vmstat balloon_inflate)
	echo "until grep -q '^MemTotal: *$(total_kib) ' /proc/meminfo; do sleep 0.1; done" >>undo
	echo "echo balloon $size >/dev/qemu-monitor" >>undo
	echo balloon $((size - 100)) >/dev/qemu-monitor
	eventually has_inflated_to $((before + 100 * 256))
	exits 0 pagetune who --json
	adds_up
	same 25600 "$(json_value balloon)"
	exits 0 pagetune who
	says_in_any_layout 'balloon has taken another (99..|100) MiB out of MemTotal'
}

has_inflated_to() {
	[ "$(vmstat balloon_inflate)" -ge "$1" ]
}

# The hoard is there before pagetune is loaded, which may reuse the hoard's init text.
test_the_search_blames_a_hoard_on_its_module() {
	need search
	start
	rmmod pagetune
	load_hoard early_mib=8
	# Earlier tests leave tables of pointers in free pages, and the hoard never writes to its own.
	for mib in 500 0; do echo "zeroed $mib" >$TAKE; done
	for way in pages high-order compound split bulk kmalloc dma lru-list own-list hashed nodes \
		adapter; do
		echo "$way 8" >$TAKE
	done
	echo 'lost 16' >$TAKE
	hold pipes 16 logger
	ifconfig lo up
	hold sockets 16 proxy
	load_module
	exits 0 pagetune who --search --json
	adds_up
	# For a device that is not coherent, DMA buffers are remapped.
	has 104 2 '"driver", "name": "hoard"|"vmalloc", "name": "dma_common'
	has 16 3 '"pipes".*"cgroup": "/pagetune-test.slice"'
	has 16 25 '"network"'
	holds [ "$(kib_of holders '"probably leaked"')" -ge $((14 * 1024)) ]
}

test_the_search_stops_at_a_signal() {
	need search
	start
	# With little to search for, it could end before the signal is sent.
	load_hoard
	echo 'lost 400' >$TAKE
	pagetune who --search >searched 2>&1 &
	searcher=$!
	eventually is_counting
	kill -TERM $searcher
	wait $searcher && fail "it went on to its end"
	holds grep -q 'a signal stopped it' searched
	exits 0 pagetune who --json
	says '"census_pages"'
}

# It catches SIGTERM from just before its first step. So may the shell that becomes it.
is_counting() {
	grep -qx pagetune "/proc/$searcher/comm" || return 1
	grep -Eq '^SigCgt:.*[4-7c-f]...$' "/proc/$searcher/status"
}

test_the_trace_names_function_module_and_process() {
	need trace
	start
	load_hoard
	printf '#!/bin/sh\necho "lost 300" >%s\necho "bulk 200" >%s\n' $TAKE $TAKE >leaker
	chmod +x leaker
	exits 0 noisy who --trace --json -- ./leaker
	adds_up
	# Four and a half times the standard error.
	has 300 37 '"take_page", "module": "hoard", "process": "leaker"' allocators
	has 200 45 '"take_bulk", "module": "hoard", "process": "leaker"' allocators
	has 500 29 '"driver", "name": "hoard".*"estimated": true'
	lacks '"churn"'
}

test_the_trace_can_be_kept_and_forgets_what_is_freed() {
	need trace
	start
	load_hoard
	printf 'version = 1\nattach = ["trace"]\n' >trace.toml
	noisy profile apply trace.toml >/dev/null
	echo 'split 200' >$TAKE
	exits 0 pagetune who --json
	has 200 45 '"take_second_half", "module": "hoard"' allocators
	echo 'split 0' >$TAKE
	exits 0 pagetune who --json
	lacks take_second_half
}

# It cannot be undone, so it comes last.
test_the_census_is_off_under_lockdown() {
	need census
	start
	mkdir security
	mount -t securityfs security security 2>/dev/null || skip "needs securityfs"
	echo "umount $PWD/security" >>undo
	[ -e security/lockdown ] || skip "needs the lockdown module"
	[ -n "${PAGETUNE_LAST_PROGRAM-}" ] || skip "no later test could load a module"
	echo confidentiality >security/lockdown
	exits 4 pagetune who --search
	says 'locked down'
	exits 0 pagetune who --json
	lacks census_pages
	if grep -qw trace "$SYSFS/features"; then
		exits 4 pagetune hooks attach trace --force
		says 'locked down'
	fi
}

run_tests pagetune
