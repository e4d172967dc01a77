// SPDX-License-Identifier: GPL-2.0-only
/* Starts the parts in order, and stops them in reverse. */
#include <linux/module.h>
#include <pagetune_names.h>

#include "abi/netlink.h"
#include "abi/sysfs.h"
#include "compact/compact.h"
#include "compact/give_back.h"
#include "compact/held_blocks.h"
#include "compact/observer.h"
#include "compat/addresses.h"
#include "compat/slabs.h"
#include "compat/symbols.h"
#include "compat/sysctl.h"
#include "core/checks.h"
#include "core/fault.h"
#include "core/hook.h"
#include "core/hotplug.h"
#include "core/lease.h"
#include "core/measurement.h"
#include "core/pressure.h"
#include "core/scratch_memory.h"
#include "core/worker.h"
#include "core/zones.h"
#include "guard/guard.h"
#include "hugeclear/hugeclear.h"
#include "isolation/audit.h"
#include "isolation/noise.h"
#include "isolation/shield.h"
#include "numa/numa.h"
#include "owners/census.h"
#include "pack/pack.h"
#include "pcp/lock_stat.h"
#include "pcp/pcp.h"
#include "pool/grow.h"
#include "pool/ranges.h"
#include "pool/zero.h"
#include "stalls/stalls.h"

struct part {
	int (*init)(void);
	void (*exit)(void);
};

/*
 * The front ends come last, so that no request meets a half-built module.
 * Nothing may fail after netlink: a failed load frees us even under an open dump.
 */
static const struct part parts[] = {
	{ pt_sysctl_init, pt_sysctl_exit },
	{ pt_worker_init, pt_worker_exit },
	{ pt_zones_init, pt_zones_lock_exit },
	{ pt_hotplug_init, pt_hotplug_exit },
	{ pt_pressure_init, pt_pressure_exit },
	{ pt_pcp_init, pt_pcp_exit },
	{ pt_numa_init },
	{ pt_lock_stat_init },
	{ pt_compaction_stat_init },
	{ pt_stalls_init, pt_stalls_exit },
	{ pt_measurement_init, pt_measurement_exit },
	{ pt_hugeclear_init, pt_hugeclear_exit },
	{ pt_held_blocks_init, pt_held_blocks_exit },
	{ pt_give_back_init, pt_give_back_exit },
	{ pt_compact_init, pt_compact_exit },
	{ pt_guard_init, pt_guard_exit },
	{ pt_audit_init },
	{ pt_noise_init, pt_noise_exit },
	{ pt_shield_init, pt_shield_exit },
	{ pt_pool_zero_init, pt_pool_zero_exit },
	{ pt_addresses_init },
	{ pt_slabs_init },
	{ pt_ranges_init },
	{ pt_pool_grow_init },
	{ pt_census_init, pt_census_exit },
	{ pt_pack_init, pt_pack_exit },
	{ pt_checks_init },
	{ pt_scratch_init },
	{ pt_pressure_start, pt_pressure_stop },
	{ pt_hooks_init },
	{ .exit = pt_leases_exit },
	{ pt_sysfs_init, pt_sysfs_exit },
	{ pt_sysfs_zones_init, pt_sysfs_zones_exit },
	{ pt_netlink_init, pt_netlink_exit },
};

static void stop_parts(int started)
{
	pt_requests_abort();
	while (started--)
		if (parts[started].exit)
			parts[started].exit();
}

static int __init pagetune_init(void)
{
	int step;

	pt_symbols_init();
	for (step = 0; step < ARRAY_SIZE(parts); step++) {
		int err = parts[step].init ? pt_load_fault() ?: parts[step].init() : 0;

		if (err) {
			stop_parts(step);
			return err;
		}
	}
	return 0;
}

static void __exit pagetune_exit(void)
{
	stop_parts(ARRAY_SIZE(parts));
}

module_init(pagetune_init);
module_exit(pagetune_exit);

MODULE_DESCRIPTION("See and steer the page allocator");
MODULE_VERSION(PAGETUNE_RELEASE);
MODULE_LICENSE("GPL");
