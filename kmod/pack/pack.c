// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "compact/compact.h"
#include "compat/block_types.h"
#include "compat/tracing.h"
#include "core/hook.h"
#include "core/pressure.h"
#include "core/worker.h"
#include "core/zones.h"
#include "pack/pack.h"
#include "pack/packer.h"
#include "pack/stock.h"
#include "pcp/features.h"

static struct pt_feature feature = { .name = "pack" };

/* Covers the switch, uses_hook, and the starting and stopping of threads. */
static DEFINE_MUTEX(pack_lock);
static bool uses_hook;

static bool is_kernel_type(int type)
{
	return type == MIGRATE_UNMOVABLE || type == MIGRATE_RECLAIMABLE;
}

/* Both probes run under zone->lock. Older kernels fire this one for a failure too. */
static void on_take(void *unused, struct page *page, unsigned int order, int type)
{
	if (is_kernel_type(type) && page)
		pt_packer_note_demand(page, order, type);
}

static void on_fallback(void *unused, struct page *page, int order, int piece_order, int type,
			int piece_type)
{
	if (!is_kernel_type(type)) {
		pt_packer_note_mixing(page);
		return;
	}
	/* The kernel may have claimed the block, and then on_take() has counted this once. */
	pt_packer_note_demand(page, order, type);
	if (piece_type == MIGRATE_MOVABLE && piece_order < PT_BLOCK_ORDER &&
	    READ_ONCE(pt_pack_switch.value))
		pt_pack_count(PAGETUNE_A_PACK_FALLBACKS, 1);
}

static struct pt_probe probes[] = {
	{ "mm_page_alloc_zone_locked", on_take },
	{ "mm_page_alloc_extfrag", on_fallback },
	{}
};

static int check_hook(struct pt_request *req)
{
	return pt_require(req, &feature);
}

static int attach(struct pt_request *req)
{
	return pt_probes_attach(probes);
}

static void detach(void)
{
	pt_probes_detach(probes);
}

static struct pt_hook hook = {
	.id = PAGETUNE_HOOK_PACK,
	.check = check_hook,
	.attach = attach,
	.detach = detach,
};

/* The headers have shown the layout. This shows that the running kernel keeps to it. */
static int check(struct pt_request *req, u64 on)
{
	struct zone *zone;
	int err;

	if (!on)
		return 0;
	err = pt_require(req, &feature) ?: pt_zones_lock(req);
	if (err)
		return err;
	pt_for_each_zone(zone)
		if (!pt_free_lists_agree(zone))
			err = pt_refuse(req, -EOPNOTSUPP,
					"this kernel keeps free pages on lists that we do not know");
	pt_zones_unlock();
	return err;
}

static int use_hook(struct pt_request *req, u64 on)
{
	int err = on && !uses_hook ? pt_hook_use(req, &hook) : 0;

	uses_hook |= on && !err && !req->dry_run;
	return err;
}

/* The hook stays in use under a temporary "off", so that the end of the lease cannot fail. */
static void finish_change(struct pt_request *req, struct pt_event *event)
{
	if (pt_packers_run(pt_pack_switch.value))
		pt_worker_wake();
	if (uses_hook && !pt_pack_switch.value && !pt_pack_switch.lasting) {
		pt_hook_unuse(req, &hook);
		uses_hook = false;
	}
}

struct pt_switch pt_pack_switch = {
	.lease = { PAGETUNE_LEASE_PACK, "packing is switched temporarily", &pack_lock },
	.event = PAGETUNE_EVENT_TYPE_PACK,
	.check = check,
	.prepare = use_hook,
	.finish = finish_change,
};

/* Follows hotplug and isolation, and starts what could not be. A change can hold the lock long. */
static bool refit(void)
{
	bool again;

	if (!READ_ONCE(pt_pack_switch.value))
		return false;
	if (!mutex_trylock(&pack_lock))
		return true;
	again = pt_packers_run(pt_pack_switch.value);
	mutex_unlock(&pack_lock);
	return again;
}

static struct pt_periodic_work refitter = { .run = refit };

static bool is_boosted(void)
{
	struct zone *zone;

	if (!READ_ONCE(pt_pack_switch.value))
		return false;
	pt_for_each_zone(zone)
		if (READ_ONCE(zone->watermark_boost))
			return true;
	return false;
}

/*
 * Each block that movable allocations take back from the kernel's lists raises the watermarks, and
 * packing leaves many such blocks. With nothing to reclaim, kswapd stops and never lowers them.
 */
static unsigned long end_boost(struct zone *zone, enum pt_urgency urgency)
{
	return pt_end_watermark_boost(zone);
}

static struct pt_reclaimer reclaimer = {
	.active = is_boosted,
	.release = end_boost,
	.earns = PT_RETRY_UNBOOSTED,
};

int pt_pack_init(void)
{
	pt_feature_register(&feature, pt_feature_off(&pt_feature_block_map) ?:
			    pt_feature_off(&pt_feature_remote_drain) ?:
			    pt_allocation_probes_init(probes) ?: pt_block_types_init() ?:
			    pt_migration_init());
	pt_hook_register(&hook);
	pt_switch_register(&pt_pack_switch, false);
	pt_reclaimer_register(&reclaimer);
	pt_periodic_work_add(&refitter);
	return 0;
}

void pt_pack_exit(void)
{
	pt_periodic_work_remove(&refitter);
	pt_packers_run(false);
	pt_hook_exit(&hook);
}
