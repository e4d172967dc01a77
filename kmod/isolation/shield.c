// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/mutex.h>

#include "compat/batches.h"
#include "compat/senders.h"
#include "compat/shims.h"
#include "compat/task_work.h"
#include "compat/tracing.h"
#include "core/event.h"
#include "core/hook.h"
#include "core/isolation.h"
#include "core/worker.h"
#include "core/zones.h"
#include "isolation/audit.h"
#include "isolation/exit_work.h"
#include "isolation/give_way.h"
#include "isolation/shield.h"

/* Should batches ever outlast their flush, the task must still get to run. */
#define MAX_EXIT_WORKS	8

static struct pt_feature feature = { .name = "shield" };

/* Writers hold the lock. Probes test one bit at a time and need none. */
static DEFINE_MUTEX(shield_lock);
static struct cpumask shielded;
/* Where on_queue_work() notes awaited work. A CPU leaves this before it stops giving way. */
static struct cpumask watched_for_work;

static DEFINE_PER_CPU(int, exit_works_in_a_row);

const struct cpumask *pt_shielded_cpus(void)
{
	return &shielded;
}

/* On PREEMPT_RT the batches' local_lock sleeps. */
static bool flush_at_once(int cpu)
{
	if (pt_nothing_batched())
		return true;
	if (pt_mlock_batched(cpu) || pt_buffer_heads_cached(cpu))
		return false;
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return !pt_batched_folios(cpu);
	pt_flush_lru_batches();
	return true;
}

/* The last step before user space or a KVM guest, with interrupts off. */
static void on_leave_kernel(void *unused)
{
	int cpu = smp_processor_id();
	bool flushed;

	if (!cpumask_test_cpu(cpu, &shielded))
		return;

	flushed = flush_at_once(cpu) || __this_cpu_inc_return(exit_works_in_a_row) > MAX_EXIT_WORKS;
	if (flushed)
		__this_cpu_write(exit_works_in_a_row, 0);
	pt_fold_counters();

	if (!flushed || pt_must_give_way(cpu))
		pt_exit_work_add();
	/* Freeing a page can wake a task, and the last check of need_resched() is past. */
	else if (need_resched())
		pt_exit_work_kick(cpu);
}

static bool gives_way_on(unsigned int cpu)
{
	return pt_gives_way() && cpu < nr_cpu_ids && cpumask_test_cpu(cpu, &shielded);
}

/* Under pool->lock, so the work is on the worklist before our barrier can be. */
static void on_queue_work(void *unused, int cpu, void *queue, struct work_struct *work)
{
	if (cpu >= nr_cpu_ids || !cpumask_test_cpu(cpu, &watched_for_work) ||
	    pt_remote_call_kind(work->func) != PT_MM_AWAITED)
		return;
	pt_note_awaited_work(cpu);
	pt_exit_work_kick(cpu);
	pt_worker_wake();
}

static void on_start_work(void *unused, struct work_struct *work)
{
	enum pt_remote_call_kind kind;

	if (!gives_way_on(raw_smp_processor_id()))
		return;
	kind = pt_remote_call_kind(work->func);
	if (kind != PT_BARRIER)
		pt_note_work_start(kind == PT_MM_AWAITED);
}

/* A task that has given up, and then only spins, would never try again by itself. */
static bool kick_waiting(void)
{
	static struct cpumask pending_before;
	int cpu;

	cpumask_and(&pending_before, &pending_before, &shielded);
	for_each_cpu(cpu, &shielded) {
		rcu_read_lock_sched();
		if (!gives_way_on(cpu) || !cpu_online(cpu) || !pt_awaited_work_pending(cpu))
			cpumask_clear_cpu(cpu, &pending_before);
		else if (cpumask_test_and_set_cpu(cpu, &pending_before))
			pt_exit_work_kick(cpu);
		rcu_read_unlock_sched();
	}
	return !cpumask_empty(&pending_before);
}

static struct pt_periodic_work kicker = { .run = kick_waiting };

static struct pt_probe probes[] = {
	{ "user_enter", on_leave_kernel },
	{ "workqueue_queue_work", on_queue_work },
	{ "workqueue_execute_start", on_start_work },
	{}
};

/* Context tracking fires user_enter for user space alone. */
static struct pt_probe guest_probe[] = {
	{ "kvm_entry", on_leave_kernel },
	{}
};

static int check(struct pt_request *req)
{
	return pt_require(req, &feature);
}

static int attach(struct pt_request *req)
{
	int err = pt_zones_lock_once(req) ?: pt_exit_work_create();

	if (err)
		return err;
	pt_remote_calls_find();
	err = pt_probes_attach(probes);
	if (err)
		return err;
	err = pt_module_probe_attach(guest_probe);
	if (err)
		pt_probes_detach(probes);
	return err;
}

static void detach(void)
{
	pt_module_probe_detach();
	pt_probes_detach(probes);
}

