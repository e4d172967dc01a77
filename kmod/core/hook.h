/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks in the kernel's code. Attaching and detaching one interrupts every CPU. */
#ifndef PT_CORE_HOOK_H
#define PT_CORE_HOOK_H

#include <linux/list.h>

#include "core/request.h"

/* A hook is attached while any of these holds. @leased is a socket's temporary @kept. */
struct pt_hook_state {
	bool in_use;
	bool kept;
	bool leased;
};

/**
 * struct pt_hook - one set of probes or patches
 * @name: as users write it
 * @check: refuses where the hook cannot work
 * @attach: may sleep; called without the zones lock
 * @detach: returns once no code of the hook can run
 * @let_go: optional; it is no longer kept, though it may stay attached
 * @state: private
 * @link: private
 */
struct pt_hook {
	const char *name;
	int (*check)(struct pt_request *req);
	int (*attach)(struct pt_request *req);
	void (*detach)(void);
	void (*let_go)(void);
	struct pt_hook_state state;
	struct list_head link;
};

/* Complete before the front ends start, so that they need no lock. */
extern struct list_head pt_hooks;

#define pt_for_each_hook(hook) list_for_each_entry(hook, &pt_hooks, link)

int pt_hooks_init(void);

/* Only while loading. */
void pt_hook_register(struct pt_hook *hook);

static inline bool pt_hook_attached(struct pt_hook_state state)
{
	return state.in_use || state.kept || state.leased;
}

/* Takes no lock, since an attach can hold it for long. */
struct pt_hook_state pt_hook_state(const struct pt_hook *hook);

/* For the hook's one user. A dry run only checks. */
int pt_hook_use(struct pt_request *req, struct pt_hook *hook);

/* Where @req may not make the noise of detaching, the hook is kept instead. */
void pt_hook_unuse(struct pt_request *req, struct pt_hook *hook);

/* @after is the state that results or, in a dry run, would. */
int pt_hook_keep(struct pt_request *req, struct pt_hook *hook, bool keep, bool temporary,
		 struct pt_hook_state *after);

/* Keeps it, then calls @extend with no detach under way. If that fails, nothing has changed. */
int pt_hook_keep_and(struct pt_request *req, struct pt_hook *hook,
		     int (*extend)(struct pt_request *req));

/* For unloading, after the front ends have gone. */
void pt_hook_exit(struct pt_hook *hook);

#endif
