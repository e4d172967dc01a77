/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sysctls through their files, so that the kernel's own handlers run. Paths are
 * relative to /proc, and do not depend on what the caller has mounted.
 */
#ifndef PT_COMPAT_SYSCTL_H
#define PT_COMPAT_SYSCTL_H

int pt_sysctl_init(void);
void pt_sysctl_exit(void);

/* Returns the value, or a negative error. */
int pt_sysctl_read(const char *path);

/*
 * Writers must be root, so this runs in a kernel worker on @cpu. The caller
 * checks privilege, and must not hold the zones lock.
 */
int pt_sysctl_write(int cpu, const char *path, const char *text);

#endif
