/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching to the entry of one kernel function. Only where the kernel has ftrace. */
#ifndef PT_COMPAT_PATCHING_H
#define PT_COMPAT_PATCHING_H

#include <linux/ftrace.h>

void pt_patch_rivals_init(void);
bool pt_patch_sees_rivals(void);
/* Whether a live patch, or other ops with IPMODIFY, replaces @function. It does not sleep. */
bool pt_patch_has_rival(const struct ftrace_ops *own, unsigned long function);

int pt_patch_attach(struct ftrace_ops *ops, const char *function);
/* Waits for callbacks. */
void pt_patch_detach(struct ftrace_ops *ops);

#endif
