/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples unmovable allocations while the trace hook is attached. */
#ifndef PT_OWNERS_TRACE_H
#define PT_OWNERS_TRACE_H

#include "core/feature.h"
#include "core/session.h"
#include "owners/sites.h"

extern struct pt_session pt_trace_session;

/* @reason is why the census is off, or NULL. */
void pt_trace_init(const char *reason);
void pt_trace_exit(void);

/* Since the hook was attached, or 0 while it is not. */
u64 pt_traced_ns(void);

/*
 * Finds the first sample from *@pfn to before @end, and moves *@pfn past it. Returns the number
 * of its site, or 0. Only the caller can tell whether the page is still allocated.
 */
u16 pt_next_sample(unsigned long *pfn, unsigned long end, struct pt_site *site);

#endif
