// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "compact/observer.h"
#include "compat/tracing.h"
#include "core/feature.h"
#include "pcp/lock_stat.h"
#include "stat/stat.h"

static const struct pt_observer * const observers[] = {
	&pt_lock_observer,
	&pt_compaction_observer,
};

bool pt_stat_counting;

static DEFINE_MUTEX(stat_lock);
static u64 measurer;
static bool forced;

static bool available(int index)
{
	return !pt_feature_off(observers[index]->feature);
}

static int check(struct pt_request *req)
{
	return available(0) ? 0 : pt_require(req, observers[1]->feature);
}

static void detach_first(int count)
{
	while (count--) {
		if (!available(count))
			continue;
		pt_probes_detach(observers[count]->probes);
		observers[count]->destroy();
	}
}

/* Tables are made here and not per measurement: freeing them can interrupt every CPU. */
static int attach(struct pt_request *req)
{
	int index, err;

	for (index = 0; index < ARRAY_SIZE(observers); index++) {
		if (!available(index))
			continue;
		err = observers[index]->create(req) ?: pt_probes_attach(observers[index]->probes);
		if (err) {
			observers[index]->destroy();
			detach_first(index);
			return err;
		}
	}
	return 0;
}

static void detach(void)
{
	detach_first(ARRAY_SIZE(observers));
}

struct pt_hook pt_stat_hook = {
	.name = "stat",
	.check = check,
	.attach = attach,
	.detach = detach,
};

static void count_from_zero(void)
{
	int index;

	WRITE_ONCE(pt_stat_counting, false);
	synchronize_rcu();
	for (index = 0; index < ARRAY_SIZE(observers); index++)
		if (available(index))
			observers[index]->clear();
	/* Probes must see the zeroes first. */
	smp_store_release(&pt_stat_counting, true);
}

int pt_stat_start(struct pt_request *req)
{
	int err;

	if (mutex_lock_killable(&stat_lock))
		return -EINTR;
	if (measurer && measurer != req->owner)
		err = pt_refuse(req, -EBUSY, "another measurement is running");
	else
		err = pt_hook_use(req, &pt_stat_hook);
	if (!err && !req->dry_run) {
		WRITE_ONCE(measurer, req->owner);
		forced = req->force;
		count_from_zero();
	}
	mutex_unlock(&stat_lock);
	return err;
}

void pt_stat_release(u64 owner)
{
	struct pt_request req = { .source = PAGETUNE_SOURCE_MODULE };

	/* Every generic netlink socket on the machine comes by here. */
	if (READ_ONCE(measurer) != owner)
		return;
	mutex_lock(&stat_lock);
	if (measurer == owner) {
		WRITE_ONCE(pt_stat_counting, false);
		WRITE_ONCE(measurer, 0);
		req.force = forced;
		pt_hook_unuse(&req, &pt_stat_hook);
	}
	mutex_unlock(&stat_lock);
}

int pt_stat_lock(struct pt_request *req)
{
	if (mutex_lock_killable(&stat_lock))
		return -EINTR;
	if (measurer == req->owner)
		return 0;
	mutex_unlock(&stat_lock);
	return pt_refuse(req, -EINVAL, "this socket has started no measurement");
}

void pt_stat_unlock(void)
{
	mutex_unlock(&stat_lock);
}

int pt_stat_init(void)
{
	const char *no_zones = pt_feature_off(PT_FEATURE_PAGESETS);

	pt_feature_decide(PT_FEATURE_LOCK_STAT,
			  no_zones ?: pt_contention_probes_init(pt_lock_observer.probes));
	pt_feature_decide(PT_FEATURE_COMPACT_STAT,
			  no_zones ?: pt_compaction_probes_init(pt_compaction_observer.probes));
	return 0;
}

void pt_stat_exit(void)
{
	pt_hook_exit(&pt_stat_hook);
}
