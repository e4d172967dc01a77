// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "cgroups.h"
#include "system.h"

void join_new_cgroup(const char *path, const char *file, const char *value)
{
	for (const char *name = path; name; name = strchr(name + 1, '/')) {
		int parent = name - path, own = strchrnul(name + 1, '/') - path;

		write_text(format(CGROUPS "%.*s/cgroup.subtree_control", parent, path), "+memory");
		mkdir(format(CGROUPS "%.*s", own, path), 0755);
	}
	if ((file && write_text(format(CGROUPS "%s/%s", path, file), value)) ||
	    write_text(format(CGROUPS "%s/cgroup.procs", path), "0"))
		die("cannot join the cgroup %s", path);
}
