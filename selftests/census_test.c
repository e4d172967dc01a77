// SPDX-License-Identifier: GPL-2.0-only
/* The census, against the kernel's own counters and /proc/kpageflags. */
#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <sys/mman.h>

#include "lib/fixture.h"

static long pages_of(int kind)
{
	long pages = 0;

	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs owner = find(nl->replies[i], PAGETUNE_A_OWNER);

		if (owner.data && get_number(owner, PAGETUNE_A_OWNER_KIND) == kind)
			pages += get_number(owner, PAGETUNE_A_OWNER_PAGES);
	}
	return pages;
}

#define PAGES_OF(kind) pages_of(PAGETUNE_OWNER_KIND_##kind)

static long meminfo_pages(const char *name)
{
	return read_field("/proc/meminfo", name) * 1024 / getpagesize();
}

static long pages_in_all(void)
{
	long pages = -PAGES_OF(RESERVED);

	for (int kind = 1; kind <= PAGETUNE_OWNER_KIND_NAMELESS; kind++)
		pages += pages_of(kind);
	return pages;
}

static long pages_with_flag(int flag)
{
	int fd = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
	uint64_t words[512];
	long pages = 0;

	for (ssize_t size; (size = read(fd, words, sizeof(words))) > 0;)
		for (int i = 0; i < size / 8; i++)
			pages += words[i] >> flag & 1;
	close(fd);
	return pages;
}

/* Within a hundredth, and the few pages that the census and this test take themselves. */
#define EXPECT_ABOUT(expected, seen)							\
	do {										\
		long wanted = (expected), counted = (seen);				\
											\
		EXPECT_GE(wanted / 100 + 256, labs(counted - wanted))			\
			TH_LOG("%s: %ld, not %ld", #seen, counted, wanted);		\
	} while (0)

CASE(the_classes_agree_with_the_kernels_counters)
{
	size_t size = HUGE_PAGE * (meminfo_pages("MemFree:") / 16 / BLOCK_PAGES ?: 1);
	long listed = 0;

	NEED("census");
	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "needs a machine that does nothing else");
	change_file(pool_file(0, HUGE_PAGE), "2");
	touch(map_memory(size, MADV_NOHUGEPAGE), size);
	touch(map_memory(size, MADV_HUGEPAGE), size);
	touch(shared_memory(size), size);
	churn(size);
	churn_high_orders();
	write_text(VM "stat_refresh", "1");
	ASSERT_DONE(take_census(nl, false));
	for_each_pageset(each)
		listed += each->count;

	EXPECT_ABOUT(meminfo_pages("MemTotal:"), pages_in_all());
	/* The kernel may move pages from the lists to the free ones meanwhile. */
	EXPECT_ABOUT(vmstat("nr_free_pages") + listed, PAGES_OF(FREE) + PAGES_OF(PER_CPU_LIST));
	EXPECT_LE(listed * 3 / 4, PAGES_OF(PER_CPU_LIST) + 256);
	EXPECT_ABOUT(vmstat("nr_anon_pages"), PAGES_OF(ANONYMOUS));
	EXPECT_ABOUT(vmstat("nr_shmem"), PAGES_OF(SHARED));
	EXPECT_ABOUT(vmstat("nr_file_pages") - vmstat("nr_shmem"), PAGES_OF(CACHE));
	EXPECT_EQ(meminfo_pages("Hugetlb:"), PAGES_OF(HUGETLB));
	EXPECT_LE(vmstat("nr_page_table_pages") * 9 / 10, PAGES_OF(PAGE_TABLE));
	/* meminfo's Slab has the large allocations of kmalloc() too. */
	EXPECT_GE(meminfo_pages("Slab:") + 256, PAGES_OF(SLAB));
	EXPECT_LE(meminfo_pages("Slab:") * 3 / 4, PAGES_OF(SLAB));
	/* KASAN's shadow of added memory counts there too, but is not in the vmalloc range. */
	if (system("grep -q ' kasan_mem_notifier$' /proc/kallsyms"))
		EXPECT_LE(meminfo_pages("VmallocUsed:") * 9 / 10,
			  PAGES_OF(VMALLOC) + PAGES_OF(MODULE) + PAGES_OF(STALE_VMALLOC));
	EXPECT_LE(pages_with_flag(KPF_PGTABLE) * 9 / 10, PAGES_OF(PAGE_TABLE));
}

CASE(offline_memory_is_left_out)
{
	struct movable movable = find_movable();
	long before, memmap;

	NEED("census");
	SKIP_UNLESS(movable.count, "needs a Movable zone");
	ASSERT_DONE(take_census(nl, false));
	before = pages_in_all();
	memmap = PAGES_OF(MEMMAP);
	/* Halfway through one. */
	ASSERT_DONE(call(nl, put_flag(request(PAGETUNE_CMD_CENSUS_STEP), PAGETUNE_A_REPLACE)));
	ASSERT_EQ(0, set_blocks(&movable, false));
	while (!call(nl, request(PAGETUNE_CMD_CENSUS_STEP)))
		continue;
	ASSERT_DONE(take_census(nl, false));
	EXPECT_LT(pages_in_all(), before);
	if (getenv("PAGETUNE_DISPOSABLE")) {
		EXPECT_LT(0, memmap);
		EXPECT_EQ(memmap, PAGES_OF(MEMMAP));
	}
	EXPECT_ABOUT(meminfo_pages("MemTotal:"), pages_in_all());
}

CASE(a_census_belongs_to_its_socket)
{
	struct client *other = connect_client();

	NEED("census");
	EXPECT_EQ(-EINVAL, call(nl, request(PAGETUNE_CMD_CENSUS_STEP)));
	EXPECT_EQ(-EINVAL, dump(nl, request(PAGETUNE_CMD_CENSUS_GET)));
	ASSERT_DONE(take_census(other, false));
	EXPECT_EQ(-EBUSY, take_census(nl, false));
	EXPECT_EQ(-EINVAL, dump(nl, request(PAGETUNE_CMD_CENSUS_GET)));
	close_client(other);
	ASSERT_DONE(take_census(nl, false));
	EXPECT_EQ(-EINVAL, call(nl, request(PAGETUNE_CMD_CENSUS_STEP)));
	EXPECT_EQ(0, unload_module());
}

CASE(no_address_gets_out)
{
	NEED("census");
	if (has_feature("trace"))
		ASSERT_DONE(call(nl, forced(request(PAGETUNE_CMD_TRACE_START))));
	churn_high_orders();
	ASSERT_DONE(take_census(nl, has_feature("search")));
	ASSERT_LT(PAGETUNE_OWNER_KIND_HELD, nl->nr_replies);
	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs reply = nl->replies[i];

		/* The upper bytes of one, as a number or as text. */
		EXPECT_EQ(NULL, memmem(reply.data, reply.length, "\xff\xff", 2));
		EXPECT_EQ(NULL, memmem(reply.data, reply.length, "0xffff", 6));
	}
}

TEST_HARNESS_MAIN
