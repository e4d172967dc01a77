// SPDX-License-Identifier: GPL-2.0-only
#include <linux/percpu.h>
#include <pagetune_names.h>

#include "compat/clearing.h"
#include "compat/marks.h"
#include "core/event.h"
#include "core/feature.h"
#include "core/hook.h"
#include "core/isolation.h"
#include "core/lease.h"
#include "hugeclear/hugeclear.h"
#include "hugeclear/methods.h"

#define RIVAL "another patch owns the kernel's clearing function"

static const char * const mode_names[] = { NULL, PAGETUNE_CLEAR_MODE_NAMES };

static const struct pt_clear_plan cached_plan = {
	PAGETUNE_CLEAR_METHOD_STOS, PAGETUNE_DEFAULT_EXTENT
};

static DEFINE_PER_CPU(struct pt_hugeclear_counts, counts);

/*
 * Writers hold the lock. Faults read each field on its own: any method goes with
 * any extent, so a mix of old and new still clears the page.
 */
static DEFINE_MUTEX(hugeclear_lock);
static struct pt_hugeclear_setting in_force;
/* The same, unless a socket has made a temporary change. */
static struct pt_hugeclear_setting lasting;
/* Writers hold hooks_lock. */
static bool zeroing;

const char *pt_hugeclear_mode_name(enum pagetune_clear_mode named)
{
	return mode_names[named];
}

static struct pt_clear_plan nontemporal_plan(void)
{
	return (struct pt_clear_plan){
		pt_cpu_has_clzero() ? PAGETUNE_CLEAR_METHOD_CLZERO : PAGETUNE_CLEAR_METHOD_MOVNTI,
		PAGETUNE_DEFAULT_EXTENT
	};
}

static struct pt_clear_plan read_plan(const struct pt_clear_plan *plan)
{
	return (struct pt_clear_plan){ READ_ONCE(plan->method), READ_ONCE(plan->extent) };
}

static void write_plan(struct pt_clear_plan *plan, struct pt_clear_plan value)
{
	WRITE_ONCE(plan->method, value.method);
	WRITE_ONCE(plan->extent, value.extent);
}

static struct pt_clear_plan plan_for(enum pagetune_clear_mode now, size_t size)
{
	if (now == PAGETUNE_CLEAR_MODE_NONTEMPORAL)
		return nontemporal_plan();
	if (now == PAGETUNE_CLEAR_MODE_AUTO)
		return read_plan(size > PMD_SIZE ? &in_force.plans.gigantic : &in_force.plans.huge);
	return cached_plan;
}

static enum pt_clear_verdict decide(size_t size, bool zeroed, bool marked)
{
	enum pagetune_clear_mode now = READ_ONCE(in_force.mode);

	if (marked)
		return PT_CLEAR;
	if (now == PAGETUNE_CLEAR_MODE_AUTO && zeroed) {
		this_cpu_inc(counts.skipped);
		return PT_SKIP;
	}
	if (now == PAGETUNE_CLEAR_MODE_OFF || size < PMD_SIZE ||
	    plan_for(now, size).method == PAGETUNE_CLEAR_METHOD_STOCK) {
		this_cpu_inc(counts.left);
		return PT_LEAVE_TO_KERNEL;
	}
	return PT_CLEAR;
}

/* The mode may have changed since the verdict, but it is too late to hand the page back. */
static void clear_page_now(char *base, size_t size, size_t clean, size_t fault)
{
	this_cpu_add(counts.spared_bytes, clean);
	if (clean == size) {
		this_cpu_inc(counts.skipped);
		return;
	}
	this_cpu_inc(counts.cleared);
	pt_method_clear(base + clean, size - clean, max(fault, clean) - clean,
			plan_for(READ_ONCE(in_force.mode), size));
}

void pt_hugeclear_wipe(char *start, size_t size)
{
	pt_method_wipe(start, size, nontemporal_plan().method);
}

static const char *rival(void)
{
	return pt_redirect_has_rival() ? RIVAL : NULL;
}

struct pt_feature pt_feature_hugeclear = { .name = "hugeclear", .obstacle = rival };

static int check(struct pt_request *req)
{
	return pt_require(req, &pt_feature_hugeclear);
}

static int attach(struct pt_request *req)
{
	int err = pt_methods_verify(req);

	if (err)
		return err;
	err = pt_redirect_attach();
	if (!err || err == -ENOMEM)
		return err;
	return pt_refuse(req, -EOPNOTSUPP, err == -EBUSY ? RIVAL :
			 "ftrace cannot reach the kernel's clearing function");
}

static void detach(void)
{
	pt_eraser_detach();
	pt_redirect_detach();
}

static void note_zeroing(struct pt_request *req, u64 on)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_POOL_ZERO,
		.source = req->source,
		.value = &on,
	};

	if (zeroing == on)
		return;
	WRITE_ONCE(zeroing, on);
	pt_emit(&event);
}

/* The eraser comes only now, because it keeps kernel.ftrace_enabled from being turned off. */
static int begin_zeroing(struct pt_request *req)
{
	int err = pt_eraser_attached() ? 0 : pt_allow_noise(req, cpu_online_mask);

	if (err || req->dry_run)
		return err;
	err = pt_epoch_begin();
	if (!err)
		note_zeroing(req, true);
	if (!err || err == -ENOMEM)
		return err;
	return pt_refuse(req, -EOPNOTSUPP, pt_marks_obstacle() ?:
			 "ftrace is off, or cannot reach the freeing of huge pages");
}

