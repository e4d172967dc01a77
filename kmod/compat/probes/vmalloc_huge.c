// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/vmalloc.h>

/* It can be a macro that is valid only inside a function. */
static __maybe_unused void *probe(void)
{
	return vmalloc_huge(0, 0);
}
