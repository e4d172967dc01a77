/* SPDX-License-Identifier: GPL-2.0-only */
/* Node 0 as it is after long use: full of page cache, with unmovable pages in many blocks. */
#ifndef SELFTESTS_LIB_AGING_H
#define SELFTESTS_LIB_AGING_H

#include <stddef.h>

/* Makes @burst bytes of page tables, and keeps a few in each of their blocks. */
void leave_page_tables(size_t burst);

/* @path is larger than the node. Each round leaves page tables, and fills the cache again. */
void age_memory(const char *path, size_t burst, int rounds);

#endif
