// SPDX-License-Identifier: GPL-2.0-only
/* Packing, judged by the huge pages that the kernel can still give, and by its own counters. */
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

#include "lib/bursts.h"
#include "lib/cgroups.h"
#include "lib/fixture.h"
#include "lib/fragment.h"
#include "lib/packing.h"
#include "lib/shortage.h"

#define COUNT(name) pack_count(nl, PAGETUNE_A_PACK_##name)

#define START_PACKING()						\
	({							\
		NEED("pack");					\
		ASSERT_DONE(call(nl, forced_if_isolated(packing(1))));	\
	})

#define NEED_SMALL_DISPOSABLE_NODE()						\
	SKIP_UNLESS(getenv("PAGETUNE_DISK") && getenv("PAGETUNE_DISPOSABLE") &&	\
		    getenv("PAGETUNE_LISTS") && home.node == 0 &&		\
		    sysconf(_SC_PHYS_PAGES) < 2048 * MIB / PAGES(1),		\
		    "needs one small, disposable node, PAGETUNE_DISK and PAGETUNE_LISTS")

/* The folder in /proc of the thread for a node, or NULL. */
static const char *packer_of(int node)
{
	const char *found = NULL;
	glob_t names;

	glob("/proc/[0-9]*/comm", 0, NULL, &names);
	for (size_t i = 0; !found && i < names.gl_pathc; i++) {
		char name[32] = "";
		int fd = open(names.gl_pathv[i], O_RDONLY | O_CLOEXEC);

		if (read(fd, name, sizeof(name) - 1) > 0 &&
		    !strcmp(name, format("pagetune-pack%d\n", node)))
			found = format("/proc/%d", atoi(names.gl_pathv[i] + strlen("/proc/")));
		close(fd);
	}
	globfree(&names);
	return found;
}

CASE(it_is_off_until_asked_and_ends_with_its_lease)
{
	struct client *other;

	NEED("pack");
	NEED_NO_ISOLATED_CPU();
	EXPECT_EQ(0, read_number(SYSFS "pack"));
	ASSERT_DONE(call(nl, put_flag(packing(1), PAGETUNE_A_DRY_RUN)));
	EXPECT_FALSE(packer_of(0));
	EXPECT_EQ(-EINVAL, call(nl, packing(2)));

	other = connect_client();
	ASSERT_DONE(call(other, temporarily(packing(1))));
	EXPECT_TRUE(packer_of(0));
	EXPECT_EQ(-EBUSY, write_text(SYSFS "pack", "0"));
	close_client(other);
	EXPECT_TRUE(eventually(30, !has_settings(nl)));
	EXPECT_FALSE(packer_of(0));

	EXPECT_EQ(0, write_text(SYSFS "pack", "1"));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_PACK_GET)));
	EXPECT_TRUE(find(nl->replies[0], PAGETUNE_A_PACK_ENABLED).data);
}

static bool may_run_on(const char *status, int cpu)
{
	const char *key = "Cpus_allowed:";

	return strtol(strstr(read_text(status), key) + strlen(key), NULL, 16) >> cpu & 1;
}

CASE(its_threads_leave_a_cpu_that_becomes_isolated)
{
	const char *status;

	NEED_NO_ISOLATED_CPU();
	SKIP_UNLESS(home.cpu && home.cpu < 32, "needs from 2 to 32 CPUs");
	START_PACKING();
	status = strdup(format("%s/status", packer_of(home.node)));
	EXPECT_TRUE(may_run_on(status, home.cpu));
	ASSERT_EQ(0, write_text(SYSFS "isolated_cpus", format("%d", home.cpu)));
	EXPECT_TRUE(eventually(30, !may_run_on(status, home.cpu)));
}

/* Each page holds its own number, and a third are given back to make room. */
static long *fill_with_numbers(size_t size)
{
	long *memory = (long *)map_memory(size, MADV_NOHUGEPAGE), words = PAGES(1) / sizeof(long);

	for (long page = 0; page < size / PAGES(1); page++) {
		memory[page * words] = page;
		memory[page * words + words - 1] = page;
	}
	for (long page = 0; page < size / PAGES(1); page += 3 * 16)
		madvise(memory + page * words, PAGES(16), MADV_DONTNEED);
	return memory;
}

CASE(moved_pages_keep_their_contents_and_are_counted)
{
	long words = PAGES(1) / sizeof(long), wrong = 0, before, *memory;
	size_t size = free_memory_less(96 * MIB) / HUGE_PAGE * HUGE_PAGE;

	NEED_SMALL_DISPOSABLE_NODE();
	NEED_NO_ISOLATED_CPU();
	/* kcompactd would empty blocks, and leave packing less to move. */
	change_file(VM "compaction_proactiveness", "0");
	memory = fill_with_numbers(size);
	change_file(pool_file(0, HUGE_PAGE), format("%ld", free_huge_blocks()));
	before = vmstat("pgmigrate_success");
	START_PACKING();
	kernel_burst(size / 4);
	ASSERT_DONE(call(nl, packing(0)));
	write_text(VM "stat_refresh", "1");
	EXPECT_LT(1024, COUNT(MOVED_PAGES));
	EXPECT_LE(COUNT(MOVED_PAGES), vmstat("pgmigrate_success") - before);
	EXPECT_TRUE(eventually(30, !vmstat("nr_isolated_anon") && !vmstat("nr_isolated_file")));
	EXPECT_EQ(0, free_list_faults());
	for (long page = 0; page < size / PAGES(1); page++)
		wrong += page % 48 >= 16 &&
			 (memory[page * words] != page || memory[page * words + words - 1] != page);
	EXPECT_EQ(0, wrong);
}

