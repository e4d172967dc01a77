// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything at once, for a disposable guest: hotplug, sysctls, random requests,
 * OOM storms, and loading and unloading. stress.sh adds the memory load and the verdict.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/blocks.h"
#include "lib/hugetlb_users.h"
#include "lib/packing.h"
#include "lib/random_requests.h"
#include "lib/shortage.h"

static struct progress {
	bool ending;
	long requests;
	long cpu_cycles;
	long memory_cycles;
	long sysctls;
	long kills;
	long shields;
	long zeroings;
	long tenancies;
	long stale_pages;
	long censuses;
	long searches;
	long packed_pages;
	long list_checks;
	long list_faults;
	long won_blocks;
	long recorded;
} *progress;

static struct movable movable;

static bool going(void)
{
	return !__atomic_load_n(&progress->ending, __ATOMIC_RELAXED);
}

static int send_requests(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(20)) {
		struct client *client = try_connect();

		for (int left = 8; client && left > 0; left--) {
			const char *path;
			struct message *message = random_request();
			int err = !below(4) ? random_sysfs_write(&path) :
				  (is_dump(message->genl.cmd) ? dump : call)(client, message);

			__atomic_add_fetch(&progress->requests, !err, __ATOMIC_RELAXED);
		}
		if (client)
			close_client(client);
	}
	return 0;
}

static int plug_cpus(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(1000 + below(3000))) {
		int cpu = 1 + below(home.cpu);

		if (write_text(cpu_switch(cpu), "0"))
			continue;
		sleep_ms(below(1000));
		if (write_text(cpu_switch(cpu), "1"))
			return 1;
		progress->cpu_cycles++;
	}
	return 0;
}

static int plug_memory(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(2000 + below(6000))) {
		int count = 1 + below(movable.count), offline = 0;

		while (offline < count && !set_block(movable.blocks[offline], false))
			offline++;
		sleep_ms(below(1000));
		progress->memory_cycles += offline;
		while (offline--)
			if (set_block(movable.blocks[offline], true))
				return 1;
	}
	return 0;
}

static int write_sysctls(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(1000))) {
		progress->sysctls += !write_text(VM "watermark_scale_factor",
						 format("%d", 1 + below(100)));
		write_text(VM "percpu_pagelist_high_fraction", below(2) ? "0" : "50");
	}
	return 0;
}

/* Mostly of the Movable node, which is small, and going offline at the same time. */
static int run_out_of_memory(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(3000))) {
		write_text(SYSFS "guard", below(4) ? "1" : "0");
		progress->kills += run_hog(NO_END, below(8) ? movable.node : ANY_NODE).killed;
	}
	return 0;
}

static int shield_and_watch(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(1000))) {
		struct client *client = try_connect();

		if (!client)
			continue;
		progress->shields += !call(client, forced(shielding(format("%d", home.cpu), true)));
		if (!below(4))
			call(client, forced(watching(home.cpu)));
		write_text(VM "stat_refresh", "1");
		dump(client, request(PAGETUNE_CMD_NOISE_GET));
		close_client(client);
	}
	return 0;
}

/* Each fault of a locked page runs the shield's task_work. */
static int fault_in_real_time(long seed)
{
	struct sched_param priority = { .sched_priority = 1 };
	cpu_set_t last = {};

	CPU_SET(home.cpu, &last);
	if (sched_setscheduler(0, SCHED_FIFO, &priority) || mlockall(MCL_FUTURE | MCL_ONFAULT))
		return 1;
	for (; going(); sleep_ms(50))
		if (!sched_setaffinity(0, sizeof(last), &last))
			churn(PAGES(8));
	return 0;
}

static void zero_once(void)
{
	struct client *client = try_connect();

	if (!client)
		return;
	__atomic_add_fetch(&progress->zeroings, !zero_pool(client, HUGE_PAGE), __ATOMIC_RELAXED);
	close_client(client);
}

static int zero_pages(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(600)))
		zero_once();
	return 0;
}

