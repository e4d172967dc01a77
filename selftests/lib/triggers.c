// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "memory.h"
#include "system.h"
#include "triggers.h"

#define LRU_DRAIN	"lru_add_drain_per_cpu"
#define CGROUP		"/sys/fs/cgroup/"
#define COLLAPSE	25
#define HANG_SECONDS	2.5

static int disk;
static char *memory;

static void must_write(const char *path, const char *value)
{
	if (write_text(path, value))
		die("cannot write %s to %s", value, path);
}

static void compact_memory(void)
{
	must_write(VM "compact_memory", "1");
}

static void drop_caches(void)
{
	must_write(VM "drop_caches", "1");
}

/* A page that is mapped cannot be dropped, and the kernel then blames the batches. */
static void map_disk(void)
{
	disk = open(RAM_DISK, O_RDONLY);
	if (mmap(NULL, PAGES(1), PROT_READ, MAP_SHARED | MAP_POPULATE, disk, 0) == MAP_FAILED)
		die("cannot map " RAM_DISK);
}

static void fadvise(void)
{
	if (posix_fadvise(disk, 0, PAGES(1), POSIX_FADV_DONTNEED))
		die("fadvise failed");
}

static void flush_buffers(void)
{
	if (ioctl(disk, BLKFLSBUF))
		die("cannot flush " RAM_DISK);
}

static void touch_one_page(void)
{
	memory = map_memory(HUGE_PAGE, MADV_NORMAL);
	touch(memory, 1);
}

static void move_pages(void)
{
	int node = 1, status;

	if (syscall(SYS_move_pages, 0, 1, &memory, &node, &status, 0) < 0)
		die("cannot move a page");
}

/* A kernel without THP refuses. */
static void collapse(void)
{
	if (madvise(memory, HUGE_PAGE, COLLAPSE) && exists(THP))
		die("cannot collapse a huge page");
}

static void lock_page(void)
{
	if (mlock(memory, PAGES(1)))
		die("cannot lock a page");
}

static void stat_refresh(void)
{
	must_write(VM "stat_refresh", "1");
}

static void overcommit(void)
{
	must_write(VM "overcommit_memory", "2");
	must_write(VM "overcommit_memory", "0");
}

static void shrink_slab(void)
{
	must_write("/sys/kernel/slab/dentry/shrink", "1");
	must_write("/sys/kernel/slab/filp/shrink", "1");
}

static void lower_memory_high(void)
{
	must_write(CGROUP "spinner/memory.high", "4096");
	must_write(CGROUP "spinner/memory.high", "max");
}

static void use_other_cgroup(void)
{
	mkdir(CGROUP "other", 0700);
	must_write(CGROUP "other/cgroup.procs", "0");
	touch_one_page();
	must_write(CGROUP "cgroup.procs", "0");
}

static void remove_cgroup(void)
{
	if (rmdir(CGROUP "other"))
		die("cannot remove a cgroup");
	sleep_ms(300);
}

static void resize_pool(void)
{
	must_write(VM "nr_hugepages", "8");
	must_write(VM "nr_hugepages", "0");
}

const struct trigger triggers[] = {
	{ "compact_memory", LRU_DRAIN, compact_memory },
	{ "drop_caches", LRU_DRAIN, drop_caches },
	{ "fadvise", LRU_DRAIN, fadvise, map_disk },
	{ "move_pages", LRU_DRAIN, move_pages, touch_one_page },
	{ "BLKFLSBUF", LRU_DRAIN, flush_buffers, map_disk },
	{ "MADV_COLLAPSE", "tlb_remove_table_smp_sync", collapse, touch_one_page },
	{ "stat_refresh", "refresh_vm_stats", stat_refresh },
	{ "overcommit_memory", "sync_overcommit_as", overcommit },
	{ "slab_shrink", "flush_cpu_s", shrink_slab },
	{ "memory.high", "_stock", lower_memory_high },
	{ "nr_hugepages", "_flush", resize_pool },
	{ "mlock", NULL, lock_page, touch_one_page },
	{ "cgroup_removal", NULL, remove_cgroup, use_other_cgroup },
	{}
};

