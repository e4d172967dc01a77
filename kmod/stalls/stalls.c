// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "core/measurement.h"
#include "core/worker.h"
#include "stalls/buffers.h"
#include "stalls/levels.h"
#include "stalls/probes.h"
#include "stalls/stalls.h"

static struct pt_feature feature = { .name = "stall-stat" };

/* Keeps the tables from being freed. No probe takes it. */
static DEFINE_MUTEX(history_lock);
static bool recording;

static void catch_up(void)
{
	pt_buffers_flush();
	pt_levels_sample();
	pt_history_grow();
}

static bool keep_history(void)
{
	bool again;

	/* Any user's dump can hold it, and must not hold up the thread's other work. */
	if (!mutex_trylock(&history_lock))
		return true;
	again = recording;
	if (recording)
		catch_up();
	mutex_unlock(&history_lock);
	return again;
}

static struct pt_periodic_work keeper = { .run = keep_history };

static void set_recording(bool on)
{
	mutex_lock(&history_lock);
	if (on)
		pt_levels_start();
	else if (recording)
		pt_levels_stop();
	recording = on;
	mutex_unlock(&history_lock);
	pt_worker_wake();
}

static int create(struct pt_request *req)
{
	int err = pt_history_create() ?: pt_buffers_create() ?: pt_stall_probes_create();

	if (!err)
		set_recording(true);
	return err;
}

static void destroy(void)
{
	set_recording(false);
	pt_stall_probes_destroy();
	pt_buffers_destroy();
	pt_history_destroy();
}

static struct pt_observer observer = {
	.feature = &feature,
	.probes = pt_stall_probes,
	.create = create,
	.destroy = destroy,
};

int pt_stalls_lock(struct pt_request *req, bool fresh)
{
	int err = pt_require(req, &feature);

	if (err)
		return err;
	if (mutex_lock_killable(&history_lock))
		return -EINTR;
	if (!recording) {
		mutex_unlock(&history_lock);
		return pt_refuse(req, -ENODATA, "the stat hook is not attached");
	}
	if (fresh)
		catch_up();
	return 0;
}

void pt_stalls_unlock(void)
{
	mutex_unlock(&history_lock);
}

int pt_stalls_init(void)
{
	pt_observer_register(&observer, pt_reclaim_probes_init(pt_stall_probes));
	pt_periodic_work_add(&keeper);
	return 0;
}

void pt_stalls_exit(void)
{
	pt_periodic_work_remove(&keeper);
}
