/* SPDX-License-Identifier: GPL-2.0-only */
/* Slab caches, whose layouts are private. A cache is given by its address, and may be gone. */
#ifndef PT_COMPAT_SLABS_H
#define PT_COMPAT_SLABS_H

#include <linux/mm.h>

/* After pt_addresses_init(). Without BTF, no page has a cache and no cache has a name. */
int pt_slabs_init(void);

/* Gives 0 where it cannot be told. */
unsigned long pt_slab_cache_of(struct page *head);
void pt_slab_cache_name(unsigned long cache, char *name, size_t size);

/* Objects lie @size apart, from @padding on. @size is 0 if that is not known. */
struct pt_slab_layout {
	u32 size;
	u32 object_size;
	u32 padding;
	u32 free_pointer;
	unsigned long secret;
};

/* Returns NULL, or why the two below cannot be used. */
const char *pt_slab_layouts_init(void);
struct pt_slab_layout pt_slab_layout(unsigned long cache);

/* Whether it is on its slab's free list. That of a CPU is not looked at. */
bool pt_slab_object_is_free(const struct pt_slab_layout *layout, unsigned long object);

/* Whether it holds a link of a free list, as does one in use that never wrote over it. */
bool pt_slab_object_looks_free(const struct pt_slab_layout *layout, unsigned long object);

#endif
