// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "aging.h"
#include "memory.h"
#include "random_requests.h"
#include "system.h"

#define KEPT_ONE_IN	50
#define READ_SIZE	(64 * 1024)

/* At random, so that reclaim frees pages all over memory and not whole blocks. */
static void fill_cache(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	long reads = lseek(fd, 0, SEEK_END) / READ_SIZE;

	if (reads <= 0)
		die("cannot read %s", path);
	for (long done = 0; done < reads; done++)
		posix_fadvise(fd, below(reads) * (off_t)READ_SIZE, READ_SIZE, POSIX_FADV_WILLNEED);
	close(fd);
}

/* A read maps the zero page, so the page table is all that it allocates. */
void leave_page_tables(size_t burst)
{
	size_t count = burst / getpagesize();
	char *memory = map_memory(count * HUGE_PAGE, MADV_NOHUGEPAGE);

	madvise(memory, count * HUGE_PAGE, MADV_DONTFORK);
	for (size_t table = 0; table < count; table++)
		__atomic_load_n(memory + table * HUGE_PAGE, __ATOMIC_RELAXED);
	for (size_t kept = 0; kept + KEPT_ONE_IN <= count; kept += KEPT_ONE_IN)
		munmap(memory + (kept + 1) * HUGE_PAGE, (KEPT_ONE_IN - 1) * HUGE_PAGE);
}

void age_memory(const char *path, size_t burst, int rounds)
{
	unsigned long node_0 = 1;

	if (syscall(SYS_set_mempolicy, MPOL_BIND, &node_0, 64))
		die("cannot keep to node 0");
	seed_random(getpid());
	fill_cache(path);
	while (rounds--) {
		leave_page_tables(burst);
		fill_cache(path);
	}
	syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0);
}
