// SPDX-License-Identifier: GPL-2.0-only
/*
 * How long a drain delays another CPU. Reading the parameter "trial" on CPU 0 fills CPU 1's
 * list, drains it, and gives the longest step that CPU 1 took meanwhile.
 */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>

/* The lists take no pages of this order, so each step needs the zone lock. */
#define UNLISTED_ORDER (PAGE_ALLOC_COSTLY_ORDER + 1)

static unsigned long drain_all_pages_at;
module_param(drain_all_pages_at, ulong, 0400);
static unsigned int pages = 16384;
module_param(pages, uint, 0600);
static char *drainer = "nobody";
module_param(drainer, charp, 0600);
MODULE_PARM_DESC(drainer, "pagetune, kernel, interrupts or nobody");
enum { SLEEP, ZONE_LOCK, ALLOCATION };
static unsigned int step;
module_param(step, uint, 0600);
MODULE_PARM_DESC(step, "CPU 1 sleeps (0), takes the zone lock (1), or allocates and frees (2)");

static enum { FILLING, PROBING, DONE } phase;
static u64 longest_step;

static struct zone *the_zone(void)
{
	return &NODE_DATA(0)->node_zones[ZONE_NORMAL];
}

static void fill_list(void)
{
	struct page *page, *next;
	LIST_HEAD(held);
	unsigned int i;

	for (i = 0; i < pages; i++)
		list_add(&alloc_page(GFP_KERNEL | __GFP_NOFAIL)->lru, &held);
	list_for_each_entry_safe(page, next, &held, lru)
		__free_page(page);
}

/* With interrupts off, so that the tick does not count. */
static u64 time_step(void)
{
	unsigned long flags;
	struct page *page;
	u64 time;

	local_irq_save(flags);
	time = ktime_get_ns();
	if (step == ALLOCATION) {
		page = alloc_pages(GFP_NOWAIT, UNLISTED_ORDER);
		if (page)
			__free_pages(page, UNLISTED_ORDER);
	} else {
		spin_lock(&the_zone()->lock);
		spin_unlock(&the_zone()->lock);
	}
	time = ktime_get_ns() - time;
	local_irq_restore(flags);
	return time;
}

static int probe(void *finished)
{
	fill_list();
	longest_step = 0;
	WRITE_ONCE(phase, PROBING);
	while (READ_ONCE(phase) != DONE) {
		if (step == SLEEP)
			msleep(20);
		else
			longest_step = max(longest_step, time_step());
	}
	kthread_complete_and_exit(finished, 0);
}

/* Once for each hold of the zone lock. User-mode Linux needs two of its host's system calls. */
static void toggle_interrupts(struct per_cpu_pages *list)
{
	int holds;

	for (holds = list->count / list->batch; holds > 0; holds--) {
		local_irq_disable();
		local_irq_enable();
	}
}

static void drain(struct file *pagetune, struct per_cpu_pages *list)
{
	u64 end = ktime_get_ns() + NSEC_PER_MSEC;
	loff_t offset = 0;

	if (sysfs_streq(drainer, "pagetune"))
		kernel_write(pagetune, "1", 1, &offset);
	else if (sysfs_streq(drainer, "kernel"))
		((void (*)(struct zone *))drain_all_pages_at)(the_zone());
	else if (sysfs_streq(drainer, "interrupts"))
		toggle_interrupts(list);
	else
		while (ktime_get_ns() < end)
			cpu_relax();
}

/* The pages that left the list, the longest step, and the whole drain, both in nanoseconds. */
static int run_trial(char *text, const struct kernel_param *unused)
{
	struct per_cpu_pages *list = per_cpu_ptr(the_zone()->per_cpu_pageset, 1);
	struct file *file = filp_open("/sys/kernel/mm/pagetune/drain", O_WRONLY, 0);
	DECLARE_COMPLETION_ONSTACK(finished);
	struct task_struct *prober;
	int listed;
	u64 time;

	if (IS_ERR(file))
		return PTR_ERR(file);
	phase = FILLING;
	prober = kthread_run_on_cpu(probe, &finished, 1, "delay/%u");
	while (!IS_ERR(prober) && READ_ONCE(phase) == FILLING)
		cond_resched();

	listed = READ_ONCE(list->count);
	time = ktime_get_ns();
	drain(file, list);
	time = ktime_get_ns() - time;
	WRITE_ONCE(phase, DONE);
	filp_close(file, NULL);
	if (IS_ERR(prober))
		return PTR_ERR(prober);
	wait_for_completion(&finished);
	return sprintf(text, "%d %llu %llu\n", listed - READ_ONCE(list->count), longest_step, time);
}

static const struct kernel_param_ops trial_ops = { .get = run_trial };
module_param_cb(trial, &trial_ops, NULL, 0400);

MODULE_DESCRIPTION("Times what a drain costs another CPU, for pagetune's benchmarks");
MODULE_LICENSE("GPL");
