// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "core/event.h"
#include "core/hook.h"
#include "core/isolation.h"

/* Comes after the lock of a hook's user, and before the zones lock. */
static DEFINE_MUTEX(hooks_lock);

static void announce(struct pt_request *req, struct pt_hook *hook)
{
	u64 attached = hook->attached;
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_HOOK,
		.source = req->source,
		.name = hook->name,
		.temporary = attached && !hook->kept,
		.value = &attached,
	};

	pt_emit(&event);
}

static int update(struct pt_request *req, struct pt_hook *hook, bool in_use, bool kept)
{
	bool wanted = in_use || kept;
	bool changes = wanted != hook->attached || kept != hook->kept;
	int err = wanted ? hook->check(req) : 0;

	if (!err && wanted != hook->attached)
		err = pt_allow_noise(req, cpu_online_mask);
	if (err || req->dry_run)
		return err;

	if (wanted && !hook->attached)
		err = hook->attach(req);
	else if (!wanted && hook->attached)
		hook->detach();
	if (err)
		return err;

	WRITE_ONCE(hook->attached, wanted);
	WRITE_ONCE(hook->kept, kept);
	hook->in_use = in_use;
	if (changes)
		announce(req, hook);
	return 0;
}

int pt_hook_use(struct pt_request *req, struct pt_hook *hook)
{
	int err;

	if (mutex_lock_killable(&hooks_lock))
		return -EINTR;
	err = update(req, hook, true, hook->kept);
	mutex_unlock(&hooks_lock);
	return err;
}

void pt_hook_unuse(struct pt_request *req, struct pt_hook *hook)
{
	mutex_lock(&hooks_lock);
	if (update(req, hook, false, hook->kept))
		update(req, hook, false, true);
	mutex_unlock(&hooks_lock);
}

int pt_hook_keep(struct pt_request *req, struct pt_hook *hook, bool keep)
{
	int err;

	if (mutex_lock_killable(&hooks_lock))
		return -EINTR;
	err = update(req, hook, hook->in_use, keep);
	mutex_unlock(&hooks_lock);
	return err;
}

void pt_hook_exit(struct pt_hook *hook)
{
	if (hook->attached)
		hook->detach();
}
