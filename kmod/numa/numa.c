// SPDX-License-Identifier: GPL-2.0-only
/* Switches vm.numa_stat. The setting is the kernel's, and outlives the module. */
#include <linux/mutex.h>

#include "compat/sysctl.h"
#include "core/event.h"
#include "core/feature.h"
#include "core/isolation.h"
#include "numa/numa.h"

#define NUMA_STAT	"sys/vm/numa_stat"

/* Keeps the events in the order of the changes. */
static DEFINE_MUTEX(switch_lock);

int pt_numa_init(void)
{
	int value = pt_sysctl_read(NUMA_STAT);

	if (value == -ENOMEM)
		return value;
	pt_feature_decide(PT_FEATURE_NUMA_STAT,
			  value < 0 ? "the kernel has no vm.numa_stat (CONFIG_NUMA)" : NULL);
	return 0;
}

int pt_numa_stat_get(struct pt_request *req)
{
	return pt_require(req, PT_FEATURE_NUMA_STAT) ?: pt_sysctl_read(NUMA_STAT);
}

static int switch_to(struct pt_request *req, u64 enabled)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_NUMA_STAT,
		.source = req->source,
		.value = &enabled,
	};
	int now = pt_numa_stat_get(req);
	int err;

	if (now < 0)
		return now;
	if (now == enabled)
		return 0;
	err = pt_allow_noise(req, cpu_online_mask);
	if (err || req->dry_run)
		return err;
	err = pt_sysctl_write(pt_housekeeping_cpu(), NUMA_STAT, enabled ? "1" : "0");
	if (err)
		return pt_refuse(req, err, "the kernel refused the write to vm.numa_stat");
	pt_emit(&event);
	return 0;
}

int pt_numa_stat_set(struct pt_request *req, u32 enabled)
{
	int err;

	if (enabled > 1)
		return pt_refuse(req, -EINVAL, "numa_stat is 0 or 1");
	if (mutex_lock_killable(&switch_lock))
		return -EINTR;
	err = switch_to(req, enabled);
	mutex_unlock(&switch_lock);
	return err;
}
