/* SPDX-License-Identifier: GPL-2.0-only */
/* Files, time, CPUs and child processes. A helper that cannot do its job aborts the test. */
#ifndef SELFTESTS_LIB_SYSTEM_H
#define SELFTESTS_LIB_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#define MIB		(1024L * 1024)
#define VM		"/proc/sys/vm/"
#define THP		"/sys/kernel/mm/transparent_hugepage/"
#define TRACING		"/sys/kernel/tracing/"
#define COUNT_OF(array)	((int)(sizeof(array) / sizeof((array)[0])))

#ifndef __printf
#define __printf(text, first) __attribute__((format(printf, text, first)))
#endif

_Noreturn __printf(1, 2) void die(const char *pattern, ...);

/* Each result lasts for the next 63 calls of either. */
__printf(1, 2) const char *format(const char *pattern, ...);
const char *read_text(const char *path);

bool exists(const char *path);
long read_number(const char *path);

/* The number after @key, which starts a line of the file. */
long read_field(const char *path, const char *key);
long vmstat(const char *name);

/* The path of the sysctl that sizes the lists, whose name varies. */
const char *fraction_knob(void);

/* Returns 0 or a negative error. */
int write_text(const char *path, const char *value);

/* These last until undo_changes(), which another process of this program may call. */
void change_file(const char *path, const char *value);
void undo_with(const char *path, const char *value);
void undo_changes(void);

double seconds(void);
void sleep_ms(int ms);

/* Looks once more after the deadline, so that being descheduled is no failure. */
#define eventually(limit, condition)				\
({								\
	double __deadline = seconds() + (limit);		\
	bool __late, __met;					\
								\
	do {							\
		__late = seconds() > __deadline;		\
		__met = (condition);				\
	} while (!__met && !__late && !usleep(20000));		\
	__met;							\
})

void pin_to(int cpu);
int last_cpu(void);
const char *cpu_switch(int cpu);

/* The child exits with @work's result, and dies with its parent. */
pid_t spawn(int (*work)(long argument), long argument);
pid_t run_program(char **words);

/* Returns the exit status, or 128 plus the signal. */
int finish(pid_t child);
void stop(pid_t child);

/* A handler, so that a signal interrupts and does nothing else. */
void ignore_signal(int number);

/* Zeroed, and shared with children. */
void *shared_memory(size_t size);

#endif
