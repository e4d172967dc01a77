/* SPDX-License-Identifier: GPL-2.0-only */
/* Prototypes and layouts from the running kernel's type information. */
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

/* @offset is in bytes, and @type is written as in a prototype. */
struct pt_btf_member {
	const char *name;
	u32 offset;
	char type[32];
};

/* The first struct of that name, or 0. */
u32 pt_btf_struct(const char *name);
/* False after the last member. */
bool pt_btf_member(u32 id, int index, struct pt_btf_member *member);
/* The offset of a struct's member, if it has that @type. Otherwise negative. */
int pt_btf_offset(u32 id, const char *member, const char *type);

#endif
