// SPDX-License-Identifier: GPL-2.0-only
/* The history of stalls, against tracefs, PSI and the clock. It runs memory short. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "lib/cgroups.h"
#include "lib/fixture.h"
#include "lib/fragment.h"
#include "lib/shortage.h"
#include "lib/tracing.h"

#define KIND(name)	PAGETUNE_STALL_KIND_##name
#define ROLE(name)	PAGETUNE_SUFFERER_ROLE_##name
#define SECOND		1000000000L

#define START_RECORDING()								\
	({										\
		NEED("stall-stat");							\
		SKIP_UNLESS(getenv("PAGETUNE_DISK") && getenv("PAGETUNE_DISPOSABLE") &&	\
			    !home.cpu && exists(CGROUPS "cgroup.controllers"),	\
			    "needs a disposable machine with one CPU, and PAGETUNE_DISK");	\
		ASSERT_DONE(call(nl, forced_if_isolated(keeping("stat"))));		\
	})

struct tally {
	long count;
	long ns;
	long order;
};

static struct attrs reply_at(int index)
{
	return find(nl->replies[index], PAGETUNE_A_HISTORY);
}

static struct tally recorded_as(int role, int kind, const char *name)
{
	struct tally sum = {};

	if (!eventually(30, !dump(nl, request(PAGETUNE_CMD_SUFFERER_GET)) && !nl->interrupted))
		die("cannot read the history: %s", nl->error);
	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs row = find(reply_at(i), PAGETUNE_A_HISTORY_SUFFERER);

		if (get_number(row, PAGETUNE_A_STALLS_ROLE) != role ||
		    get_number(row, PAGETUNE_A_STALLS_KIND) != kind ||
		    strcmp(get_text(row, PAGETUNE_A_STALLS_NAME), name))
			continue;
		sum.count += get_number(row, PAGETUNE_A_STALLS_COUNT);
		sum.ns += get_number(row, PAGETUNE_A_STALLS_TOTAL_NS);
		sum.order = get_number(row, PAGETUNE_A_STALLS_ORDER);
	}
	return sum;
}

#define recorded(role, kind, name) recorded_as(ROLE(role), KIND(kind), name)

/* From each of a task's events EVENT_begin to its EVENT_end. */
static struct tally traced(const char *trace, pid_t pid, const char *event)
{
	char *copy = strdup(trace), *rest = copy, *line;
	char *task = strdup(format("-%d ", pid)), *name = strdup(format(": %s_", event));
	struct tally sum = {};
	double began = 0;

	while ((line = strsep(&rest, "\n"))) {
		char *at = strstr(line, name);
		double time;

		if (!at || !strstr(line, task))
			continue;
		time = atof(memrchr(line, ' ', at - line));
		if (at[strlen(name)] == 'b') {
			began = time;
		} else {
			sum.count++;
			sum.ns += (time - began) * SECOND;
		}
	}
	free(copy);
	return sum;
}

#define EXPECT_AGREE(truth, ours)							\
	do {										\
		struct tally wanted = (truth), got = (ours);				\
											\
		TH_LOG("%ld stalls of %ld us; traced, %ld of %ld", got.count, got.ns / 1000,	\
		       wanted.count, wanted.ns / 1000);					\
		EXPECT_LT(0, wanted.count);						\
		EXPECT_EQ(wanted.count, got.count);					\
		EXPECT_GE(wanted.ns / 20, labs(wanted.ns - got.ns));			\
	} while (0)

static void trace_stalls(const char *event)
{
	trace_event(format("%s_begin", event));
	trace_event(format("%s_end", event));
}

static void read_hole(size_t size)
{
	int fd = open(getenv("PAGETUNE_DISK"), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0 || ftruncate(fd, size))
		die("cannot make a file");
	for (size_t offset = 0; offset < size; offset += PAGES(16))
		readahead(fd, offset, PAGES(16));
}

static int read_at_limit(long mib)
{
	prctl(PR_SET_NAME, "reader");
	join_new_cgroup("system.slice/limited.service", "memory.max", "16M");
	read_hole(mib * MIB);
	return 0;
}

/* kswapd shares its CPU, and so cannot keep up. But it may have freed enough beforehand. */
static int outrun_kswapd(long mib)
{
	struct sched_param priority = { .sched_priority = 1 };
	long stalls;

	join_new_cgroup(format("reading-%ld", mib), NULL, NULL);
	/* Until the others have joined theirs, so that none stalls outside it. */
	sleep_ms(1000);
	sched_setscheduler(0, SCHED_FIFO, &priority);
	stalls = vmstat("allocstall_movable");
	do
		read_hole(mib * MIB);
	while (vmstat("allocstall_movable") == stalls);
	return 0;
}

