// SPDX-License-Identifier: GPL-2.0-only
/* Out of memory: nothing is killed for what the lists or the module keep. Needs two nodes. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/blocks.h"
#include "lib/fragment.h"
#include "lib/shortage.h"

/* Sizes are for pages of 4 KiB, and grow with them. */
#define SCALED(size)	((size) * (getpagesize() / 4096L))
#define ROOM		SCALED(64 * MIB)
#define LIST_SIZE	SCALED(16 * MIB)
#define HELD_BLOCKS	(HUGE_PAGE > 2 * MIB ? 2 : 8)
/* In MiB. Two hogs under the same conditions differ by up to 5, and each test keeps 16 or more. */
#define SLACK		SCALED(8)

/* The lists of a larger node could take all of ROOM, and the kernel would then kill everything. */
#define START_SHORTAGE()								\
({											\
	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "runs the machine out of memory");	\
	SKIP_UNLESS(home.node == 1, "needs two nodes");					\
	SKIP_UNLESS(PAGES(home.managed) < 8 * ROOM, "needs smaller nodes");		\
	start_shortage();								\
})

/* What a hog gets after a drain by hand. */
static long most;

static void drain_all(void)
{
	if (call(nl, request(PAGETUNE_CMD_DRAIN)))
		die("cannot drain: %s", nl->error);
}

/* Reclaim that frees anything drains the lists as well, so nothing is left for it. */
static void start_shortage(void)
{
	change_file(VM "watermark_boost_factor", "0");
	change_file(VM "compaction_proactiveness", "0");
	change_file(VM "min_free_kbytes", format("%ld", SCALED(8192)));
	write_text(VM "drop_caches", "3");
	drain_all();
	leave_free(0, ROOM);
	leave_free(1, ROOM);
}

static long hog_after_draining(void)
{
	drain_all();
	return run_hog(NO_END, ANY_NODE).mib;
}

/* Only the newer sysctl divides its share among the two CPUs of a node. */
static void lengthen_lists(void)
{
	change_file(fraction_knob(), strstr(fraction_knob(), "high") ? "8" : "16");
}

static struct hog hog_after_filling(long mib)
{
	fill_every_list(LIST_SIZE);
	return run_hog(mib, ANY_NODE);
}

static long guard_count(int type)
{
	call(nl, request(PAGETUNE_CMD_GUARD_GET));
	return get_number(nl->replies[0], type);
}

CASE(the_guard_is_switched_like_other_settings)
{
	struct client *other = connect_client();

	EXPECT_EQ(0, read_number(SYSFS "guard"));
	EXPECT_EQ(-EINVAL, call(nl, guarding(2)));
	if (!has_feature("guard")) {
		EXPECT_EQ(-EOPNOTSUPP, call(nl, guarding(1)));
		return;
	}
	ASSERT_DONE(call(nl, put_flag(guarding(1), PAGETUNE_A_DRY_RUN)));
	EXPECT_FALSE(has_settings(nl));
	ASSERT_EQ(0, write_text(SYSFS "guard", "1"));
	EXPECT_TRUE(has_settings(nl));
	ASSERT_EQ(0, call(other, temporarily(guarding(0))));
	EXPECT_EQ(0, read_number(SYSFS "guard"));
	EXPECT_EQ(-EBUSY, call(nl, guarding(0)));
	close_client(other);
	EXPECT_TRUE(eventually(10, read_number(SYSFS "guard")));
}

CASE(with_memory_to_spare_the_guard_does_nothing)
{
	NEED("guard");
	ASSERT_DONE(let_home_hold(10, 3300));
	ASSERT_DONE(call(nl, guarding(1)));
	fill_lists(home.cpu, PAGES(2560));
	sleep_ms(600);
	EXPECT_LT(2000, reread(home).count);
	EXPECT_EQ(0, guard_count(PAGETUNE_A_GUARD_DRAINS));
}

/* Now and then the kernel's own drain comes in time. */
static bool stock_kills(long mib)
{
	return hog_after_filling(mib).killed && listed_at_last_kill() > 1024;
}

