/* SPDX-License-Identifier: GPL-2.0-only */
/* What the routines need from their surroundings: the kernel, or a native test program. */
#ifndef PT_HUGECLEAR_PLATFORM_H
#define PT_HUGECLEAR_PLATFORM_H

#ifdef __KERNEL__
#include <linux/sched.h>
#include <linux/types.h>
#include <uapi/linux/pagetune.h>

static inline void pt_clear_pause(void)
{
	cond_resched();
}
#else
#include <linux/pagetune.h>
#include <stdbool.h>
#include <stddef.h>

/* The program provides it. */
void pt_clear_pause(void);
#endif

#endif
