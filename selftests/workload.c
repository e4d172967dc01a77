// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads for tests and benchmarks.
 *
 * workload physical|virtual SEED SPARE_MIB COMMAND...
 *	Fragments all free memory but SPARE_MIB, evenly with seed 0, and runs
 *	COMMAND meanwhile.
 * workload thpscale [COMMAND...]
 *	Punches holes in anonymous memory and lets shared file pages into them.
 *	Runs COMMAND, then faults huge pages and prints how many it got.
 * workload scatter movable|pins|huge COMMAND...
 *	Puts pages into each range of 1 GiB, prints how many, and runs COMMAND meanwhile.
 * workload age FILE MIB ROUNDS COMMAND...
 *	Fills node 0 with FILE's pages, makes MIB of page tables and frees all but one in 50, so
 *	many times. Then it fills the node again, and runs COMMAND.
 * workload pin-blocks MIB COMMAND...
 *	Keeps so many MiB of nearly free blocks unmovable, and runs COMMAND meanwhile.
 * workload use-pool MIB
 *	Uses every free hugetlb page of that size. Exits with how many were not zero.
 * workload hold NODE USED RESERVED COMMAND...
 *	Uses so many hugetlb pages of NODE, reserves so many more, and runs COMMAND meanwhile.
 * workload reserve PAGES COMMAND...
 *	Reserves so many hugetlb pages, runs COMMAND, and then uses them on node 0.
 * workload interrupt FILE COMMAND...
 *	Sends COMMAND one SIGINT once it has written to FILE.
 * workload files MIB ROUNDS
 *	Each CPU grows a file in memory to that size and empties it, so many times.
 * workload fill MIB
 *	Each CPU allocates that much, and frees it.
 * workload hog [MIB [NODE]]
 *	Takes that much memory, or with 0 all, from any node or that one.
 *	Prints what it got and, if it was killed, the KiB on the lists in the kernel's report.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "lib/aging.h"
#include "lib/fragment.h"
#include "lib/hugetlb_users.h"
#include "lib/interrupt.h"
#include "lib/memory.h"
#include "lib/scatter.h"
#include "lib/shortage.h"
#include "lib/system.h"

/* A child that shared the pages would hold them while they move. */
static int run_beside(char *memory, size_t size, char **command)
{
	madvise(memory, size, MADV_DONTFORK);
	return *command ? finish(run_program(command)) : 0;
}

static int thpscale(char **command)
{
	size_t size = free_memory_less(80 * MIB), wanted = size / 4 / HUGE_PAGE * HUGE_PAGE;
	char *memory = map_memory(size, MADV_NOHUGEPAGE);
	long got, scanned, moved, stalls;
	int status;

	touch(memory, size);
	for (size_t offset = 0; offset < size; offset += HUGE_PAGE)
		madvise(memory + offset, HUGE_PAGE / 2, MADV_DONTNEED);
	touch(shared_memory(size / 8), size / 8);

	scanned = vmstat("compact_migrate_scanned") + vmstat("compact_free_scanned");
	moved = vmstat("pgmigrate_success");
	status = run_beside(memory, size, command);
	got = vmstat("thp_fault_alloc");
	stalls = vmstat("compact_stall");
	memory = map_memory(wanted, MADV_HUGEPAGE);
	for (size_t offset = 0; offset < wanted; offset += HUGE_PAGE)
		touch(memory + offset, HUGE_PAGE);
	printf("faults=%zu huge=%ld stalls=%ld scanned=%ld moved=%ld\n", wanted / HUGE_PAGE,
	       vmstat("thp_fault_alloc") - got, vmstat("compact_stall") - stalls,
	       vmstat("compact_migrate_scanned") + vmstat("compact_free_scanned") - scanned,
	       vmstat("pgmigrate_success") - moved);
	return status;
}

