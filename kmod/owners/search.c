// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first pass looks for pointers to nameless pages. Where one lies in an object that names
 * nobody, such as one from kmalloc(), the next pass looks for pointers to that.
 */
#include <linux/random.h>
#include <linux/slab.h>

#include "owners/holders.h"
#include "owners/scan.h"
#include "owners/search.h"

/* Of more nameless pages than this, a sample is searched for. That bounds the memory. */
#define MAX_PAGES	65536
#define MAX_PASSES	5
/* One step's work, in pages passed. A scan of 4 KiB, or a link of a list, costs more. */
#define STEP_WORK	262144
#define SCAN_WORK	64
#define LINK_WORK	16

enum phase { PICKING, SCANNING, SCANNING_STATIC, FOLLOWING };

struct pt_search {
	struct pt_walk *walk;
	struct pt_wanted_set set;
	enum phase phase;
	u64 pages;
	u32 period;
	unsigned int next_static;
	struct pt_wanted *next_to_follow;
	struct pt_scan scan;
};

void pt_search_destroy(struct pt_search *search)
{
	if (search)
		pt_wanted_destroy(&search->set);
	kfree(search);
}

static int pick(struct pt_search *search, struct pt_object object, u32 pages)
{
	struct pt_wanted *wanted = pt_wanted_add(&search->set, object, 1);

	if (!wanted)
		return -ENOMEM;
	wanted->pages = pages;
	search->pages += pages;
	return 0;
}

struct pt_search *pt_search_create(struct pt_walk *walk)
{
	struct pt_search *search = kzalloc(sizeof(*search), PT_CENSUS_GFP);
	int err = search ? pt_wanted_create(&search->set, walk->owners) : -ENOMEM;
	struct pt_owner *owner;
	unsigned long id;
	u64 pages = 0;

	for (id = 1; !err && (owner = pt_owner_by_id(walk->owners, id)); id++) {
		if (owner->kind == PAGETUNE_OWNER_KIND_STALE_VMALLOC && owner->pages)
			err = pick(search, (struct pt_object){ owner->key, owner }, owner->pages);
		else if (pt_needs_search(owner->kind))
			pages += owner->pages;
		cond_resched();
	}
	if (err) {
		pt_search_destroy(search);
		return NULL;
	}
	search->walk = walk;
	search->period = pages / MAX_PAGES + 1;
	pt_walk_start(walk, walk->owners);
	return search;
}

/* An allocation is picked with a chance that goes by its size, so the sums have no bias. */
static int pick_piece(struct pt_search *search, const struct pt_piece *piece,
		      struct pt_owner *owner)
{
	if (!pt_needs_search(owner->kind) || owner->kind == PAGETUNE_OWNER_KIND_STALE_VMALLOC ||
	    (piece->pages < search->period && get_random_u32() % search->period >= piece->pages))
		return 0;
	return pick(search, (struct pt_object){ pt_hide(pt_piece_address(piece)), owner },
		    max_t(u32, piece->pages, search->period));
}

static void start_pass(struct pt_search *search)
{
	pt_scan_start(&search->scan, &search->set, search->scan.pass + 1);
	pt_walk_start(search->walk, search->walk->owners);
	search->phase = SCANNING;
	search->next_static = 0;
}

/* Each of these three does a little, and returns how much work that was, or an error. */
static long walk_on(struct pt_search *search)
{
	int more = pt_walk_next_stretch(search->walk), err = 0;
	u64 scanned = search->scan.scanned;
	struct pt_owner *owner;
	struct pt_piece piece;

	if (more < 0)
		return more;
	while (more && !err && (owner = pt_walk_next_piece(search->walk, &piece))) {
		if (search->phase == PICKING)
			err = pick_piece(search, &piece, owner);
		else
			pt_scan_piece(&search->scan, &piece, owner);
	}
	if (!more && search->phase == PICKING)
		start_pass(search);
	else if (!more)
		search->phase = SCANNING_STATIC;
	return err ?: MAX_ORDER_NR_PAGES + (long)(search->scan.scanned - scanned) * SCAN_WORK;
}

static long scan_static(struct pt_search *search)
{
	u64 scanned = search->scan.scanned;
	struct pt_static_data data;

	if (pt_static_data(search->next_static++, &data)) {
		pt_scan_static(&search->scan, &data);
	} else {
		search->phase = FOLLOWING;
		search->next_to_follow = search->set.first;
	}
	return (search->scan.scanned - scanned) * SCAN_WORK;
}

static long follow_on(struct pt_search *search)
{
	struct pt_wanted *wanted = search->next_to_follow;
	long links = 0;

	cond_resched();
	if (wanted->pass == search->scan.pass)
		links = pt_follow_referrer(&search->set, wanted);
	search->next_to_follow = wanted->next;
	return links < 0 ? links : (links + 1) * LINK_WORK;
}

/* Each pass reads all of the kernel's memory, which a few stray pages are not worth. */
static bool needs_another_pass(struct pt_search *search)
{
	u64 left = pt_pages_still_wanted(&search->set, search->scan.pass + 1);

	return left > search->pages / 256 && search->scan.pass < MAX_PASSES;
}

int pt_search_step(struct pt_search *search)
{
	long work, done = 0;

	for (work = 0; done >= 0 && work < STEP_WORK; work += done) {
		if (search->phase == FOLLOWING && !search->next_to_follow) {
			if (!needs_another_pass(search)) {
				pt_add_up_holders(&search->set);
				return 0;
			}
			start_pass(search);
		}
		done = search->phase == FOLLOWING ? follow_on(search) :
		       search->phase == SCANNING_STATIC ? scan_static(search) : walk_on(search);
	}
	return done < 0 ? done : 1;
}

struct pt_search_progress pt_search_progress(const struct pt_search *search)
{
	return (struct pt_search_progress){
		search->scan.pass, search->period, search->scan.scanned * PT_SCAN_BYTES
	};
}
