// SPDX-License-Identifier: GPL-2.0-only
#include <linux/jump_label.h>
#include <linux/string.h>
#include <trace/events/lock.h>

#include "compat/pageset.h"
#include "compat/prototypes.h"
#include "compat/symbols.h"
#include "compat/tracing.h"

#ifdef CONFIG_TRACEPOINTS
static void match(struct tracepoint *tracepoint, void *list)
{
	struct pt_probe *probe;

	for (probe = list; probe->name; probe++)
		if (!strcmp(probe->name, tracepoint->name))
			probe->tracepoint = tracepoint;
}

static const char *find_all(struct pt_probe *probes, const char *missing)
{
	/* Our probes leave out trailing arguments, whose types differ between kernels. */
	if (IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI))
		return "the kernel checks the types of tracepoint probes";

	for_each_kernel_tracepoint(match, probes);
	for (; probes->name; probes++)
		if (!probes->tracepoint || pt_prototype_mismatch(probes->name))
			return pt_prototype_mismatch(probes->name) ?: missing;
	return NULL;
}

static void detach_until(const struct pt_probe *probe, const struct pt_probe *end)
{
	for (; probe != end && probe->name; probe++)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	tracepoint_synchronize_unregister();
}

int pt_probes_attach(const struct pt_probe *probes)
{
	const struct pt_probe *probe;

	for (probe = probes; probe->name; probe++) {
		int err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);

		if (err) {
			detach_until(probes, probe);
			return err;
		}
	}
	return 0;
}

void pt_probes_detach(const struct pt_probe *probes)
{
	detach_until(probes, NULL);
}
#else
static const char *find_all(struct pt_probe *probes, const char *missing)
{
	return "the kernel has no tracepoints (CONFIG_TRACEPOINTS)";
}

int pt_probes_attach(const struct pt_probe *probes)
{
	return -EOPNOTSUPP;
}

void pt_probes_detach(const struct pt_probe *probes)
{
}
#endif

#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT) && !defined(CONFIG_PREEMPT_RT)
typedef bool is_native_fn(void);

DEFINE_STATIC_CALL_NULL(pt_spinlocks_are_native, is_native_fn);

/*
 * A guest without paravirtual spinlocks spins in a loop that has no tracepoint. Hyper-V
 * installs them, and yet leaves that loop's key on.
 */
static bool spins_untraced(void)
{
	struct static_key *key = pt_variable("virt_spin_lock_key");

	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || (key && static_key_count(key) <= 0))
		return false;
	return !pt_bind(pt_spinlocks_are_native, "pv_is_native_spin_unlock") ||
	       static_call(pt_spinlocks_are_native)();
}
#else
static bool spins_untraced(void)
{
	return !IS_ENABLED(CONFIG_QUEUED_SPINLOCKS) && !IS_ENABLED(CONFIG_PREEMPT_RT);
}
#endif

const char *pt_contention_probes_init(struct pt_probe *probes)
{
	const char *missing = "this kernel has no lock contention tracepoints";

	return find_all(probes, missing) ?:
	       !PT_PAGESET_HAS_LOCK ? "this kernel's pagesets have no lock to tell waits apart by" :
	       spins_untraced() ? "this guest's spinlocks bypass the contention tracepoints" : NULL;
}

bool pt_is_inner_spin(unsigned int flags)
{
#if defined(CONFIG_PREEMPT_RT) && defined(LCB_F_RT)
	return !(flags & LCB_F_RT);
#else
	return false;
#endif
}

const char *pt_compaction_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "this kernel has no compaction tracepoints");
}

const char *pt_workqueue_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "this kernel has no workqueue tracepoints");
}

const char *pt_ipi_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "this kernel has no tracepoints for the senders of interrupts");
}

const char *pt_user_return_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "the kernel does not track user space (CONFIG_NO_HZ_FULL)");
}
