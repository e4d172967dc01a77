// SPDX-License-Identifier: GPL-2.0-only
#include <linux/device.h>
#include <linux/slab.h>

#include "compat/addresses.h"
#include "compat/scanning.h"
#include "owners/table.h"

#define MAX_OWNERS	32768

void pt_owners_init(struct pt_owners *owners)
{
	int kind;

	for (kind = 1; kind < PT_OWNER_KINDS; kind++)
		owners->rest[kind] = (struct pt_owner){ .key = pt_hide(0), .kind = kind,
							.id = kind };
	xa_init(&owners->by_id);
	owners->next_id = PT_OWNER_KINDS;
}

void pt_owners_destroy(struct pt_owners *owners)
{
	struct pt_owner *owner;
	unsigned long id;

	xa_for_each(&owners->by_id, id, owner) {
		kfree(owner);
		cond_resched();
	}
	xa_destroy(&owners->by_id);
}

static void name_device(struct pt_owner *owner, unsigned long device)
{
	unsigned long driver = pt_peek_member(device, struct device, driver);

	pt_peek_name(pt_peek_member(device, struct device, kobj.name), owner->name,
		     sizeof(owner->name));
	pt_peek_name(pt_peek_member(driver, struct device_driver, name), owner->module,
		     sizeof(owner->module));
}

static void name_owner(struct pt_owner *owner, unsigned long key)
{
	switch (owner->kind) {
	case PAGETUNE_OWNER_KIND_SLAB:
		pt_slab_cache_name(key, owner->name, sizeof(owner->name));
		owner->slab = pt_slab_layout(key);
		break;
	case PAGETUNE_OWNER_KIND_PAGE_TABLE:
	case PAGETUNE_OWNER_KIND_CHARGED:
		owner->cgroup = pt_charged_cgroup(key);
		break;
	case PAGETUNE_OWNER_KIND_PAGE_POOL:
		name_device(owner, pt_page_pool_device(key));
		break;
	case PAGETUNE_OWNER_KIND_VMALLOC:
	case PAGETUNE_OWNER_KIND_KERNEL_DATA:
		pt_symbol_name(key, owner->name, sizeof(owner->name));
		fallthrough;
	case PAGETUNE_OWNER_KIND_MODULE:
		pt_module_at(key, owner->module);
		break;
	default:
		break;
	}
}

static struct pt_owner *add_owner(struct pt_owners *owners, enum pagetune_owner_kind kind,
				  unsigned long key)
{
	struct pt_owner *owner =
		owners->next_id < MAX_OWNERS ? kzalloc(sizeof(*owner), PT_CENSUS_GFP) : NULL;

	if (!owner || xa_insert(&owners->by_id, owners->next_id, owner, PT_CENSUS_GFP)) {
		kfree(owner);
		return &owners->rest[kind];
	}
	owner->key = pt_hide(key);
	owner->kind = kind;
	owner->id = owners->next_id++;
	name_owner(owner, key);
	hash_add(owners->by_key, &owner->link, key);
	return owner;
}

struct pt_owner *pt_owner(struct pt_owners *owners, enum pagetune_owner_kind kind,
			  unsigned long key)
{
	struct pt_owner *owner;

	if (!key)
		return &owners->rest[kind];
	hash_for_each_possible(owners->by_key, owner, link, key)
		if (owner->key == pt_hide(key) && owner->kind == kind)
			return owner;
	return add_owner(owners, kind, key);
}

struct pt_owner *pt_owner_by_id(struct pt_owners *owners, unsigned long id)
{
	if (id >= PT_OWNER_KINDS)
		return xa_load(&owners->by_id, id);
	return id ? &owners->rest[id] : NULL;
}
