/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's tracepoints, found by name because they are not exported. */
#ifndef PT_COMPAT_TRACING_H
#define PT_COMPAT_TRACING_H

#include <linux/tracepoint.h>

/**
 * struct pt_probe - one of our functions on one tracepoint
 * @name: the tracepoint's; NULL ends a list
 * @function: takes a void pointer, then the tracepoint's leading arguments.
 *	It may run in any context, with or without preemption.
 * @optional: the others do without it
 * @tracepoint: NULL if it is optional and the kernel lacks it
 */
struct pt_probe {
	const char *name;
	void *function;
	bool optional;
	struct tracepoint *tracepoint;
};

/* Each returns NULL, or why its probes could never fire. */
const char *pt_contention_probes_init(struct pt_probe *probes);
const char *pt_compaction_probes_init(struct pt_probe *probes);
const char *pt_reclaim_probes_init(struct pt_probe *probes);
const char *pt_allocation_probes_init(struct pt_probe *probes);
const char *pt_workqueue_probes_init(struct pt_probe *probes);
const char *pt_ipi_probes_init(struct pt_probe *probes);
const char *pt_user_return_probes_init(struct pt_probe *probes);

/*
 * Whether contention_begin's @flags, at the address of a spinlock_t, tell of a spin for
 * the inner lock of its rtmutex. Only a real-time kernel has those.
 */
bool pt_is_inner_spin(unsigned int flags);

/* All or none. pt_probes_detach() waits for calls in progress. */
int pt_probes_attach(const struct pt_probe *probes);
void pt_probes_detach(const struct pt_probe *probes);

/*
 * For a list of one probe, whose tracepoint is built in, or in a module that may come and go.
 * Only one such probe can be attached at a time.
 */
int pt_module_probe_attach(struct pt_probe *probe);
void pt_module_probe_detach(void);

#endif
