// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/sched/prio.h>
#include <linux/sched/signal.h>
#include <linux/task_work.h>
#include <linux/workqueue.h>

#include "compat/batches.h"
#include "compat/deferral.h"
#include "isolation/detour.h"

/* A task can be preempted with its work queued, so a CPU needs several. */
#define TICKETS		16
#define NAP_US		100
#define MOST_NAPS	10000

/* Its own CPU hands it out, with interrupts off. It is free while @task is NULL. */
struct ticket {
	struct callback_head head;
	struct task_struct *task;
};

/* @worker last started awaited work. Way is owed while @served lags behind @asked. */
struct detours {
	struct ticket tickets[TICKETS];
	struct irq_work kick;
	atomic_t asked;
	int served;
	pid_t worker;
};

struct fence {
	struct work_struct work;
	pid_t worker;
};

static struct detours __percpu *detours;
static DEFINE_PER_CPU(u64, gave_way);

u64 pt_times_gave_way(int cpu)
{
	return READ_ONCE(per_cpu(gave_way, cpu));
}

/* Beside any other task, the scheduler lets the worker in by itself. */
bool pt_detour_way_owed(void)
{
	struct detours *own = this_cpu_ptr(detours);

	return atomic_read(&own->asked) != own->served && current->prio < MAX_RT_PRIO;
}

static void pagetune_fence(struct work_struct *work)
{
	container_of(work, struct fence, work)->worker = current->pid;
}

static bool is_busy(pid_t number)
{
	struct task_struct *worker;
	bool busy;

	rcu_read_lock();
	worker = pid_task(find_pid_ns(number, &init_pid_ns), PIDTYPE_PID);
	busy = worker && (worker->flags & PF_WQ_WORKER) && task_state_to_char(worker) != 'I';
	rcu_read_unlock();
	return busy;
}

/*
 * The kernel's work may be freed at any time, so we wait for one of our own, which queues
 * behind it in the same pool. If the kernel's sleeps or runs long, another worker overtakes
 * it. Then we wait for the first to finish too, since it has yet to wake the sender.
 */
static void give_way(struct detours *own, int cpu)
{
	int asked = atomic_read(&own->asked), naps = 0;
	struct fence fence;

	INIT_WORK_ONSTACK(&fence.work, pagetune_fence);
	schedule_work_on(cpu, &fence.work);
	flush_work(&fence.work);
	destroy_work_on_stack(&fence.work);

	while (READ_ONCE(own->worker) != fence.worker && is_busy(READ_ONCE(own->worker)) &&
	       naps++ < MOST_NAPS && !fatal_signal_pending(current))
		usleep_range(NAP_US, 2 * NAP_US);

	local_irq_disable();
	/* A task that came later may have finished first. */
	if (asked - own->served > 0)
		own->served = asked;
	WRITE_ONCE(own->worker, 0);
	__this_cpu_inc(gave_way);
	local_irq_enable();
}

/* The task may have moved to another CPU, where this does no harm. */
static void run_detour(struct callback_head *head)
{
	bool owed;

	migrate_disable();
	local_irq_disable();
	owed = pt_detour_way_owed();
	local_irq_enable();
	if (owed && !(current->flags & PF_EXITING))
		give_way(this_cpu_ptr(detours), smp_processor_id());
	pt_flush_batches();
	migrate_enable();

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
	if (pt_detour_way_owed() && current->mm && !(current->flags & (PF_KTHREAD | PF_EXITING)))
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

void pt_detour_ask_way(int cpu)
{
	/* Queueing the kick orders this before it. */
	atomic_inc(&per_cpu_ptr(detours, cpu)->asked);
	pt_detour_interrupt(cpu);
}

void pt_detour_note_worker(void)
{
	WRITE_ONCE(raw_cpu_ptr(detours)->worker, current->pid);
}

int pt_detours_create(void)
{
	int cpu;

	detours = alloc_percpu(struct detours);
	if (!detours)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		pt_kick_init(&per_cpu_ptr(detours, cpu)->kick, pagetune_kick);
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
	/* For the instructions after a ticket was given up. */
	synchronize_rcu_tasks();
	free_percpu(detours);
}
