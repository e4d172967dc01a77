// SPDX-License-Identifier: GPL-2.0-only
#include <linux/gfp.h>
#include <linux/mutex.h>

#include "compat/senders.h"
#include "compat/tracing.h"
#include "core/feature.h"
#include "core/isolation.h"
#include "core/selection.h"
#include "isolation/noise.h"
#include "isolation/noise_log.h"

static struct pt_feature feature = { .name = "noise" };
/* Without it, calls to a single CPU, reschedules and interrupt work have no sender. */
static struct pt_feature ipi_feature = { .name = "ipi-senders" };

static DEFINE_MUTEX(noise_lock);
static bool sees_broadcasts;

static bool is_watched(unsigned int cpu)
{
	return cpu < nr_cpu_ids && (pt_noise_log_covers(cpu) || pt_cpu_isolated(cpu));
}

/* In an interrupt, current is not the sender. */
static struct pt_noise sent_by_current(int cpu, enum pagetune_noise_kind kind, void *function)
{
	enum pt_remote_call_kind call = pt_remote_call_kind(function);
	struct pt_noise noise = {
		.cpu = cpu,
		.kind = call == PT_MM_TLB_FLUSH ? PAGETUNE_NOISE_KIND_TLB_FLUSH : kind,
		.function = function,
		.by_mm = call >= PT_MM,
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
		pt_noise_log_add(sent_by_current(cpu, kind, function));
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
	pt_noise_log_add(noise);
	pt_noise_log_queued(work, noise);
}

/* Work that was queued for no CPU in particular shows only now, without its sender. */
static void on_start_work(void *unused, struct work_struct *work)
{
	int cpu = raw_smp_processor_id();
	enum pt_remote_call_kind call;

	if (!is_watched(cpu) || pt_noise_log_started(work, cpu))
		return;
	call = pt_remote_call_kind(work->func);
	if (call != PT_BARRIER)
		pt_noise_log_add((struct pt_noise){
			.cpu = cpu,
			.kind = PAGETUNE_NOISE_KIND_WORK,
			.function = work->func,
			.by_mm = call >= PT_MM,
		});
}

static void on_queue_call(void *unused, unsigned int cpu, unsigned long site, void *function)
{
	note_call(cpu, function);
}

/* ipi_send_cpu: no callback is a reschedule. Remote calls were counted when they were queued. */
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
	int err = pt_noise_log_create();

	if (err)
		return err;
	pt_remote_calls_find();
	err = pt_probes_attach(work_probes);
	if (err)
		goto out_destroy;
	err = sees_broadcasts ? pt_broadcasts_attach(note_call) : pt_probes_attach(ipi_probes);
	if (!err)
		return 0;

	pt_probes_detach(work_probes);
out_destroy:
	pt_noise_log_destroy();
	return err;
}

static void detach(void)
{
	if (sees_broadcasts)
		pt_broadcasts_detach();
	else
		pt_probes_detach(ipi_probes);
	pt_probes_detach(work_probes);
	pt_noise_log_destroy();
}

static void start(const void *cpus)
{
	pt_noise_log_start(cpus);
}

struct pt_session pt_noise_session = {
	.lease = { PAGETUNE_LEASE_NOISE, "another process is watching for noise", &noise_lock },
	.hook = { .id = PAGETUNE_HOOK_NOISE, .check = check, .attach = attach, .detach = detach },
	.not_started = "this socket is not watching for noise",
	.start = start,
	.stop = pt_noise_log_stop,
};

int pt_noise_start(struct pt_request *req, const char *text)
{
	cpumask_var_t cpus;
	int err;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = pt_parse_cpus(req, text, cpus);
	if (!err && cpumask_empty(cpus))
		err = pt_refuse(req, -EINVAL, "there is no CPU to watch");
	err = err ?: pt_session_start(req, &pt_noise_session, cpus);
	free_cpumask_var(cpus);
	return err;
}

int pt_noise_init(void)
{
	const char *no_ipis = pt_ipi_probes_init(ipi_probes);
	const char *reason = pt_workqueue_probes_init(work_probes) ?: pt_remote_calls_init() ?:
			     no_ipis ? pt_broadcasts_init() : NULL;

	sees_broadcasts = no_ipis;
	pt_feature_register(&feature, reason);
	pt_feature_register(&ipi_feature, reason ?: no_ipis);
	pt_session_register(&pt_noise_session);
	return 0;
}

void pt_noise_exit(void)
{
	pt_hook_exit(&pt_noise_session.hook);
}
