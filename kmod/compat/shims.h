/* SPDX-License-Identifier: GPL-2.0-only */
/* Exported interfaces whose spelling differs between kernels. */
#ifndef PT_COMPAT_SHIMS_H
#define PT_COMPAT_SHIMS_H

#include <linux/kobject.h>
#include <linux/sched/isolation.h>
#include <net/genetlink.h>

#include "probes.h"

#ifndef PT_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#define HK_TYPE_TICK	HK_FLAG_TICK
#endif

/* isolcpus, nohz_full and, where modules can see them, cpuset partitions. */
static inline bool pt_kernel_isolates(int cpu)
{
	bool housekeeping;

	rcu_read_lock();
	housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) &&
		       housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	return !housekeeping;
}

/* mm_kobj is not exported, but its folder knows it. It is never removed. */
static inline struct kobject *pt_mm_kobj(void)
{
	struct kernfs_node *folder = sysfs_get_dirent(kernel_kobj->sd, "mm");
	struct kobject *kobj = folder ? folder->priv : NULL;

	sysfs_put(folder);
	return kobj;
}

static inline struct nlattr **pt_dump_attrs(struct netlink_callback *cb)
{
#ifdef PT_HAVE_GENL_INFO_DUMP
	return genl_info_dump(cb)->attrs;
#else
	return genl_dumpit_info(cb)->attrs;
#endif
}

static inline void pt_multicast(const struct genl_family *family,
				struct sk_buff *skb, unsigned int group)
{
#ifdef PT_HAVE_ALLNS_WITHOUT_GFP
	genlmsg_multicast_allns(family, skb, 0, group);
#else
	rcu_read_lock();
	genlmsg_multicast_allns(family, skb, 0, group, GFP_ATOMIC);
	rcu_read_unlock();
#endif
}

#endif
