/* SPDX-License-Identifier: GPL-2.0-only */
/* Lock-free tables keyed by task, for probes that may neither sleep nor allocate. */
#ifndef PT_CORE_TASK_TABLE_H
#define PT_CORE_TASK_TABLE_H

#include <linux/atomic.h>
#include <linux/hash.h>

#define PT_TASK_BITS	11
#define PT_TASK_SLOTS	((int)BIT(PT_TASK_BITS))
#define PT_TASK_PROBES	16

/* A task touches only its own slot. Zero marks a free one. */
struct pt_task_keys {
	unsigned long keys[PT_TASK_SLOTS];
};

/* Returns the slot, or -1. */
static inline int pt_task_find(const struct pt_task_keys *table, unsigned long key)
{
	int step;

	for (step = 0; step < PT_TASK_PROBES; step++) {
		int slot = (hash_long(key, PT_TASK_BITS) + step) % PT_TASK_SLOTS;

		if (READ_ONCE(table->keys[slot]) == key)
			return slot;
	}
	return -1;
}

/* Returns the task's slot, old or new, or -1 when the table is too full. */
static inline int pt_task_claim(struct pt_task_keys *table, unsigned long key)
{
	int step, slot = pt_task_find(table, key);

	if (slot >= 0)
		return slot;
	for (step = 0; step < PT_TASK_PROBES; step++) {
		slot = (hash_long(key, PT_TASK_BITS) + step) % PT_TASK_SLOTS;
		if (!READ_ONCE(table->keys[slot]) && !cmpxchg(&table->keys[slot], 0, key))
			return slot;
	}
	return -1;
}

/* The next owner of the slot must not overwrite its data before we have read that. */
static inline void pt_task_release(struct pt_task_keys *table, int slot)
{
	/* Pairs with the cmpxchg() in pt_task_claim(). */
	smp_store_release(&table->keys[slot], 0);
}

#endif
