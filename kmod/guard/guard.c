// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "compat/pageset.h"
#include "compat/shims.h"
#include "compat/shrinker.h"
#include "core/isolation.h"
#include "core/pressure.h"
#include "core/worker.h"
#include "core/zones.h"
#include "guard/guard.h"
#include "pcp/drain.h"
#include "pcp/features.h"

#define LOG_GAP	(10 * HZ)

static struct pt_feature feature = { .name = "guard" };

/* Covers the switch. Draining does not take it. */
static DEFINE_MUTEX(guard_lock);
static atomic64_t counts[PAGETUNE_A_GUARD_MAX + 1];

u64 pt_guard_count(int attribute)
{
	return atomic64_read(&counts[attribute]);
}

static bool is_enabled(void)
{
	return READ_ONCE(pt_guard_switch.value);
}

/* Without a lock on its pageset, a CPU must be interrupted to drain it. */
static bool may_drain(int cpu)
{
	return PT_PAGESET_HAS_LOCK || !pt_cpu_isolated(cpu);
}

static unsigned long count_lists(struct zone *zone)
{
	unsigned long pages = 0;
	int cpu;

	for_each_online_cpu(cpu)
		pages += may_drain(cpu) ? pt_list_length(zone, cpu) : 0;
	return pages;
}

static unsigned long drain_lists(struct zone *zone, enum pt_urgency urgency)
{
	u64 freed = 0;
	int cpu;

	for_each_online_cpu(cpu)
		if (may_drain(cpu))
			pt_drain_pageset(NULL, zone, cpu, 0, &freed);
	if (freed) {
		atomic64_inc(&counts[PAGETUNE_A_GUARD_DRAINS]);
		atomic64_add(freed, &counts[PAGETUNE_A_GUARD_RETURNED_PAGES]);
		pt_worker_wake();
	}
	return freed;
}

static void count_rescue(void)
{
	atomic64_inc(&counts[PAGETUNE_A_GUARD_RESCUES]);
}

static void count_averted(void)
{
	atomic64_inc(&counts[PAGETUNE_A_GUARD_KILLS_AVERTED]);
	pt_worker_wake();
}

static struct pt_reclaimer reclaimer = {
	.active = is_enabled,
	.count = count_lists,
	.release = drain_lists,
	.rescued = count_rescue,
	.averted = count_averted,
};

static void emit_count(enum pagetune_event_type type, u64 count)
{
	struct pt_event event = { .type = type, .source = PAGETUNE_SOURCE_MODULE, .value = &count };

	if (count)
		pt_emit(&event);
}

/* In our thread, since events allocate. A line of the log sums up what came since the last. */
static bool report(void)
{
	static struct reported { u64 drains, returned_pages, kills_averted; } announced, logged;
	static unsigned long last_line;
	struct reported now = {
		pt_guard_count(PAGETUNE_A_GUARD_DRAINS),
		pt_guard_count(PAGETUNE_A_GUARD_RETURNED_PAGES),
		pt_guard_count(PAGETUNE_A_GUARD_KILLS_AVERTED),
	};

	emit_count(PAGETUNE_EVENT_TYPE_GUARD_DRAIN, now.returned_pages - announced.returned_pages);
	emit_count(PAGETUNE_EVENT_TYPE_KILL_AVERTED, now.kills_averted - announced.kills_averted);
	announced = now;
	if (now.returned_pages == logged.returned_pages &&
	    now.kills_averted == logged.kills_averted)
		return false;
	if (last_line && jiffies - last_line < LOG_GAP)
		return true;
	pr_info("guard: memory ran short; drains: %llu, pages returned: %llu, kills averted: %llu\n",
		now.drains - logged.drains, now.returned_pages - logged.returned_pages,
		now.kills_averted - logged.kills_averted);
	logged = now;
	last_line = jiffies;
	return false;
}

static struct pt_periodic_work reporter = { .run = report };

static int check(struct pt_request *req, u64 on)
{
	return on ? pt_require(req, &feature) ?: pt_zones_lock_once(req) : 0;
}

/* The thread polls the zones only while a reclaimer is active. */
static void wake_poller(struct pt_request *req, struct pt_event *event)
{
	pt_worker_wake();
}

struct pt_switch pt_guard_switch = {
	.lease = { PAGETUNE_LEASE_GUARD, "the guard is switched temporarily", &guard_lock },
	.event = PAGETUNE_EVENT_TYPE_GUARD,
	.check = check,
	.finish = wake_poller,
};

static const char *why_off(void)
{
	if (!PT_HAS_SHRINKER)
		return "this kernel has no shrinkers that we know";
	return pt_feature_off(PT_SEES_ISOLATION ? &pt_feature_drain : &pt_feature_remote_drain);
}

int pt_guard_init(void)
{
	pt_feature_register(&feature, why_off());
	pt_switch_register(&pt_guard_switch, false);
	pt_reclaimer_register(&reclaimer);
	pt_periodic_work_add(&reporter);
	return 0;
}

void pt_guard_exit(void)
{
	pt_periodic_work_remove(&reporter);
}
