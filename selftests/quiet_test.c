// SPDX-License-Identifier: GPL-2.0-only
/*
 * Quiet operations cause no interrupt and no context switch on an isolated CPU.
 * The last CPU must be isolated. A SCHED_FIFO task spins there throughout.
 */
#include <fcntl.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/packing.h"
#include "lib/quiet_operation.h"
#include "lib/shortage.h"

static int do_nothing(void)
{
	return 0;
}

/* One bare interrupt, with no context switch, and each time beside a real drain. */
static int interrupt_one_time_in_four(void)
{
	static int calls;

	if (++calls % 4 == 0 && syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0))
		die("cannot interrupt the spinner");
	return has_feature("remote-drain") ? call(nl, draining(home.cpu)) : 0;
}

CASE(the_measurement_tells_quiet_from_noisy)
{
	START_SPINNER(SCHED_OTHER);
	EXPECT_QUIET(NULL, do_nothing);
	EXPECT_FALSE(does_quietly(NULL, interrupt_one_time_in_four));
	stop(spinner);
}

static long pages_before;

static void refill(void)
{
	have_spinner(FREE_PAGES);
	pages_before = pages_cached_on(home.cpu);
}

static int drain(void)
{
	return call(nl, draining(home.cpu));
}

CASE(drain_is_quiet)
{
	NEED("remote-drain");
	START_SPINNER(SCHED_FIFO);
	EXPECT_QUIET(refill, drain);
	TH_LOG("from %ld pages to %ld", pages_before, pages_cached_on(home.cpu));
	EXPECT_LE(1000, pages_before);
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	stop(spinner);
}

static void end_bypass(void)
{
	call(nl, bypassing(""));
	refill();
}

static int bypass(void)
{
	return call(nl, bypassing(format("%d", home.cpu)));
}

CASE(bypass_is_quiet)
{
	NEED("remote-drain");
	START_SPINNER(SCHED_FIFO);
	EXPECT_QUIET(end_bypass, bypass);
	EXPECT_LT(0, pages_before);
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	stop(spinner);
}

static void refill_unguarded(void)
{
	call(nl, guarding(0));
	have_spinner(FREE_PAGES);
	pages_before = reread(home).count;
}

static int let_guard_drain(void)
{
	return call(nl, guarding(1)) ?: !eventually(30, !reread(home).count);
}

/* Where draining is an interrupt, only the other CPUs' lists go. */
static int let_guard_drain_others(void)
{
	struct pageset first = home;

	first.cpu = 0;
	return call(nl, guarding(1)) ?: !eventually(30, !reread(first).count);
}

static void refill_all_unguarded(void)
{
	char *memory = map_memory(16 * MIB, MADV_NOHUGEPAGE);

	refill_unguarded();
	bind_to_node(memory, 16 * MIB, home.node);
	touch(memory, 16 * MIB);
	munmap(memory, 16 * MIB);
}

/* Between its low and high watermarks the zone is short, but the kernel reclaims nothing. */
CASE(the_guard_is_quiet)
{
	NEED("guard");
	NEED_ISOLATED_CPU();
	change_file(VM "min_free_kbytes", "8192");
	leave_free(home.node, home.managed * getpagesize() * widen_watermarks() / 6000);
	start_spinner(SCHED_FIFO);
	if (has_feature("remote-drain")) {
		EXPECT_QUIET(refill_unguarded, let_guard_drain);
		EXPECT_LE(1000, pages_before);
	} else {
		ASSERT_DONE(call(nl, setting(ZONE_OF(home), .high = 8192)));
		EXPECT_QUIET(refill_all_unguarded, let_guard_drain_others);
		EXPECT_LT(0, reread(home).count);
	}
	stop(spinner);
}

static int show(void)
{
	return dump(nl, request(PAGETUNE_CMD_PAGESET_GET));
}

static int set_and_reset(void)
{
	return call(nl, setting(.batch = 10, .high = 100)) ?: call(nl, setting());
}

static int recalc(void)
{
	return call(nl, request(PAGETUNE_CMD_RECALC));
}

CASE(show_set_reset_and_recalc_are_quiet)
{
	START_SPINNER(SCHED_FIFO);
	EXPECT_QUIET(NULL, show);
	EXPECT_QUIET(NULL, set_and_reset);
	EXPECT_QUIET(NULL, recalc);
	stop(spinner);
}

static int measure(void)
{
	return call(nl, request(PAGETUNE_CMD_STAT_START)) ?:
	       dump(nl, request(PAGETUNE_CMD_STAT_GET)) ?: call(nl, request(PAGETUNE_CMD_RELEASE));
}

/* Long enough for the module's thread to take its sample too. */
static int read_history(void)
{
	sleep_ms(260);
	return dump(nl, request(PAGETUNE_CMD_SUFFERER_GET));
}

static int switch_clearing(void)
{
	return call(nl, clearing(PAGETUNE_CLEAR_MODE_AUTO)) ?:
	       call(nl, clearing(PAGETUNE_CLEAR_MODE_OFF));
}

CASE(kept_hooks_make_their_use_quiet)
{
	NEED_ISOLATED_CPU();
	EXPECT_EQ(-ECANCELED, measure());
	EXPECT_EQ(-ECANCELED, call(nl, keeping("stat")));
	ASSERT_DONE(call(nl, forced(keeping("stat"))));
	if (has_feature("hugeclear")) {
		EXPECT_EQ(-ECANCELED, switch_clearing());
		ASSERT_DONE(call(nl, forced(keeping("hugeclear"))));
	}
	START_SPINNER(SCHED_FIFO);
	EXPECT_QUIET(NULL, measure);
	if (has_feature("stall-stat"))
		EXPECT_QUIET(NULL, read_history);
	if (has_feature("hugeclear"))
		EXPECT_QUIET(NULL, switch_clearing);
	stop(spinner);
}

