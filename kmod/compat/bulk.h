/* SPDX-License-Identifier: GPL-2.0-only */
/* Bulk allocation fires no tracepoint, so it takes a kretprobe to see its pages. */
#ifndef PT_COMPAT_BULK_H
#define PT_COMPAT_BULK_H

#include <linux/kprobes.h>

/* A kretprobe's data. One of @list and @array is NULL. @filled entries were there before. */
struct pt_bulk_call {
	gfp_t gfp;
	int filled;
	struct list_head *list;
	struct page **array;
};

/* Returns NULL, or why the rest cannot be used. */
const char *pt_bulk_init(void);

int pt_bulk_attach(kretprobe_handler_t handler);
/* Waits for handlers. */
void pt_bulk_detach(void);

/* For the handler. A list has its @count new pages first; an array is filled up to @count. */
struct pt_bulk_result {
	struct pt_bulk_call call;
	unsigned long count;
	unsigned long caller;
};

struct pt_bulk_result pt_bulk_result(struct kretprobe_instance *instance, struct pt_regs *regs);

#endif
