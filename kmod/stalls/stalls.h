/* SPDX-License-Identifier: GPL-2.0-only */
/* While the stat hook is attached, every stall is recorded, and a history is kept. */
#ifndef PT_STALLS_H
#define PT_STALLS_H

#include "core/request.h"

int pt_stalls_init(void);
void pt_stalls_exit(void);

/*
 * Between these two the history, the totals and the levels may be read. With @fresh they are
 * brought up to date first. It fails with ENODATA while the hook is not attached.
 */
int pt_stalls_lock(struct pt_request *req, bool fresh);
void pt_stalls_unlock(void);

#endif
