// SPDX-License-Identifier: GPL-2.0-only
/* Overrides: setting them, keeping them, and giving the kernel's limits back. */
#include "lib/fixture.h"

CASE(dump_agrees_with_zoneinfo)
{
	int index = 0;

	ASSERT_DONE(call(nl, setting(.batch = 9, .high = 90)));
	ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_PAGESET_GET)));
	for_each_pageset(each) {
		struct attrs record;

		do {
			ASSERT_LT(index, nl->nr_replies);
			record = find(nl->replies[index++], PAGETUNE_A_PAGESET);
		} while (find(record, PAGETUNE_A_PAGESET_OFFLINE).data);
		EXPECT_EQ(each->node, get_number(record, PAGETUNE_A_PAGESET_NODE));
		EXPECT_STREQ(each->zone, get_text(record, PAGETUNE_A_PAGESET_ZONE));
		EXPECT_EQ(each->cpu, get_number(record, PAGETUNE_A_PAGESET_CPU));
		EXPECT_EQ(each->batch, get_number(record, PAGETUNE_A_PAGESET_BATCH));
		if (each->batch == 9)
			EXPECT_EQ(each->high, get_number(record, PAGETUNE_A_PAGESET_HIGH));
	}
	EXPECT_EQ(home.managed, get_number(zone_record(nl, home.node, home.zone),
					   PAGETUNE_A_ZONE_MANAGED_PAGES));
}

CASE(set_and_reset_touch_only_the_selection)
{
	const char *before = describe_limits(nl);
	int changed = 0;

	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .cpus = format("%d", home.cpu),
				     .batch = 17, .high = 170)));
	EXPECT_TRUE(has_limits(home, 17, 170));
	for_each_pageset(each)
		changed += each->batch == 17;
	EXPECT_EQ(1, changed);
	ASSERT_DONE(call(nl, setting()));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(local_selects_each_zones_own_cpus)
{
	ASSERT_DONE(call(nl, setting(.local = true, .batch = 17, .high = 170)));
	for_each_pageset(each) {
		bool local = exists(format("/sys/devices/system/node/node%d/cpu%d",
					   each->node, each->cpu));

		if (each->managed > 20000 && exists("/sys/devices/system/node"))
			EXPECT_EQ(local, each->batch == 17);
	}
}

CASE(sysfs_sets_and_resets)
{
	const char *before = describe_limits(nl);

	EXPECT_STREQ("auto", read_text(zone_file(home, "batch")));
	ASSERT_EQ(0, write_text(zone_file(home, "batch"), "20"));
	ASSERT_EQ(0, write_text(zone_file(home, "high"), "200"));
	EXPECT_TRUE(has_limits(home, 20, 200));
	EXPECT_STREQ("200", read_text(zone_file(home, "high")));
	if (home.cpu) {
		ASSERT_DONE(call(nl, setting(ZONE_OF(home), .cpus = "0", .high = 300)));
		EXPECT_STREQ("mixed", read_text(zone_file(home, "high")));
		EXPECT_STREQ("20", read_text(zone_file(home, "batch")));
	}
	ASSERT_EQ(0, write_text(zone_file(home, "batch"), "auto"));
	ASSERT_EQ(0, write_text(zone_file(home, "high"), "auto"));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(the_value_not_given_bends)
{
	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .high = 12)));
	EXPECT_TRUE(has_limits(home, 3, 12));
	ASSERT_DONE(call(nl, setting()));
	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .batch = 256)));
	EXPECT_EQ(256, reread(home).batch);
	EXPECT_LE(1024, reread(home).high);
}

CASE(small_zones_are_skipped_and_named)
{
	uint32_t high = home.managed / 8;
	int small = 0;

	ASSERT_DONE(call(nl, setting(.cpus = "0", .high = high)));
	for_each_pageset(each) {
		if (each->cpu)
			continue;
		EXPECT_EQ(each->managed / 8 >= high, each->high == high);
		if (each->high != high)
			EXPECT_STREQ(each->zone,
				     get_text(find_nth(nl->replies[0], PAGETUNE_A_SKIPPED, small++),
					      PAGETUNE_A_SKIP_ZONE));
	}
	EXPECT_EQ(NULL, find_nth(nl->replies[0], PAGETUNE_A_SKIPPED, small).data);
}

CASE(limits_hold_under_load)
{
	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .batch = 10, .high = 100)));
	for (int round = 0; round < 4; round++) {
		fill_lists(home.cpu, PAGES(2048));
		EXPECT_TRUE(has_limits(home, 10, 100));
		/* A free of a high order can overshoot by its size. */
		EXPECT_GE(100 + 8, reread(home).count);
	}
}

CASE(lowering_high_releases_the_excess)
{
	NEED("remote-drain");
	ASSERT_DONE(let_home_hold(10, 3000));
	fill_lists(home.cpu, PAGES(2048));
	ASSERT_LT(1000, reread(home).count);
	ASSERT_DONE(call(nl, setting(ZONE_OF(home), .batch = 10, .high = 100)));
	EXPECT_GE(100, reread(home).count);
}

