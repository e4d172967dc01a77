// SPDX-License-Identifier: GPL-2.0-only
#include <linux/percpu.h>

#include "compat/clearing.h"
#include "core/event.h"
#include "core/feature.h"
#include "hugeclear/hugeclear.h"
#include "hugeclear/methods.h"

static const char * const mode_names[] = {
	[PAGETUNE_CLEAR_MODE_OFF] = "off",
	[PAGETUNE_CLEAR_MODE_AUTO] = "auto",
	[PAGETUNE_CLEAR_MODE_EXTENT] = "extent",
	[PAGETUNE_CLEAR_MODE_NONTEMPORAL] = "nontemporal",
};

static const struct pt_clear_plan cached_plan = {
	PAGETUNE_CLEAR_METHOD_STOS, PT_CLEAR_DEFAULT_EXTENT
};

static DEFINE_PER_CPU(struct pt_hugeclear_counts, counts);
static const char *unsupported;

/*
 * Writers hold the lock. Faults read each field on its own: any method goes with
 * any extent, so a mix of old and new still clears the page.
 */
static DEFINE_MUTEX(hugeclear_lock);
static enum pagetune_clear_mode mode = PAGETUNE_CLEAR_MODE_OFF;
static struct pt_auto_plans plans;
static bool calibrated;

const char *pt_hugeclear_mode_name(enum pagetune_clear_mode named)
{
	return mode_names[named];
}

static struct pt_clear_plan nontemporal_plan(void)
{
	return (struct pt_clear_plan){
		pt_cpu_has_clzero() ? PAGETUNE_CLEAR_METHOD_CLZERO : PAGETUNE_CLEAR_METHOD_MOVNTI,
		PT_CLEAR_DEFAULT_EXTENT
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
		return read_plan(size > PMD_SIZE ? &plans.gigantic : &plans.huge);
	return cached_plan;
}

enum pt_clear_verdict pt_hugeclear_decide(size_t size, bool zeroed)
{
	enum pagetune_clear_mode now = READ_ONCE(mode);

	if (now == PAGETUNE_CLEAR_MODE_AUTO && zeroed) {
		this_cpu_inc(counts.skipped);
		return PT_SKIP;
	}
	if (now == PAGETUNE_CLEAR_MODE_OFF || size < PMD_SIZE ||
	    plan_for(now, size).method == PAGETUNE_CLEAR_METHOD_STOCK) {
		this_cpu_inc(counts.left);
		return PT_LEAVE_TO_KERNEL;
	}
	this_cpu_inc(counts.cleared);
	return PT_CLEAR;
}

/* The mode may have changed since the verdict, but it is too late to hand the page back. */
void pt_hugeclear_page(char *base, size_t size, size_t fault)
{
	pt_method_clear(base, size, fault, plan_for(READ_ONCE(mode), size));
}

static int check(struct pt_request *req)
{
	return unsupported ? pt_refuse(req, -EOPNOTSUPP, unsupported) : 0;
}

/* A rival patch can come and go, so each attempt decides the feature anew. */
static int attach(struct pt_request *req)
{
	int err = pt_methods_verify(req);

	if (err)
		return err;
	err = pt_redirect_attach();
	if (err == -ENOMEM)
		return err;
	pt_feature_decide(PT_FEATURE_HUGECLEAR, !err ? NULL : err == -EBUSY ?
			  "another patch owns the kernel's clearing function" :
			  "ftrace cannot reach the kernel's clearing function");
	return pt_require(req, PT_FEATURE_HUGECLEAR);
}

struct pt_hook pt_hugeclear_hook = {
	.name = "hugeclear",
	.check = check,
	.attach = attach,
	.detach = pt_redirect_detach,
};

static void use_plans(const struct pt_auto_plans *chosen)
{
	write_plan(&plans.huge, chosen ? chosen->huge : cached_plan);
	write_plan(&plans.gigantic, chosen ? chosen->gigantic : nontemporal_plan());
	WRITE_ONCE(calibrated, chosen);
}

static int apply(struct pt_request *req, enum pagetune_clear_mode next,
		 const struct pt_auto_plans *chosen, bool forget)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_HUGECLEAR,
		.source = req->source,
		.name = mode_names[next],
	};
	bool was_on = mode != PAGETUNE_CLEAR_MODE_OFF, on = next != PAGETUNE_CLEAR_MODE_OFF;
	int err = on ? pt_hook_use(req, &pt_hugeclear_hook) : 0;

	if (err || req->dry_run || (next == mode && !chosen && !forget))
		return err;
	if (chosen || forget)
		use_plans(chosen);
	WRITE_ONCE(mode, next);
	if (was_on && !on)
		pt_hook_unuse(req, &pt_hugeclear_hook);
	pt_emit(&event);
	return 0;
}

int pt_hugeclear_set(struct pt_request *req, u32 next, const struct pt_auto_plans *chosen,
		     bool forget)
{
	int err = check(req);

	if (next >= ARRAY_SIZE(mode_names))
		return pt_refuse(req, -EINVAL, "no such mode");
	if (!err && chosen)
		err = pt_plan_check(req, chosen->huge) ?: pt_plan_check(req, chosen->gigantic);
	if (err)
		return err;
	if (mutex_lock_killable(&hugeclear_lock))
		return -EINTR;
	err = apply(req, next ?: mode, chosen, forget);
	mutex_unlock(&hugeclear_lock);
	return err;
}

struct pt_hugeclear_state pt_hugeclear_state(void)
{
	struct pt_hugeclear_state state = {
		.mode = READ_ONCE(mode),
		.plans = { read_plan(&plans.huge), read_plan(&plans.gigantic) },
		.calibrated = READ_ONCE(calibrated),
	};
	int cpu;

	for_each_possible_cpu(cpu) {
		state.counts.cleared += READ_ONCE(per_cpu(counts, cpu).cleared);
		state.counts.skipped += READ_ONCE(per_cpu(counts, cpu).skipped);
		state.counts.left += READ_ONCE(per_cpu(counts, cpu).left);
	}
	return state;
}

int pt_hugeclear_init(void)
{
	unsupported = pt_redirect_init();
	pt_feature_decide(PT_FEATURE_HUGECLEAR, unsupported);
	pt_methods_init();
	use_plans(NULL);
	return 0;
}

void pt_hugeclear_exit(void)
{
	pt_hook_exit(&pt_hugeclear_hook);
}
