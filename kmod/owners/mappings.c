// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lists of vmalloc areas are private, and differ between kernels; the page tables are neither.
 * Only the lowest two levels are ever freed, when a huge mapping replaces them. So each table of
 * those is copied, and the copy is used if the entry above still points at it.
 */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/addresses.h"
#include "compat/symbols.h"
#include "owners/mappings.h"
#include "owners/table.h"
#include "probes.h"

static struct mm_struct *kernel_mm;
static const unsigned long *last_section;

const char *pt_mappings_init(void)
{
	last_section = pt_variable("__highest_present_section_nr");
	kernel_mm = pt_variable("init_mm");
	return kernel_mm ? NULL : pt_why_no_symbol("init_mm was not found (CONFIG_KALLSYMS_ALL)");
}

#ifdef PT_HAVE_PAGE_OWNERS
struct visitor {
	pt_mapping_fn *visit;
	void *data;
	pmd_t *pmds;
	pte_t *ptes;
};

static unsigned long next_entry(unsigned long address, unsigned long size)
{
	return (address & ~(size - 1)) + size;
}

static bool copy_table(void *copy, const void *table, size_t size)
{
	return pt_direct_map_page((unsigned long)table) &&
	       !copy_from_kernel_nofault(copy, table, size);
}

static int visit_ptes(struct visitor *to, const pmd_t *above, pmd_t pmd, unsigned long address)
{
	pte_t *table = pte_offset_kernel(&pmd, address);
	int i, err;
	pmd_t now;

	if (!copy_table(to->ptes, table, PTRS_PER_PTE * sizeof(pte_t)) ||
	    copy_from_kernel_nofault(&now, above, sizeof(now)) || pmd_val(now) != pmd_val(pmd))
		return 0;
	err = to->visit(to->data, 0, PHYS_PFN(__pa(table)), 1);
	for (i = 0; !err && i < PTRS_PER_PTE; i++)
		if (pte_present(to->ptes[i]))
			err = to->visit(to->data, address + i * PAGE_SIZE, pte_pfn(to->ptes[i]), 1);
	cond_resched();
	return err;
}

static int visit_pmds(struct visitor *to, pud_t *above, unsigned long address, unsigned long end)
{
	pud_t pud = READ_ONCE(*above);
	pmd_t *table;
	int err;

	/* vmalloc() maps nothing larger than a PMD. */
	if (!pud_present(pud) || pud_leaf(pud))
		return 0;
	table = pmd_offset(&pud, address & PUD_MASK);
	if (!copy_table(to->pmds, table, PTRS_PER_PMD * sizeof(pmd_t)) ||
	    pud_val(READ_ONCE(*above)) != pud_val(pud))
		return 0;
	err = to->visit(to->data, 0, PHYS_PFN(__pa(table)), 1);
	for (address &= PMD_MASK; !err && address < end; address += PMD_SIZE) {
		pmd_t pmd = to->pmds[pmd_index(address)];

		if (!pmd_present(pmd))
			continue;
		err = pmd_leaf(pmd) ? to->visit(to->data, address, pmd_pfn(pmd), PTRS_PER_PTE) :
				      visit_ptes(to, table + pmd_index(address), pmd, address);
	}
	return err;
}

/* @end is included, since the range of modules can reach the last entry of a table. */
static int visit_puds(struct visitor *to, pud_t *pud, unsigned long address, unsigned long end)
{
	unsigned long left = (end >> PUD_SHIFT) - (address >> PUD_SHIFT) + 1;
	int err = 0;

	for (; !err && left--; pud++, address = next_entry(address, PUD_SIZE))
		if (!pud_none(READ_ONCE(*pud)))
			err = visit_pmds(to, pud, address, min(address | (PUD_SIZE - 1), end));
	return err;
}

static int visit_range(struct visitor *to, unsigned long address, unsigned long last)
{
	for (;;) {
		pgd_t *pgd = pgd_offset(kernel_mm, address);
		unsigned long end = min(address | (P4D_SIZE - 1), last);
		p4d_t *p4d = pgd_none(READ_ONCE(*pgd)) ? NULL : p4d_offset(pgd, address);
		int err = 0;

		if (p4d && !p4d_none(READ_ONCE(*p4d)))
			err = visit_puds(to, pud_offset(p4d, address), address, end);
		if (err || end == last)
			return err;
		address = end + 1;
	}
}

static int visit_vmalloc(struct visitor *to)
{
	return visit_range(to, VMALLOC_START, VMALLOC_END - 1) ?:
	       visit_range(to, MODULES_VADDR, MODULES_END - 1);
}

/*
 * That of the memory from boot is reserved, and so has a mark already. No zone need span the
 * rest: it may be offline, or a device's.
 */
static int visit_added_memmap(struct visitor *to)
{
	int err = 0;
#ifdef CONFIG_SPARSEMEM_VMEMMAP
	unsigned long last = last_section ? READ_ONCE(*last_section) : 0, start, end;

	for (start = 0; !err && start <= last; start = end + 1) {
		for (end = start; end <= last; end++)
			if (!valid_section(__nr_to_section(end)) ||
			    early_section(__nr_to_section(end)))
				break;
		if (end > start)
			err = visit_range(to, (unsigned long)pfn_to_page(section_nr_to_pfn(start)),
					  (unsigned long)pfn_to_page(section_nr_to_pfn(end)) - 1);
		if (!__nr_to_section(end))
			end |= SECTIONS_PER_ROOT - 1;
	}
#endif
	return err;
}

int pt_visit_mappings(enum pt_mapped what, pt_mapping_fn *visit, void *data)
{
	struct visitor to = {
		visit, data, (void *)__get_free_page(PT_CENSUS_GFP),
		(void *)__get_free_page(PT_CENSUS_GFP)
	};
	int err = -ENOMEM;

	if (to.pmds && to.ptes)
		err = what == PT_MAPPED_MEMMAP ? visit_added_memmap(&to) : visit_vmalloc(&to);
	free_page((unsigned long)to.pmds);
	free_page((unsigned long)to.ptes);
	return err;
}
#else
int pt_visit_mappings(enum pt_mapped what, pt_mapping_fn *visit, void *data)
{
	return -EOPNOTSUPP;
}
#endif