const struct trigger *trigger_named(const char *name)
{
	const struct trigger *trigger = triggers;

	while (strcmp(trigger->name, name))
		trigger++;
	return trigger;
}

bool drains_lru(const struct trigger *trigger)
{
	return trigger->sends && !strcmp(trigger->sends, LRU_DRAIN);
}

void start_victim(int policy)
{
	change_file(VM "compact_unevictable_allowed", "0");
	change_file(VM "compaction_proactiveness", "0");
	if (exists("/proc/sys/kernel/numa_balancing"))
		change_file("/proc/sys/kernel/numa_balancing", "0");
	if (exists(THP)) {
		undo_with(THP "enabled", "always");
		must_write(THP "enabled", "madvise");
	}
	must_write(CGROUP "cgroup.subtree_control", "+memory");
	mkdir(CGROUP "spinner", 0700);
	must_write(CGROUP "spinner/cgroup.procs", "0");
	start_spinner(policy);
	must_write(CGROUP "cgroup.procs", "0");
	have_spinner(LOCK_MEMORY);
}

static struct progress {
	enum { STARTING, ARMED, FIRING, DONE } stage;
	long wanted, times;
} *progress;

static pid_t puller;

static bool has_reached(int stage)
{
	return __atomic_load_n(&progress->stage, __ATOMIC_ACQUIRE) >= stage;
}

static _Noreturn int wait_and_pull(long argument)
{
	const struct trigger *trigger = (const struct trigger *)argument;

	prctl(PR_SET_NAME, "trigger");
	if (trigger->prepare)
		trigger->prepare();
	__atomic_store_n(&progress->stage, ARMED, __ATOMIC_RELEASE);
	while (!has_reached(FIRING))
		sleep_ms(1);
	for (; progress->times < progress->wanted; progress->times++)
		trigger->pull();
	__atomic_store_n(&progress->stage, DONE, __ATOMIC_RELEASE);
	/* Its exit would be one more trigger. */
	for (;;)
		pause();
}

pid_t arm(const struct trigger *trigger, long times)
{
	progress = progress ?: shared_memory(sizeof(*progress));
	*progress = (struct progress){ .wanted = times };
	puller = spawn(wait_and_pull, (long)trigger);
	if (!eventually(60, has_reached(ARMED)))
		die("%s did not get ready", trigger->name);
	have_spinner(WRITE_FILES);
	return puller;
}

static bool hangs(void)
{
	double since = seconds();
	long switches = -1;

	for (; !has_reached(DONE); sleep_ms(5)) {
		const char *status = read_text(format("/proc/%d/status", puller));

		if (strstr(status, "State:\tZ"))
			die("the trigger failed");
		if (!strstr(status, "State:\tD") || switches != switches_of(puller))
			since = seconds();
		switches = switches_of(puller);
		if (seconds() - since > HANG_SECONDS)
			return true;
	}
	return false;
}

struct pull fire(void)
{
	struct disturbances before, after;
	bool hung;

	before = count_disturbances();
	__atomic_store_n(&progress->stage, FIRING, __ATOMIC_RELEASE);
	hung = hangs();
	/* An interrupt counts only once it has arrived. */
	have_spinner(ANSWER);
	after = count_disturbances();
	return (struct pull){
		{ after.interrupts - before.interrupts, after.ticks - before.ticks,
		  after.switches - before.switches }, hung, progress->times
	};
}

void disarm(void)
{
	progress->wanted = 0;
	while (!has_reached(DONE))
		have_spinner(STEP_ASIDE);
	stop(puller);
}

struct pull pull(const struct trigger *trigger, long times)
{
	struct pull result;

	arm(trigger, times);
	/* Until the tick has stopped. */
	if (times == 1)
		eventually(2, calm_down());
	result = fire();
	disarm();
	return result;
}
