// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's own locks around zones and their limits. */
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>

#include "compat/locks.h"
#include "compat/symbols.h"

static struct percpu_rw_semaphore *hotplug_lock;
static struct mutex *limits_lock;

const char *pt_zones_lock_init(void)
{
	if (!IS_ENABLED(CONFIG_MEMORY_HOTPLUG))
		return NULL;
	hotplug_lock = pt_symbol("mem_hotplug_lock");
	if (!hotplug_lock)
		return pt_why_no_symbol("mem_hotplug_lock was not found (CONFIG_KALLSYMS_ALL)");
	return NULL;
}

const char *pt_limits_lock_init(void)
{
	limits_lock = pt_symbol("pcp_batch_high_lock");
	if (!limits_lock)
		return pt_why_no_symbol("pcp_batch_high_lock was not found (CONFIG_KALLSYMS_ALL)");
	return NULL;
}

bool pt_zones_trylock(void)
{
	return !IS_ENABLED(CONFIG_MEMORY_HOTPLUG) ||
	       percpu_down_read_trylock(hotplug_lock);
}

void pt_zones_unlock(void)
{
	if (IS_ENABLED(CONFIG_MEMORY_HOTPLUG))
		percpu_up_read(hotplug_lock);
}

bool pt_limits_trylock(void)
{
	return mutex_trylock(limits_lock);
}

void pt_limits_unlock(void)
{
	mutex_unlock(limits_lock);
}