/* The pages that reclaim would take, but for memory.min, must be moved like any others. */
CASE(protected_cache_is_not_dropped)
{
	const char *file;
	int fd;

	NEED_SMALL_DISPOSABLE_NODE();
	change_file(VM "compaction_proactiveness", "0");
	START_PACKING();
	write_text(VM "drop_caches", "1");
	join_new_cgroup("protected", "memory.low", "max");
	file = strdup(format("%s/hole", getenv("PAGETUNE_DISK")));
	fd = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	ASSERT_EQ(0, ftruncate(fd, PAGES(sysconf(_SC_PHYS_PAGES))));
	for (long page = 0; page < sysconf(_SC_PHYS_PAGES); page += 16)
		readahead(fd, PAGES(page), PAGES(16));
	kernel_burst(64 * MIB);
	unlink(file);
	EXPECT_LT(1024, COUNT(MOVED_PAGES));
	EXPECT_GT(COUNT(MOVED_PAGES) / 50, COUNT(DROPPED_PAGES));
}

static long *outcome;

static int age(long kind)
{
	const char *file = strdup(format("%s/hole", getenv("PAGETUNE_DISK")));
	long memory = PAGES(sysconf(_SC_PHYS_PAGES));
	struct bursts plan = { kind, file, free_memory_less(0) / 5, 8, 1, last_cpu() + 1 };

	if (close(creat(file, 0600)) || truncate(file, 2 * memory))
		return 1;
	outcome[0] -= run_bursts(plan).grown_blocks;
	outcome[1] = huge_pages_to_be_had();
	return unlink(file);
}

/* Without packing, these bursts leave the kernel about two thirds of that. */
CASE(ageing_leaves_the_huge_pages_that_its_peak_allows)
{
	long reclaimed;

	NEED_SMALL_DISPOSABLE_NODE();
	/* The stock follows the min watermark. A kernel with THP raises that about so far. */
	if (read_number(VM "min_free_kbytes") < 8192)
		change_file(VM "min_free_kbytes", "22528");
	START_PACKING();
	outcome = shared_memory(2 * sizeof(*outcome));
	outcome[0] = huge_pages_to_be_had();
	reclaimed = vmstat("pgsteal_file");
	ASSERT_EQ(0, finish(spawn(age, PIPES_AND_TABLES)));
	TH_LOG("%ld huge pages, of %ld that the peak allows; %ld moved, %ld dropped", outcome[1],
	       outcome[0], COUNT(MOVED_PAGES), COUNT(DROPPED_PAGES));
	TH_LOG("%ld fallbacks, %ld times behind, %ld pauses", COUNT(FALLBACKS), COUNT(FELL_BEHIND),
	       COUNT(BACKOFFS));
	EXPECT_LT(reclaimed, vmstat("pgsteal_file"));
	EXPECT_LE(outcome[0] * 92 / 100, outcome[1]);
	EXPECT_LT(0, COUNT(DROPPED_PAGES));
	EXPECT_EQ(0, free_list_faults());
}

CASE(steady_kernel_memory_costs_nothing)
{
	long blocks, wakeups;
	const char *status;
	char *memory;

	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "needs a machine that does nothing else");
	START_PACKING();
	status = strdup(format("%s/status", packer_of(0)));
	memory = map_memory(64 * MIB, MADV_NOHUGEPAGE);
	kernel_burst(16 * MIB);
	touch(memory, 64 * MIB);
	sleep_ms(1000);
	blocks = COUNT(BLOCKS);
	wakeups = read_field(status, "voluntary_ctxt_switches:");
	for (int round = 0; round < 8; round++) {
		madvise(memory, 64 * MIB, MADV_DONTNEED);
		touch(memory, 64 * MIB);
	}
	/* Reading /proc, and other threads of the kernel, take a few pages. */
	EXPECT_GE(wakeups + 4, read_field(status, "voluntary_ctxt_switches:"));
	EXPECT_GE(blocks + 2, COUNT(BLOCKS));
}

CASE(a_shortage_is_no_worse)
{
	struct hog without, with;

	NEED_SMALL_DISPOSABLE_NODE();
	NEED("pack");
	/* Otherwise chance decides how much is left on the per-CPU lists at the kill. */
	ASSERT_DONE(call(nl, guarding(1)));
	kernel_burst(64 * MIB);
	without = run_hog(NO_END, ANY_NODE);
	START_PACKING();
	kernel_burst(64 * MIB);
	with = run_hog(NO_END, ANY_NODE);
	TH_LOG("%ld MiB without, %ld with", without.mib, with.mib);
	EXPECT_TRUE(without.killed && with.killed);
	EXPECT_LE(without.mib * 98 / 100, with.mib);
	EXPECT_EQ(0, free_list_faults());
}

TEST_HARNESS_MAIN
