// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/mutex.h>

#include "compat/batches.h"
#include "compat/deferral.h"
#include "compat/senders.h"
#include "compat/shims.h"
#include "compat/tracing.h"
#include "core/event.h"
#include "core/hook.h"
#include "core/isolation.h"
#include "core/worker.h"
#include "core/zones.h"
#include "isolation/audit.h"
#include "isolation/detour.h"
#include "isolation/shield.h"
#include "isolation/way.h"

/* Should batches ever outlast their flush, the task must still get to run. */
#define MOST_DETOURS	8

static struct pt_feature feature = { .name = "shield" };

/* Writers hold the lock. Probes test one bit at a time and need none. */
static DEFINE_MUTEX(shield_lock);
static struct cpumask shielded;
/* Where new work asks for the way. A CPU leaves this before it stops giving way. */
static struct cpumask asking;

static DEFINE_PER_CPU(int, detours_in_a_row);

const struct cpumask *pt_shielded_cpus(void)
{
	return &shielded;
}

/* On a real-time kernel the LRU's locks sleep. Elsewhere a flush costs no more than a look. */
static bool flush_at_once(int cpu)
{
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
	bool settled;

	if (!cpumask_test_cpu(cpu, &shielded))
		return;

	settled = flush_at_once(cpu) || __this_cpu_inc_return(detours_in_a_row) > MOST_DETOURS;
	if (settled)
		__this_cpu_write(detours_in_a_row, 0);
	if (pt_has_counters_to_fold(cpu))
		pt_fold_counters();

	if (!settled || pt_way_is_owed(cpu))
		pt_detour_take();
	/* Freeing a page can wake a worker, and the kernel has made its last check. */
	else if (need_resched())
		pt_detour_interrupt(cpu);
}

static bool gives_way_on(unsigned int cpu)
{
	return pt_gives_way() && cpu < nr_cpu_ids && cpumask_test_cpu(cpu, &shielded);
}

/* Under the pool's lock, so the work is in line before anything that we queue. */
static void on_queue_work(void *unused, int cpu, void *queue, struct work_struct *work)
{
	if (cpu >= nr_cpu_ids || !cpumask_test_cpu(cpu, &asking) ||
	    pt_errand_of(work->func) != PT_MM_AWAITED)
		return;
	pt_way_ask(cpu);
	pt_detour_interrupt(cpu);
	pt_worker_wake();
}

static void on_start_work(void *unused, struct work_struct *work)
{
	enum pt_errand errand;

	if (!gives_way_on(raw_smp_processor_id()))
		return;
	errand = pt_errand_of(work->func);
	if (errand != PT_BARRIER)
		pt_way_note_work(errand == PT_MM_AWAITED);
}

/* A task that has given up, and then only spins, would never try again by itself. */
static bool remind(void)
{
	static struct cpumask asked_before;
	int cpu;

	cpumask_and(&asked_before, &asked_before, &shielded);
	for_each_cpu(cpu, &shielded) {
		rcu_read_lock_sched();
		if (!gives_way_on(cpu) || !cpu_online(cpu) || !pt_way_is_asked(cpu))
			cpumask_clear_cpu(cpu, &asked_before);
		else if (cpumask_test_and_set_cpu(cpu, &asked_before))
			pt_detour_interrupt(cpu);
		rcu_read_unlock_sched();
	}
	return !cpumask_empty(&asked_before);
}

static struct pt_chore reminder = { .run = remind };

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
	int err = pt_zones_lock_once(req) ?: pt_detours_create();

	if (err)
		return err;
	pt_errands_find();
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
	.name = "shield",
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

/* Work may be stuck already, and a task that spins would never come by on its own. */
static void settle_now(const struct cpumask *cpus)
{
	int cpu;

	for_each_cpu(cpu, cpus) {
		preempt_disable();
		if (pt_gives_way())
			pt_way_ask(cpu);
		pt_detour_interrupt(cpu);
		preempt_enable();
	}
}

/* Returns whether any CPU outside @staying still has work to let through. */
static bool remind_leaving(const struct cpumask *staying)
{
	bool found = false;
	int cpu;

	for_each_cpu(cpu, &shielded) {
		preempt_disable();
		if (!cpumask_test_cpu(cpu, staying) && cpu_online(cpu) && pt_way_is_asked(cpu)) {
			pt_detour_interrupt(cpu);
			found = true;
		}
		preempt_enable();
	}
	return found;
}

/* A worker that is left preempted in the middle of a work would stay so behind a spinner. */
static void finish_giving_way(const struct cpumask *staying)
{
	unsigned long deadline = jiffies + HZ;

	if (cpumask_subset(&asking, staying))
		return;
	cpumask_and(&asking, &asking, staying);
	/* For on_queue_work(), which runs with interrupts off. */
	synchronize_rcu();
	while (remind_leaving(staying) && time_before(jiffies, deadline))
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
	/* The reminder must see what attaching has set up. */
	smp_wmb();
	cpumask_copy(&shielded, cpus);
	pt_way_switch(give_way);
	cpumask_copy(&asking, giving);
	if (req->force)
		settle_now(cpus);
	if (was_used && cpumask_empty(cpus))
		pt_hook_unuse(req, &hook);
	if (changes)
		pt_emit_for_cpus(&event, cpus);
	return 0;
}

int pt_shield_set(struct pt_request *req, const char *text, const u32 *give_way)
{
	cpumask_var_t cpus;
	int err;

	if (!text && !give_way)
		return pt_refuse(req, -EINVAL, "neither cpus nor give-way was given");
	if (give_way && *give_way > 1)
		return pt_refuse(req, -EINVAL, "give-way is 0 or 1");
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

/* To give way is to accept a switch, for a drain that looks before the flush. */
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
	       pt_batches_flush_init() ?: pt_deferral_init() ?:
	       IS_ENABLED(CONFIG_PREEMPT_RT) ? pt_feature_off(&pt_feature_audit) : NULL;
}

int pt_shield_init(void)
{
	pt_feature_register(&feature, why_off());
	pt_hook_register(&hook);
	pt_chore_add(&reminder);
	return 0;
}

void pt_shield_exit(void)
{
	pt_chore_remove(&reminder);
	finish_giving_way(cpu_none_mask);
	pt_way_switch(false);
	pt_hook_exit(&hook);
	pt_detours_exit();
}
