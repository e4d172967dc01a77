# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
export HOME=/root LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive

# Usage: play [OPTION...] PLAYBOOK
play() {
	ansible-playbook "$@" </dev/null >play.log 2>&1 || { cat play.log && false; }
	grep 'changed=' play.log
}

nothing_is_left() {
	find /etc /usr /var /run /boot -iname '*pagetune*' ! -path '/var/cache/apt/*' \
		! -path '/var/cache/zypp*' ! -path '/run/systemd/*' ! -path '/var/lib/systemd/timers/*' >left
	cat left
	test ! -s left
}

# Usage: run_phase NAME FUNCTION...
run_phase() {
	phase=$1
	shift
	echo "# selftests: pagetune: $phase"
	for name; do
		(
			set -e
			"$name"
		) >log 2>&1
		# shellcheck disable=SC2181 # in a condition, set -e would not apply
		[ $? = 0 ] && result=ok || result="not ok"
		sed 's/^/# # /' log
		echo "$result 1 $name"
	done
	echo "ok 1 selftests: pagetune: $phase"
}
