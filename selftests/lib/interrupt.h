/* SPDX-License-Identifier: GPL-2.0-only */
/* A signal at a chosen point of a command, without a race. */
#ifndef SELFTESTS_LIB_INTERRUPT_H
#define SELFTESTS_LIB_INTERRUPT_H

/* Runs @command, sends it SIGINT at its first write to @path, and returns its exit status. */
int interrupt_at_write(const char *path, char **command);

#endif
