/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_ABI_SYSFS_H
#define PT_ABI_SYSFS_H

#include <linux/kobject.h>

#include "core/request.h"

int pt_sysfs_init(void);
void pt_sysfs_exit(void);
int pt_sysfs_zones_init(void);
void pt_sysfs_zones_exit(void);

/* /sys/kernel/mm/pagetune */
extern struct kobject *pt_sysfs_root;

typedef int pt_store_fn(struct pt_request *req, struct kobject *kobj, const char *text);

/* Checks privilege, trims the text, calls @store and logs why it refused. */
ssize_t pt_sysfs_store(struct kobject *kobj, const char *buf, size_t count, pt_store_fn *store);

int pt_sysfs_number(struct pt_request *req, const char *text, u32 *value);

#endif
