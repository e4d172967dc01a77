# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Bash completion for pagetune. Commands and flags come from its own help.

_pagetune_values() {
	case $1 in
	--node) awk '{ print $2 + 0 } END { print "all" }' /proc/buddyinfo ;;
	--zone) awk '{ print $4 }' /proc/buddyinfo ;;
	--cpus) echo all isolated housekeeping local "$(</sys/devices/system/cpu/online)" ;;
	--sort) echo cached fill cpu change ;;
	--page-size) echo 4K 16K 64K ;;
	--user) compgen -u ;;
	bypass | guard | numa-stat | pack | shield) echo on off ;;
	hooks) echo attach detach ;;
	attach | detach) echo stat hugeclear noise shield trace pack ;;
	--since | --until) echo today yesterday now ;;
	hugeclear) echo off auto extent nontemporal calibrate ;;
	pool) echo set zero ;;
	zero) echo off ;;
	--size) echo 2M 1G ;;
	profile) echo apply check revert export ;;
	esac
}

_pagetune() {
	local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words list=
	COMPREPLY=()
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	[[ $command != -* ]] || command=show

	if [[ $current == -* ]]; then
		words=$("$program" "$command" --help 2>/dev/null | grep -oE '^ +(-h,)?--[a-z-]+' |
			sed 's/-h,//')
	elif ((COMP_CWORD == 1)); then
		words=$("$program" --help | awk '/^  [a-z]/ { print $1 }')
	else
		words=$(_pagetune_values "$previous")
		[[ $current != *,* ]] || list=${current%,*},
	fi
	mapfile -t COMPREPLY < <(compgen -P "$list" -W "$words" -- "${current#"$list"}" | sort -u)
}

# With nothing to offer, it falls back to file names.
complete -o default -F _pagetune pagetune
