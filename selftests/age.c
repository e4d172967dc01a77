// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ages the machine with bursts of kernel memory, and prints what is left of its huge pages.
 *
 * age pipes|sockets FILE MIB ROUNDS SEED [COMMAND...]
 *	COMMAND runs after the last round, while the page cache is full.
 */
#include <sys/mman.h>

#include "lib/bursts.h"
#include "lib/memory.h"
#include "lib/system.h"

/* Of faults for a third of memory. */
static long thp_percent(void)
{
	long faults = sysconf(_SC_PHYS_PAGES) / BLOCK_PAGES / 3, before = vmstat("thp_fault_alloc");
	char *memory = map_memory(faults * HUGE_PAGE, MADV_HUGEPAGE);

	for (long fault = 0; fault < faults; fault++)
		touch(memory + fault * HUGE_PAGE, 1);
	munmap(memory, faults * HUGE_PAGE);
	return 100 * (vmstat("thp_fault_alloc") - before) / faults;
}

int main(int argc, char **argv)
{
	long stalls = vmstat("compact_stall"), moved = vmstat("pgmigrate_success");
	struct burst_result result;
	double start = seconds();

	if (argc < 6)
		die("usage: age pipes|sockets FILE MIB ROUNDS SEED [COMMAND...]");
	result = run_bursts((struct bursts){
		!strcmp(argv[1], "pipes") ? PIPES_AND_TABLES : SOCKETS_AND_DENTRIES,
		argv[2], atol(argv[3]) * MIB, atoi(argv[4]), atol(argv[5]), last_cpu() + 1 });
	printf("{\n\"seconds\": %f, \"stalls\": %ld, \"cache_mib\": %ld,\n", seconds() - start,
	       vmstat("compact_stall") - stalls, read_field("/proc/meminfo", "Cached:") / 1024);
	printf("\"moved\": %ld, \"misses\": %ld\n}\n", vmstat("pgmigrate_success") - moved,
	       result.misses);
	fflush(stdout);
	if (argc > 6 && finish(run_program(argv + 6)))
		return 1;
	printf("{\n\"thp_percent\": %ld, ", thp_percent());
	printf("\"huge_pages\": %ld, \"grown_blocks\": %ld\n}\n", huge_pages_to_be_had(),
	       result.grown_blocks);
	return 0;
}