static int keep_growing(void)
{
	static char data[64 * 1024];
	static int windows;
	int ends[2];

	/* 12 MiB in each of the windows that every run has. */
	windows++;
	for (int pipes = 0; pipes < 192 && windows <= 20; pipes++)
		if (pipe2(ends, O_CLOEXEC) || write(ends[1], data, sizeof(data)) < 0 ||
		    close(ends[1]))
			return -errno;
	sleep_ms(50);
	return 0;
}

/* In every block the spinner maps a page, which it has from us, amid pages that nobody maps. */
CASE(packing_is_quiet)
{
	long size = free_on_node(home.node) - 96 * MIB, step = PAGES(128);
	int file = memfd_create("unmapped", MFD_CLOEXEC);
	char *mapped;

	NEED("pack");
	NEED_ISOLATED_CPU();
	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE") && size < 2048 * MIB,
		    "needs a disposable machine with small nodes");
	/* kcompactd would empty the lowest blocks first, and leave packing nothing to move. */
	change_file(VM "compaction_proactiveness", "0");
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1 << 16, 1 << 16 });
	pin_to(home.cpu - 1);
	mapped = map_memory(size / 128 + HUGE_PAGE, MADV_NOHUGEPAGE);
	for (long offset = 0; offset < size; offset += step) {
		touch(mapped + offset / 128, 1);
		ASSERT_EQ(0, fallocate(file, 0, offset, step));
	}
	for (long offset = 0; offset < size; offset += step)
		fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, step / 2);
	EXPECT_EQ(-ECANCELED, call(nl, packing(1)));
	ASSERT_DONE(call(nl, forced(packing(1))));
	start_spinner(SCHED_FIFO);
	pin_to(home.cpu - 1);
	EXPECT_QUIET(NULL, keep_growing);
	TH_LOG("%ld pages moved", pack_count(nl, PAGETUNE_A_PACK_MOVED_PAGES));
	EXPECT_LT(8 * BLOCK_PAGES, pack_count(nl, PAGETUNE_A_PACK_MOVED_PAGES));
	stop(spinner);
}

static int count_pages(void)
{
	return take_census(nl, false) ?: call(nl, request(PAGETUNE_CMD_RELEASE));
}

static int start_trace(void)
{
	return call(nl, request(PAGETUNE_CMD_TRACE_START));
}

static int trace_and_count(void)
{
	return start_trace() ?: count_pages();
}

CASE(the_census_is_quiet_and_so_is_a_kept_trace)
{
	NEED("trace");
	NEED_ISOLATED_CPU();
	EXPECT_EQ(-ECANCELED, start_trace());
	ASSERT_DONE(call(nl, forced(keeping("trace"))));
	start_spinner(SCHED_FIFO);
	EXPECT_QUIET(NULL, trace_and_count);
	stop(spinner);
}

static int switch_shield(void)
{
	return call(nl, shielding(format("%d", home.cpu), true)) ?: call(nl, shielding("", false));
}

static int watch_noise(void)
{
	return system("pagetune noise --for 1ms >/dev/null || [ $? = 3 ]");
}

CASE(watching_and_shielding_are_quiet_with_kept_hooks)
{
	NEED("shield");
	NEED_COMMAND();
	NEED_ISOLATED_CPU();
	EXPECT_EQ(-ECANCELED, switch_shield());
	EXPECT_EQ(-ECANCELED, call(nl, watching(home.cpu)));
	ASSERT_DONE(call(nl, forced(keeping("shield"))));
	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	start_spinner(SCHED_FIFO);
	EXPECT_QUIET(NULL, switch_shield);
	EXPECT_QUIET(NULL, watch_noise);
	stop(spinner);
}

static int calibrate(void)
{
	struct message *message = request(PAGETUNE_CMD_HUGECLEAR_TIME);

	put_plan(message, false, PAGETUNE_CLEAR_METHOD_STOS, 4096);
	return call(nl, put_u32(message, PAGETUNE_A_BUFFER_SIZE, HUGE_PAGE));
}

CASE(noisy_operations_need_force)
{
	bool remote = has_feature("remote-drain");

	START_SPINNER(SCHED_OTHER);
	if (has_feature("hugeclear"))
		EXPECT_EQ(-ECANCELED, calibrate());
	if (has_feature("compact"))
		EXPECT_EQ(-ECANCELED,
			  call(nl, put_u64(request(PAGETUNE_CMD_EVACUATE), PAGETUNE_A_PFN, 0)));
	change_file(VM "numa_stat", "1");
	EXPECT_EQ(-ECANCELED, call(nl, numa_switch(0)));
	EXPECT_NE(NULL, strstr(nl->error, "isolated CPU"));
	EXPECT_EQ(-ECANCELED, write_text(SYSFS "numa_stat", "0"));
	EXPECT_EQ(1, read_number(VM "numa_stat"));
	EXPECT_EQ(0, call(nl, forced(numa_switch(0))));

	EXPECT_EQ(remote ? 0 : -ECANCELED, drain());
	EXPECT_EQ(0, call(nl, forced(draining(home.cpu))));
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	EXPECT_EQ(remote ? 0 : -ECANCELED, bypass());
	stop(spinner);
}

TEST_HARNESS_MAIN
