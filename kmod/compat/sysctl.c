// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "compat/sysctl.h"
#include "probes.h"

struct write_job {
	const char *path;
	const char *text;
};

/* NULL where the kernel has no procfs. */
static struct vfsmount *proc;

int pt_sysctl_init(void)
{
	struct file_system_type *type = get_fs_type("proc");
	struct vfsmount *mount;

	if (!type)
		return 0;
	mount = kern_mount(type);
	module_put(type->owner);
	if (IS_ERR(mount))
		return PTR_ERR(mount);
	proc = mount;
	return 0;
}

void pt_sysctl_exit(void)
{
	if (proc)
		kern_unmount(proc);
}

static struct file *open_sysctl(const char *path, int flags)
{
	if (!proc)
		return ERR_PTR(-ENOENT);
#ifdef PT_HAVE_FILE_OPEN_ROOT_MNT
	return file_open_root_mnt(proc, path, flags, 0);
#elif defined(PT_HAVE_FILE_OPEN_ROOT_DENTRY)
	return file_open_root(proc->mnt_root, proc, path, flags, 0);
#else
	return ERR_PTR(-EOPNOTSUPP);
#endif
}

int pt_sysctl_read(const char *path)
{
	struct file *file = open_sysctl(path, O_RDONLY);
	char text[16] = "";
	loff_t offset = 0;
	ssize_t length;
	int value;

	if (IS_ERR(file))
		return PTR_ERR(file);
	length = kernel_read(file, text, sizeof(text) - 1, &offset);
	filp_close(file, NULL);
	if (length < 0)
		return length;
	return kstrtoint(text, 10, &value) ?: value;
}

static long write_as_root(void *argument)
{
	const struct write_job *job = argument;
	struct file *file = open_sysctl(job->path, O_WRONLY);
	loff_t offset = 0;
	ssize_t written;

	if (IS_ERR(file))
		return PTR_ERR(file);
	written = kernel_write(file, job->text, strlen(job->text), &offset);
	filp_close(file, NULL);
	return written < 0 ? written : 0;
}

int pt_sysctl_write(int cpu, const char *path, const char *text)
{
	struct write_job job = { path, text };

	return work_on_cpu(cpu, write_as_root, &job);
}
