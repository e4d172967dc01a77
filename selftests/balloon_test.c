// SPDX-License-Identifier: GPL-2.0-only
/* The real fault that recalc mends. Needs a one-node 2G guest and its QEMU monitor. */
#include "lib/fixture.h"

#define MONITOR "/dev/qemu-monitor"

static long total_mib(void)
{
	return read_field("/proc/meminfo", "MemTotal:") / 1024;
}

CASE(recalc_mends_limits_left_by_a_balloon)
{
	long full = total_mib();

	SKIP_UNLESS(exists(MONITOR) && PAGES(home.managed) > 1500 * MIB,
		    "needs a 2G zone and a balloon");
	/* 63 pages of 4 KiB, and 15 afterwards. Larger pages come in fewer. */
	ASSERT_EQ(256 * 1024 / getpagesize() - 1, home.batch);
	/* The first recalc goes the way of kernels without kprobes. */
	reload_module("hide_symbols=setup_per_zone_wmarks");
	undo_with(MONITOR, "balloon 2048");
	ASSERT_EQ(0, write_text(MONITOR, "balloon 380"));
	ASSERT_TRUE(eventually(300, total_mib() <= full - (2048 - 380)));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RECALC)));
	ASSERT_EQ(0, write_text(MONITOR, "balloon 2048"));
	ASSERT_TRUE(eventually(300, total_mib() >= full));
	EXPECT_EQ(home.batch / 4 ?: 1, reread(home).batch);
	if (!system("command -v pagetune >/dev/null"))
		EXPECT_EQ(0, system("pagetune doctor | grep -q '^warning: stale-limits'"));

	reload_module("");
	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .cpus = "0", .batch = 10, .high = 100)));
	ASSERT_EQ(0, write_text(SYSFS "recalc", "1"));
	EXPECT_EQ(home.batch, reread(home).batch);
	EXPECT_TRUE(has_limits(home_pageset(0), 10, 100));
	EXPECT_EQ(0, get_number(zone_record(nl, home.node, home.zone), PAGETUNE_A_ZONE_OVERWRITES));
}

TEST_HARNESS_MAIN
