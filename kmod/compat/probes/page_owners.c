// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/memcontrol.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#ifdef CONFIG_ARM64
#include <asm/virt.h>
#endif

#include "../net_page_pool.h"
#include "page_uses.c"

static_assert(IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64));
static_assert(!IS_ENABLED(CONFIG_UML));
static_assert(__same_type(find_vmap_area, struct vmap_area *(unsigned long)));
static_assert(__same_type(page_offline_freeze, void(void)));
static_assert(sizeof(pud_leaf((pud_t){})) && sizeof(pmd_leaf((pmd_t){})));
static_assert(sizeof(((struct vmap_area *)0)->vm->caller));
static_assert(sizeof(((struct page *)0)->pp_magic == PP_SIGNATURE));
static_assert(__same_type(((struct page *)0)->pp->p.dev, struct device *));
#ifdef CONFIG_MEMCG
static_assert(sizeof(((struct page *)0)->memcg_data & MEMCG_DATA_KMEM));
static_assert(sizeof(((struct obj_cgroup *)0)->memcg->css.cgroup->kn->id) == sizeof(u64));
#endif
#ifdef CONFIG_ARM64
static_assert(sizeof(is_protected_kvm_enabled()));
#endif
#ifndef __get_kernel_nofault
#error "no read that survives a fault"
#endif