CASE(reclaim_agrees_with_the_trace)
{
	pid_t first, second, limited;
	char *trace;

	START_RECORDING();
	trace_stalls("vmscan/mm_vmscan_direct_reclaim");
	trace_stalls("vmscan/mm_vmscan_memcg_reclaim");
	leave_free(0, 128 * MIB);
	limited = spawn(read_at_limit, 64);
	second = spawn(outrun_kswapd, 150);
	first = spawn(outrun_kswapd, 200);
	ASSERT_EQ(0, finish(first) | finish(second) | finish(limited));
	trace = end_trace();
	EXPECT_AGREE(traced(trace, first, "mm_vmscan_direct_reclaim"),
		     recorded(CGROUP, RECLAIM, "/reading-200"));
	EXPECT_AGREE(traced(trace, second, "mm_vmscan_direct_reclaim"),
		     recorded(CGROUP, RECLAIM, "/reading-150"));
	EXPECT_AGREE(traced(trace, limited, "mm_vmscan_memcg_reclaim"),
		     recorded(CGROUP, LIMIT, "/system.slice/limited.service"));
	EXPECT_AGREE(traced(trace, limited, "mm_vmscan_memcg_reclaim"),
		     recorded(PROCESS, LIMIT, "reader"));
	EXPECT_EQ(0, recorded(CGROUP, HIGH, "/system.slice/limited.service").count);
}

/* More than are free, so that it must compact. A real-time kernel has no THP to do that with. */
static int take_huge_pages(long unused)
{
	join_new_cgroup("huge", NULL, NULL);
	change_file(pool_file(0, HUGE_PAGE), format("%ld", free_huge_blocks() + modest_blocks()));
	return 0;
}

CASE(compaction_agrees_with_the_trace)
{
	pid_t child;
	char *memory;
	size_t size;

	START_RECORDING();
	/* kcompactd would do the work first. */
	change_file(VM "compaction_proactiveness", "0");
	write_text(VM "drop_caches", "1");
	size = free_memory_less(64 * MIB);
	memory = fragment(size, 1);
	madvise(memory, size, MADV_DONTFORK);
	trace_stalls("compaction/mm_compaction");
	child = spawn(take_huge_pages, 0);
	ASSERT_EQ(0, finish(child));
	EXPECT_AGREE(traced(end_trace(), child, "mm_compaction"),
		     recorded(CGROUP, COMPACTION, "/huge"));
	EXPECT_EQ(BLOCK_PAGES, 1L << recorded(CGROUP, COMPACTION, "/huge").order);

	/* No allocation waits for this one. */
	prctl(PR_SET_NAME, "by-hand");
	ASSERT_EQ(0, write_text(VM "compact_memory", "1"));
	EXPECT_EQ(0, recorded(PROCESS, COMPACTION, "by-hand").count);
}

/* Without swap nothing can be reclaimed, so nearly all of its time is the kernel's sleep. */
static int exceed_high(long unused)
{
	join_new_cgroup("throttled", "memory.high", "8M");
	churn(64 * MIB);
	return 0;
}

static bool has_psi(void)
{
	return exists("/proc/pressure/memory");
}

/* Without PSI the clock must do, and then the child's few faults count too. */
static long waited_ns(const char *cgroup, double start)
{
	const char *text = has_psi() ? read_text(format(CGROUPS "%s/memory.pressure", cgroup)) : 0;

	return text ? 1000 * atol(strstr(text, "total=") + strlen("total=")) :
		      (seconds() - start) * SECOND;
}

CASE(sleeping_over_memory_high_is_timed)
{
	long waited, ours;
	double start;
	pid_t child;

	START_RECORDING();
	child = spawn(exceed_high, 0);
	ASSERT_TRUE(eventually(120, recorded(CGROUP, HIGH, "/throttled").count));
	start = seconds();
	ASSERT_TRUE(eventually(120, recorded(CGROUP, HIGH, "/throttled").ns > 6 * SECOND));
	stop(child);
	waited = waited_ns("throttled", start);
	ours = recorded(CGROUP, HIGH, "/throttled").ns;
	TH_LOG("%ld ms, of %ld", ours / 1000000, waited / 1000000);
	EXPECT_GE(waited / (has_psi() ? 20 : 4), labs(waited - ours));
	EXPECT_EQ(0, recorded(CGROUP, LIMIT, "/throttled").count);
}

