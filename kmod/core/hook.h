/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks in the kernel's code. Attaching and detaching one interrupts every CPU. */
#ifndef PT_CORE_HOOK_H
#define PT_CORE_HOOK_H

#include "core/request.h"

/**
 * struct pt_hook - attached while it is in use, or kept
 * @name: as users write it
 * @check: refuses where the hook cannot work
 * @attach: may sleep; called without the zones lock
 * @detach: returns once no code of the hook can run
 * @attached: private
 * @kept: private
 * @in_use: private
 */
struct pt_hook {
	const char *name;
	int (*check)(struct pt_request *req);
	int (*attach)(struct pt_request *req);
	void (*detach)(void);
	bool attached;
	bool kept;
	bool in_use;
};

/* For the hook's one user. A dry run only checks. */
int pt_hook_use(struct pt_request *req, struct pt_hook *hook);

/* Where @req may not make the noise of detaching, the hook is kept instead. */
void pt_hook_unuse(struct pt_request *req, struct pt_hook *hook);

int pt_hook_keep(struct pt_request *req, struct pt_hook *hook, bool keep);

/* For unloading, after the front ends have gone. */
void pt_hook_exit(struct pt_hook *hook);

#endif
