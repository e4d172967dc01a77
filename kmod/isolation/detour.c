// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/rcupdate_wait.h>
#include <linux/task_work.h>

#include "compat/batches.h"
#include "compat/deferral.h"
#include "isolation/detour.h"
#include "isolation/way.h"

/* A task can be preempted with its work queued, so a CPU needs several. */
#define TICKETS 16

/* Its own CPU hands it out, with interrupts off. It is @task's until @end completes. */
struct ticket {
	struct callback_head head;
	struct rcu_synchronize end;
	struct task_struct *task;
};

struct detours {
	struct ticket tickets[TICKETS];
	struct irq_work kick;
};

static struct detours __percpu *detours;

/* The task may have moved to another CPU, where this does no harm. */
static void run_detour(struct callback_head *head)
{
	struct rcu_synchronize *end = &container_of(head, struct ticket, head)->end;

	migrate_disable();
	pt_flush_batches();
	migrate_enable();
	/* Not under migrate_disable(): set_cpus_allowed_ptr() would wait for the sleep to end. */
	pt_give_way();

	/*
	 * The kernel's own function ends the ticket once we have returned, so unloading needs no
	 * synchronize_rcu_tasks(). Inside task_work_run() even an exiting task takes more work.
	 */
	init_task_work(&end->head, wakeme_after_rcu);
	WARN_ON_ONCE(!pt_task_work_add(&end->head));
}

static bool is_free(struct ticket *ticket)
{
	return !ticket->task || completion_done(&ticket->end.completion);
}

/* Returns whether the task has work of ours. With no ticket left it goes its way. */
static bool add_detour(void)
{
	struct ticket *tickets = this_cpu_ptr(detours)->tickets, *spare = NULL;
	int i;

	for (i = 0; i < TICKETS; i++) {
		if (tickets[i].task == current && !is_free(&tickets[i]))
			return true;
		if (!spare && is_free(&tickets[i]))
			spare = &tickets[i];
	}
	if (!spare)
		return false;

	init_completion(&spare->end.completion);
	init_task_work(&spare->head, run_detour);
	spare->task = pt_task_work_add(&spare->head) ? current : NULL;
	return spare->task;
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
	struct detours __percpu *all;
	int cpu;

	if (detours)
		return 0;
	all = alloc_percpu(struct detours);
	if (!all || pt_way_create()) {
		free_percpu(all);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu)
		pt_kick_init(&per_cpu_ptr(all, cpu)->kick, pagetune_kick);
	detours = all;
	return 0;
}

/* A task that holds a ticket has not finished exiting, so RCU keeps it. */
static bool take_back(struct ticket *ticket)
{
	bool is_back;

	rcu_read_lock();
	is_back = is_free(ticket) || pt_task_work_cancel(ticket->task, &ticket->head);
	rcu_read_unlock();
	return is_back;
}

void pt_detours_exit(void)
{
	int cpu, i;

	if (!detours)
		return;
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(detours, cpu)->kick);
	/* The kernel reads an irq_work once more after it counts as done. */
	synchronize_rcu();
	for_each_possible_cpu(cpu)
		for (i = 0; i < TICKETS; i++)
			while (!take_back(&per_cpu_ptr(detours, cpu)->tickets[i]))
				msleep(20);
	pt_way_destroy();
	free_percpu(detours);
}
