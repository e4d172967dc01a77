/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_WORKER_H
#define PT_CORE_WORKER_H

#include <linux/list.h>

/**
 * struct pt_chore - background work, run on a housekeeping CPU
 * @run: called after every wake-up; returns true to be called again shortly
 * @link: private
 */
struct pt_chore {
	bool (*run)(void);
	struct list_head link;
};

int pt_worker_init(void);
void pt_worker_exit(void);

/* pt_chore_remove() waits for a run in progress. */
void pt_chore_add(struct pt_chore *chore);
void pt_chore_remove(struct pt_chore *chore);

/* Takes no lock, so hotplug callbacks may call it. */
void pt_worker_wake(void);

#endif
