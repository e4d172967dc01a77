/* SPDX-License-Identifier: GPL-2.0-only */
/* Prototypes from the running kernel's type information. */
#ifndef PT_COMPAT_BTF_H
#define PT_COMPAT_BTF_H

#include <linux/types.h>

/* The addresses of bpf_get_btf_vmlinux, btf_type_by_id and btf_name_by_offset, or NULL. */
struct pt_btf_functions {
	void *get;
	void *type;
	void *name;
};

/* Returns NULL, or why there is no type information. */
const char *pt_btf_init(struct pt_btf_functions functions);

/* The name of the next function or typedef after *@id, which starts at 0. NULL at the end. */
const char *pt_btf_next_name(u32 *id);

/*
 * Writes a function's prototype, or that of a typedef of a pointer to one, like
 * "void(i4,zone*)": integers by their size in bytes, and structs by their name.
 */
void pt_btf_describe(u32 id, char *text, size_t size);

#endif
