/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts pages into every range of 1 GiB, without touching most of memory. */
#ifndef SELFTESTS_LIB_SCATTER_H
#define SELFTESTS_LIB_SCATTER_H

enum scattering {
	/* The higher the range, the fewer: the kernel's first fit is then not the cheapest. */
	SCATTER_MOVABLE,
	/* One in each range is pinned too. */
	SCATTER_PINS,
	/* Also free pages of the 2 MiB pool. */
	SCATTER_HUGE_PAGES,
};

/* Of node 0. Prints "range PFN PAGES" for each. Children do not inherit the pages. */
void scatter(enum scattering how);

#endif
