// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "compat/senders.h"
#include "compat/tracing.h"
#include "core/feature.h"
#include "core/hook.h"
#include "core/isolation.h"
#include "core/lease.h"
#include "core/selection.h"
#include "isolation/ledger.h"
#include "isolation/noise.h"

static struct pt_feature feature = { .name = "noise" };
/* Without it, calls to a single CPU, reschedules and interrupt work have no sender. */
static struct pt_feature ipi_feature = { .name = "ipi-senders" };

static DEFINE_MUTEX(noise_lock);
static bool sees_broadcasts;

static bool is_watched(unsigned int cpu)
{
	return cpu < nr_cpu_ids && (pt_ledger_records(cpu) || pt_cpu_isolated(cpu));
}

/* An interrupt acts for nobody that we can name. */
static struct pt_noise sent_by_current(int cpu, enum pagetune_noise_kind kind, void *function)
{
	enum pt_errand errand = pt_errand_of(function);
	struct pt_noise noise = {
		.cpu = cpu,
		.kind = errand == PT_MM_TLB_FLUSH ? PAGETUNE_NOISE_KIND_TLB_FLUSH : kind,
		.function = function,
		.by_mm = errand >= PT_MM,
	};

	if (in_task()) {
		noise.pid = current->tgid;
		memcpy(noise.name, current->comm, sizeof(noise.name) - 1);
	}
	return noise;
}

static void note(int cpu, enum pagetune_noise_kind kind, void *function)
{
	if (is_watched(cpu))
		pt_ledger_add(sent_by_current(cpu, kind, function));
}

static void note_call(int cpu, void *function)
{
	note(cpu, PAGETUNE_NOISE_KIND_CALL, function);
}

static void on_queue_work(void *unused, int cpu, void *queue, struct work_struct *work)
{
	struct pt_noise noise;

	if (!is_watched(cpu))
		return;
	noise = sent_by_current(cpu, PAGETUNE_NOISE_KIND_WORK, work->func);
	pt_ledger_add(noise);
	pt_ledger_work_queued(work, noise);
}

/* Work that was queued for no CPU in particular shows only now, without its sender. */
static void on_start_work(void *unused, struct work_struct *work)
{
	int cpu = raw_smp_processor_id();
	enum pt_errand errand;

	if (!is_watched(cpu) || pt_ledger_work_started(work, cpu))
		return;
	errand = pt_errand_of(work->func);
	if (errand != PT_BARRIER)
		pt_ledger_add((struct pt_noise){
			.cpu = cpu,
			.kind = PAGETUNE_NOISE_KIND_WORK,
			.function = work->func,
			.by_mm = errand >= PT_MM,
		});
}

static void on_queue_call(void *unused, unsigned int cpu, unsigned long site, void *function)
{
	note_call(cpu, function);
}

/* With a function and another CPU, it is the interrupt for calls that we have seen queued. */
static void on_send_ipi(void *unused, unsigned int cpu, unsigned long site, void *function)
{
	if (!function)
		note(cpu, PAGETUNE_NOISE_KIND_RESCHEDULE, NULL);
	else if (cpu == raw_smp_processor_id())
		note(cpu, PAGETUNE_NOISE_KIND_IRQ_WORK, function);
}

static struct pt_probe work_probes[] = {
	{ "workqueue_execute_start", on_start_work },
	{ "workqueue_queue_work", on_queue_work },
	{}
};

static struct pt_probe ipi_probes[] = {
	{ "csd_queue_cpu", on_queue_call },
	{ "ipi_send_cpu", on_send_ipi },
	{}
};

static int check(struct pt_request *req)
{
	return pt_require(req, &feature);
}

static int attach(struct pt_request *req)
{
	int err = pt_ledger_create();

	if (err)
		return err;
	pt_errands_find();
	err = pt_probes_attach(work_probes);
	if (err)
		goto out_destroy;
	err = sees_broadcasts ? pt_broadcasts_attach(note_call) : pt_probes_attach(ipi_probes);
	if (!err)
		return 0;

	pt_probes_detach(work_probes);
out_destroy:
	pt_ledger_destroy();
	return err;
}

static void detach(void)
{
	if (sees_broadcasts)
		pt_broadcasts_detach();
	else
		pt_probes_detach(ipi_probes);
	pt_probes_detach(work_probes);
	pt_ledger_destroy();
}

static struct pt_hook hook = {
	.name = "noise",
	.check = check,
	.attach = attach,
	.detach = detach,
};

static void stop_recording(struct pt_request *req)
{
	pt_ledger_close();
	pt_hook_unuse(req, &hook);
}

static struct pt_lease lease = {
	.name = "noise",
	.refusal = "another process is watching for noise",
	.lock = &noise_lock,
	.end = stop_recording,
};

static int start(struct pt_request *req, const struct cpumask *cpus)
{
	int err;

	if (cpumask_empty(cpus))
		return pt_refuse(req, -EINVAL, "there is no CPU to watch");
	if (mutex_lock_killable(&noise_lock))
		return -EINTR;

	err = pt_lease_check(req, &lease, true) ?: pt_hook_use(req, &hook);
	if (!err && !req->dry_run) {
		pt_lease_take(req, &lease);
		pt_ledger_open(cpus);
	}
	mutex_unlock(&noise_lock);
	return err;
}

int pt_noise_start(struct pt_request *req, const char *text)
{
	cpumask_var_t cpus;
	int err;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = pt_parse_cpus(req, text, cpus) ?: start(req, cpus);
	free_cpumask_var(cpus);
	return err;
}

int pt_noise_lock(struct pt_request *req)
{
	if (mutex_lock_killable(&noise_lock))
		return -EINTR;
	if (pt_lease_held_by(&lease, req))
		return 0;
	mutex_unlock(&noise_lock);
	return pt_refuse(req, -EINVAL, "this socket is not watching for noise");
}

void pt_noise_unlock(void)
{
	mutex_unlock(&noise_lock);
}

int pt_noise_init(void)
{
	const char *no_ipis = pt_ipi_probes_init(ipi_probes);
	const char *reason = pt_workqueue_probes_init(work_probes) ?: pt_errands_init() ?:
			     no_ipis ? pt_broadcasts_init() : NULL;

	sees_broadcasts = no_ipis;
	pt_feature_register(&feature, reason);
	pt_feature_register(&ipi_feature, reason ?: no_ipis);
	pt_hook_register(&hook);
	pt_lease_register(&lease);
	return 0;
}

void pt_noise_exit(void)
{
	pt_hook_exit(&hook);
}
