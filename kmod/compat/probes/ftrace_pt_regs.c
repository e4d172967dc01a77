// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ftrace.h>

#include "probe.h"

static_assert(__same_type(ftrace_func_t, void (*)(unsigned long, unsigned long,
						  struct ftrace_ops *, struct pt_regs *)));
