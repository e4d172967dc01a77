// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "bursts.h"
#include "memory.h"
#include "random_requests.h"
#include "system.h"

#define KEPT_ONE_IN	50
#define READ_PAGES	4
#define OBJECT_PAGES	6

struct object {
	int fd;
	char *tables;
};

static struct bursts plan;
static struct { pthread_barrier_t barrier; struct burst_result result; } *shared;
static int file;
static long file_reads, pages_before;
static char *data, *view;

static long kernel_pages(void)
{
	static const char * const others[] = { "MemFree:", "Active:", "Inactive:", "Unevictable:" };
	long kib = read_field("/proc/meminfo", "MemTotal:"), pages;

	for (int i = 0; i < COUNT_OF(others); i++)
		kib -= read_field("/proc/meminfo", others[i]);
	pages = kib * 1024 / getpagesize();
	for (const char *at = read_text("/proc/zoneinfo"); (at = strstr(at, " count:")); at++)
		pages -= atol(at + strlen(" count:"));
	return pages;
}

/* Half of the reads go to a tenth of the file, so that reclaim frees pages all over memory. */
static void read_some(long reads)
{
	int used = plan.kind == PIPES_AND_TABLES ? 1 : READ_PAGES;

	while (reads-- > 0) {
		off_t offset = PAGES(READ_PAGES) * below(below(2) ? file_reads : file_reads / 10);
		unsigned char cached;

		mincore(view + offset, 1, &cached);
		__atomic_fetch_add(&shared->result.misses, !(cached & 1), __ATOMIC_RELAXED);
		readahead(file, offset, PAGES(READ_PAGES));
		for (int page = 0; page < used; page++)
			if (pread(file, data, 1, offset + PAGES(page)) != 1)
				die("cannot read %s", plan.file);
	}
}

/* A read maps the zero page, so the page tables are all that it allocates. */
static struct object pipe_and_tables(void)
{
	char *tables = mmap(NULL, 2 * HUGE_PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int ends[2];

	if (tables == MAP_FAILED || pipe(ends) || write(ends[1], data, PAGES(4)) != PAGES(4))
		die("cannot fill a pipe");
	close(ends[1]);
	madvise(tables, 2 * HUGE_PAGE, MADV_NOHUGEPAGE);
	for (int table = 0; table < 2; table++)
		__atomic_load_n(tables + table * HUGE_PAGE, __ATOMIC_RELAXED);
	return (struct object){ ends[0], tables };
}

/* Small messages are slab objects, and a name that is not found leaves a dentry. */
static struct object socket_and_dentries(void)
{
	struct stat status;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends))
		die("cannot make a socket");
	for (int message = 0; message < 3; message++)
		if (write(ends[1], data, PAGES(1) * (1 + message) * 3 / 4) < 0)
			die("cannot send");
	close(ends[1]);
	for (int name = 0; name < 2; name++)
		stat(format("%s.%u", plan.file, below(60000)), &status);
	return (struct object){ ends[0] };
}

static void burst(struct object *objects, long count)
{
	for (long i = 0; i < count; i++) {
		objects[i] = plan.kind == PIPES_AND_TABLES ? pipe_and_tables() :
							     socket_and_dentries();
		read_some(1);
	}
	if (pthread_barrier_wait(&shared->barrier)) {
		long blocks = (kernel_pages() - pages_before) / BLOCK_PAGES;

		if (blocks > shared->result.grown_blocks)
			shared->result.grown_blocks = blocks;
	}
	pthread_barrier_wait(&shared->barrier);
	for (long i = 0; i < count; i++) {
		if (below(KEPT_ONE_IN))
			close(objects[i].fd);
		if (objects[i].tables && below(KEPT_ONE_IN))
			munmap(objects[i].tables, 2 * HUGE_PAGE);
	}
}

static int age_on(long cpu)
{
	long count = plan.size / PAGES(OBJECT_PAGES) / plan.cpus;
	long memory_reads = sysconf(_SC_PHYS_PAGES) / READ_PAGES / plan.cpus;
	struct object *objects = calloc(count, sizeof(*objects));

	pin_to(cpu);
	seed_random(plan.seed * 1000 + cpu);
	for (; memory_reads > 0; memory_reads -= 1024) {
		touch(map_memory(HUGE_PAGE, MADV_NOHUGEPAGE), HUGE_PAGE / 4);
		read_some(1536);
	}
	pthread_barrier_wait(&shared->barrier);
	shared->result.misses = 0;
	for (int round = 0; round < plan.rounds; round++) {
		pthread_barrier_wait(&shared->barrier);
		burst(objects, count);
		read_some(2 * count * OBJECT_PAGES / READ_PAGES);
	}
	pthread_barrier_wait(&shared->barrier);
	return cpu ? pause() : 0;
}

struct burst_result run_bursts(struct bursts wanted)
{
	pthread_barrierattr_t attributes;

	plan = wanted;
	pages_before = kernel_pages();
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1 << 20, 1 << 20 });
	file = open(plan.file, O_RDONLY | O_NOATIME | O_CLOEXEC);
	file_reads = lseek(file, 0, SEEK_END) / PAGES(READ_PAGES);
	if (file_reads < 10)
		die("cannot read %s", plan.file);
	posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
	view = mmap(NULL, file_reads * PAGES(READ_PAGES), PROT_READ, MAP_SHARED, file, 0);
	data = calloc(4, getpagesize());
	shared = shared_memory(sizeof(*shared));
	pthread_barrierattr_init(&attributes);
	pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &attributes, plan.cpus);
	for (int cpu = 1; cpu < plan.cpus; cpu++)
		spawn(age_on, cpu);
	age_on(0);
	return shared->result;
}

/* After a failure the kernel puts compaction off, for up to 64 tries. */
long huge_pages_to_be_had(void)
{
	long most = 0;

	write_text(VM "drop_caches", "1");
	write_text(VM "compact_memory", "1");
	for (int idle = 0; idle < 70; idle++) {
		write_text(VM "nr_hugepages", "1000000");
		if (read_number(VM "nr_hugepages") > most) {
			most = read_number(VM "nr_hugepages");
			idle = 0;
		}
	}
	write_text(VM "nr_hugepages", "0");
	return most;
}
