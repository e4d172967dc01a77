// SPDX-License-Identifier: GPL-2.0-only
#include <linux/jump_label.h>
#include <linux/module.h>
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
		if (probes->tracepoint ? !!pt_prototype_mismatch(probes->name) : !probes->optional)
			return pt_prototype_mismatch(probes->name) ?: missing;
	return NULL;
}

static void detach_until(const struct pt_probe *probe, const struct pt_probe *end)
{
	for (; probe != end && probe->name; probe++)
		if (probe->tracepoint)
			tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	tracepoint_synchronize_unregister();
}

int pt_probes_attach(const struct pt_probe *probes)
{
	const struct pt_probe *probe;

	for (probe = probes; probe->name; probe++) {
		int err = probe->tracepoint ?
			  tracepoint_probe_register(probe->tracepoint, probe->function, NULL) : 0;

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

/* RHEL 8 has only absolute entries, and so no tracepoint_ptr_deref(). */
static struct tracepoint *tracepoint_of(const struct module *module, unsigned int index)
{
#ifdef CONFIG_HAVE_ARCH_PREL32_RELOCATIONS
	return tracepoint_ptr_deref(&module->tracepoints_ptrs[index]);
#else
	return module->tracepoints_ptrs[index];
#endif
}

/* While the notifier is registered, tracepoint_module_list_mutex covers these. */
static struct pt_probe *module_probe;
static struct module *probed_module;
static int module_error;

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	unsigned int i;

	if (state == MODULE_STATE_GOING && module == probed_module) {
		pt_probes_detach(module_probe);
		module_probe->tracepoint = NULL;
		probed_module = NULL;
	}
	if (state != MODULE_STATE_COMING || module_probe->tracepoint)
		return NOTIFY_DONE;

	for (i = 0; i < module->num_tracepoints; i++)
		match(tracepoint_of(module, i), module_probe);
	if (!module_probe->tracepoint)
		return NOTIFY_DONE;
	module_error = pt_probes_attach(module_probe);
	if (module_error) {
		pr_warn("cannot attach to %s: error %d\n", module_probe->name, module_error);
		module_probe->tracepoint = NULL;
	} else {
		probed_module = module;
	}
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };
static bool is_built_in;

/* Registering tells of each loaded module as coming, and unregistering of each as going. */
int pt_module_probe_attach(struct pt_probe *probe)
{
	int err;

	module_probe = probe;
	module_error = 0;
	for_each_kernel_tracepoint(match, probe);
	is_built_in = probe->tracepoint;
	if (is_built_in)
		return pt_probes_attach(probe);

	err = register_tracepoint_module_notifier(&module_notifier);
	if (err || !READ_ONCE(module_error))
		return err;
	unregister_tracepoint_module_notifier(&module_notifier);
	return module_error;
}

void pt_module_probe_detach(void)
{
	if (is_built_in)
		pt_probes_detach(module_probe);
	else
		unregister_tracepoint_module_notifier(&module_notifier);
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

int pt_module_probe_attach(struct pt_probe *probe)
{
	return -EOPNOTSUPP;
}

void pt_module_probe_detach(void)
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

const char *pt_reclaim_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "this kernel has no reclaim tracepoints");
}

const char *pt_allocation_probes_init(struct pt_probe *probes)
{
	return find_all(probes, "this kernel has no tracepoint for page allocations");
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
