// SPDX-License-Identifier: GPL-2.0-only
#include <linux/gfp.h>

#include "compat/blocks.h"

#define TYPE_BITS 3

const char *pt_blocks_size_init(void)
{
	return __is_defined(PT_HAVE_BLOCK_ORDER) ? NULL :
	       "this kernel does not tell modules the size of a pageblock";
}

const char *pt_blocks_read_init(void)
{
	if (!IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP))
		return "the kernel's page array is not contiguous (CONFIG_SPARSEMEM_VMEMMAP)";
	if (__is_defined(PT_HAVE_BLOCK_BITS_UP) == __is_defined(PT_HAVE_BLOCK_BITS_DOWN))
		return "this kernel keeps the types of pageblocks in no order that we know";
	return pt_blocks_size_init();
}

const char *pt_blocks_take_init(void)
{
	if (!IS_ENABLED(CONFIG_CONTIG_ALLOC))
		return "the kernel cannot allocate a chosen range (CONFIG_CONTIG_ALLOC)";
	if (!__is_defined(PT_HAVE_ACR_FLAGS) && !__is_defined(PT_HAVE_CONTIG_MIGRATETYPE))
		return "this kernel exports no alloc_contig_range that we know";
	/* There a block that we hold would make its neighbour fail. */
	if (!__is_defined(PT_HAVE_SINGLE_BLOCK_ISOLATION))
		return "nothing shows that this kernel isolates single pageblocks";
	return NULL;
}

/* The kernel's getter is not exported, but its bitmap is reachable. */
static int block_type(unsigned long pfn)
{
#if defined(CONFIG_SPARSEMEM) && defined(PT_HAVE_BLOCK_ORDER)
	unsigned long *bitmap = section_to_usemap(__pfn_to_section(pfn));
	unsigned long bit = (pfn % PAGES_PER_SECTION >> PT_BLOCK_ORDER) * NR_PAGEBLOCK_BITS;
	unsigned int shift = bit % BITS_PER_LONG;

	if (__is_defined(PT_HAVE_BLOCK_BITS_DOWN))
		shift = BITS_PER_LONG - TYPE_BITS - shift;
	return READ_ONCE(bitmap[BIT_WORD(bit)]) >> shift & (BIT(TYPE_BITS) - 1);
#else
	return MIGRATE_UNMOVABLE;
#endif
}

bool pt_block_is_movable_type(unsigned long pfn)
{
	return block_type(pfn) == MIGRATE_MOVABLE;
}

bool pt_block_is_cma(unsigned long pfn)
{
	return is_migrate_cma(block_type(pfn));
}

int pt_block_take(unsigned long pfn)
{
#if defined(PT_HAVE_ACR_FLAGS)
	return alloc_contig_range(pfn, pfn + PT_BLOCK_PAGES, ACR_FLAGS_NONE,
				  GFP_KERNEL | __GFP_NOWARN);
#elif defined(PT_HAVE_CONTIG_MIGRATETYPE)
	/* The kernel writes this type back, on failure too. */
	return alloc_contig_range(pfn, pfn + PT_BLOCK_PAGES, MIGRATE_MOVABLE,
				  GFP_KERNEL | __GFP_NOWARN);
#else
	return -EOPNOTSUPP;
#endif
}
