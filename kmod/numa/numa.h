/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_NUMA_H
#define PT_NUMA_H

#include "core/request.h"

int pt_numa_init(void);

/* Returns 0 or 1, or a negative error. */
int pt_numa_stat_get(struct pt_request *req);

/* Noisy, unless the setting has that value already. A @temporary value ends with the socket. */
int pt_numa_stat_set(struct pt_request *req, u32 enabled, bool temporary);

#endif
