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

/* Fails only when killed. Nobody waits for memory hotplug under it. */
int pt_settings_lock(void);
void pt_settings_unlock(void);

/* Takes the zones lock, then settings_lock. */
int pt_pcp_lock(struct pt_request *req);
void pt_pcp_unlock(void);

/* Needs settings_lock. */
const struct pt_settings *pt_pcp_settings(void);
/* Needs pt_pcp_lock(). Returns settings for the caller to free. */
struct pt_settings *pt_pcp_stage(struct pt_request *req, const struct pt_change *change);

/* Copies the bypass set, and says whether the settings in force are temporary. */
int pt_pcp_state(struct cpumask *bypass, bool *temporary);

int pt_pcp_change(struct pt_request *req, const struct pt_change *change);
int pt_pcp_recalc(struct pt_request *req);

#endif
