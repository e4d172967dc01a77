// SPDX-License-Identifier: GPL-2.0-only
/*
 * A table without a lock, since pages are allocated in every context. An entry that no sample
 * refers to can be claimed for another site, so the table does not fill up with age.
 */
#include <linux/jhash.h>
#include <linux/vmalloc.h>

#include "compat/addresses.h"
#include "owners/sites.h"

#define SITES		8192
#define FIRST_SITE	(PT_OTHER_SITE + 1)
#define PROBES		32
#define CLAIMED		(-1)

/* @users counts samples, or is CLAIMED while @site is written. */
static struct entry {
	atomic_t users;
	struct pt_site site;
} *entries;

int pt_sites_create(void)
{
	entries = vzalloc(SITES * sizeof(*entries));
	return entries ? 0 : -ENOMEM;
}

void pt_sites_destroy(void)
{
	vfree(entries);
	entries = NULL;
}

/* The kernel's threads are named for their CPUs, which would make a site for each. */
static void name_process(char *name)
{
	memset(name, 0, TASK_COMM_LEN);
	if (!in_task())
		return;
	rcu_read_lock();
	snprintf(name, TASK_COMM_LEN, "%s", (pid_alive(current) ? current->group_leader :
								  current)->comm);
	rcu_read_unlock();
	if (current->flags & PF_KTHREAD)
		*strchrnul(name, '/') = '\0';
}

/* The module's name is read now: one that leaks may be unloaded before anybody looks. */
static void fill(struct pt_site *site, const unsigned long *frames, unsigned int depth)
{
	site->module[0] = '\0';
	for (site->depth = 0; site->depth < depth && !site->module[0]; site->depth++) {
		unsigned long frame = frames[site->depth];

		site->frames[site->depth] = frame;
		if (!within_module(frame, THIS_MODULE))
			pt_module_at(frame, site->module);
	}
}

static bool hold_if(struct entry *entry, u32 hash)
{
	if (READ_ONCE(entry->site.hash) != hash || !atomic_inc_unless_negative(&entry->users))
		return false;
	if (READ_ONCE(entry->site.hash) == hash)
		return true;
	atomic_dec(&entry->users);
	return false;
}

static u16 probed(u32 hash, int step)
{
	return FIRST_SITE + (hash + step) % (SITES - FIRST_SITE);
}

u16 pt_site_get(const unsigned long *frames, unsigned int depth)
{
	char process[TASK_COMM_LEN];
	int step;
	u32 hash;

	name_process(process);
	hash = jhash(frames, depth * sizeof(*frames), jhash(process, strlen(process), 0)) ?: 1;
	for (step = 0; step < PROBES; step++)
		if (hold_if(&entries[probed(hash, step)], hash))
			return probed(hash, step);
	for (step = 0; step < PROBES; step++) {
		struct entry *entry = &entries[probed(hash, step)];

		if (atomic_read(&entry->users) || atomic_cmpxchg(&entry->users, 0, CLAIMED))
			continue;
		fill(&entry->site, frames, depth);
		memcpy(entry->site.process, process, sizeof(process));
		WRITE_ONCE(entry->site.hash, hash);
		/* Pairs with atomic_inc_unless_negative(), which is fully ordered. */
		atomic_set_release(&entry->users, 1);
		return probed(hash, step);
	}
	pt_site_hold(PT_OTHER_SITE);
	return PT_OTHER_SITE;
}

void pt_site_hold(u16 number)
{
	atomic_inc(&entries[number].users);
}

void pt_site_put(u16 number)
{
	/* A copy must be complete before the entry can be claimed. */
	smp_mb__before_atomic();
	atomic_dec(&entries[number].users);
}

bool pt_site_copy(u16 number, struct pt_site *copy)
{
	if (!atomic_inc_unless_negative(&entries[number].users))
		return false;
	*copy = entries[number].site;
	pt_site_put(number);
	return true;
}
