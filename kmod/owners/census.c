// SPDX-License-Identifier: GPL-2.0-only
/* Lock order: census_lock > zones lock > the kernel's page_offline_rwsem. */
#include <linux/slab.h>

#include "compat/addresses.h"
#include "compat/blocks.h"
#include "compat/scanning.h"
#include "core/lease.h"
#include "core/zones.h"
#include "owners/census.h"
#include "owners/lockdown.h"
#include "owners/mappings.h"
#include "owners/trace.h"

#define STEP_PAGES	262144

static DEFINE_MUTEX(census_lock);
static struct pt_census *census;

static struct pt_feature census_feature = { .name = "census" };
static struct pt_feature search_feature = { .name = "search" };

static void destroy(struct pt_request *req, struct pt_lease *unused)
{
	struct pt_site_samples *samples;
	unsigned long number;

	if (!census)
		return;
	pt_search_destroy(census->search);
	pt_walk_destroy(&census->walk);
	pt_owners_destroy(&census->owners);
	xa_for_each(&census->sites, number, samples)
		kfree(samples);
	xa_destroy(&census->sites);
	kfree(census->pins);
	kfree(census);
	census = NULL;
}

static struct pt_lease lease = {
	.id = PAGETUNE_LEASE_CENSUS,
	.refusal = "another census is running",
	.lock = &census_lock,
	.end = destroy,
};

static int create(struct pt_request *req, struct pt_census_request wanted)
{
	destroy(req, &lease);
	census = kzalloc(sizeof(*census), PT_CENSUS_GFP);
	if (!census)
		return -ENOMEM;
	pt_lease_take(req, &lease);
	pt_owners_init(&census->owners);
	xa_init(&census->sites);
	pt_walk_start(&census->walk, &census->owners);
	census->wants_search = wanted.search;
	census->traced_ns = pt_traced_ns();
	census->pins = wanted.pins ? kzalloc(sizeof(*census->pins), PT_CENSUS_GFP) : NULL;
	return wanted.pins && !census->pins ? -ENOMEM : 0;
}

static int count_samples(const struct pt_piece *piece, const struct pt_owner *owner)
{
	unsigned long pfn = piece->pfn;
	struct pt_site site;
	u16 number;

	while ((number = pt_next_sample(&pfn, piece->pfn + piece->pages, &site))) {
		struct pt_site_samples *counted = xa_load(&census->sites, number);

		if (!counted) {
			counted = kzalloc(sizeof(*counted), PT_CENSUS_GFP);
			if (!counted || xa_insert(&census->sites, number, counted, PT_CENSUS_GFP)) {
				kfree(counted);
				return -ENOMEM;
			}
		}
		/* A number goes to another site only when all its samples have been freed. */
		if (!counted->samples || counted->site.hash != site.hash)
			*counted = (struct pt_site_samples){ site };
		counted->samples++;
		counted->nameless += owner->kind == PAGETUNE_OWNER_KIND_NAMELESS;
	}
	return 0;
}

static int count_stretch(void)
{
	struct pt_owner *owner;
	struct pt_piece piece;
	int err = 0;

	while (!err && (owner = pt_walk_next_piece(&census->walk, &piece))) {
		owner->pages += piece.pages;
		if (census->pins)
			pt_pins_add(census->pins, &piece, owner);
		if (census->traced_ns)
			err = count_samples(&piece, owner);
	}
	return err;
}

static int end_count(void)
{
	int kind;

	for (kind = 1; kind < PAGETUNE_OWNER_KIND_SLAB; kind++)
		census->owners.rest[kind].pages = census->walk.stretch.passed[kind];
	if (!census->wants_search)
		return 0;
	census->search = pt_search_create(&census->walk);
	return census->search ? 1 : -ENOMEM;
}

/* Returns as pt_search_step(). A stretch that had no room in the last step is taken up again. */
static int count_step(void)
{
	struct pt_stretch *stretch = &census->walk.stretch;
	unsigned long pages;

	for (pages = 0; pages < STEP_PAGES; pages += MAX_ORDER_NR_PAGES) {
		int more = stretch->pfn < stretch->end ? 1 : pt_walk_next_stretch(&census->walk);
		int err;

		if (more <= 0)
			return more ?: end_count();
		if (census->pins && !pt_pins_have_room(census->pins, stretch->pfn))
			break;
		err = count_stretch();
		if (err)
			return err;
	}
	return 1;
}

static int step(void)
{
	int more;

	if (census->pins)
		pt_pins_clear(census->pins);
	pt_reading_begin();
	more = census->search ? pt_search_step(census->search) : count_step();
	pt_reading_end();
	census->percent = pt_walk_percent(&census->walk);
	census->is_complete = !more;
	if (census->search)
		census->progress = pt_search_progress(census->search);
	return min(more, 0);
}

static int lock(struct pt_request *req)
{
	int err = pt_require_reading(req, &census_feature);

	if (err)
		return err;
	return mutex_lock_killable(&census_lock) ? -EINTR : 0;
}

static int check_step(struct pt_request *req, struct pt_census_request wanted)
{
	if (wanted.starts)
		return (wanted.search ? pt_require(req, &search_feature) : 0) ?:
		       pt_lease_check(req, &lease, true);
	if (wanted.pins || wanted.search)
		return pt_refuse(req, -EINVAL, "pins and search go with replace");
	if (!pt_lease_held_by(&lease, req) || !census || census->is_complete)
		return pt_refuse(req, -EINVAL, "this socket has no census under way");
	return 0;
}

struct pt_census *pt_census_step(struct pt_request *req, struct pt_census_request wanted)
{
	int err = lock(req);

	if (err)
		return ERR_PTR(err);
	err = check_step(req, wanted) ?: pt_zones_lock(req);
	if (err)
		goto out_unlock;
	err = (wanted.starts ? create(req, wanted) : 0) ?: step();
	pt_zones_unlock();
	if (!err)
		return census;
	destroy(req, &lease);
	pt_refuse(req, err, "there is too little free memory for a census");
out_unlock:
	mutex_unlock(&census_lock);
	return ERR_PTR(err);
}

struct pt_census *pt_census_result(struct pt_request *req)
{
	int err = lock(req);

	if (err)
		return ERR_PTR(err);
	if (pt_lease_held_by(&lease, req) && census && census->is_complete)
		return census;
	mutex_unlock(&census_lock);
	return ERR_PTR(pt_refuse(req, -EINVAL, "this socket has completed no census"));
}

void pt_census_unlock(void)
{
	mutex_unlock(&census_lock);
}

int pt_census_init(void)
{
	const char *reason = pt_feature_off(&pt_feature_pagesets) ?: pt_blocks_size_init() ?:
			     pt_addresses_off() ?: pt_mappings_init();

	pt_feature_register(&census_feature, reason);
	pt_feature_register(&search_feature,
			    reason ?: pt_slab_layouts_init() ?: pt_scanning_init());
	pt_trace_init(reason);
	pt_lease_register(&lease);
	return 0;
}

void pt_census_exit(void)
{
	pt_trace_exit();
}
