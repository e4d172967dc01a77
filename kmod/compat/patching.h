/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching to the entry of one kernel function. Only where the kernel has ftrace. */
#ifndef PT_COMPAT_PATCHING_H
#define PT_COMPAT_PATCHING_H

#include <linux/ftrace.h>

struct ftrace_ops;

void pt_ipmodify_conflicts_init(void);
bool pt_sees_ipmodify_conflicts(void);
/* Whether a live patch, or other ops with IPMODIFY, replaces @function. It does not sleep. */
bool pt_ipmodify_conflict(const struct ftrace_ops *own, unsigned long function);

int pt_patch_attach(struct ftrace_ops *ops, const char *function);
/* Waits for callbacks. */
void pt_patch_detach(struct ftrace_ops *ops);

#endif
