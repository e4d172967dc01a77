// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading, at bad moments and with parts missing. */
#include <glob.h>

#include "lib/fixture.h"

CASE(the_features_are_those_expected)
{
	const char *expected = getenv("PAGETUNE_FEATURES");

	ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_FEATURE_GET)));
	ASSERT_LT(0, nl->nr_replies);
	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs feature = nl->replies[i];
		const char *name = get_text(feature, PAGETUNE_A_FEATURE_NAME);
		bool on = has_feature(name);

		/* That one also depends on the hypervisor; stat_test needs it. */
		if (expected && strcmp(name, "lock-stat"))
			EXPECT_EQ(!!strstr(format(" %s ", expected), format(" %s ", name)), on)
				TH_LOG("%s", name);

		EXPECT_EQ(on, !!find(feature, PAGETUNE_A_FEATURE_AVAILABLE).data);
		EXPECT_EQ(on, !*get_text(feature, PAGETUNE_A_FEATURE_REASON));
	}
}

/* A checksum of every line of /proc/zoneinfo that states a limit. */
static char *kernels_limits(bool high_tunes_itself)
{
	const char *keys = high_tunes_itself ? "batch:|high_m..:" : "batch:|high:";

	if (system(format("grep -E '^ *(%s)' /proc/zoneinfo | md5sum >/tmp/limits", keys)))
		die("cannot read the limits");
	return strdup(read_text("/tmp/limits"));
}

CASE(loading_changes_no_limit)
{
	bool tunes_itself = find(pageset_record(nl, home.node, home.zone, home.cpu),
				 PAGETUNE_A_PAGESET_HIGH_MAX).data;
	const char *before;

	ASSERT_EQ(0, unload_module());
	before = kernels_limits(tunes_itself);
	reload_module("");
	sleep_ms(600);
	EXPECT_STREQ(before, kernels_limits(tunes_itself));
	/* zoneinfo may not show the range of high, but the zone has the kernel's own record. */
	for_each_pageset(each) {
		struct attrs zone = zone_record(nl, each->node, each->zone);
		long least = get_number(zone, PAGETUNE_A_ZONE_KERNEL_HIGH);
		long most = get_number(zone, PAGETUNE_A_ZONE_KERNEL_HIGH_MAX);
		struct attrs own = pageset_record(nl, each->node, each->zone, each->cpu);

		EXPECT_EQ(least, get_number(own, tunes_itself ? PAGETUNE_A_PAGESET_HIGH_MIN :
								PAGETUNE_A_PAGESET_HIGH));
		EXPECT_EQ(most, get_number(own, PAGETUNE_A_PAGESET_HIGH_MAX));
	}
	EXPECT_FALSE(has_settings(nl));
}

static int count_own_threads(void)
{
	glob_t names;
	int count = 0;

	glob("/proc/[0-9]*/comm", 0, NULL, &names);
	for (size_t i = 0; i < names.gl_pathc; i++) {
		FILE *file = fopen(names.gl_pathv[i], "re");
		char name[32] = "";

		count += file && fgets(name, sizeof(name), file) && !strcmp(name, "pagetune\n");
		if (file)
			fclose(file);
	}
	globfree(&names);
	return count;
}

/* Some steps fail in the middle of a part, which must undo its own first half. */
CASE(every_step_of_loading_unwinds)
{
	int steps = read_number("/sys/module/pagetune/parameters/steps"), step = 1, err;

	ASSERT_LT(0, steps);
	ASSERT_EQ(1, count_own_threads());
	ASSERT_EQ(0, unload_module());
	for (; (err = load_module(format("fail_step=%d", step))); step++) {
		ASSERT_EQ(-ECANCELED, err);
		ASSERT_FALSE(exists(SYSFS));
		ASSERT_GT(100, step);
	}
	EXPECT_EQ(steps, step - 1);
	EXPECT_TRUE(eventually(10, count_own_threads() == 1));
	/* A notifier left behind would now call into a module that is gone. */
	close_client(nl);
	nl = connect_client();
	EXPECT_EQ(0, call(nl, request(PAGETUNE_CMD_STATE_GET)));
}