CASE(a_dry_run_changes_nothing)
{
	const char *before = describe_limits(nl);
	struct message *preview;
	int foreseen = 0;

	ASSERT_DONE(call(nl, put_flag(setting(.batch = 9, .high = 90), PAGETUNE_A_DRY_RUN)));
	ASSERT_DONE(call(nl, put_flag(bypassing("all"), PAGETUNE_A_DRY_RUN)));
	preview = setting(ZONE_OF(home), .cpus = "0", .batch = 9, .high = 90);
	preview->genl.cmd = PAGETUNE_CMD_SETTINGS_PREVIEW;
	ASSERT_DONE(dump(nl, preview));
	for (int i = 0; i < nl->nr_replies; i++)
		foreseen += get_number(find(nl->replies[i], PAGETUNE_A_PAGESET),
				       PAGETUNE_A_PAGESET_BATCH) == 9;
	EXPECT_EQ(1, foreseen);
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(overrides_outlive_the_kernels_knobs)
{
	const char *knobs[][2] = {
		{ VM "watermark_scale_factor", "50" },
		{ VM "min_free_kbytes", "30000" },
		{ fraction_knob(), "100" },
		{ THP "enabled", "never" },
		{ THP "enabled", "always" },
	};
	struct pageset first = home_pageset(0);

	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	if (home.cpu)
		ASSERT_DONE(call(nl, bypassing("0")));
	/* The THP knob moves this one. */
	change_file(VM "min_free_kbytes", "20000");
	for (int i = 0; i < COUNT_OF(knobs); i++) {
		if (!exists(knobs[i][0]))
			continue;
		change_file(knobs[i][0], knobs[i][1]);
		EXPECT_TRUE(eventually(2, has_limits(home, 10, 100) &&
				       (!home.cpu || has_limits(first, 1, 0))))
			TH_LOG("after a write to %s", knobs[i][0]);
	}
	EXPECT_LE(1, get_number(zone_record(nl, home.node, home.zone), PAGETUNE_A_ZONE_OVERWRITES));
}

CASE(recalc_keeps_overrides)
{
	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RECALC)));
	EXPECT_TRUE(has_limits(home, 10, 100));
	ASSERT_EQ(0, write_text(SYSFS "recalc", "1"));
	EXPECT_TRUE(has_limits(home, 10, 100));
}

CASE(a_timed_override_reverts_without_its_caller)
{
	struct client *caller = connect_client();

	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	ASSERT_EQ(0, call(caller, put_u32(setting(.batch = 20, .high = 200),
					  PAGETUNE_A_DURATION_MS, 3000)));
	close_client(caller);
	EXPECT_TRUE(has_limits(home, 20, 200));
	EXPECT_TRUE(eventually(5, has_limits(home, 10, 100)));
}

CASE(batch_and_high_keep_their_own_deadlines)
{
	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	ASSERT_DONE(call(nl, put_u32(setting(.batch = 20), PAGETUNE_A_DURATION_MS, 1000)));
	ASSERT_DONE(call(nl, put_u32(setting(.high = 200), PAGETUNE_A_DURATION_MS, 3600000)));
	EXPECT_TRUE(eventually(5, has_limits(home, 10, 200)));
	ASSERT_DONE(call(nl, put_u32(setting(.batch = 20), PAGETUNE_A_DURATION_MS, 1)));
	EXPECT_TRUE(eventually(5, has_limits(home, 10, 200)));
	EXPECT_LT(3000000, get_number(pageset_record(nl, home.node, home.zone, home.cpu),
				      PAGETUNE_A_PAGESET_EXPIRES_MS));
}

static int hold_temporary_settings(long unused)
{
	struct client *client = connect_client();

	if (!call(client, temporarily(setting(.batch = 20, .high = 200))))
		pause();
	return 1;
}

CASE(temporary_settings_end_with_their_socket)
{
	pid_t holder;

	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	holder = spawn(hold_temporary_settings, 0);
	ASSERT_TRUE(eventually(20, has_limits(home, 20, 200)));
	EXPECT_EQ(-EBUSY, call(nl, setting(.batch = 5)));
	EXPECT_EQ(-EBUSY, write_text(SYSFS "bypass_cpus", "0"));
	stop(holder);
	EXPECT_TRUE(eventually(2, has_limits(home, 10, 100)));
	EXPECT_EQ(0, call(nl, setting(.batch = 5)));
}

CASE(unloading_gives_the_kernels_present_limits)
{
	const char *expected;
	long high;

	change_file(fraction_knob(), "100");
	expected = describe_limits(nl);
	high = get_number(zone_record(nl, home.node, home.zone), PAGETUNE_A_ZONE_KERNEL_HIGH);
	home = reread(home);
	change_file(fraction_knob(), "200");
	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	ASSERT_DONE(call(nl, bypassing("0")));
	change_file(fraction_knob(), "100");
	ASSERT_TRUE(eventually(2, has_limits(home_pageset(0), 1, 0)));

	ASSERT_EQ(0, unload_module());
	EXPECT_TRUE(has_limits(home, home.batch, high));
	reload_module("");
	EXPECT_TRUE(limits_are(nl, expected));
}

CASE(unloading_after_a_recalc_gives_the_limits_back)
{
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RECALC)));
	home = reread(home);
	ASSERT_DONE(call(nl, bypassing("all")));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RECALC)));
	ASSERT_DONE(call(nl, bypassing("")));
	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(home.batch, reread(home).batch);
	EXPECT_LE(4 * home.batch, reread(home).high);
	/* With nothing to restore, the module checks only if it can try the lock. */
	EXPECT_EQ(can_try_hotplug_lock(),
		  !system("dmesg | grep 'pagetune: ' | tail -n 1 | grep -q 'limits are back'"));
}

CASE(unloading_lets_high_tune_itself_again)
{
	const char *before = describe_limits(nl);

	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	ASSERT_EQ(0, unload_module());
	EXPECT_EQ(home.batch, reread(home).batch);
	EXPECT_LE(4 * home.batch, reread(home).high);
	reload_module("");
	EXPECT_TRUE(limits_are(nl, before));
}

TEST_HARNESS_MAIN
