/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides whether the OOM killer stands down, and finds out later whether that averted a kill. */
#ifndef PT_CORE_RESCUE_H
#define PT_CORE_RESCUE_H

#include <linux/mmzone.h>

#include "core/episode.h"

/**
 * struct pt_rescue - what came back in one call of the OOM notifier
 * @retry: whether that is enough
 * @zone: the exhausted zone that got most of it, or NULL
 * @averted: optional; called from our thread once the kill has not come after all
 */
struct pt_rescue {
	enum pt_retry retry;
	struct zone *zone;
	void (*averted)(void);
};

/* Under the kernel's oom_lock. False if the kill is to come. */
bool pt_rescue_admit(struct pt_rescue rescue);

/* For our thread. Returns whether there is still an outcome to wait for. */
bool pt_rescue_poll(void);

#endif
