// SPDX-License-Identifier: GPL-2.0-only
/* Keeps every request bounded and interruptible. */
#include <linux/jiffies.h>
#include <linux/sched/signal.h>

#include "core/request.h"

#define LOCK_WAIT	(5 * HZ)

static bool unloading;

void pt_requests_abort(void)
{
	WRITE_ONCE(unloading, true);
}

static int refuse_if_unloading(struct pt_request *req)
{
	if (READ_ONCE(unloading))
		return pt_refuse(req, -ESHUTDOWN, "the module is being unloaded");
	return 0;
}

int pt_checkpoint(struct pt_request *req)
{
	cond_resched();
	if (signal_pending(current))
		return pt_refuse(req, -EINTR, "stopped by a signal");
	return refuse_if_unloading(req);
}

int pt_wait_for(struct pt_request *req, bool (*trylock)(void), const char *busy)
{
	unsigned long deadline = jiffies + LOCK_WAIT;

	while (!trylock()) {
		if (refuse_if_unloading(req))
			return -ESHUTDOWN;
		if (fatal_signal_pending(current))
			return pt_refuse(req, -EINTR, "stopped by a signal");
		if (req->no_wait || time_after(jiffies, deadline))
			return pt_refuse(req, -EBUSY, busy);
		schedule_timeout_killable(1);
	}
	return 0;
}
