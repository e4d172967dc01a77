/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides how each huge page is cleared. */
#ifndef PT_HUGECLEAR_HUGECLEAR_H
#define PT_HUGECLEAR_HUGECLEAR_H

#include "core/hook.h"
#include "hugeclear/routines.h"

struct pt_hugeclear_counts {
	u64 cleared;
	u64 skipped;
	u64 left;
};

/* What auto does with pages of PMD size, and with larger ones. */
struct pt_auto_plans {
	struct pt_clear_plan huge;
	struct pt_clear_plan gigantic;
};

struct pt_hugeclear_state {
	enum pagetune_clear_mode mode;
	struct pt_auto_plans plans;
	bool calibrated;
	struct pt_hugeclear_counts counts;
};

extern struct pt_hook pt_hugeclear_hook;

int pt_hugeclear_init(void);
void pt_hugeclear_exit(void);

/* Takes no lock. */
struct pt_hugeclear_state pt_hugeclear_state(void);

/* A zero @mode and NULL @plans stay as they are. With @forget the default plans return. */
int pt_hugeclear_set(struct pt_request *req, u32 mode, const struct pt_auto_plans *plans,
		     bool forget);

const char *pt_hugeclear_mode_name(enum pagetune_clear_mode mode);

#endif
