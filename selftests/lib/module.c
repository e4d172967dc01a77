// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/syscall.h>

#include "module.h"
#include "requests.h"
#include "system.h"

static bool was_loaded;

static __attribute__((constructor(102))) void note_whether_loaded(void)
{
	was_loaded = module_loaded();
}

int load_module(const char *parameters)
{
	const char *path = getenv("PAGETUNE_MODULE");
	int fd, err;

	if (!*parameters)
		parameters = getenv("PAGETUNE_PARAMETERS") ?: "";
	if (!path)
		return system(format("modprobe -q pagetune %s", parameters)) ? -ECANCELED : 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		die("cannot open %s", path);
	err = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	return err;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "pagetune", O_NONBLOCK) ? -errno : 0;
}

bool module_loaded(void)
{
	return exists(SYSFS "features");
}

bool has_feature(const char *name)
{
	return strstr(format(" %s ", read_text(SYSFS "features")), format(" %s ", name));
}

bool has_isolated_cpus(void)
{
	return *read_text(SYSFS "isolated_cpus");
}

bool can_try_hotplug_lock(void)
{
	/* Without CONFIG_MEMORY_HOTPLUG there is none to wait for. */
	if (system("grep -q ' get_online_mems$' /proc/kallsyms"))
		return true;
	return !getenv("PAGETUNE_PARAMETERS") &&
	       !system("grep -q ' mem_hotplug_lock$' /proc/kallsyms");
}

static bool module_in_use(void)
{
	struct client *client = connect_client();
	bool in_use = has_settings(client);

	close_client(client);
	return in_use;
}

const char *claim_module(void)
{
	if (geteuid())
		return "needs root";
	if (module_loaded() && module_in_use())
		return "the module has settings that the tests would drop";
	if (module_loaded() && unload_module())
		die("cannot unload the module");
	if (load_module(""))
		die("cannot load the module; install it, or set PAGETUNE_MODULE");
	return NULL;
}

void return_module(void)
{
	if (module_loaded() && !eventually(10, !unload_module()))
		die("cannot unload the module");
	if (was_loaded && load_module(""))
		die("cannot load the module again");
}
