// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "core/hook.h"
#include "core/lease.h"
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

/* Tables are made here and not per measurement: freeing them can interrupt every CPU. */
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

static struct pt_hook hook = {
	.name = "stat",
	.check = check,
	.attach = attach,
	.detach = detach,
};

static void end_measurement(struct pt_request *req)
{
	WRITE_ONCE(pt_stat_counting, false);
	pt_hook_unuse(req, &hook);
}

static struct pt_lease lease = {
	.name = "stat",
	.refusal = "another measurement is running",
	.lock = &stat_lock,
	.end = end_measurement,
};

static void count_from_zero(void)
{
	struct pt_observer *observer;

	WRITE_ONCE(pt_stat_counting, false);
	synchronize_rcu();
	list_for_each_entry(observer, &observers, link)
		observer->clear();
	/* Probes must see the zeroes first. */
	smp_store_release(&pt_stat_counting, true);
}

int pt_stat_start(struct pt_request *req)
{
	int err;

	if (mutex_lock_killable(&stat_lock))
		return -EINTR;
	err = pt_lease_check(req, &lease, true) ?: pt_hook_use(req, &hook);
	if (!err && !req->dry_run) {
		pt_lease_take(req, &lease);
		count_from_zero();
	}
	mutex_unlock(&stat_lock);
	return err;
}

int pt_stat_lock(struct pt_request *req)
{
	if (mutex_lock_killable(&stat_lock))
		return -EINTR;
	if (pt_lease_held_by(&lease, req))
		return 0;
	mutex_unlock(&stat_lock);
	return pt_refuse(req, -EINVAL, "this socket has started no measurement");
}

void pt_stat_unlock(void)
{
	mutex_unlock(&stat_lock);
}

int pt_measurement_init(void)
{
	pt_hook_register(&hook);
	pt_lease_register(&lease);
	return 0;
}

void pt_measurement_exit(void)
{
	pt_hook_exit(&hook);
}
