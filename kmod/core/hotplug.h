/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing that CPUs and memory come and go. */
#ifndef PT_CORE_HOTPLUG_H
#define PT_CORE_HOTPLUG_H

#include <linux/types.h>

int pt_hotplug_init(void);
void pt_hotplug_exit(void);

/*
 * For probes, which can take no lock: if true, no zone loses its pagesets until
 * preemption is enabled again.
 */
bool pt_pagesets_stay(void);

/* Changes whenever a dump in progress would be out of date. Never 0. */
unsigned int pt_generation(void);
void pt_generation_bump(void);

#endif
