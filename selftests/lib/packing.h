/* SPDX-License-Identifier: GPL-2.0-only */
/* Switching packing, and giving it something to do. */
#ifndef SELFTESTS_LIB_PACKING_H
#define SELFTESTS_LIB_PACKING_H

#include "netlink.h"

struct message *packing(int enabled);
long pack_count(struct client *client, int attribute);

/* Has the kernel allocate about this much for pipes, and free it again. */
void kernel_burst(size_t size);

/* Where the free lists, the types and the counters disagree; or -1 without PAGETUNE_LISTS. */
long free_list_faults(void);

#endif
