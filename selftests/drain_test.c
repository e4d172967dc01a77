// SPDX-License-Identifier: GPL-2.0-only
/* Drain and bypass. */
#include <signal.h>
#include <sys/time.h>

#include "lib/fixture.h"
#include "lib/tracing.h"

/* A CPU that runs the test itself cannot stay empty. */
static long leftovers(void)
{
	return home.cpu ? 100 : 500;
}

CASE(drain_empties_the_lists_and_counts_the_pages)
{
	long before;

	ASSERT_DONE(let_home_hold(10, 3300));
	fill_lists(home.cpu, PAGES(2560));
	ASSERT_DONE(call(nl, put_flag(draining(home.cpu), PAGETUNE_A_DRY_RUN)));
	before = pages_cached_on(home.cpu);
	ASSERT_LT(2000, before);
	EXPECT_LT(2000, read_number(zone_file(home, "cached_pages")));

	ASSERT_DONE(call(nl, draining(home.cpu)));
	EXPECT_GE(leftovers(), pages_cached_on(home.cpu));
	before -= get_number(nl->replies[0], PAGETUNE_A_FREED_PAGES);
	EXPECT_GE(leftovers(), labs(before));
}

CASE(drain_keeps_to_its_selection)
{
	SKIP_UNLESS(home.cpu, "needs two CPUs");
	ASSERT_DONE(let_home_hold(10, 3300));
	fill_lists(home.cpu, PAGES(2560));
	ASSERT_EQ(0, write_text(SYSFS "drain", "0"));
	EXPECT_LT(2000, reread(home).count);
	ASSERT_EQ(0, write_text(SYSFS "drain", "all"));
	EXPECT_GE(leftovers(), reread(home).count);
}

/* Each call of free_pcppages_bulk() is one hold of the zone lock. */
CASE(drain_frees_about_a_batch_per_hold)
{
	SKIP_UNLESS(exists(TRACING "kprobe_events"), "needs kprobe events");
	ASSERT_DONE(let_home_hold(10, 3300));
	fill_lists(home.cpu, PAGES(2560));
	count_calls_of("free_pcppages_bulk");
	ASSERT_DONE(call(nl, draining(home.cpu)));
	EXPECT_LT(2000, get_number(nl->replies[0], PAGETUNE_A_FREED_PAGES));
	EXPECT_LE(get_number(nl->replies[0], PAGETUNE_A_FREED_PAGES), calls_counted() * 2 * 10);
}

CASE(drain_ends_while_the_target_keeps_freeing)
{
	pid_t load = spawn(churn_for_ever, home.cpu);

	ASSERT_DONE(let_home_hold(1, 2000));
	for (int round = 0; round < 20; round++) {
		sleep_ms(20);
		ASSERT_DONE(call(nl, put_target(request(PAGETUNE_CMD_DRAIN), (struct rule){
			ZONE_OF(home), .cpus = format("%d", home.cpu) })));
		EXPECT_GE(2000 + 512, get_number(nl->replies[0], PAGETUNE_A_FREED_PAGES));
	}
	stop(load);
}

CASE(a_signal_stops_drain)
{
	struct itimerval often = { { .tv_usec = 2000 }, { .tv_usec = 2000 } }, never = {};
	long pages = home.managed / 8 < 16000 ? home.managed / 8 : 16000;
	/* Without NUMA a list is emptied whole, so the signal must come during an earlier one. */
	int first = exists("/sys/devices/system/node") ? home.cpu : 0, err = 0;
	struct rule target = { ZONE_OF(home), .batch = 1, .high = pages };

	target.nodes = strdup(target.nodes);
	target.cpus = strdup(format("%d,%d", first, home.cpu));
	signal(SIGALRM, ignore_signal);
	ASSERT_DONE(call(nl, put_rule(request(PAGETUNE_CMD_SETTINGS_SET), target)));
	/* A fast machine can finish between two signals. */
	for (int attempt = 0; attempt < 100 && !err; attempt++) {
		fill_lists(home.cpu, (pages - 100) * getpagesize());
		if (first != home.cpu)
			fill_lists(first, (pages - 100) * getpagesize());
		setitimer(ITIMER_REAL, &often, NULL);
		err = call(nl, put_target(request(PAGETUNE_CMD_DRAIN), target));
		setitimer(ITIMER_REAL, &never, NULL);
	}
	EXPECT_EQ(-ECONNABORTED, err);
	EXPECT_LT(0, pages_cached_on(home.cpu));
}

CASE(bypass_keeps_the_lists_empty)
{
	const char *before = describe_limits(nl);

	fill_lists(home.cpu, PAGES(1024));
	ASSERT_LT(0, pages_cached_on(home.cpu));
	ASSERT_DONE(call(nl, bypassing(format("%d", home.cpu))));
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	EXPECT_EQ(home.cpu, read_number(SYSFS "bypass_cpus"));

	pin_to(home.cpu);
	churn(PAGES(1024));
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	churn_high_orders();
	EXPECT_EQ(0, pages_cached_on(home.cpu));

	ASSERT_EQ(0, write_text(SYSFS "bypass_cpus", ""));
	EXPECT_TRUE(limits_are(nl, before));
	churn(PAGES(1024));
	EXPECT_LT(0, pages_cached_on(home.cpu));
}

CASE(bypass_holds_under_thp_load)
{
	long faults;

	SKIP_UNLESS(exists(THP "enabled"), "needs THP");
	change_file(THP "enabled", "always");
	faults = vmstat("thp_fault_alloc");
	ASSERT_EQ(0, write_text(SYSFS "bypass_cpus", format("%d", home.cpu)));
	pin_to(home.cpu);
	churn_huge(HUGE_PAGE > 16 * MIB ? HUGE_PAGE : 16 * MIB);
	EXPECT_EQ(0, pages_cached_on(home.cpu));
	EXPECT_LT(faults, vmstat("thp_fault_alloc"));
}

CASE(bypass_hides_an_override_without_dropping_it)
{
	ASSERT_DONE(call(nl, bypassing("all")));
	ASSERT_DONE(call(nl, setting(.batch = 10, .high = 100)));
	EXPECT_TRUE(has_limits(home, 1, 0));
	ASSERT_DONE(call(nl, bypassing("")));
	EXPECT_TRUE(has_limits(home, 10, 100));
}

TEST_HARNESS_MAIN
