// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the picoseconds of one system call, and of one fault with the freeing of its page.
 * Each is the best of several runs: one that no interrupt fell into.
 * Given a command, it prints the nanoseconds that this took instead, and those that it ran.
 */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "lib/memory.h"
#include "lib/system.h"

#define STEPS	250
#define RUNS	60

static char *memory;

static void call_kernel(void)
{
	for (int step = 0; step < STEPS; step++)
		syscall(SYS_getppid);
}

static void fault_and_free(void)
{
	touch(memory, PAGES(STEPS));
	madvise(memory, PAGES(STEPS), MADV_DONTNEED);
}

static long best_of(void (*work)(void))
{
	double best = 1e9;

	for (int run = 0; run < RUNS; run++) {
		double time = seconds();

		work();
		time = seconds() - time;
		best = time < best ? time : best;
	}
	return best * 1e12 / STEPS + 0.5;
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		double start = seconds();
		int status = finish(run_program(argv + 1));
		double took = seconds() - start;
		struct rusage used;

		getrusage(RUSAGE_CHILDREN, &used);
		timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
		printf("\ntook %.0f\nran %ld000\n", took * 1e9,
		       used.ru_utime.tv_sec * 1000000 + used.ru_utime.tv_usec);
		return status;
	}
	memory = map_memory(HUGE_PAGE, MADV_NOHUGEPAGE);
	printf("%ld ", best_of(call_kernel));
	printf("%ld\n", best_of(fault_and_free));
	return 0;
}
