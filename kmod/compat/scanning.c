// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/memory_hotplug.h>
#include <linux/pipe_fs_i.h>
#include <linux/uaccess.h>

#include "compat/addresses.h"
#include "compat/scanning.h"
#include "compat/symbols.h"
#include "probes.h"

static unsigned long sections[4], pipe_operations;
static const unsigned long *chunk_base, * const *unit_offsets;
static const int *unit_size;

const char *pt_scanning_init(void)
{
	static const char * const names[] = { "_sdata", "_edata", "__bss_start", "__bss_stop" };
	bool found = true;
	int i;

	if (!IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP) || IS_ENABLED(CONFIG_KASAN_SW_TAGS) ||
	    IS_ENABLED(CONFIG_KASAN_HW_TAGS))
		return "pointers to pages cannot be told by their value here";
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		sections[i] = (unsigned long)pt_variable(names[i]);
		found &= !!sections[i];
	}
	pipe_operations = (unsigned long)pt_variable("anon_pipe_buf_ops");
	chunk_base = pt_variable("pcpu_base_addr");
	unit_offsets = pt_variable("pcpu_unit_offsets");
	unit_size = pt_variable("pcpu_unit_size");
	return found && pipe_operations && chunk_base && unit_offsets && unit_size ? NULL :
	       pt_why_no_symbol("the kernel's own data was not found");
}

bool pt_static_data(unsigned int index, struct pt_static_data *data)
{
	unsigned int cpu = index - 2;

	*data = (struct pt_static_data){ .is_per_cpu = index >= 2 };
	if (!data->is_per_cpu) {
		data->start = ALIGN_DOWN(sections[2 * index], PT_SCAN_BYTES);
		data->end = sections[2 * index + 1];
	} else if (cpu < nr_cpu_ids && cpu_possible(cpu)) {
		data->start = *chunk_base + (*unit_offsets)[cpu];
		data->end = data->start + *unit_size;
	}
	return index < 2 + nr_cpu_ids;
}

bool pt_is_pipe_buffer(unsigned long place)
{
	return pt_peek_member(place - offsetof(struct pipe_buffer, page), struct pipe_buffer,
			      ops) == pipe_operations;
}

struct page *pt_memmap_page(const struct pt_memmap *memmap, unsigned long address)
{
	unsigned long offset = address - (unsigned long)pfn_to_page(memmap->first_pfn);

	return offset < memmap->size ?
	       pfn_to_online_page(memmap->first_pfn + offset / sizeof(struct page)) : NULL;
}

#ifdef PT_HAVE_PAGE_OWNERS
/* copy_from_kernel_nofault() would double the cost of the search. */
unsigned int pt_find_pointers(unsigned long start, const struct pt_memmap *memmap,
			      const unsigned long *filter, struct pt_pointers *found)
{
	unsigned long map = (unsigned long)pfn_to_page(memmap->first_pfn), map_size = memmap->size;
	unsigned long first_bit = (unsigned long)__va(PFN_PHYS(memmap->first_pfn)) >> PAGE_SHIFT;
	const unsigned long *words = (void *)start;
	unsigned long lowest = PAGE_OFFSET, count = 0, place;

	pagefault_disable();
#pragma GCC unroll 8
	for (place = 0; place < PT_SCAN_WORDS; place++) {
		unsigned long word, bit;

		__get_kernel_nofault(&word, &words[place], unsigned long, out);
		if (word < lowest)
			continue;
		bit = word >> PAGE_SHIFT;
		if (unlikely(word - map < map_size)) {
			bit = first_bit + (word - map) / sizeof(struct page);
			/* Or the compiler works this out for every word. */
			OPTIMIZER_HIDE_VAR(bit);
		}
		bit %= PT_FILTER_BITS;
		if (likely(!(filter[BIT_WORD(bit)] >> bit % BITS_PER_LONG & 1)))
			continue;
		found->words[count] = pt_hide(word);
		found->places[count++] = place;
	}
out:
	pagefault_enable();
	return count;
}
#else
unsigned int pt_find_pointers(unsigned long start, const struct pt_memmap *memmap,
			      const unsigned long *filter, struct pt_pointers *found)
{
	return 0;
}
#endif
