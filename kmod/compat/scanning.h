/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading kernel memory for pointers. Needs the zones lock, and pt_reading_begin(). */
#ifndef PT_COMPAT_SCANNING_H
#define PT_COMPAT_SCANNING_H

#include <linux/mm.h>

#define PT_SCAN_BYTES	4096
#define PT_SCAN_WORDS	(PT_SCAN_BYTES / sizeof(unsigned long))
#define PT_FILTER_BITS	BIT(20)

/* Returns NULL, or why the rest cannot be used. */
const char *pt_scanning_init(void);

/* The search reads its own memory too, and must not take what it keeps for pointers. */
static inline unsigned long pt_hide(unsigned long address)
{
	return ~address;
}

static inline unsigned long pt_unhide(unsigned long hidden)
{
	return ~hidden;
}

static inline unsigned long pt_filter_bit(unsigned long address)
{
	return (address >> PAGE_SHIFT) % PT_FILTER_BITS;
}

/* The struct pages from @first_pfn on, which take @size bytes. */
struct pt_memmap {
	unsigned long first_pfn;
	unsigned long size;
};

/* The online page whose struct page @address lies in, or NULL. */
struct page *pt_memmap_page(const struct pt_memmap *memmap, unsigned long address);

/* @words are hidden. @places count words from the start. */
struct pt_pointers {
	unsigned long words[PT_SCAN_WORDS];
	u16 places[PT_SCAN_WORDS];
};

/*
 * Finds the words in PT_SCAN_BYTES that point at a page of @filter, or at its struct page, and
 * returns how many. It stops where the memory is not mapped.
 */
unsigned int pt_find_pointers(unsigned long start, const struct pt_memmap *memmap,
			      const unsigned long *filter, struct pt_pointers *found);

/* What the page allocator does not hold: .data, .bss, and each CPU's first per-CPU chunk. */
struct pt_static_data {
	unsigned long start;
	unsigned long end;
	bool is_per_cpu;
};

/* False after the last. */
bool pt_static_data(unsigned int index, struct pt_static_data *data);

/* Whether the pointer to a page at @place is that of a pipe_buffer in use. */
bool pt_is_pipe_buffer(unsigned long place);

#endif
