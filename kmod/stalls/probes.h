/* SPDX-License-Identifier: GPL-2.0-only */
/* Times each stall from the kernel's tracepoints. No allocation that finds memory passes one. */
#ifndef PT_STALLS_PROBES_H
#define PT_STALLS_PROBES_H

#include <uapi/linux/pagetune.h>

#include "compat/tracing.h"

extern struct pt_probe pt_stall_probes[];

/* The probes may be attached only between these two, and while there are buffers. */
int pt_stall_probes_create(void);
void pt_stall_probes_destroy(void);

/* False if this kernel lacks a tracepoint for it. */
bool pt_stall_kind_is_seen(enum pagetune_stall_kind kind);

#endif