CASE(the_guard_saves_a_request_that_stock_kills)
{
	long kills;

	NEED("guard");
	START_SHORTAGE();
	lengthen_lists();
	most = hog_after_draining();
	ASSERT_TRUE(eventually(120, stock_kills(most - SLACK)));
	kills = vmstat("oom_kill");
	ASSERT_DONE(call(nl, guarding(1)));
	EXPECT_FALSE(hog_after_filling(most - SLACK).killed);
	EXPECT_LT(0, guard_count(PAGETUNE_A_GUARD_RETURNED_PAGES));

	reload_module("early_reclaim=0");
	ASSERT_DONE(call(nl, guarding(1)));
	for (int round = 0; round < 20 && !guard_count(PAGETUNE_A_GUARD_RESCUES); round++)
		EXPECT_FALSE(hog_after_filling(most - SLACK).killed);
	EXPECT_TRUE(eventually(30, guard_count(PAGETUNE_A_GUARD_KILLS_AVERTED) == 1));
	EXPECT_EQ(kills, vmstat("oom_kill"));
	EXPECT_TRUE(eventually(30, !system("dmesg | grep -q 'guard: .* kills averted: [1-9]'")));
}

CASE(a_deserved_kill_comes_with_empty_lists)
{
	NEED("guard");
	START_SHORTAGE();
	lengthen_lists();
	most = hog_after_draining();
	ASSERT_DONE(call(nl, guarding(1)));
	EXPECT_LE(most - SLACK, hog_after_filling(NO_END).mib);
	EXPECT_GE(256, listed_at_last_kill());
}

CASE(a_deserved_kill_that_was_put_off_is_not_averted)
{
	NEED("guard");
	START_SHORTAGE();
	lengthen_lists();
	reload_module("early_reclaim=0");
	ASSERT_DONE(call(nl, guarding(1)));
	for (int round = 0; round < 20 && !guard_count(PAGETUNE_A_GUARD_RESCUES); round++)
		EXPECT_TRUE(hog_after_filling(NO_END).killed);
	EXPECT_LT(0, guard_count(PAGETUNE_A_GUARD_RESCUES));
	/* The victim's memory is back, which after 2 s would count. */
	sleep_ms(3000);
	EXPECT_EQ(0, guard_count(PAGETUNE_A_GUARD_KILLS_AVERTED));
}

static _Noreturn int wait_to_be_killed(long unused)
{
	write_text("/proc/self/oom_score_adj", "1000");
	for (;;)
		pause();
}

CASE(a_deserved_kill_by_sysrq_is_not_put_off)
{
	long kills = vmstat("oom_kill");
	pid_t victim;

	NEED("guard");
	START_SHORTAGE();
	reload_module("early_reclaim=0");
	ASSERT_DONE(call(nl, guarding(1)));
	victim = spawn(wait_to_be_killed, 0);
	ASSERT_TRUE(eventually(30, read_number(format("/proc/%d/oom_score_adj", victim))));
	/* Then the zones are below their high watermarks, with pages on the lists. */
	widen_watermarks();
	ASSERT_DONE(let_home_hold(10, 3300));
	fill_lists(home.cpu, PAGES(2560));
	ASSERT_EQ(0, write_text("/proc/sysrq-trigger", "f"));
	EXPECT_TRUE(eventually(10, vmstat("oom_kill") == kills + 1));
	EXPECT_EQ(0, guard_count(PAGETUNE_A_GUARD_RESCUES));
	EXPECT_EQ(0, guard_count(PAGETUNE_A_GUARD_KILLS_AVERTED));
	stop(victim);
}

static _Noreturn int churn_own_node(long cpu)
{
	pin_to(cpu);
	for (;;) {
		char *memory = map_memory(PAGES(1024), MADV_NOHUGEPAGE);

		bind_to_node(memory, PAGES(1024), home.node);
		touch(memory, PAGES(1024));
		munmap(memory, PAGES(1024));
	}
}

/* Pages keep coming back on node 1, where they are of no use to a task bound to node 0. */
CASE(lists_of_a_roomy_node_put_off_no_kill)
{
	pid_t load;

	NEED("guard");
	START_SHORTAGE();
	reload_module("early_reclaim=0");
	ASSERT_DONE(call(nl, bypassing("0")));
	ASSERT_DONE(call(nl, guarding(1)));
	drain_all();
	load = spawn(churn_own_node, home.cpu);
	EXPECT_TRUE(run_hog(NO_END, 0).killed);
	stop(load);
	EXPECT_LT(0, guard_count(PAGETUNE_A_GUARD_RETURNED_PAGES));
	EXPECT_GE(1, guard_count(PAGETUNE_A_GUARD_RESCUES));
}

static bool announces_for(struct client *monitor, int type, const char *name)
{
	struct attrs event;

	while ((event = next_event(monitor, 30000)).data)
		if (get_number(event, PAGETUNE_A_EVENT_TYPE) == type &&
		    !strcmp(get_text(event, PAGETUNE_A_EVENT_NAME), name))
			return true;
	return false;
}

