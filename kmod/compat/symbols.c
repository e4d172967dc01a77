// SPDX-License-Identifier: GPL-2.0-only
/* Finds the addresses of symbols that the kernel does not export. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "compat/prototypes.h"
#include "compat/symbols.h"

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

/* Of the function that @address lies in. Both are 0 if there is none. */
struct place {
	unsigned long offset;
	unsigned long size;
};

static struct place place_of(unsigned long address)
{
	char *text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	struct place place;
	char *plus;

	if (!text)
		return (struct place){};
	sprint_symbol(text, address);
	plus = strchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &place.offset, &place.size) != 2)
		place = (struct place){};
	kfree(text);
	return place;
}

unsigned long pt_symbol_size(unsigned long address)
{
	return place_of(address).size;
}

/* With IBT a kprobe lands behind the function's first instruction. */
static void *function_entry(void *address)
{
	struct place place = place_of((unsigned long)address);

	return place.size ? address - place.offset : NULL;
}

/* The probe is never armed, so no kernel text changes. */
static void *find_with_kprobe(const char *name)
{
	struct kprobe probe = {
		.symbol_name = name,
		.flags = KPROBE_FLAG_DISABLED,
	};
	void *address;

	if (hidden(name) || register_kprobe(&probe))
		return NULL;
	address = probe.addr;
	unregister_kprobe(&probe);
	return function_entry(address);
}

static const char *bind_lookup(void)
{
	unsigned long (*lookup)(const char *name);

	if (!IS_ENABLED(CONFIG_KPROBES))
		return "the kernel has no kprobes (CONFIG_KPROBES)";
	if (!IS_ENABLED(CONFIG_X86_64) && !IS_ENABLED(CONFIG_ARM64))
		return "private kernel functions are called only on x86-64 and arm64";
	/* There a static call is a plain call through a pointer. */
	if (!IS_ENABLED(CONFIG_HAVE_STATIC_CALL) &&
	    (IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) || IS_ENABLED(CONFIG_CFI_CLANG) ||
	     IS_ENABLED(CONFIG_CFI)))
		return "the kernel checks indirect calls and has no static calls";

	lookup = find_with_kprobe("kallsyms_lookup_name");
	if (!lookup)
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
