// SPDX-License-Identifier: GPL-2.0-only
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/siphash.h>
#include <linux/slab.h>

#include "core/task_table.h"
#include "isolation/ledger.h"

#define MOST_WAITING	16
/* The work that waits, then the two counts of overflow. */
#define PLACES_PER_CPU	(2 + MOST_WAITING)

struct totals {
	atomic64_t sent[PT_NOISE_KINDS];
	atomic64_t by_mm;
};

/* Its first sender fills it in, and then marks it. */
struct record {
	struct pt_noise noise;
	atomic64_t count;
	bool filled;
};

struct records {
	struct pt_task_keys keys;
	struct record slots[PT_TASK_SLOTS];
};

/* @work is only compared: it may be gone. Work that was cancelled stays until it is pushed out. */
struct waiting {
	const void *work;
	unsigned long since;
	struct pt_noise noise;
};

struct cpu_books {
	/* Innermost: it is taken under a pool's lock. Covers @waiting. */
	raw_spinlock_t lock;
	struct waiting waiting[MOST_WAITING];
	/* By whether it was memory management's. */
	atomic64_t overflow[2];
};

static DEFINE_PER_CPU(struct totals, totals);
static struct cpu_books __percpu *books;
static struct records *records;
static struct cpumask recorded;

u64 pt_noise_total(int cpu, enum pagetune_noise_kind kind)
{
	return atomic64_read(&per_cpu_ptr(&totals, cpu)->sent[kind - 1]);
}

u64 pt_noise_total_by_mm(int cpu)
{
	return atomic64_read(&per_cpu_ptr(&totals, cpu)->by_mm);
}

int pt_ledger_create(void)
{
	int cpu;

	records = kvzalloc(sizeof(*records), GFP_KERNEL);
	books = alloc_percpu(struct cpu_books);
	if (!records || !books) {
		pt_ledger_destroy();
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(books, cpu)->lock);
	return 0;
}

void pt_ledger_destroy(void)
{
	kvfree(records);
	free_percpu(books);
}

bool pt_ledger_records(int cpu)
{
	return cpumask_test_cpu(cpu, &recorded);
}

void pt_ledger_close(void)
{
	cpumask_clear(&recorded);
}

void pt_ledger_open(const struct cpumask *cpus)
{
	int cpu;

	pt_ledger_close();
	synchronize_rcu();
	memset(records, 0, sizeof(*records));
	for_each_cpu(cpu, cpus) {
		atomic64_set(&per_cpu_ptr(books, cpu)->overflow[0], 0);
		atomic64_set(&per_cpu_ptr(books, cpu)->overflow[1], 0);
	}
	/* Probes must see the zeroes first. Pairs with the barrier in pt_ledger_add(). */
	smp_wmb();
	cpumask_copy(&recorded, cpus);
}

static void record(struct pt_noise noise)
{
	/* Not a secret: it only makes 64 bits of key from the fields. */
	static const siphash_key_t spreader;
	u64 key = siphash_3u64((unsigned long)noise.function, (u64)noise.cpu << 32 | noise.pid,
			       noise.kind, &spreader);
	int slot = pt_task_claim(&records->keys, key | 1);

	if (slot < 0) {
		atomic64_inc(&per_cpu_ptr(books, noise.cpu)->overflow[noise.by_mm]);
	} else if (atomic64_inc_return(&records->slots[slot].count) == 1) {
		records->slots[slot].noise = noise;
		/* Pairs with the acquire in pt_ledger_read(). */
		smp_store_release(&records->slots[slot].filled, true);
	}
}

void pt_ledger_add(struct pt_noise noise)
{
	struct totals *own = per_cpu_ptr(&totals, noise.cpu);

	atomic64_inc(&own->sent[noise.kind - 1]);
	atomic64_add(noise.by_mm, &own->by_mm);

	rcu_read_lock_sched();
	if (pt_ledger_records(noise.cpu)) {
		/* Pairs with the barrier in pt_ledger_open(). */
		smp_rmb();
		record(noise);
	}
	rcu_read_unlock_sched();
}

/* The work's own place, else an empty one, else the oldest that is not memory management's. */
static struct waiting *place_for(struct cpu_books *own, const void *work)
{
	struct waiting *best = NULL, *each;

	for (each = own->waiting; each < own->waiting + MOST_WAITING; each++) {
		if (each->work == work)
			return each;
		if (!each->work ||
		    (!each->noise.by_mm &&
		     (!best || (best->work && time_before(each->since, best->since)))))
			best = each;
	}
	return best;
}

void pt_ledger_work_queued(const void *work, struct pt_noise noise)
{
	struct cpu_books *own = per_cpu_ptr(books, noise.cpu);
	struct waiting *place;
	unsigned long flags;

	raw_spin_lock_irqsave(&own->lock, flags);
	place = place_for(own, work);
	if (place)
		*place = (struct waiting){ work, jiffies, noise };
	raw_spin_unlock_irqrestore(&own->lock, flags);
}

bool pt_ledger_work_started(const void *work, int cpu)
{
	struct cpu_books *own = per_cpu_ptr(books, cpu);
	struct waiting *place;
	unsigned long flags;
	bool known;

	raw_spin_lock_irqsave(&own->lock, flags);
	place = place_for(own, work);
	known = place && place->work == work;
	if (known)
		place->work = NULL;
	raw_spin_unlock_irqrestore(&own->lock, flags);
	return known;
}

static struct pt_ledger_entry read_place(int cpu, int index)
{
	struct cpu_books *own = per_cpu_ptr(books, cpu);
	struct waiting waiting;

	if (index >= MOST_WAITING)
		return (struct pt_ledger_entry){
			.noise = { .cpu = cpu, .by_mm = index - MOST_WAITING },
			.count = atomic64_read(&own->overflow[index - MOST_WAITING]),
			.overflow = true,
		};

	raw_spin_lock_irq(&own->lock);
	waiting = own->waiting[index];
	raw_spin_unlock_irq(&own->lock);
	return (struct pt_ledger_entry){
		.noise = waiting.noise,
		.waiting_ms = waiting.work ? jiffies_to_msecs(jiffies - waiting.since) : 0,
	};
}

bool pt_ledger_read(long position, struct pt_ledger_entry *entry)
{
	long cpu = (position - PT_TASK_SLOTS) / PLACES_PER_CPU;

	*entry = (struct pt_ledger_entry){};
	if (position < PT_TASK_SLOTS) {
		/* Pairs with the release in record(). */
		if (smp_load_acquire(&records->slots[position].filled)) {
			entry->noise = records->slots[position].noise;
			entry->count = atomic64_read(&records->slots[position].count);
		}
		return true;
	}
	if (cpu < nr_cpu_ids && pt_ledger_records(cpu))
		*entry = read_place(cpu, (position - PT_TASK_SLOTS) % PLACES_PER_CPU);
	return cpu < nr_cpu_ids;
}
