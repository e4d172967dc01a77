// SPDX-License-Identifier: GPL-2.0-only
#include <linux/wait.h>

#include "core/pressure.h"
#include "core/scratch_memory.h"
#include "core/zones.h"

/* The user of the memory can be waiting for the very task that holds oom_lock. */
#define TAKE_BACK_TIMEOUT	(2 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(all_freed);
static atomic_t users;
static bool wanted_back;

int pt_scratch_check(struct pt_request *req, u64 pages)
{
	int err = pt_zones_lock(req);
	struct zone *zone;
	s64 spare = 0;

	if (err)
		return err;
	pt_for_each_zone(zone)
		if (zone_idx(zone) <= ZONE_NORMAL)
			spare += (s64)zone_page_state(zone, NR_FREE_PAGES) -
				 zone_page_state(zone, NR_FREE_CMA_PAGES) - high_wmark_pages(zone);
	pt_zones_unlock();
	if ((s64)pages > spare / 2)
		return pt_refuse(req, -ERANGE, "this would take over half of free memory");
	return 0;
}

void pt_scratch_begin(void)
{
	if (atomic_inc_return(&users) == 1)
		WRITE_ONCE(wanted_back, false);
}

void pt_scratch_end(void)
{
	if (atomic_dec_and_test(&users))
		wake_up_all(&all_freed);
}

int pt_scratch_checkpoint(struct pt_request *req)
{
	if (READ_ONCE(wanted_back))
		return pt_refuse(req, -ENOMEM, "the machine ran out of memory, so this stopped");
	return pt_checkpoint(req);
}

static bool has_any(void)
{
	return atomic_read(&users) && !READ_ONCE(wanted_back);
}

/* How many pages were freed is not known. One makes out_of_memory() return without a kill. */
static unsigned long take_back(struct zone *zone, enum pt_urgency urgency)
{
	if (READ_ONCE(wanted_back))
		return 0;
	WRITE_ONCE(wanted_back, true);
	wait_event_timeout(all_freed, !atomic_read(&users), TAKE_BACK_TIMEOUT);
	return 1;
}

static struct pt_reclaimer reclaimer = {
	.active = has_any,
	.release = take_back,
	.earns = PT_RETRY_OWED,
};

int pt_scratch_init(void)
{
	pt_reclaimer_register(&reclaimer);
	return 0;
}
