/* SPDX-License-Identifier: GPL-2.0-only */
/* What the OOM notifier is not told about its caller. */
#ifndef PT_COMPAT_OOM_H
#define PT_COMPAT_OOM_H

#include <linux/types.h>

void pt_oom_init(void);

/* Whether the current task kills because somebody pressed sysrq-f. */
bool pt_oom_is_manual(void);

#endif