CASE(a_missing_symbol_turns_off_only_its_feature)
{
	NEED("override");
	reload_module("hide_symbols=drain_zone_pages,drain_pages_zone,drain_local_pages");
	EXPECT_FALSE(has_feature("drain"));
	EXPECT_EQ(-EOPNOTSUPP, call(nl, draining(0)));
	EXPECT_NE(NULL, strstr(nl->error, "was not found"));
	EXPECT_EQ(-EOPNOTSUPP, call(nl, bypassing("0")));
	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	EXPECT_TRUE(has_limits(home, 10, 100));

	reload_module("hide_symbols=pcp_batch_high_lock,zone_pcp_disable");
	EXPECT_EQ(-EOPNOTSUPP, call(nl, setting(.batch = 10)));
	EXPECT_EQ(0, call(nl, draining(0)));
}

CASE(a_wrong_prototype_turns_its_feature_off)
{
	bool had_observer = has_feature("compact-stat");

	NEED("type-check");
	reload_module("spoil_prototype=drain_zone_pages");
	EXPECT_EQ(-EOPNOTSUPP, call(nl, draining(0)));
	EXPECT_NE(NULL, strstr(nl->error, "drain_zone_pages has another prototype"));
	EXPECT_TRUE(has_feature("override"));
	EXPECT_EQ(had_observer, has_feature("compact-stat"));

	reload_module("spoil_prototype=mm_compaction_finished");
	EXPECT_FALSE(has_feature("compact-stat"));
	EXPECT_TRUE(has_feature("drain"));
}

CASE(it_loads_with_no_private_symbol)
{
	reload_module("hide_symbols=kallsyms_lookup_name");
	EXPECT_EQ(exists(VM "numa_stat"), has_feature("numa-stat"));
	EXPECT_EQ(-EOPNOTSUPP, dump(nl, request(PAGETUNE_CMD_PAGESET_GET)));
	EXPECT_EQ(-EOPNOTSUPP, call(nl, setting(.batch = 10)));
	EXPECT_EQ(-EOPNOTSUPP, write_text(SYSFS "drain", "all"));
	EXPECT_EQ(has_feature("recalc") ? 0 : -EOPNOTSUPP, write_text(SYSFS "recalc", "1"));
}

enum job { DRAIN, DUMP, SYSFS_WRITE, NR_JOBS };

/* The family's number changes with each load, so each round connects anew. */
static _Noreturn int keep_busy(long job)
{
	pin_to(job == DRAIN ? home.cpu : 0);
	for (;; sleep_ms(1)) {
		struct client *client = try_connect();

		if (!client)
			continue;
		if (job == DRAIN) {
			churn(MIB);
			call(client, draining(home.cpu));
		} else if (job == DUMP) {
			dump(client, request(PAGETUNE_CMD_PAGESET_GET));
		} else {
			write_text(zone_file(home, "batch"), "1");
			write_text(SYSFS "drain", "all");
			write_text(SYSFS "bypass_cpus", "0");
		}
		close_client(client);
	}
}

CASE(unloading_in_the_middle_of_requests)
{
	pid_t jobs[NR_JOBS];
	const char *before;

	NEED("drain");
	before = describe_limits(nl);
	for (int job = 0; job < NR_JOBS; job++)
		jobs[job] = spawn(keep_busy, job);
	for (int round = 0; round < 5; round++) {
		sleep_ms(100 + 20 * round);
		/* A dump in progress holds a reference. */
		ASSERT_TRUE(eventually(60, !unload_module()));
		EXPECT_EQ(home.batch, reread(home).batch);
		ASSERT_EQ(0, load_module(""));
	}
	for (int job = 0; job < NR_JOBS; job++)
		stop(jobs[job]);
	reload_module("");
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(unloading_with_an_unread_dump_and_temporary_settings)
{
	NEED("override");
	ASSERT_DONE(call(nl, temporarily(setting(.batch = 10, .high = 100))));
	send_message(nl, request(PAGETUNE_CMD_PAGESET_GET), NLM_F_DUMP);
	if (unload_module()) {
		ASSERT_DONE(read_answer(nl));
		ASSERT_EQ(0, unload_module());
	}
	EXPECT_EQ(home.batch, reread(home).batch);
	close_client(nl);
}

TEST_HARNESS_MAIN