CASE(an_override_yields_and_comes_back)
{
	struct client *monitor = connect_client();
	long high = LIST_SIZE / getpagesize() * 2 / 3;

	START_SHORTAGE();
	most = hog_after_draining();
	ASSERT_DONE(call(nl, put_flag(setting(.batch = 127, .high = high),
				      PAGETUNE_A_ALLOW_LARGE)));
	subscribe(monitor);
	EXPECT_LE(most - SLACK, hog_after_filling(NO_END).mib);
	EXPECT_TRUE(announces_for(monitor, PAGETUNE_EVENT_TYPE_YIELDED, "override"));
	EXPECT_TRUE(announces_for(monitor, PAGETUNE_EVENT_TYPE_RESUMED, "override"));
	EXPECT_TRUE(eventually(30, has_limits(home, 127, high)));

	change_file(VM "min_free_kbytes", format("%ld", SCALED(120000)));
	ASSERT_TRUE(eventually(30, find(pageset_record(nl, home.node, home.zone, home.cpu),
					PAGETUNE_A_PAGESET_YIELDING).data));
	EXPECT_EQ(home.batch, reread(home).batch);
}

static long held_blocks(void)
{
	long count = 0;

	for_each_block(each)
		count += each->kind == PAGETUNE_BLOCK_KIND_HELD;
	return count;
}

/* Earlier shortages leave kernel pages in many blocks, and those are filled first. */
static bool hold_blocks(int count)
{
	change_file(VM "compaction_proactiveness", "0");
	change_file(VM "min_free_kbytes", format("%ld", SCALED(8192)));
	drain_all();
	for (int seed = 1; count > 0 && seed <= 4; seed++) {
		fragment(free_memory_less(0) / 3 / HUGE_PAGE * HUGE_PAGE, seed);
		count -= win_blocks(nl, count);
	}
	return !count;
}

CASE(held_blocks_go_back_in_a_shortage)
{
	NEED("compact");
	ASSERT_TRUE(hold_blocks(HELD_BLOCKS));
	START_SHORTAGE();
	EXPECT_LE(HELD_BLOCKS, held_blocks());
	most = hog_after_draining();
	EXPECT_EQ(0, held_blocks());
	EXPECT_LE(hog_after_draining() - SLACK, most);
	EXPECT_EQ(PAGETUNE_OUTCOME_GIVEN_BACK, evacuate(nl, pfn_of(&most) & -BLOCK_PAGES));
}

CASE(held_blocks_go_back_in_the_oom_path)
{
	NEED("compact");
	reload_module("early_reclaim=0");
	ASSERT_TRUE(hold_blocks(HELD_BLOCKS));
	START_SHORTAGE();
	most = hog_after_draining();
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RELEASE)));
	EXPECT_LE(hog_after_draining() - SLACK, most);
}

CASE(held_blocks_go_back_when_their_owner_stands_still)
{
	struct client *monitor = connect_client();
	long before;

	NEED("compact");
	ASSERT_TRUE(hold_blocks(HELD_BLOCKS));
	before = free_huge_blocks();
	subscribe(monitor);
	EXPECT_TRUE(announces_for(monitor, PAGETUNE_EVENT_TYPE_YIELDED, "compact"));
	EXPECT_EQ(0, held_blocks());
	/* Any allocation meanwhile may split one. */
	EXPECT_LE(before + HELD_BLOCKS / 2, free_huge_blocks());
}

static int run_long_benchmark(long unused)
{
	struct client *client = connect_client();
	struct message *message = put_text(request(PAGETUNE_CMD_BENCH), PAGETUNE_A_CPUS, "1");

	put_u32(message, PAGETUNE_A_OUTSTANDING, 8192);
	return -call(client, put_u32(message, PAGETUNE_A_ROUNDS, 2048));
}

CASE(a_benchmark_gives_its_memory_back)
{
	pid_t benchmark;

	START_SHORTAGE();
	most = hog_after_draining();
	ASSERT_DONE(call(nl, bypassing("1")));
	benchmark = spawn(run_long_benchmark, 0);
	ASSERT_TRUE(eventually(30, !system("grep -qs '(pagetune/1)' /proc/[0-9]*/stat")));
	EXPECT_LE(most - SLACK, hog_after_draining());
	EXPECT_EQ(ENOMEM, finish(benchmark));
}

TEST_HARNESS_MAIN
