// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/static_call.h>
#include <linux/string.h>

#include "compat/btf.h"
#include "probes.h"

#ifdef PT_HAVE_BTF

#define MAX_DEPTH		16
/* Older headers do not name it. */
#define KIND_TYPE_TAG	18

/* The headers declare these three, and the probe has checked them. */
DEFINE_STATIC_CALL_NULL(pt_get_btf, bpf_get_btf_vmlinux);
DEFINE_STATIC_CALL_NULL(pt_btf_type, btf_type_by_id);
DEFINE_STATIC_CALL_NULL(pt_btf_name, btf_name_by_offset);

static const struct btf *btf;

const char *pt_btf_init(struct pt_btf_functions functions)
{
	typeof(bpf_get_btf_vmlinux) *get = functions.get;
	typeof(btf_type_by_id) *type = functions.type;
	typeof(btf_name_by_offset) *name = functions.name;

	if (!get || !type || !name)
		return "the kernel's BTF is out of reach";
	static_call_update(pt_get_btf, get);
	static_call_update(pt_btf_type, type);
	static_call_update(pt_btf_name, name);
	btf = static_call(pt_get_btf)();
	return IS_ERR_OR_NULL(btf) ? "the kernel cannot read its own BTF" : NULL;
}

static const char *name_of(const struct btf_type *type)
{
	return static_call(pt_btf_name)(btf, type->name_off) ?: "";
}

const char *pt_btf_next_name(u32 *id)
{
	const struct btf_type *type;

	while ((type = static_call(pt_btf_type)(btf, ++*id)))
		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC ||
		    BTF_INFO_KIND(type->info) == BTF_KIND_TYPEDEF)
			return name_of(type);
	return NULL;
}

/* Goes past names, qualifiers and pointers, and counts the last. */
static const struct btf_type *resolve(u32 id, int *pointers)
{
	int depth;

	for (depth = *pointers = 0; depth < MAX_DEPTH; depth++) {
		const struct btf_type *type = static_call(pt_btf_type)(btf, id);
		u32 kind = type ? BTF_INFO_KIND(type->info) : BTF_KIND_UNKN;

		if (kind != BTF_KIND_PTR && kind != BTF_KIND_FUNC && kind != KIND_TYPE_TAG &&
		    (kind < BTF_KIND_TYPEDEF || kind > BTF_KIND_RESTRICT))
			return type;
		*pointers += kind == BTF_KIND_PTR;
		id = type->type;
	}
	return NULL;
}

static void append_type(u32 id, char *text, size_t size)
{
	int pointers;
	const struct btf_type *type = resolve(id, &pointers);
	size_t used = strlen(text);

	if (!type)
		strlcat(text, "?", size);
	else if (BTF_INFO_KIND(type->info) == BTF_KIND_UNKN)
		strlcat(text, "void", size);
	else if (BTF_INFO_KIND(type->info) == BTF_KIND_INT ||
		 BTF_INFO_KIND(type->info) == BTF_KIND_ENUM)
		snprintf(text + used, size - used, "i%u", type->size);
	else
		strlcat(text, name_of(type), size);
	while (pointers--)
		strlcat(text, "*", size);
}

void pt_btf_describe(u32 id, char *text, size_t size)
{
	int pointers, i;
	const struct btf_type *type = resolve(id, &pointers);

	*text = '\0';
	if (!type || BTF_INFO_KIND(type->info) != BTF_KIND_FUNC_PROTO)
		return;
	append_type(type->type, text, size);
	strlcat(text, "(", size);
	for (i = 0; i < BTF_INFO_VLEN(type->info); i++) {
		strlcat(text, i ? "," : "", size);
		append_type(((const struct btf_param *)(type + 1))[i].type, text, size);
	}
	strlcat(text, ")", size);
}

u32 pt_btf_struct(const char *name)
{
	const struct btf_type *type;
	u32 id = 0;

	while (!IS_ERR_OR_NULL(btf) && (type = static_call(pt_btf_type)(btf, ++id)))
		if (BTF_INFO_KIND(type->info) == BTF_KIND_STRUCT && !strcmp(name_of(type), name))
			return id;
	return 0;
}

bool pt_btf_member(u32 id, int index, struct pt_btf_member *member)
{
	const struct btf_type *type = id ? static_call(pt_btf_type)(btf, id) : NULL;
	const struct btf_member *found;

	if (!type || index >= BTF_INFO_VLEN(type->info))
		return false;
	found = (const struct btf_member *)(type + 1) + index;
	*member = (struct pt_btf_member){
		.name = static_call(pt_btf_name)(btf, found->name_off) ?: "",
		.offset = BTF_MEMBER_BIT_OFFSET(found->offset) / BITS_PER_BYTE,
	};
	append_type(found->type, member->type, sizeof(member->type));
	return true;
}

#else

const char *pt_btf_init(struct pt_btf_functions functions)
{
	return "the kernel has no BTF that we can read (CONFIG_DEBUG_INFO_BTF)";
}

const char *pt_btf_next_name(u32 *id)
{
	return NULL;
}

void pt_btf_describe(u32 id, char *text, size_t size)
{
}

u32 pt_btf_struct(const char *name)
{
	return 0;
}

bool pt_btf_member(u32 id, int index, struct pt_btf_member *member)
{
	return false;
}
#endif

int pt_btf_offset(u32 id, const char *member, const char *type)
{
	struct pt_btf_member found;
	int i;

	for (i = 0; pt_btf_member(id, i, &found); i++)
		if (!strcmp(found.name, member) && !strcmp(found.type, type))
			return found.offset;
	return -1;
}
