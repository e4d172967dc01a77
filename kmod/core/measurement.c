// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "core/measurement.h"

bool pt_stat_counting;

static DEFINE_MUTEX(stat_lock);

/* Those whose feature is on. If there is none, why the last was left out. */
static LIST_HEAD(observers);
static const char *why_none;

void pt_observer_register(struct pt_observer *observer, const char *reason)
{
	pt_feature_register(observer->feature, reason);
	if (reason)
		why_none = reason;
	else
		list_add_tail(&observer->link, &observers);
}

static int check(struct pt_request *req)
{
	return list_empty(&observers) ? pt_refuse(req, -EOPNOTSUPP, why_none) : 0;
}

static void stop_observer(struct pt_observer *observer)
{
	pt_probes_detach(observer->probes);
	observer->destroy();
}

/* Tables are made here and not per measurement: vfree() can flush every CPU's TLB. */
static int attach(struct pt_request *req)
{
	struct pt_observer *observer;
	int err;

	list_for_each_entry(observer, &observers, link) {
		err = observer->create(req) ?: pt_probes_attach(observer->probes);
		if (err)
			goto out_undo;
	}
	return 0;

out_undo:
	observer->destroy();
	list_for_each_entry_continue_reverse(observer, &observers, link)
		stop_observer(observer);
	return err;
}

static void detach(void)
{
	struct pt_observer *observer;

	list_for_each_entry_reverse(observer, &observers, link)
		stop_observer(observer);
}

static void stop_counting(void)
{
	WRITE_ONCE(pt_stat_counting, false);
}

static void count_from_zero(const void *unused)
{
	struct pt_observer *observer;

	stop_counting();
	synchronize_rcu();
	list_for_each_entry(observer, &observers, link)
		if (observer->clear)
			observer->clear();
	/* Probes must see the zeroes first. Pairs with the acquire in pt_stat_enter(). */
	smp_store_release(&pt_stat_counting, true);
}

struct pt_session pt_stat_session = {
	.lease = { PAGETUNE_LEASE_STAT, "another measurement is running", &stat_lock },
	.hook = { .id = PAGETUNE_HOOK_STAT, .check = check, .attach = attach, .detach = detach },
	.not_started = "this socket has started no measurement",
	.start = count_from_zero,
	.stop = stop_counting,
};

int pt_measurement_init(void)
{
	pt_session_register(&pt_stat_session);
	return 0;
}

void pt_measurement_exit(void)
{
	pt_hook_exit(&pt_stat_session.hook);
}
