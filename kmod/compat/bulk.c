// SPDX-License-Identifier: GPL-2.0-only
#include <linux/stringify.h>

#include "compat/bulk.h"
#include "probes.h"

#ifdef PT_HAVE_BULK_RETURN
#include "compat/bulk_function.h"

static struct kretprobe probe;

const char *pt_bulk_init(void)
{
	return NULL;
}

static int note_arguments(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	bool has_list = __same_type(PT_BULK_FUNCTION, pt_bulk_list_fn);
	struct pt_bulk_call *call = (void *)instance->data;
	int wanted = regs_get_kernel_argument(regs, 3);

	*call = (struct pt_bulk_call){
		.gfp = (__force gfp_t)regs_get_kernel_argument(regs, 0),
		.list = has_list ? (void *)regs_get_kernel_argument(regs, 4) : NULL,
		.array = (void *)regs_get_kernel_argument(regs, has_list ? 5 : 4),
	};
	while (call->array && call->filled < wanted && call->array[call->filled])
		call->filled++;
	return 0;
}

int pt_bulk_attach(kretprobe_handler_t handler)
{
	probe = (struct kretprobe){
		.kp.symbol_name = __stringify(PT_BULK_FUNCTION),
		.entry_handler = note_arguments,
		.handler = handler,
		.data_size = sizeof(struct pt_bulk_call),
		/* Its fallback can sleep in reclaim, so there may be more callers than CPUs. */
		.maxactive = 64 + 2 * num_possible_cpus(),
	};
	return register_kretprobe(&probe);
}

void pt_bulk_detach(void)
{
	unregister_kretprobe(&probe);
}

struct pt_bulk_result pt_bulk_result(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return (struct pt_bulk_result){
		*(struct pt_bulk_call *)instance->data, regs_return_value(regs),
		get_kretprobe_retaddr(instance)
	};
}
#else
const char *pt_bulk_init(void)
{
	return "bulk allocations cannot be followed here (CONFIG_KRETPROBES)";
}

int pt_bulk_attach(kretprobe_handler_t handler)
{
	return -EOPNOTSUPP;
}

void pt_bulk_detach(void)
{
}

struct pt_bulk_result pt_bulk_result(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return (struct pt_bulk_result){};
}
#endif
