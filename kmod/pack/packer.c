// SPDX-License-Identifier: GPL-2.0-only
#include <linux/freezer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/isolation.h"
#include "core/zones.h"
#include "pack/packer.h"
#include "pack/stock.h"

/* The kernel allocates only from these. */
#define KERNEL_ZONES	(ZONE_NORMAL + 1)
#define WAKE_PAGES	(SZ_512K >> PAGE_SHIFT)

/**
 * struct packer - one node's thread
 * @nid: the node
 * @thread: "pagetune-pack" and the node's number
 * @kick: wakes it, since the scheduler must not be entered under zone->lock
 * @wait: where it sleeps
 * @woken: there has been demand since it last looked
 * @budget: for all of its zones
 * @zones: those that it packs have a map
 */
struct packer {
	int nid;
	struct task_struct *thread;
	struct irq_work kick;
	wait_queue_head_t wait;
	bool woken;
	struct pt_move_budget budget;
	struct pt_zone_stocks zones[KERNEL_ZONES];
};

static struct packer __rcu *packers[MAX_NUMNODES];

/* Needs RCU. */
static struct pt_zone_stocks *stocks_of(struct page *page, struct packer **packer)
{
	*packer = rcu_dereference(packers[page_to_nid(page)]);
	return *packer && page_zonenum(page) < KERNEL_ZONES ?
	       &(*packer)->zones[page_zonenum(page)] : NULL;
}

void pt_packer_note_demand(struct page *page, unsigned int order, int type)
{
	struct pt_zone_stocks *zone;
	struct packer *packer;

	rcu_read_lock();
	zone = stocks_of(page, &packer);
	if (zone && zone->map.zone) {
		struct pt_stock *stock = pt_stock_of(zone, type);

		pt_pin_map_touch(&zone->map, page_to_pfn(page));
		WRITE_ONCE(stock->taken, stock->taken + BIT(order));
		/* An irq_work interrupts the CPU that queues it. */
		if (stock->taken - READ_ONCE(stock->seen) >= WAKE_PAGES &&
		    !READ_ONCE(packer->woken) && !pt_cpu_isolated(raw_smp_processor_id())) {
			WRITE_ONCE(packer->woken, true);
			irq_work_queue(&packer->kick);
		}
	}
	rcu_read_unlock();
}

void pt_packer_note_mixing(struct page *page)
{
	struct pt_zone_stocks *zone;
	struct packer *packer;

	rcu_read_lock();
	zone = stocks_of(page, &packer);
	if (zone)
		pt_pin_map_touch(&zone->map, page_to_pfn(page));
	rcu_read_unlock();
}

static void wake(struct irq_work *kick)
{
	wake_up(&container_of(kick, struct packer, kick)->wait);
}

/* True if there may be more to do. */
static bool step(struct packer *packer)
{
	struct pt_zone_stocks *zone;
	bool more = false;

	for (zone = packer->zones; zone < packer->zones + KERNEL_ZONES; zone++) {
		if (!zone->map.zone || !populated_zone(zone->map.zone))
			continue;
		more |= pt_stocks_refill(zone, &packer->budget);
		more |= pt_pin_map_survey(&zone->map);
	}
	return more;
}

static bool has_work(struct packer *packer)
{
	return READ_ONCE(packer->woken) || kthread_should_stop();
}

static int thread_main(void *data)
{
	struct packer *packer = data;

	set_freezable();
	/* It has only as long as its stock lasts. Its budget bounds what it takes. */
	set_user_nice(current, MIN_NICE);
	/* Newer kernels give a kthread their own choice of CPUs, now and when cpusets change. */
	pt_keep_to_housekeeping(current, packer->nid);
	while (!kthread_should_stop()) {
		bool more;

		try_to_freeze();
		if (pt_cpu_isolated(raw_smp_processor_id()))
			pt_keep_to_housekeeping(current, packer->nid);
		if (!pt_zones_trylock()) {
			schedule_timeout_idle(HZ / 10);
			continue;
		}
		/* Pairs with the test in pt_packer_note_demand(). */
		smp_store_mb(packer->woken, false);
		more = step(packer);
		pt_zones_unlock();
		if (more)
			cond_resched();
		else
			wait_event_freezable(packer->wait, has_work(packer));
	}
	return 0;
}

static struct zone *zone_to_pack(int nid, int index)
{
	struct zone *zone = pt_zone_at(nid * MAX_NR_ZONES + index);

	/* Such as the first 16 MiB of a PC, which has no huge pages to lose. */
	return zone && zone->present_pages > 8 * PT_BLOCK_PAGES ? zone : NULL;
}

/* @packer may be NULL, which fits a node with nothing to pack. */
static bool fits(struct packer *packer, int nid)
{
	int index;

	for (index = 0; index < KERNEL_ZONES; index++) {
		struct zone *zone = zone_to_pack(nid, index);

		if (zone != (packer ? packer->zones[index].map.zone : NULL) ||
		    (zone && !pt_pin_map_fits(&packer->zones[index].map, zone)))
			return false;
	}
	return true;
}

static void free_packer(struct packer *packer)
{
	int index;

	for (index = 0; index < KERNEL_ZONES; index++)
		pt_pin_map_exit(&packer->zones[index].map);
	kfree(packer);
}

static int start(int nid)
{
	struct packer *packer = kzalloc_node(sizeof(*packer), GFP_KERNEL, nid);
	int index, err = 0;

	if (!packer)
		return -ENOMEM;
	packer->nid = nid;
	init_irq_work(&packer->kick, wake);
	init_waitqueue_head(&packer->wait);
	pt_move_budget_init(&packer->budget);
	for (index = 0; !err && index < KERNEL_ZONES; index++) {
		struct zone *zone = zone_to_pack(nid, index);

		if (zone)
			err = pt_pin_map_init(&packer->zones[index].map, zone);
	}
	packer->thread = err ? ERR_PTR(err) :
			 kthread_create_on_node(thread_main, packer, nid, "pagetune-pack%d", nid);
	err = PTR_ERR_OR_ZERO(packer->thread);
	if (err) {
		free_packer(packer);
		return err;
	}
	pt_keep_to_housekeeping(packer->thread, nid);
	wake_up_process(packer->thread);
	rcu_assign_pointer(packers[nid], packer);
	return 0;
}

static void stop(struct packer *packer)
{
	RCU_INIT_POINTER(packers[packer->nid], NULL);
	synchronize_rcu();
	irq_work_sync(&packer->kick);
	kthread_stop(packer->thread);
	free_packer(packer);
}

int pt_packers_run(bool on)
{
	int nid, err = 0;

	for_each_node(nid) {
		struct packer *packer = rcu_dereference_protected(packers[nid], true);

		if (packer && !(on && fits(packer, nid))) {
			stop(packer);
			packer = NULL;
		}
		if (packer)
			pt_keep_to_housekeeping(packer->thread, nid);
		else if (on && !fits(NULL, nid))
			err = start(nid) ?: err;
	}
	return err;
}
