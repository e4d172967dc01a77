// SPDX-License-Identifier: GPL-2.0-only
/* Switches vm.numa_stat. The setting is the kernel's, and outlives the module. */
#include <linux/mutex.h>

#include "compat/sysctl.h"
#include "core/event.h"
#include "core/feature.h"
#include "core/isolation.h"
#include "core/lease.h"
#include "numa/numa.h"

#define NUMA_STAT	"sys/vm/numa_stat"

static struct pt_feature feature = { .name = "numa-stat" };

/* Also keeps the events in the order of the changes. */
static DEFINE_MUTEX(switch_lock);
/* While the lease is held: the value from before it, and the one that its holder set last. */
static bool lasting_value, temporary_value;

int pt_numa_stat_get(struct pt_request *req)
{
	return pt_require(req, &feature) ?: pt_sysctl_read(NUMA_STAT);
}

static int switch_to(struct pt_request *req, u64 enabled, bool temporary)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_NUMA_STAT,
		.source = req->source,
		.temporary = temporary,
		.value = &enabled,
	};
	int err = pt_allow_noise(req, cpu_online_mask);

	if (err || req->dry_run)
		return err;
	err = pt_sysctl_write(pt_housekeeping_cpu(), NUMA_STAT, enabled ? "1" : "0");
	if (err)
		return pt_refuse(req, err, "the kernel refused the write to vm.numa_stat");
	pt_emit(&event);
	return 0;
}

/* It must not read the sysctl: that would run in the closing task. */
static void end_temporary(struct pt_request *req)
{
	if (temporary_value != lasting_value && switch_to(req, lasting_value, false))
		pr_warn("vm.numa_stat stays at %d: %s\n", temporary_value, req->error);
}

static struct pt_lease lease = {
	.name = "numa-stat",
	.refusal = "numa_stat is switched temporarily",
	.lock = &switch_lock,
	.end = end_temporary,
};

static int set_locked(struct pt_request *req, bool enabled, bool temporary)
{
	int now = pt_lease_check(req, &lease, temporary) ?: pt_numa_stat_get(req);
	int err;

	if (now < 0)
		return now;
	err = now == enabled ? 0 : switch_to(req, enabled, temporary);
	if (err || req->dry_run || !temporary)
		return err;
	if (!pt_lease_held(&lease))
		lasting_value = now;
	temporary_value = enabled;
	pt_lease_take(req, &lease);
	return 0;
}

int pt_numa_stat_set(struct pt_request *req, u32 enabled, bool temporary)
{
	int err;

	if (enabled > 1)
		return pt_refuse(req, -EINVAL, "numa_stat is 0 or 1");
	if (mutex_lock_killable(&switch_lock))
		return -EINTR;
	err = set_locked(req, enabled, temporary);
	mutex_unlock(&switch_lock);
	return err;
}

int pt_numa_init(void)
{
	int value = pt_sysctl_read(NUMA_STAT);

	if (value == -ENOMEM)
		return value;
	pt_feature_register(&feature, value >= 0 ? NULL :
			    value == -EOPNOTSUPP ? "file_open_root is not one that we know" :
			    "the kernel has no vm.numa_stat (CONFIG_NUMA)");
	pt_lease_register(&lease);
	return 0;
}
