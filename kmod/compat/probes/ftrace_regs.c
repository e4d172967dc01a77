// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ftrace.h>

static_assert(sizeof(ftrace_get_regs(NULL)) == sizeof(void *));
