// SPDX-License-Identifier: GPL-2.0-only
/* The files directly under /sys/kernel/mm/pagetune. */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "abi/sysfs.h"
#include "compat/shims.h"
#include "core/fault.h"
#include "core/feature.h"
#include "core/isolation.h"
#include "guard/guard.h"
#include "hugeclear/hugeclear.h"
#include "isolation/shield.h"
#include "isolation/way.h"
#include "numa/numa.h"
#include "pcp/drain.h"
#include "pcp/pcp.h"

struct kobject *pt_sysfs_root;

ssize_t pt_sysfs_store(struct kobject *kobj, const char *buf, size_t count, pt_store_fn *store)
{
	struct pt_request req = { .source = PAGETUNE_SOURCE_SYSFS };
	char *text;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	/* sysfs cuts a longer write at a page, and the rest would arrive as another. */
	if (count >= PAGE_SIZE || strnlen(buf, count) != count)
		return -EINVAL;
	text = kstrndup(buf, count, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	err = store(&req, kobj, strim(text));
	kfree(text);

	/* A file can return only a number. */
	if (err && req.holder)
		pr_info_ratelimited("write refused: %s, for process %d\n", req.error, req.holder);
	else if (err && req.error)
		pr_info_ratelimited("write refused: %s\n", req.error);
	return err ?: count;
}

int pt_sysfs_number(struct pt_request *req, const char *text, u32 *value)
{
	int err = kstrtou32(text, 10, value);

	if (err)
		return pt_refuse(req, err, err == -ERANGE ? "the number is too large" :
				 "expected a whole number");
	return 0;
}

static int parse_switch(struct pt_request *req, const char *text, u32 *value)
{
	*value = !strcmp(text, "on");
	return *value || !strcmp(text, "off") ? 0 : pt_sysfs_number(req, text, value);
}

static ssize_t features_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct pt_feature *feature;
	int length = 0;

	pt_for_each_feature(feature)
		if (!pt_feature_off(feature))
			length += sysfs_emit_at(buf, length, "%s%s", length ? " " : "",
						feature->name);
	return length + sysfs_emit_at(buf, length, "\n");
}

static int recalc(struct pt_request *req, struct kobject *kobj, const char *text)
{
	if (strcmp(text, "1"))
		return pt_refuse(req, -EINVAL, "this file takes only 1");
	return pt_pcp_recalc(req);
}

static ssize_t recalc_store(struct kobject *kobj, struct kobj_attribute *attr,
			    const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, recalc);
}

static int drain(struct pt_request *req, struct kobject *kobj, const char *text)
{
	struct pt_selector target = { .cpus = text };
	u64 freed;

	return pt_drain(req, &target, &freed);
}

static ssize_t drain_store(struct kobject *kobj, struct kobj_attribute *attr,
			   const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, drain);
}

static ssize_t bypass_cpus_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	cpumask_var_t cpus;
	bool temporary;
	ssize_t length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	length = pt_pcp_state(cpus, &temporary) ?:
		 sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}

static int set_bypass(struct pt_request *req, struct kobject *kobj, const char *text)
{
	struct pt_change change = { .bypass_cpus = text };

	return pt_pcp_change(req, &change);
}

static ssize_t bypass_cpus_store(struct kobject *kobj, struct kobj_attribute *attr,
				 const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_bypass);
}

static ssize_t isolated_cpus_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	cpumask_var_t cpus;
	ssize_t length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	pt_isolated_cpus(cpus);
	length = sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}

static int set_isolated(struct pt_request *req, struct kobject *kobj, const char *text)
{
	return pt_isolation_set(req, text, NULL);
}

static ssize_t isolated_cpus_store(struct kobject *kobj, struct kobj_attribute *attr,
				   const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_isolated);
}

static ssize_t numa_stat_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct pt_request req = { .source = PAGETUNE_SOURCE_SYSFS };
	int enabled = pt_numa_stat_get(&req);

	return enabled < 0 ? enabled : sysfs_emit(buf, "%d\n", enabled);
}

static int set_numa_stat(struct pt_request *req, struct kobject *kobj, const char *text)
{
	u32 enabled;

	return parse_switch(req, text, &enabled) ?: pt_numa_stat_set(req, enabled, false);
}

