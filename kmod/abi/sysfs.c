// SPDX-License-Identifier: GPL-2.0-only
/* The files directly under /sys/kernel/mm/pagetune. */
#include <linux/sysfs.h>

#include "abi/sysfs.h"
#include "abi/sysfs_file.h"
#include "compat/shims.h"
#include "core/feature.h"
#include "core/isolation.h"
#include "guard/guard.h"
#include "hugeclear/hugeclear.h"
#include "isolation/give_way.h"
#include "isolation/shield.h"
#include "numa/numa.h"
#include "pack/pack.h"
#include "pcp/drain.h"
#include "pcp/pcp.h"

struct kobject *pt_sysfs_root;

static ssize_t show_features(struct kobject *kobj, char *buf)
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

static int drain(struct pt_request *req, struct kobject *kobj, const char *text)
{
	struct pt_selector target = { .cpus = text };
	u64 freed;

	return pt_drain(req, &target, &freed);
}

static int get_bypass(struct cpumask *cpus)
{
	bool temporary;

	return pt_pcp_state(cpus, &temporary);
}

static int set_bypass(struct pt_request *req, struct kobject *kobj, const char *text)
{
	struct pt_change change = { .bypass_cpus = text };

	return pt_pcp_change(req, &change);
}

static int get_isolated(struct cpumask *cpus)
{
	pt_isolated_cpus(cpus);
	return 0;
}

static int set_isolated(struct pt_request *req, struct kobject *kobj, const char *text)
{
	return pt_isolation_set(req, text, NULL);
}

static int get_shield(struct cpumask *cpus)
{
	cpumask_copy(cpus, pt_shielded_cpus());
	return 0;
}

static int set_shield(struct pt_request *req, struct kobject *kobj, const char *text)
{
	return pt_shield_set(req, text, NULL);
}

static ssize_t show_give_way(struct kobject *kobj, char *buf)
{
	return sysfs_emit(buf, "%d\n", pt_gives_way());
}

static int set_give_way(struct pt_request *req, struct kobject *kobj, const char *text)
{
	bool on;

	return pt_sysfs_on_off(req, text, &on) ?: pt_shield_set(req, NULL, &on);
}

#define for_each_mode(mode) \
	for (mode = PAGETUNE_CLEAR_MODE_OFF; mode <= PAGETUNE_CLEAR_MODE_NONTEMPORAL; mode++)

static ssize_t show_hugeclear(struct kobject *kobj, char *buf)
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

static struct pt_file files[] = {
	{ "features", .show = show_features },
	{ "recalc", .store = recalc },
	{ "drain", .store = drain },
	{ "bypass_cpus", .get_cpus = get_bypass, .store = set_bypass },
	{ "isolated_cpus", .get_cpus = get_isolated, .store = set_isolated },
	{ "numa_stat", .sw = &pt_numa_stat_switch },
	{ "hugeclear", .show = show_hugeclear, .store = set_hugeclear },
	{ "guard", .sw = &pt_guard_switch },
	{ "shield_cpus", .get_cpus = get_shield, .store = set_shield },
	{ "give_way", .show = show_give_way, .store = set_give_way },
	{ "pack", .sw = &pt_pack_switch },
	{}
};

int pt_sysfs_init(void)
{
	struct kobject *mm = pt_mm_kobj();

	if (!mm)
		return -ENOENT;
	pt_files_init(files);
	pt_sysfs_root = pt_folder_create("pagetune", mm, files);
	return PTR_ERR_OR_ZERO(pt_sysfs_root);
}

void pt_sysfs_exit(void)
{
	pt_folder_remove(pt_sysfs_root, files);
}
