// SPDX-License-Identifier: GPL-2.0-only
/* CPUs and memory that come and go while overrides and bypass are in force. */
#include <fcntl.h>
#include <linux/mman.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "lib/fixture.h"

/* Memory on its way in or out is not free, so its zone can be short and an override yield. */
#define RESUMING	20

#define NEED_MOVABLE() \
	({ movable = find_movable(); SKIP_UNLESS(movable.count >= 2, "needs a Movable zone"); })

static struct movable movable;

static struct pageset movable_pageset(void)
{
	return (struct pageset){ .node = movable.node, .zone = "Movable", .cpu = home.cpu };
}

static int steer(void)
{
	return call(nl, put_text(setting(.batch = 10, .high = 100), PAGETUNE_A_BYPASS_ON, "0"));
}

static bool steered(struct pageset pageset)
{
	return has_limits(pageset, 10, 100) && has_limits(home_pageset(0), 1, 0);
}

static _Noreturn int keep_changing(long unused)
{
	struct client *client = connect_client();

	for (int round = 0;; round++) {
		call(client, setting(.batch = 1 + round % 20, .high = 100 + round % 7));
		call(client, bypassing(round % 2 ? "all" : ""));
		call(client, request(round % 3 ? PAGETUNE_CMD_DRAIN : PAGETUNE_CMD_RECALC));
		sleep_ms(5);
	}
}

CASE(settings_outlive_cpu_hotplug)
{
	ASSERT_DONE(steer());
	change_file(cpu_switch(home.cpu), "0");
	EXPECT_TRUE(eventually(2, has_limits(home_pageset(0), 1, 0)));
	EXPECT_NE(NULL, find(pageset_record(nl, home.node, home.zone, home.cpu),
			     PAGETUNE_A_PAGESET_OFFLINE).data);
	EXPECT_EQ(0, call(nl, draining(home.cpu)));
	change_file(cpu_switch(home.cpu), "1");
	EXPECT_TRUE(eventually(2, steered(home)));
}

CASE(sysfs_and_settings_follow_a_zone_that_goes_and_comes)
{
	NEED_MOVABLE();
	ASSERT_DONE(steer());
	ASSERT_EQ(0, set_blocks(&movable, false));
	EXPECT_TRUE(eventually(2, !exists(format(SYSFS "node%d/Movable", movable.node))));
	EXPECT_EQ(exists(format("/sys/devices/system/node/node%d/cpu0", movable.node)),
		  !eventually(2, !exists(format(SYSFS "node%d", movable.node))));
	EXPECT_TRUE(eventually(2, steered(home)));

	ASSERT_EQ(0, set_blocks(&movable, true));
	EXPECT_TRUE(eventually(RESUMING, steered(home) && steered(movable_pageset())));
	ASSERT_TRUE(eventually(2, exists(zone_file(movable_pageset(), "cached_pages"))));
	EXPECT_STREQ("100", read_text(zone_file(movable_pageset(), "high")));
}

CASE(overrides_shrink_with_their_zone)
{
	struct pageset zone;

	NEED_MOVABLE();
	zone = reread(movable_pageset());
	ASSERT_DONE(call(nl, setting(ZONE_OF(zone), .cpus = format("%d", home.cpu), .batch = 10,
				     .high = zone.managed / 8)));
	ASSERT_EQ(0, set_block(movable.blocks[0], false));
	EXPECT_TRUE(eventually(RESUMING, has_limits(zone, 10, reread(zone).managed / 8)));
	ASSERT_EQ(0, set_block(movable.blocks[0], true));
	EXPECT_TRUE(eventually(RESUMING, has_limits(zone, 10, zone.managed / 8)));
}

CASE(offlining_finishes_while_settings_change)
{
	char *memory = map_memory(4 * MIB, MADV_NOHUGEPAGE);
	pid_t changer;

	NEED_MOVABLE();
	bind_to_node(memory, 4 * MIB, movable.node);
	changer = spawn(keep_changing, 0);
	for (int round = 0; round < 2; round++) {
		touch(memory, 4 * MIB);
		madvise(memory, 4 * MIB, MADV_DONTNEED);
		ASSERT_TRUE(eventually(60, !set_block(movable.blocks[0], false)));
		ASSERT_EQ(0, set_block(movable.blocks[0], true));
	}
	stop(changer);
	ASSERT_DONE(call(nl, bypassing("")));
	ASSERT_DONE(steer());
	EXPECT_TRUE(eventually(RESUMING, steered(movable_pageset())));
}

static int offline_everything(long unused)
{
	return -set_blocks(&movable, false);
}

/* A pipe's reference keeps a page from moving, so offlining goes on until it is closed. */
static pid_t start_stuck_offlining(int pipe_ends[2])
{
	struct iovec page = { map_memory(HUGE_PAGE, MADV_NOHUGEPAGE), getpagesize() };
	pid_t offliner;

	bind_to_node(page.iov_base, HUGE_PAGE, movable.node);
	touch(page.iov_base, page.iov_len);
	if (pipe(pipe_ends) || vmsplice(pipe_ends[1], &page, 1, 0) != page.iov_len)
		die("cannot pin a page");
	offliner = spawn(offline_everything, 0);
	/* Only a busy module can tell that offlining has stopped making progress. */
	if (!eventually(60, call(nl, draining(0)) == -EBUSY))
		die("offlining did not get stuck");
	return offliner;
}

