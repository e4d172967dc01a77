// SPDX-License-Identifier: GPL-2.0-only
/* Finds the addresses of symbols that the kernel does not export. */
#include <linux/kallsyms.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "compat/prototypes.h"
#include "compat/symbols.h"
#include "probes.h"

#define MAX_STEPS 1000000

static char *hide_symbols[16];
module_param_array(hide_symbols, charp, NULL, 0444);
MODULE_PARM_DESC(hide_symbols, "private kernel symbols to treat as missing");

static const char *unreachable, *last_mismatch;

DEFINE_STATIC_CALL_NULL(pt_lookup_name, kallsyms_lookup_name);

static bool hidden(const char *name)
{
	return match_string((const char * const *)hide_symbols,
			    ARRAY_SIZE(hide_symbols), name) >= 0;
}

/* Of the symbol that an address lies in. Both are 0 if there is none. */
struct place {
	unsigned long offset;
	unsigned long size;
};

/* Leaves the symbol's name in @text. */
static struct place place_of(unsigned long address, char *text)
{
	struct place place;
	char *plus;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &place.offset, &place.size) != 2)
		return (struct place){};
	*plus = '\0';
	return place;
}

static struct place symbol_around(unsigned long address)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	struct place place = text ? place_of(address, text) : (struct place){};

	kfree(text);
	return place;
}

unsigned long pt_symbol_size(unsigned long address)
{
	return symbol_around(address).size;
}

unsigned long pt_symbol_start(unsigned long address)
{
	struct place place = symbol_around(address);

	return place.size ? address - place.offset : 0;
}

/*
 * The kernel names any address for us, so we walk its symbols both ways from an exported one of
 * the same source file. That is a few steps, unless a linker has reordered the functions.
 */
static void *find_near(const char *name, unsigned long neighbour)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	unsigned long next[] = { neighbour, neighbour }, found = 0;
	int step;

	for (step = 0; text && !found && step < MAX_STEPS && (next[0] || next[1]); step++) {
		unsigned long *address = &next[step % 2];
		struct place place = *address ? place_of(*address, text) : (struct place){};
		unsigned long start = *address - place.offset;

		if (place.size && !strcmp(text, name))
			found = start;
		*address = !place.size ? 0 : step % 2 ? start + place.size : start - 1;
		cond_resched();
	}
	kfree(text);
	return (void *)found;
}

static const char *bind_lookup(void)
{
	unsigned long (*lookup)(const char *name);

	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return "the kernel has no table of symbols (CONFIG_KALLSYMS)";
	if (!IS_ENABLED(CONFIG_X86_64) && !IS_ENABLED(CONFIG_ARM64))
		return "private kernel functions are called only on x86-64 and arm64";
	if (!__is_defined(PT_HAVE_SAFE_STATIC_CALLS))
		return "the kernel checks indirect calls (BTI or CFI), and cannot make direct ones";

	lookup = find_near("kallsyms_lookup_name", (unsigned long)sprint_symbol);
	if (!lookup || hidden("kallsyms_lookup_name"))
		return "kallsyms_lookup_name was not found";
	static_call_update(pt_lookup_name, lookup);
	return NULL;
}

void pt_symbols_init(void)
{
	unreachable = bind_lookup();
	pt_prototypes_check((struct pt_btf_functions){
		pt_variable("bpf_get_btf_vmlinux"),
		pt_variable("btf_type_by_id"),
		pt_variable("btf_name_by_offset"),
	});
	/* Too late to spare the calls so far, but its header declares it. */
	unreachable = unreachable ?: pt_prototype_mismatch("kallsyms_lookup_name");
}

void *pt_variable(const char *name)
{
	last_mismatch = NULL;
	if (unreachable || hidden(name))
		return NULL;
	return (void *)static_call(pt_lookup_name)(name);
}

void *pt_function(const char *name)
{
	void *address = pt_variable(name);

	if (address)
		last_mismatch = pt_prototype_mismatch(name);
	return last_mismatch ? NULL : address;
}

const char *pt_why_no_symbol(const char *otherwise)
{
	return unreachable ?: last_mismatch ?: otherwise;
}
