/* SPDX-License-Identifier: GPL-2.0-only */
/* Drains the lists of zones that run short, so that nothing is killed with memory in hand. */
#ifndef PT_GUARD_H
#define PT_GUARD_H

#include "core/request.h"

struct pt_guard_state {
	bool enabled;
	u64 drains;
	u64 returned_pages;
	u64 rescues;
	u64 kills_averted;
};

int pt_guard_init(void);
void pt_guard_exit(void);

struct pt_guard_state pt_guard_state(void);

/* A @temporary value ends with the socket. */
int pt_guard_set(struct pt_request *req, u32 enabled, bool temporary);

#endif
