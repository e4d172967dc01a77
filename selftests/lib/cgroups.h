/* SPDX-License-Identifier: GPL-2.0-only */
/* Cgroups of the unified hierarchy, with the memory controller. */
#ifndef SELFTESTS_LIB_CGROUPS_H
#define SELFTESTS_LIB_CGROUPS_H

#define CGROUPS "/sys/fs/cgroup/"

/* Moves the caller there, and first sets @file unless that is NULL. The folders stay. */
void join_new_cgroup(const char *path, const char *file, const char *value);

#endif
