/* SPDX-License-Identifier: GPL-2.0-only */
/* The per-CPU folio_batches, for which lru_add_drain_all() queues work on a CPU. */
#ifndef PT_COMPAT_BATCHES_H
#define PT_COMPAT_BATCHES_H

#include <linux/types.h>

/* Each returns NULL, or why its group below cannot be used. The other two need the first. */
const char *pt_batches_init(void);
const char *pt_batches_layout_init(void);
const char *pt_batches_flush_init(void);

/* These only load, so any CPU may ask about any other. */
bool pt_mlock_batched(int cpu);
bool pt_buffer_heads_cached(int cpu);

/* So do these, through a private layout. */
unsigned int pt_batched_folios(int cpu);
bool pt_lru_drain_queued(int cpu);

/* Of this CPU, with interrupts off. It is false also where the layout is not known. */
bool pt_nothing_batched(void);
/* Empties all of this CPU's batches, as the kernel's worker would. The task must not migrate. */
void pt_flush_batches(void);
/*
 * With interrupts off, and not on a real-time kernel. The mlock batch must be empty, since
 * flushing that turns interrupts on. It leaves the buffer heads.
 */
void pt_flush_lru_batches(void);

#endif