CASE(reclaim_that_was_asked_for_is_no_stall)
{
	START_RECORDING();
	SKIP_UNLESS(has_psi(), "only PSI tells");
	join_new_cgroup("asking", "memory.max", "max");
	read_hole(32 * MIB);
	trace_stalls("vmscan/mm_vmscan_memcg_reclaim");
	ASSERT_EQ(0, write_text(CGROUPS "asking/memory.max", "16M"));
	EXPECT_LT(0, traced(end_trace(), getpid(), "mm_vmscan_memcg_reclaim").count);
	EXPECT_EQ(0, recorded(CGROUP, LIMIT, "/asking").count);
}

static void step_clock(long by)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec += by;
	if (clock_settime(CLOCK_REALTIME, &now))
		die("cannot set the clock");
}

static long first_minute(int attribute)
{
	if (!eventually(30, !dump(nl, request(PAGETUNE_CMD_HISTORY_GET)) && !nl->interrupted))
		die("cannot read the history: %s", nl->error);
	return get_number(reply_at(1), attribute);
}

static int join_storm(long number)
{
	join_new_cgroup(format("storm/%ld", number), "memory.max", "512K");
	read_hole(2 * MIB);
	return 0;
}

/* The storm has more cgroups and processes than the open minute has rows. */
CASE(a_minute_survives_a_storm_and_a_step_of_the_clock)
{
	const char *name = "/system.slice/limited.service";
	struct tally night;
	long end;

	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "sets the clock");
	step_clock(110 - time(NULL) % 60);
	START_RECORDING();
	ASSERT_EQ(0, finish(spawn(read_at_limit, 32)));
	end = first_minute(PAGETUNE_A_HISTORY_END_NS);
	EXPECT_GT(SECOND / 10, labs((end + 30 * SECOND) % (60 * SECOND) - 30 * SECOND));
	ASSERT_TRUE(eventually(90, time(NULL) > end / SECOND + 1));
	night = recorded(CGROUP, LIMIT, name);
	ASSERT_LT(0, night.count);

	for (long number = 0; number < 300; number++)
		ASSERT_EQ(0, finish(spawn(join_storm, number)));
	EXPECT_LT(0, recorded(CGROUP, LIMIT, "/storm/299").count);
	EXPECT_EQ(night.ns, recorded(CGROUP, LIMIT, name).ns);
	step_clock(-3600);
	end -= 3600 * SECOND;
	EXPECT_GT(SECOND / 10, labs(first_minute(PAGETUNE_A_HISTORY_END_NS) - end));
}

static int read_in_long_path(long unused)
{
	join_new_cgroup(format("%060d/%030d/last.scope", 1, 2), "memory.max", "4M");
	read_hole(8 * MIB);
	return 0;
}

CASE(a_long_path_keeps_its_last_names)
{
	START_RECORDING();
	ASSERT_EQ(0, finish(spawn(read_in_long_path, 0)));
	EXPECT_LT(0, recorded(CGROUP, LIMIT, strdup(format("%030d/last.scope", 2))).count);
}

static int read_as_nobody(long unused)
{
	struct client *client = setuid(65534) ? NULL : connect_client();
	int names = 0, kinds = 0;

	if (dump(client, request(PAGETUNE_CMD_SUFFERER_GET)) != -EPERM ||
	    dump(client, request(PAGETUNE_CMD_HISTORY_GET)))
		return 1;
	for (int i = 1; i < client->nr_replies; i++) {
		struct attrs reply = client->replies[i];

		names += memmem(reply.data, reply.length, "reader", 6) ||
			 memmem(reply.data, reply.length, "limited", 7);
		kinds += !!find(find(reply, PAGETUNE_A_HISTORY), PAGETUNE_A_HISTORY_STALLS).data;
	}
	return names || !kinds;
}

CASE(names_are_for_root_alone)
{
	START_RECORDING();
	ASSERT_EQ(0, finish(spawn(read_at_limit, 32)));
	EXPECT_EQ(0, finish(spawn(read_as_nobody, 0)));
}

CASE(there_is_no_history_without_the_hook)
{
	NEED("stall-stat");
	EXPECT_EQ(-ENODATA, dump(nl, request(PAGETUNE_CMD_HISTORY_GET)));
}

TEST_HARNESS_MAIN
