// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/swab.h>

#include "compat/addresses.h"
#include "compat/btf.h"
#include "compat/slabs.h"

/* Where struct slab has its freelist. If it moves, no object is found on it. */
#define FREELIST_WORD	4
#define MAX_FREE_LINKS	128

/* In struct slab, and in struct kmem_cache. Negative if not known. */
static int cache_at, name_at, size_at, object_size_at, padding_at, free_pointer_at, secret_at;

int pt_slabs_init(void)
{
	u32 cache = pt_btf_struct("kmem_cache");

	name_at = pt_btf_offset(cache, "name", "i1*");
	size_at = pt_btf_offset(cache, "size", "i4");
	object_size_at = pt_btf_offset(cache, "object_size", "i4");
	padding_at = pt_btf_offset(cache, "red_left_pad", "i4");
	free_pointer_at = pt_btf_offset(cache, "offset", "i4");
	secret_at = pt_btf_offset(cache, "random", "i8");
	cache_at = pt_btf_offset(pt_btf_struct("slab"), "slab_cache", "kmem_cache*");
	if (pt_addresses_off() || name_at < 0 ||
	    cache_at > (int)(sizeof(struct page) - sizeof(void *)))
		cache_at = -1;
	return 0;
}

unsigned long pt_slab_cache_of(struct page *head)
{
	unsigned long cache;

	if (cache_at < 0)
		return 0;
	cache = READ_ONCE(*(unsigned long *)((char *)head + cache_at));
	return PageSlab(head) ? cache : 0;
}

void pt_slab_cache_name(unsigned long cache, char *name, size_t size)
{
	pt_peek_name(cache ? pt_peek(cache + name_at) : 0, name, size);
}

const char *pt_slab_layouts_init(void)
{
	if (cache_at < 0 || size_at < 0 || object_size_at < 0 || padding_at < 0 ||
	    free_pointer_at < 0 || (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && secret_at < 0))
		return "the kernel's BTF does not describe SLUB (CONFIG_DEBUG_INFO_BTF)";
	return NULL;
}

struct pt_slab_layout pt_slab_layout(unsigned long cache)
{
	if (!cache || pt_slab_layouts_init())
		return (struct pt_slab_layout){};
	return (struct pt_slab_layout){
		.size = pt_peek_u32(cache + size_at),
		.object_size = pt_peek_u32(cache + object_size_at),
		.padding = pt_peek_u32(cache + padding_at),
		.free_pointer = pt_peek_u32(cache + free_pointer_at),
		.secret = secret_at < 0 ? 0 : pt_peek(cache + secret_at),
	};
}

/* As freelist_ptr_decode(). */
static unsigned long next_free(const struct pt_slab_layout *layout, unsigned long object)
{
	unsigned long place = object + layout->free_pointer;

	return pt_peek(place) ^
	       (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) ? layout->secret ^ swab64(place) : 0);
}

bool pt_slab_object_is_free(const struct pt_slab_layout *layout, unsigned long object)
{
	struct page *page = pt_direct_map_page(object);
	unsigned long *slab = page ? (unsigned long *)compound_head(page) : NULL;
	unsigned long next = slab ? READ_ONCE(slab[FREELIST_WORD]) : 0;
	int links;

	for (links = 0; next && next != object && links < MAX_FREE_LINKS; links++)
		next = next_free(layout, next);
	return next == object;
}

bool pt_slab_object_looks_free(const struct pt_slab_layout *layout, unsigned long object)
{
	unsigned long next, distance;

	/* With a constructor, or SLAB_TYPESAFE_BY_RCU, the link lies outside and stays in use. */
	if (layout->free_pointer >= layout->object_size)
		return false;
	next = next_free(layout, object);
	/* Unless it is encoded, a NULL link cannot be told from a NULL member. */
	if (!next)
		return IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED);
	distance = next > object ? next - object : object - next;
	return distance && distance < PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER &&
	       distance % layout->size == 0;
}