static void end_zeroing(struct pt_request *req)
{
	pt_epoch_end();
	note_zeroing(req, false);
}

static struct pt_hook hook = {
	.name = "hugeclear",
	.check = check,
	.attach = attach,
	.detach = detach,
	.extend = begin_zeroing,
	.retract = end_zeroing,
};

int pt_hugeclear_honour_marks(struct pt_request *req, bool on)
{
	return pt_hook_extend(req, &hook, on);
}

bool pt_hugeclear_honours_marks(void)
{
	return READ_ONCE(zeroing);
}

static struct pt_auto_plans default_plans(void)
{
	return (struct pt_auto_plans){ cached_plan, nontemporal_plan() };
}

static void publish(struct pt_hugeclear_setting next)
{
	write_plan(&in_force.plans.huge, next.plans.huge);
	write_plan(&in_force.plans.gigantic, next.plans.gigantic);
	WRITE_ONCE(in_force.calibrated, next.calibrated);
	WRITE_ONCE(in_force.mode, next.mode);
}

static bool is_on(struct pt_hugeclear_setting setting)
{
	return setting.mode != PAGETUNE_CLEAR_MODE_OFF;
}

/* The hook stays in use under a temporary "off", so that going back cannot fail. */
static void switch_to(struct pt_request *req, struct pt_hugeclear_setting next, bool temporary)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_HUGECLEAR,
		.source = req->source,
		.name = mode_names[next.mode],
		.temporary = temporary,
	};
	bool was_used = is_on(in_force) || is_on(lasting);

	publish(next);
	if (!temporary)
		lasting = next;
	if (was_used && !is_on(in_force) && !is_on(lasting))
		pt_hook_unuse(req, &hook);
	pt_emit(&event);
}

static void end_temporary(struct pt_request *req)
{
	switch_to(req, lasting, false);
}

static struct pt_lease lease = {
	.name = "hugeclear",
	.refusal = "hugeclear is set temporarily",
	.lock = &hugeclear_lock,
	.end = end_temporary,
};

static int apply(struct pt_request *req, const struct pt_hugeclear_change *change)
{
	struct pt_hugeclear_setting next = lasting;
	bool new_plans = change->plans || change->forget_plans;
	int err = pt_lease_check(req, &lease, change->temporary);

	next.mode = change->mode ?: next.mode;
	if (new_plans) {
		next.plans = change->plans ? *change->plans : default_plans();
		next.calibrated = change->plans;
	}
	if (!err && is_on(next))
		err = pt_hook_use(req, &hook);
	if (err || req->dry_run)
		return err;
	if (change->temporary)
		pt_lease_take(req, &lease);
	if (change->temporary || new_plans || next.mode != in_force.mode)
		switch_to(req, next, change->temporary);
	return 0;
}

/* A rival is no obstacle to a change that needs no hook. */
int pt_hugeclear_set(struct pt_request *req, const struct pt_hugeclear_change *change)
{
	const struct pt_auto_plans *plans = change->plans;
	int err = 0;

	if (change->mode >= ARRAY_SIZE(mode_names))
		return pt_refuse(req, -EINVAL, "no such mode");
	if (pt_feature_hugeclear.reason)
		return check(req);
	if (plans)
		err = pt_plan_check(req, plans->huge) ?: pt_plan_check(req, plans->gigantic);
	if (err)
		return err;
	if (mutex_lock_killable(&hugeclear_lock))
		return -EINTR;
	err = apply(req, change);
	mutex_unlock(&hugeclear_lock);
	return err;
}

int pt_hugeclear_time(struct pt_request *req, u32 size, struct pt_timing *timings, int count)
{
	return check(req) ?: pt_methods_time(req, size, timings, count);
}

struct pt_hugeclear_setting pt_hugeclear_setting(void)
{
	return (struct pt_hugeclear_setting){
		.mode = READ_ONCE(in_force.mode),
		.plans = { read_plan(&in_force.plans.huge), read_plan(&in_force.plans.gigantic) },
		.calibrated = READ_ONCE(in_force.calibrated),
	};
}

struct pt_hugeclear_counts pt_hugeclear_counts(void)
{
	struct pt_hugeclear_counts sum = {};
	int cpu;

	for_each_possible_cpu(cpu) {
		sum.cleared += READ_ONCE(per_cpu(counts, cpu).cleared);
		sum.skipped += READ_ONCE(per_cpu(counts, cpu).skipped);
		sum.spared_bytes += READ_ONCE(per_cpu(counts, cpu).spared_bytes);
		sum.left += READ_ONCE(per_cpu(counts, cpu).left);
	}
	return sum;
}

int pt_hugeclear_init(void)
{
	pt_feature_register(&pt_feature_hugeclear, pt_redirect_init(decide, clear_page_now));
	pt_hook_register(&hook);
	pt_lease_register(&lease);
	pt_methods_init();
	lasting = (struct pt_hugeclear_setting){ PAGETUNE_CLEAR_MODE_OFF, default_plans() };
	publish(lasting);
	return 0;
}

void pt_hugeclear_exit(void)
{
	pt_hook_exit(&hook);
}
