// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "compat/shrinker.h"
#include "core/event.h"
#include "core/lease.h"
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
static bool enabled, lasting;
static atomic64_t drains, returned_pages, rescues, kills_averted;

struct pt_guard_state pt_guard_state(void)
{
	return (struct pt_guard_state){
		.enabled = READ_ONCE(enabled),
		.drains = atomic64_read(&drains),
		.returned_pages = atomic64_read(&returned_pages),
		.rescues = atomic64_read(&rescues),
		.kills_averted = atomic64_read(&kills_averted),
	};
}

static bool is_enabled(void)
{
	return READ_ONCE(enabled);
}

static unsigned long count_lists(struct zone *zone)
{
	unsigned long pages = 0;
	int cpu;

	for_each_online_cpu(cpu)
		pages += pt_list_length(zone, cpu);
	return pages;
}

static unsigned long drain_lists(struct zone *zone, enum pt_urgency urgency)
{
	u64 freed = 0;
	int cpu;

	for_each_online_cpu(cpu)
		pt_drain_pageset(NULL, zone, cpu, 0, &freed);
	if (freed) {
		atomic64_inc(&drains);
		atomic64_add(freed, &returned_pages);
		pt_worker_wake();
	}
	return freed;
}

static void count_rescue(void)
{
	atomic64_inc(&rescues);
}

static void count_averted(void)
{
	atomic64_inc(&kills_averted);
	pt_worker_wake();
}

static struct pt_relief relief = {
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
	static struct pt_guard_state announced, logged;
	static unsigned long last_line;
	struct pt_guard_state now = pt_guard_state();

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

static struct pt_chore reporter = { .run = report };

static void switch_to(struct pt_request *req, u64 value, bool temporary)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_GUARD,
		.source = req->source,
		.temporary = temporary,
		.value = &value,
	};

	if (enabled == value)
		return;
	WRITE_ONCE(enabled, value);
	pt_worker_wake();
	pt_emit(&event);
}

static void end_temporary(struct pt_request *req)
{
	switch_to(req, lasting, false);
}

static struct pt_lease lease = {
	.name = "guard",
	.refusal = "the guard is switched temporarily",
	.lock = &guard_lock,
	.end = end_temporary,
};

int pt_guard_set(struct pt_request *req, u32 value, bool temporary)
{
	int err;

	if (value > 1)
		return pt_refuse(req, -EINVAL, "guard is 0 or 1");
	err = value ? pt_require(req, &feature) ?: pt_zones_lock_once(req) : 0;
	if (err)
		return err;
	if (mutex_lock_killable(&guard_lock))
		return -EINTR;
	err = pt_lease_check(req, &lease, temporary);
	if (!err && !req->dry_run) {
		if (temporary)
			pt_lease_take(req, &lease);
		else
			lasting = value;
		switch_to(req, value, temporary);
	}
	mutex_unlock(&guard_lock);
	return err;
}

int pt_guard_init(void)
{
	pt_feature_register(&feature, pt_feature_off(&pt_feature_remote_drain) ?:
			    PT_HAS_SHRINKER ? NULL : "this kernel has no shrinkers that we know");
	pt_lease_register(&lease);
	pt_relief_register(&relief);
	pt_chore_add(&reporter);
	return 0;
}

void pt_guard_exit(void)
{
	pt_chore_remove(&reporter);
}
