/* SPDX-License-Identifier: GPL-2.0-only */
/* A measurement: one socket's use of the stat hook. */
#ifndef PT_CORE_MEASUREMENT_H
#define PT_CORE_MEASUREMENT_H

#include <linux/rcupdate.h>

#include "compat/tracing.h"
#include "core/feature.h"
#include "core/session.h"

/**
 * struct pt_observer - one family of counters
 * @feature: while it is off the observer is left out
 * @probes: see pt_probes_attach()
 * @create: allocates, before the probes are attached
 * @destroy: frees, after they are detached
 * @clear: optional; zeroes the counters, while no probe is counting
 * @link: private
 */
struct pt_observer {
	struct pt_feature *feature;
	struct pt_probe *probes;
	int (*create)(struct pt_request *req);
	void (*destroy)(void);
	void (*clear)(void);
	struct list_head link;
};

/* The observers may be read under its lock. */
extern struct pt_session pt_stat_session;
extern bool pt_stat_counting;

/* A probe counts only between these two, and only if the first says so. */
static inline bool pt_stat_enter(void)
{
	rcu_read_lock_sched();
	/* Pairs with the release that starts a measurement. */
	return smp_load_acquire(&pt_stat_counting);
}

static inline void pt_stat_leave(void)
{
	rcu_read_unlock_sched();
}

int pt_measurement_init(void);
void pt_measurement_exit(void);

/* Only while loading. Also registers the observer's feature, off with a @reason. */
void pt_observer_register(struct pt_observer *observer, const char *reason);

#endif
