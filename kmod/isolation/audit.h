/* SPDX-License-Identifier: GPL-2.0-only */
/* What a CPU has pending for memory management, read without interrupting it. */
#ifndef PT_ISOLATION_AUDIT_H
#define PT_ISOLATION_AUDIT_H

#include "core/feature.h"

struct pt_audit {
	u32 batched_folios;
	bool mlock_batch;
	bool buffer_heads;
	bool counters;
	bool drain_queued;
};

extern struct pt_feature pt_feature_audit;

int pt_audit_init(void);
/* Why not even the part that needs no private layout can be read, or NULL. */
const char *pt_why_no_batches(void);

/* Both need the zones lock to have been had once; the first needs the feature too. */
struct pt_audit pt_audit_cpu(int cpu);
/* Of this CPU, with interrupts off. */
void pt_fold_counters(void);

#endif
