/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks and processes that made sampled allocations. A site lasts while a sample has it. */
#ifndef PT_OWNERS_SITES_H
#define PT_OWNERS_SITES_H

#include <linux/module.h>
#include <linux/sched.h>

#define PT_SITE_DEPTH	11
/* For samples that found the table full. It has no stack. */
#define PT_OTHER_SITE	1

/* The frames end with the first that is in a module. In an interrupt, @process is empty. */
struct pt_site {
	unsigned long frames[PT_SITE_DEPTH];
	char process[TASK_COMM_LEN];
	char module[MODULE_NAME_LEN];
	u32 depth;
	u32 hash;
};

int pt_sites_create(void);
void pt_sites_destroy(void);

/* These three are for any context. The first returns a site's number, with a reference. */
u16 pt_site_get(const unsigned long *frames, unsigned int depth);
void pt_site_hold(u16 number);
void pt_site_put(u16 number);

/* False if the site is being replaced. */
bool pt_site_copy(u16 number, struct pt_site *copy);

#endif
