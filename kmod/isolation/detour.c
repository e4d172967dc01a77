// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/task_work.h>

#include "compat/batches.h"
#include "compat/deferral.h"
#include "core/hotplug.h"
#include "isolation/detour.h"
#include "isolation/way.h"

/* A task can be preempted with its work queued, so a CPU needs several. */
#define TICKETS 16

/* Its own CPU hands it out, with interrupts off. It is free while @task is NULL. */
struct ticket {
	struct callback_head head;
	struct task_struct *task;
};

struct detours {
	struct ticket tickets[TICKETS];
	struct irq_work kick;
};

static struct detours __percpu *detours;
static bool ever_created;

/* The task may have moved to another CPU, where this does no harm. */
static void run_detour(struct callback_head *head)
{
	migrate_disable();
	pt_flush_batches();
	migrate_enable();
	/* Not under migrate_disable(): set_cpus_allowed_ptr() would wait for the sleep to end. */
	pt_give_way();

	/* Last: the ticket may then be reused or freed. */
	smp_store_release(&container_of(head, struct ticket, head)->task, NULL);
}

/* Returns whether the task has work of ours. With no ticket left it goes its way. */
static bool add_detour(void)
{
	struct ticket *tickets = this_cpu_ptr(detours)->tickets, *spare = NULL;
	int i;

	for (i = 0; i < TICKETS; i++) {
		/* Pairs with the release in run_detour(). */
		struct task_struct *task = smp_load_acquire(&tickets[i].task);

		if (task == current)
			return true;
		if (!task)
			spare = &tickets[i];
	}
	if (!spare)
		return false;

	init_task_work(&spare->head, run_detour);
	if (!pt_task_work_add(&spare->head))
		return false;
	WRITE_ONCE(spare->task, current);
	return true;
}

/* Acting here saves a second interrupt, and reaches a task that runs a virtual machine. */
static void pagetune_kick(struct irq_work *kick)
{
	int cpu = smp_processor_id();

	pt_way_follow(cpu);
	if (pt_way_is_owed(cpu) && !(current->flags & PF_KTHREAD))
		add_detour();
}

void pt_detour_interrupt(int cpu)
{
	pt_kick(&per_cpu_ptr(detours, cpu)->kick, cpu);
}

void pt_detour_take(void)
{
	if (add_detour())
		pt_detour_interrupt(smp_processor_id());
}

int pt_detours_create(void)
{
	int cpu;

	detours = alloc_percpu(struct detours);
	if (!detours || pt_way_create()) {
		free_percpu(detours);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu)
		pt_kick_init(&per_cpu_ptr(detours, cpu)->kick, pagetune_kick);
	if (!ever_created)
		pt_unloading_may_wait(true);
	ever_created = true;
	return 0;
}

/* A task that holds a ticket has not finished exiting, so RCU keeps it. */
static bool take_back(struct ticket *ticket)
{
	struct task_struct *task;
	bool is_back;

	rcu_read_lock();
	/* Pairs with the release in run_detour(). */
	task = smp_load_acquire(&ticket->task);
	is_back = !task || pt_task_work_cancel(task, &ticket->head);
	rcu_read_unlock();
	return is_back;
}

void pt_detours_destroy(void)
{
	int cpu, i;

	for_each_possible_cpu(cpu) {
		struct detours *own = per_cpu_ptr(detours, cpu);

		irq_work_sync(&own->kick);
		for (i = 0; i < TICKETS; i++)
			while (!take_back(&own->tickets[i]))
				msleep(20);
	}
	/* The kernel reads an irq_work once more after it counts as done. */
	synchronize_rcu();
	pt_way_destroy();
	free_percpu(detours);
}

/* For the instructions after a ticket was given up. A task that spins can stall this. */
void pt_detours_exit(void)
{
	if (!ever_created)
		return;
	synchronize_rcu_tasks();
	pt_unloading_may_wait(false);
}