static void unpin(int pipe_ends[2])
{
	static char page[65536];

	if (read(pipe_ends[0], page, sizeof(page)) <= 0)
		die("cannot empty the pipe");
}

static int read_as_nobody(long unused)
{
	if (setuid(65534))
		die("cannot drop privilege");
	return strcmp(read_text(zone_file(home, "high")), "100");
}

static bool command_says(const char *words, const char *pattern)
{
	return !system(format("pagetune %s >/tmp/said; [ $? != 1 ] && grep -Eq '%s' /tmp/said",
			      words, pattern));
}

CASE(offlining_that_is_stuck_stops_neither_looking_nor_unloading)
{
	int pipe_ends[2];
	pid_t offliner;
	bool disables;

	NEED_MOVABLE();
	NEED_COMMAND();
	ASSERT_DONE(steer());
	offliner = start_stuck_offlining(pipe_ends);
	EXPECT_EQ(0, finish(spawn(read_as_nobody, 0)));
	EXPECT_EQ(100, get_number(pageset_record(nl, home.node, home.zone, home.cpu),
				  PAGETUNE_A_PAGESET_OVERRIDE_HIGH));
	EXPECT_TRUE(command_says("show", "Movable"));
	EXPECT_TRUE(command_says("doctor --json", "findings"));
	EXPECT_TRUE(command_says("metrics", "zone_steered_cpus.* [1-9]"));
	EXPECT_TRUE(command_says("frag", "Movable"));

	/* Kernels from before the pageset lock may not disable the lists at all. */
	disables = has_feature("remote-drain");
	EXPECT_EQ(can_try_hotplug_lock() ? 0 : -EWOULDBLOCK, unload_module());
	EXPECT_TRUE(module_loaded() || reread(home).batch == home.batch);
	EXPECT_TRUE(module_loaded() || reread(home_pageset(0)).batch > 1);
	EXPECT_TRUE(!disables || reread(movable_pageset()).batch == 1);

	kill(offliner, SIGKILL);
	finish(offliner);
	EXPECT_TRUE(eventually(10, !module_loaded() || !unload_module()));
	EXPECT_EQ(home.batch, reread(home).batch);
	EXPECT_TRUE(!disables || !has_limits(movable_pageset(), 10, 100));
}

/* Detaching would wait for RCU Tasks, and so for the offlining. */
CASE(offlining_that_is_stuck_refuses_what_would_wait_for_it)
{
	int pipe_ends[2];
	pid_t offliner;

	NEED_MOVABLE();
	NEED("hugeclear");
	ASSERT_DONE(call(nl, forced(clearing(PAGETUNE_CLEAR_MODE_AUTO))));
	offliner = start_stuck_offlining(pipe_ends);
	EXPECT_EQ(-EWOULDBLOCK, unload_module());
	EXPECT_EQ(0, call(nl, forced(clearing(PAGETUNE_CLEAR_MODE_OFF))));
	EXPECT_TRUE(has_settings(nl));
	unpin(pipe_ends);
	EXPECT_EQ(0, finish(offliner));
	/* A work item that asked for the lock holds the module until it has had it. */
	EXPECT_TRUE(eventually(10, !unload_module()));
}

CASE(offlining_that_began_before_loading_leaves_proc_to_look_at)
{
	int pipe_ends[2];
	pid_t offliner;

	NEED_MOVABLE();
	NEED_COMMAND();
	SKIP_UNLESS(can_try_hotplug_lock(), "needs the address of mem_hotplug_lock");
	offliner = start_stuck_offlining(pipe_ends);
	reload_module("");
	EXPECT_EQ(-EBUSY, dump(nl, request(PAGETUNE_CMD_ZONE_GET)));
	EXPECT_TRUE(command_says("show", "Movable"));
	EXPECT_TRUE(command_says("metrics", "module_loaded 1"));
	if (has_feature("hugeclear"))
		EXPECT_EQ(-EBUSY, call(nl, forced(keeping("hugeclear"))));
	EXPECT_EQ(0, unload_module());
	unpin(pipe_ends);
	EXPECT_EQ(0, finish(offliner));
}

CASE(soft_offlining_while_settings_change)
{
	char *memory = map_memory(HUGE_PAGE, MADV_NOHUGEPAGE);
	int poisoned = 0;
	pid_t changer;

	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "loses pages until the next boot");
	touch(memory, PAGES(512));
	changer = spawn(keep_changing, 0);
	for (int page = 0; page < 16; page++)
		poisoned += !madvise(memory + page * getpagesize(), getpagesize(),
				     MADV_SOFT_OFFLINE);
	stop(changer);
	EXPECT_LT(0, poisoned);

	ASSERT_DONE(call(nl, bypassing("")));
	ASSERT_DONE(steer());
	madvise(memory + 16 * getpagesize(), getpagesize(), MADV_SOFT_OFFLINE);
	EXPECT_TRUE(eventually(2, steered(home)));
	EXPECT_EQ(1, memory[0]);
}

TEST_HARNESS_MAIN
