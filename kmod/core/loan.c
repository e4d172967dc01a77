// SPDX-License-Identifier: GPL-2.0-only
#include <linux/wait.h>

#include "core/loan.h"
#include "core/pressure.h"
#include "core/zones.h"

/* A borrower can be stuck behind the very task that is out of memory. */
#define RECALL_TIME	(2 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(repaid);
static atomic_t loans;
static bool recalled;

int pt_loan_check(struct pt_request *req, u64 pages)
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

void pt_loan_begin(void)
{
	if (atomic_inc_return(&loans) == 1)
		WRITE_ONCE(recalled, false);
}

void pt_loan_end(void)
{
	if (atomic_dec_and_test(&loans))
		wake_up_all(&repaid);
}

int pt_loan_checkpoint(struct pt_request *req)
{
	if (READ_ONCE(recalled))
		return pt_refuse(req, -ENOMEM, "the machine ran out of memory, so this gave way");
	return pt_checkpoint(req);
}

static bool may_recall(void)
{
	return atomic_read(&loans) && !READ_ONCE(recalled);
}

/* It cannot know how many pages came back. One is enough for a retry. */
static unsigned long recall(struct zone *zone, enum pt_urgency urgency)
{
	if (READ_ONCE(recalled))
		return 0;
	WRITE_ONCE(recalled, true);
	wait_event_timeout(repaid, !atomic_read(&loans), RECALL_TIME);
	return 1;
}

static struct pt_relief relief = { .active = may_recall, .release = recall, .one_off = true };

int pt_loans_init(void)
{
	pt_relief_register(&relief);
	return 0;
}
