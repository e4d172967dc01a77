/* SPDX-License-Identifier: GPL-2.0-only */
/* Node 0 as it is after long use: full of page cache, with unmovable pages in many blocks. */
#ifndef SELFTESTS_LIB_AGING_H
#define SELFTESTS_LIB_AGING_H

#include <stddef.h>

/* @path is larger than the node. Each round makes @burst bytes of page tables, and keeps a few. */
void age_memory(const char *path, size_t burst, int rounds);

#endif
