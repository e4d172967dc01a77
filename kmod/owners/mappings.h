/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages that only the kernel's page tables tell of. */
#ifndef PT_OWNERS_MAPPINGS_H
#define PT_OWNERS_MAPPINGS_H

#include <linux/types.h>

/* Returns NULL, or why they cannot be visited. */
const char *pt_mappings_init(void);

/* vmalloc areas and modules, or the struct pages of memory that was added after boot. */
enum pt_mapped { PT_MAPPED_VMALLOC, PT_MAPPED_MEMMAP };

/* An @address of 0 stands for a page table. An error ends the walk. */
typedef int pt_mapping_fn(void *data, unsigned long address, unsigned long pfn,
			  unsigned long pages);

/* Needs the zones lock. It takes no other, so a mapping may be gone when it is visited. */
int pt_visit_mappings(enum pt_mapped what, pt_mapping_fn *visit, void *data);

#endif