/* On a slow machine the module is otherwise gone again before a fault meets a zeroed page. */
static void await_tenancy(void)
{
	long before = progress->tenancies;

	zero_once();
	eventually(20, __atomic_load_n(&progress->tenancies, __ATOMIC_RELAXED) > before);
}

static int check_pool(long unused)
{
	progress->stale_pages += use_pool(HUGE_PAGE);
	progress->tenancies++;
	return 0;
}

/* A user of the pool may be the victim of an OOM storm, so only old data counts against it. */
static int rent_pages(long seed)
{
	int (*const paths[])(long) = {
		copy_on_write, copy_pinned_at_fork, copy_by_userfaultfd,
		fail_to_copy_by_userfaultfd,
	};

	seed_random(seed);
	for (; going(); sleep_ms(below(1500))) {
		write_text(pool_file(0, HUGE_PAGE), format("%d", 2 * PAGES_PER_PATH + below(4)));
		finish(spawn(paths[below(COUNT_OF(paths))], 0));
		sleep_ms(below(300));
		finish(spawn(check_pool, 0));
	}
	return 0;
}

static void count_once(bool search)
{
	struct client *client = try_connect();

	if (!client)
		return;
	if (!below(2))
		call(client, forced(request(PAGETUNE_CMD_TRACE_START)));
	if (!take_census(client, search))
		__atomic_add_fetch(search ? &progress->searches : &progress->censuses, 1,
				   __ATOMIC_RELAXED);
	close_client(client);
}

/* Unloading ends most of the searches halfway. */
static int count_pages(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(2000)))
		count_once(!below(3));
	return 0;
}

static void pack_once(void)
{
	struct client *client = try_connect();

	if (!client)
		return;
	call(client, forced(packing(1)));
	call(client, forced(keeping("stat")));
	kernel_burst(16 * MIB);
	if (!call(client, request(PAGETUNE_CMD_PACK_GET)))
		progress->packed_pages += get_number(client->replies[0],
						     PAGETUNE_A_PACK_MOVED_PAGES);
	progress->recorded += !dump(client, request(PAGETUNE_CMD_SUFFERER_GET));
	close_client(client);
	__atomic_add_fetch(&progress->list_faults, free_list_faults(), __ATOMIC_RELAXED);
	progress->list_checks++;
}

/* Pages of files in memory, which nobody maps, are what may move beside an isolated CPU. */
static int pack_pages(long seed)
{
	int file = memfd_create("stress", MFD_CLOEXEC);

	seed_random(seed);
	for (; going(); sleep_ms(below(1500))) {
		if (ftruncate(file, 0) || (fallocate(file, 0, 0, 32 * MIB) && errno != ENOMEM))
			return 1;
		pack_once();
	}
	return 0;
}

/* As compact does: the blocks are isolated, emptied and held while the packer looks for some. */
static void empty_once(void)
{
	struct client *client = try_connect();

	if (!client)
		return;
	for (int left = 16; left > 0; left--) {
		struct message *message = put_u64(request(PAGETUNE_CMD_EVACUATE), PAGETUNE_A_PFN,
						  below(512) * BLOCK_PAGES);

		if (!call(client, forced(message)) &&
		    get_number(client->replies[0], PAGETUNE_A_OUTCOME) == PAGETUNE_OUTCOME_WON)
			progress->won_blocks++;
	}
	close_client(client);
}

static int empty_blocks(long seed)
{
	seed_random(seed);
	for (; going(); sleep_ms(below(3000)))
		empty_once();
	return 0;
}

/* On a slow machine the other jobs seldom get this far between two loads. */
static bool has_done_everything(void)
{
	if (!progress->searches || !progress->censuses)
		count_once(!progress->searches);
	if (!progress->packed_pages || !progress->recorded)
		pack_once();
	if (!progress->won_blocks)
		empty_once();
	return progress->searches && progress->censuses && progress->packed_pages &&
	       progress->recorded && progress->won_blocks;
}

static double slowest_unload;

