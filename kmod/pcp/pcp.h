/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Per-CPU pagesets: the settings in force, and the operations on them.
 *
 * Lock order: zones lock > settings_lock > limits lock > pcp->lock > zone->lock
 */
#ifndef PT_PCP_H
#define PT_PCP_H

#include "pcp/change.h"

int pt_pcp_init(void);
void pt_pcp_exit(void);

/* Takes the zones lock, then settings_lock. */
int pt_pcp_lock(struct pt_request *req);
void pt_pcp_unlock(void);

/* These two need pt_pcp_lock(). The second returns settings for the caller to free. */
const struct pt_settings *pt_pcp_settings(void);
struct pt_settings *pt_pcp_stage(struct pt_request *req, const struct pt_change *change);

/* Copies the bypass set, and says whether the settings in force are temporary. */
int pt_pcp_state(struct cpumask *bypass, bool *temporary);

int pt_pcp_change(struct pt_request *req, const struct pt_change *change);
int pt_pcp_recalc(struct pt_request *req);

#endif