static int hold(int node, long used, long reserved, char **command)
{
	size_t size = (used + reserved) * HUGE_PAGE;
	char *memory = size ? map_huge(HUGE_PAGE, used + reserved, MAP_PRIVATE) : NULL;

	if (size && !memory)
		die("cannot map %ld huge pages", used + reserved);
	if (used)
		bind_to_node(memory, size, node);
	touch(memory, used * HUGE_PAGE);
	return run_beside(memory, size, command);
}

static int reserve(long pages, char **command)
{
	char *memory = map_huge(HUGE_PAGE, pages, MAP_PRIVATE);
	int status;

	if (!memory)
		die("cannot map %ld huge pages", pages);
	status = run_beside(memory, pages * HUGE_PAGE, command);
	touch(memory, pages * HUGE_PAGE);
	return status;
}

static long file_size, file_rounds;

static int grow_and_empty(long cpu)
{
	int file = memfd_create("workload", 0);

	pin_to(cpu);
	for (long round = 0; round < file_rounds; round++)
		if (fallocate(file, 0, 0, file_size) || ftruncate(file, 0))
			die("cannot resize a file");
	return 0;
}

static int files_from(long cpu)
{
	pid_t next = cpu > 0 ? spawn(files_from, cpu - 1) : 0;

	return grow_and_empty(cpu) | (next ? finish(next) : 0);
}

static int hog(const char *mib, const char *node)
{
	struct hog hog = run_hog((mib ? atol(mib) : 0) ?: NO_END, node ? atoi(node) : ANY_NODE);

	printf("%ld %ld\n", hog.mib, hog.killed ? listed_at_last_kill() * getpagesize() / 1024 : 0);
	return hog.killed;
}

int main(int argc, char **argv)
{
	char *memory;
	size_t size;

	if (argc > 1 && !strcmp(argv[1], "thpscale"))
		return thpscale(argv + 2);
	if (argc > 1 && !strcmp(argv[1], "hog"))
		return hog(argv[2], argc > 3 ? argv[3] : NULL);
	if (argc > 2 && !strcmp(argv[1], "fill")) {
		fill_every_list(atol(argv[2]) * MIB);
		return 0;
	}
	if (argc > 5 && !strcmp(argv[1], "age")) {
		age_memory(argv[2], atol(argv[3]) * MIB, atoi(argv[4]));
		return run_beside(NULL, 0, argv + 5);
	}
	if (argc > 3 && !strcmp(argv[1], "pin-blocks")) {
		leave_page_tables(atol(argv[2]) * MIB);
		return run_beside(NULL, 0, argv + 3);
	}
	if (argc > 2 && !strcmp(argv[1], "use-pool"))
		return use_pool(atol(argv[2]) * MIB);
	if (argc > 5 && !strcmp(argv[1], "hold"))
		return hold(atoi(argv[2]), atol(argv[3]), atol(argv[4]), argv + 5);
	if (argc > 3 && !strcmp(argv[1], "reserve"))
		return reserve(atol(argv[2]), argv + 3);
	if (argc > 3 && !strcmp(argv[1], "interrupt"))
		return interrupt_at_write(argv[2], argv + 3);
	if (argc > 3 && !strcmp(argv[1], "scatter")) {
		scatter(!strcmp(argv[2], "pins") ? SCATTER_PINS :
			!strcmp(argv[2], "huge") ? SCATTER_HUGE_PAGES : SCATTER_MOVABLE);
		return run_beside(NULL, 0, argv + 3);
	}
	if (argc > 3 && !strcmp(argv[1], "files")) {
		file_size = atol(argv[2]) * MIB;
		file_rounds = atol(argv[3]);
		return files_from(last_cpu());
	}
	if (argc < 5)
		die("usage: workload physical|virtual SEED SPARE_MIB COMMAND...");
	size = free_memory_less(atol(argv[3]) * MIB);
	if (!strcmp(argv[1], "virtual"))
		memory = fragment_by_virtual_address(size, atol(argv[2]));
	else
		memory = fragment(size, atol(argv[2]));
	return run_beside(memory, size, argv + 4);
}