static struct pt_hook hook = {
	.id = PAGETUNE_HOOK_SHIELD,
	.check = check,
	.attach = attach,
	.detach = detach,
};

static int choose_cpus(struct pt_request *req, const char *text, struct cpumask *cpus)
{
	int cpu, err = pt_parse_cpus(req, text, cpus);

	if (err || cpumask_empty(cpus))
		return err;
	err = check(req);
	if (err)
		return err;
	for_each_cpu(cpu, cpus)
		if (!pt_cpu_tickless(cpu))
			return pt_refuse(req, -EOPNOTSUPP,
					 "only a nohz_full CPU tells of its returns to user space");
	return 0;
}

/* Work may be stuck already, and a task that spins never enters the kernel by itself. */
static void kick_now(const struct cpumask *cpus)
{
	int cpu;

	for_each_cpu(cpu, cpus) {
		preempt_disable();
		if (pt_gives_way())
			pt_note_awaited_work(cpu);
		pt_exit_work_kick(cpu);
		preempt_enable();
	}
}

/* Returns whether any CPU outside @staying still has work to let through. */
static bool kick_leaving(const struct cpumask *staying)
{
	bool found = false;
	int cpu;

	for_each_cpu(cpu, &shielded) {
		preempt_disable();
		if (!cpumask_test_cpu(cpu, staying) && cpu_online(cpu) &&
		    pt_awaited_work_pending(cpu)) {
			pt_exit_work_kick(cpu);
			found = true;
		}
		preempt_enable();
	}
	return found;
}

/* A kworker left preempted in the middle of a work would starve behind a spinning task. */
static void finish_giving_way(const struct cpumask *staying)
{
	unsigned long deadline = jiffies + HZ;

	if (cpumask_subset(&watched_for_work, staying))
		return;
	cpumask_and(&watched_for_work, &watched_for_work, staying);
	/* For on_queue_work(), which runs with interrupts off. */
	synchronize_rcu();
	while (kick_leaving(staying) && time_before(jiffies, deadline))
		msleep(20);
}

static int apply(struct pt_request *req, const struct cpumask *cpus, u64 give_way)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_SHIELD,
		.source = req->source,
		.value = &give_way,
	};
	const struct cpumask *giving = give_way ? cpus : cpu_none_mask;
	bool changes = !cpumask_equal(cpus, &shielded) || give_way != pt_gives_way();
	bool was_used = !cpumask_empty(&shielded);
	int err = cpumask_empty(cpus) ? 0 : pt_hook_use(req, &hook);

	if (err || req->dry_run)
		return err;

	finish_giving_way(giving);
	/* kick_waiting() must see what attach() has set up. */
	smp_wmb();
	cpumask_copy(&shielded, cpus);
	pt_give_way_enable(give_way);
	cpumask_copy(&watched_for_work, giving);
	if (req->force)
		kick_now(cpus);
	if (was_used && cpumask_empty(cpus))
		pt_hook_unuse(req, &hook);
	if (changes)
		pt_emit_for_cpus(&event, cpus);
	return 0;
}

int pt_shield_set(struct pt_request *req, const char *text, const bool *give_way)
{
	cpumask_var_t cpus;
	int err;

	if (!text && !give_way)
		return pt_refuse(req, -EINVAL, "neither cpus nor give-way was given");
	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;

	err = mutex_lock_killable(&shield_lock);
	if (!err) {
		cpumask_copy(cpus, &shielded);
		err = (text ? choose_cpus(req, text, cpus) : 0) ?:
		      (give_way && *give_way ? check(req) : 0) ?:
		      apply(req, cpus, give_way ? *give_way : pt_gives_way());
		mutex_unlock(&shield_lock);
	}
	free_cpumask_var(cpus);
	return err;
}

/* lru_add_drain_all() may still queue work on a shielded CPU. One that gives way accepts that. */
int pt_allow_lru_drain(struct pt_request *req)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (!gives_way_on(cpu) && pt_allow_noise(req, cpumask_of(cpu)))
			return pt_refuse(req, -ECANCELED, feature.reason ? req->error :
					 "this would interrupt an isolated CPU that is not shielded and giving way");
	return 0;
}

static const char *why_off(void)
{
	return pt_why_no_batches() ?: pt_user_return_probes_init(probes) ?:
	       pt_batches_flush_init() ?: pt_task_work_init() ?:
	       IS_ENABLED(CONFIG_PREEMPT_RT) ? pt_feature_off(&pt_feature_audit) : NULL;
}

int pt_shield_init(void)
{
	pt_feature_register(&feature, why_off());
	pt_hook_register(&hook);
	pt_periodic_work_add(&kicker);
	return 0;
}

void pt_shield_exit(void)
{
	pt_periodic_work_remove(&kicker);
	finish_giving_way(cpu_none_mask);
	pt_give_way_enable(false);
	pt_hook_exit(&hook);
	pt_exit_work_destroy();
}
