#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: pressure.sh kills|failures   The guest's half of pressure.py.
set -eu

# Usage: hog CASE
hog() {
	"$WORKLOAD" hog >/tmp/hog || true
	read -r got listed </tmp/hog
	echo "$1: $got MiB, $listed KiB listed"
}

fill() {
	"$WORKLOAD" fill 70
}

quietly() {
	pagetune "$@" >/dev/null
}

one_round() {
	fill && hog stock
	[ "$got" -ge "$least" ] || least=$got
	fill && quietly drain && hog drained
	[ "$got" -le "$most" ] || most=$got
	quietly guard on && fill && hog guard
	quietly guard off
	quietly set --batch 127 --high 48M && fill && hog override
	quietly reset
}

survivals() {
	survived=0
	for _ in $(seq 20); do
		fill
		! "$WORKLOAD" hog "$1" >/dev/null || survived=$((survived + 1))
	done
	echo "$survived of 20"
}

kills() {
	least=1000 most=0
	one_round && one_round && one_round
	request=$((most - (most - least) / 3))
	echo "$request MiB, stock: $(survivals $request)"
	quietly guard on
	echo "$request MiB, guard: $(survivals $request)"
	quietly guard off
	# Afresh each time: with too little left to do, compact ends before it can be stopped.
	for _ in 1 2 3; do
		"$WORKLOAD" physical 1 80 sh "$0" stopped_compact
	done
}

free_mib() {
	while read -r key kib _; do
		[ "$key" != MemFree: ] || echo $((kib / 1024))
	done </proc/meminfo
}

stopped_compact() {
	fill && hog "fragmented"
	fill
	start=$(free_mib)
	pagetune compact --blocks 1000 >/dev/null &
	# Free memory falls as it takes blocks.
	until [ "$(free_mib)" -lt $((start - 30)) ]; do kill -0 $!; done
	kill -STOP $!
	pagetune show | grep -q 'compaction holds'
	hog "fragmented, stopped compact"
	kill -9 $!
	wait $! 2>/dev/null || true
}

# Usage: greedy CASE PARAMETER...
greedy() {
	name=$1
	shift
	for state in off on off on off on; do
		quietly guard "$state"
		fill
		taskset -c 0 insmod /greedy.ko "$@"
		echo "$name, guard $state: $(($(cat /sys/module/greedy/parameters/got_kib) / 1024)) MiB"
		rmmod greedy
	done
}

failures() {
	greedy "atomic" atomic=1
	greedy "atomic, paced" atomic=1 pause_ms=4
	greedy "node-bound"
	greedy "order 4" order=4
}

if [ "$1" != stopped_compact ]; then
	# Where high does not tune itself, the kernel's own lists are too short to matter.
	pagetune show | grep -q HIGH_MAX || echo 8 >/proc/sys/vm/percpu_pagelist_high_fraction
	"$WORKLOAD" hog >/dev/null || true
fi
case $1 in
kills) kills ;;
failures) failures ;;
stopped_compact) stopped_compact ;;
esac
