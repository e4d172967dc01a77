# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# For shell tests. Each function named test_* is one test. It runs in a subshell
# with a fresh module, and fails at its first failing command.

export SYSFS=/sys/kernel/mm/pagetune
PAGE_KIB=$(awk '$1 == "KernelPageSize:" { print $2; exit }' /proc/self/smaps)
# A pageblock is what one page table maps.
export BLOCK_KIB=$((PAGE_KIB * PAGE_KIB * 128))

load_module() {
	if [ -n "${PAGETUNE_MODULE-}" ]; then
		insmod "$PAGETUNE_MODULE"
	else
		modprobe pagetune
	fi
}

skip() {
	echo "$*" >"$work/skip"
	exit 4
}

fail() {
	echo "$*"
	exit 1
}

need() {
	case " $(cat "$SYSFS/features") " in
	*" $1 "*) ;;
	*) skip "$1 is off" ;;
	esac
}

has_isolated_cpus() {
	[ -n "$(cat "$SYSFS/isolated_cpus")" ]
}

force_if_isolated() {
	! has_isolated_cpus || export FORCE=--force
}

# For tests that declare a CPU isolated, or that expect a machine with nothing to warn of.
need_no_isolated_cpu() {
	! has_isolated_cpus || skip "a CPU is isolated"
}

# Usage: noisy COMMAND ARGUMENT...   Runs pagetune, with --force only where a CPU is isolated.
noisy() {
	local command=$1
	shift
	pagetune "$command" ${FORCE:+--force} "$@"
}

# Usage: exits STATUS COMMAND...   The output is left for says() and lacks().
exits() {
	local expected=$1 status=0
	shift
	"$@" >"$work/output" 2>&1 || status=$?
	[ "$status" = "$expected" ] ||
		fail "$* exited with $status, not $expected: $(cat "$work/output")"
}

says() {
	grep -Eq -- "$1" "$work/output" || fail "no '$1' in: $(cat "$work/output")"
}

# For prose, which is wrapped.
says_in_any_layout() {
	tr -s '\n ' ' ' <"$work/output" | grep -Eq -- "$1" || fail "no '$1' in: $(cat "$work/output")"
}

lacks() {
	! grep -Eq -- "$1" "$work/output" || fail "'$1' in: $(cat "$work/output")"
}

# Usage: json_value KEY [SECTION]   Its first value in the JSON that was printed last.
json_value() {
	sed -n "${2:+/^  \"$2\": /,\$}s/^ *\"$1\": \([^,]*\),\{0,1\}\$/\1/p" "$work/output" | head -n 1
}

same() {
	[ "$1" = "$2" ] || fail "expected '$1', got '$2'"
}

# Usage: holds COMMAND...   Says what was false, with its values.
holds() {
	"$@" || fail "false: $*"
}

# Usage: eventually COMMAND...   It gives up only to end a test that has failed.
eventually() {
	local deadline=$(($(date +%s) + 120))
	until "$@"; do
		[ "$(date +%s)" -lt "$deadline" ] || fail "still false: $*"
		sleep 0.1
	done
}

# Usage: in_state PID STATE   The state is a letter of /proc/PID/stat.
in_state() {
	[ "$(cut -d ' ' -f 3 "/proc/$1/stat")" = "$2" ]
}

is_gone() {
	! kill -0 "$1" 2>/dev/null
}

# Usage: reads FILE VALUE
reads() {
	[ "$(cat "$1")" = "$2" ]
}

vmstat() {
	awk -v name="$1" '$1 == name { print $2 }' /proc/vmstat
}

# Usage: pages_cached_in ZONEINFO
pages_cached_in() {
	awk '$1 == "count:" { sum += $2 } END { print sum }' "$1"
}

# Usage: pagesets_with BATCH   Counts them in the kernel's own report.
pagesets_with() {
	grep -c "batch: *$1\$" /proc/zoneinfo || true
}

some_have_batch() {
	[ "$(pagesets_with "$1")" -gt 0 ]
}

none_has_batch() {
	! some_have_batch "$1"
}

# Usage: change FILE VALUE   Undone after the test.
change() {
	echo "echo '$(sed 's/.*\[\(.*\)\].*/\1/' "$1")' >'$1'" >>"$work/undo"
	echo "$2" >"$1"
}

obstacle() {
	if [ "$(id -u)" != 0 ]; then
		echo "needs root"
	elif ! command -v "$1" >/dev/null; then
		echo "needs $1"
	elif [ -e "$SYSFS" ]; then
		echo "unload the module first"
	fi
}

# Usage: run_tests PROGRAM   The tests skip without that program.
run_tests() {
	local names number=0 failed=0 status reason
	names=$(sed -n 's/^test_\([a-z0-9_]*\)() {$/\1/p' "$0")
	reason=$(obstacle "$1")
	echo "TAP version 13"
	echo "1..$(echo "$names" | wc -l)"
	for name in $names; do
		number=$((number + 1))
		work=$(mktemp -d)
		touch "$work/undo"
		(
			set -e
			[ -z "$reason" ] || skip "$reason"
			load_module
			force_if_isolated
			cd "$work"
			"test_$name"
		) >"$work/log" 2>&1
		status=$?
		[ -n "$reason" ] || [ ! -e "$SYSFS" ] || rmmod pagetune || status=1
		tac "$work/undo" | sh
		sed 's/^/# /' "$work/log"
		if [ "$status" = 0 ]; then
			echo "ok $number $name"
		elif [ -e "$work/skip" ]; then
			echo "ok $number $name # SKIP $(cat "$work/skip")"
		else
			echo "not ok $number $name"
			failed=1
		fi
		rm -rf "$work"
	done
	return "$failed"
}