static ssize_t numa_stat_store(struct kobject *kobj, struct kobj_attribute *attr,
			       const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_numa_stat);
}

static ssize_t guard_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", pt_guard_state().enabled);
}

static int set_guard(struct pt_request *req, struct kobject *kobj, const char *text)
{
	u32 enabled;

	return parse_switch(req, text, &enabled) ?: pt_guard_set(req, enabled, false);
}

static ssize_t guard_store(struct kobject *kobj, struct kobj_attribute *attr,
			   const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_guard);
}

static ssize_t shield_cpus_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(pt_shielded_cpus()));
}

static int set_shield(struct pt_request *req, struct kobject *kobj, const char *text)
{
	return pt_shield_set(req, text, NULL);
}

static ssize_t shield_cpus_store(struct kobject *kobj, struct kobj_attribute *attr,
				 const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_shield);
}

static ssize_t give_way_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", pt_gives_way());
}

static int set_give_way(struct pt_request *req, struct kobject *kobj, const char *text)
{
	u32 enabled;

	return parse_switch(req, text, &enabled) ?: pt_shield_set(req, NULL, &enabled);
}

static ssize_t give_way_store(struct kobject *kobj, struct kobj_attribute *attr,
			      const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_give_way);
}

#define for_each_mode(mode) \
	for (mode = PAGETUNE_CLEAR_MODE_OFF; mode <= PAGETUNE_CLEAR_MODE_NONTEMPORAL; mode++)

static ssize_t hugeclear_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	int now = pt_hugeclear_setting().mode;
	int mode, length = 0;

	for_each_mode(mode)
		length += sysfs_emit_at(buf, length, mode == now ? "[%s] " : "%s ",
					pt_hugeclear_mode_name(mode));
	buf[length - 1] = '\n';
	return length;
}

static int set_hugeclear(struct pt_request *req, struct kobject *kobj, const char *text)
{
	struct pt_hugeclear_change change = {};

	for_each_mode(change.mode)
		if (!strcmp(text, pt_hugeclear_mode_name(change.mode)))
			return pt_hugeclear_set(req, &change);
	return pt_refuse(req, -EINVAL, "no such mode");
}

static ssize_t hugeclear_store(struct kobject *kobj, struct kobj_attribute *attr,
			       const char *buf, size_t count)
{
	return pt_sysfs_store(kobj, buf, count, set_hugeclear);
}

static struct kobj_attribute features_attr = __ATTR_RO(features);
static struct kobj_attribute recalc_attr = __ATTR_WO(recalc);
static struct kobj_attribute drain_attr = __ATTR_WO(drain);
static struct kobj_attribute bypass_cpus_attr = __ATTR_RW(bypass_cpus);
static struct kobj_attribute isolated_cpus_attr = __ATTR_RW(isolated_cpus);
static struct kobj_attribute numa_stat_attr = __ATTR_RW(numa_stat);
static struct kobj_attribute hugeclear_attr = __ATTR_RW(hugeclear);
static struct kobj_attribute guard_attr = __ATTR_RW(guard);
static struct kobj_attribute shield_cpus_attr = __ATTR_RW(shield_cpus);
static struct kobj_attribute give_way_attr = __ATTR_RW(give_way);

static struct attribute *root_attrs[] = {
	&features_attr.attr,
	&recalc_attr.attr,
	&drain_attr.attr,
	&bypass_cpus_attr.attr,
	&isolated_cpus_attr.attr,
	&numa_stat_attr.attr,
	&hugeclear_attr.attr,
	&guard_attr.attr,
	&shield_cpus_attr.attr,
	&give_way_attr.attr,
	NULL
};

static const struct attribute_group root_group = { .attrs = root_attrs };

int pt_sysfs_init(void)
{
	struct kobject *mm = pt_mm_kobj();
	int err;

	if (!mm)
		return -ENOENT;
	pt_sysfs_root = kobject_create_and_add("pagetune", mm);
	if (!pt_sysfs_root)
		return -ENOMEM;
	err = pt_load_fault() ?: sysfs_create_group(pt_sysfs_root, &root_group);
	if (err)
		kobject_put(pt_sysfs_root);
	return err;
}

void pt_sysfs_exit(void)
{
	sysfs_remove_group(pt_sysfs_root, &root_group);
	kobject_del(pt_sysfs_root);
	kobject_put(pt_sysfs_root);
}