static bool unloads(void)
{
	double start = seconds();
	int err = unload_module();

	if (seconds() - start > slowest_unload)
		slowest_unload = seconds() - start;
	return !err;
}

TEST_F_TIMEOUT(pagetune, everything_at_once, 86400)
{
	int (*const jobs[])(long) = {
		send_requests, send_requests, send_requests, plug_cpus, plug_memory, write_sysctls,
		run_out_of_memory, shield_and_watch, fault_in_real_time, zero_pages, rent_pages,
		count_pages, pack_pages, empty_blocks,
	};
	long seed = option("PAGETUNE_SEED", 1), duration = option("PAGETUNE_SECONDS", 600);
	long cycles = option("PAGETUNE_CYCLES", 200), loads = 0;
	double start = seconds();
	pid_t children[COUNT_OF(jobs)];
	const char *before;

	progress = shared_memory(sizeof(*progress));
	movable = find_movable();
	ASSERT_LE(1, movable.count);
	change_file(pool_file(0, HUGE_PAGE), format("%d", 2 * PAGES_PER_PATH));
	/* With this set by hand, hotplug leaves the watermarks where they are. */
	change_file(VM "min_free_kbytes", "100000");
	before = describe_limits(nl);
	ASSERT_EQ(0, free_list_faults());
	for (int i = 0; i < COUNT_OF(jobs); i++)
		children[i] = spawn(jobs[i], seed * 100 + i);

	/* Loading patches code hundreds of times, and must not queue behind the rest for each. */
	setpriority(PRIO_PROCESS, 0, -20);
	while (loads < cycles && seconds() - start < 2 * duration) {
		loads++;
		do
			sleep_ms(200);
		while (seconds() - start < (double)duration * loads / cycles);
		ASSERT_TRUE(eventually(300, unloads()));
		ASSERT_TRUE(eventually(300, load_module("") != -ENOMEM) && module_loaded());
		if (loads % 8 == 1)
			await_tenancy();
		if (loads == 1)
			eventually(duration, has_done_everything());
		if (loads % 4 == 3) {
			pack_once();
			empty_once();
		}
	}
	__atomic_store_n(&progress->ending, true, __ATOMIC_RELAXED);
	for (int i = 0; i < COUNT_OF(jobs); i++)
		EXPECT_EQ(0, finish(children[i]));

	TH_LOG("%.0f s: %ld loads, %ld requests, %ld CPU and %ld memory hotplugs, %ld sysctls",
	       seconds() - start, loads, progress->requests, progress->cpu_cycles,
	       progress->memory_cycles, progress->sysctls);
	TH_LOG("%ld OOM kills, %ld shields, %ld zeroings, %ld tenancies", progress->kills,
	       progress->shields, progress->zeroings, progress->tenancies);
	TH_LOG("%ld censuses, %ld searches", progress->censuses, progress->searches);
	TH_LOG("%ld pages packed, %ld blocks won, %ld checks of the free lists, %ld histories",
	       progress->packed_pages, progress->won_blocks, progress->list_checks,
	       progress->recorded);
	TH_LOG("the slowest unload took %.0f s", slowest_unload);
	EXPECT_EQ(0, progress->stale_pages);
	EXPECT_TRUE(progress->zeroings && progress->tenancies);
	EXPECT_TRUE(progress->censuses && progress->searches);
	EXPECT_TRUE(progress->packed_pages && progress->won_blocks && progress->recorded);
	EXPECT_EQ(0, progress->list_faults + free_list_faults());
	EXPECT_LT(0, progress->shields);
	EXPECT_LT(0, progress->kills);
	EXPECT_TRUE(progress->requests && progress->cpu_cycles && progress->memory_cycles);
	/* These come last: while a CPU comes online, the kernel miscounts who shares high. */
	ASSERT_EQ(0, write_text(VM "percpu_pagelist_high_fraction", "0"));
	ASSERT_EQ(0, write_text(VM "watermark_scale_factor", "10"));
	reload_module("");
	EXPECT_TRUE(limits_are(nl, before));
}

TEST_HARNESS_MAIN
