// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "../bulk_function.h"

static_assert(IS_ENABLED(CONFIG_KRETPROBES) && IS_ENABLED(CONFIG_STACKTRACE));
static_assert(__same_type(PT_BULK_FUNCTION, pt_bulk_array_fn) ||
	      __same_type(PT_BULK_FUNCTION, pt_bulk_list_fn));
static_assert(sizeof(get_kretprobe_retaddr(NULL)) && sizeof(regs_get_kernel_argument(NULL, 0)));
