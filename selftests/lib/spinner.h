/* SPDX-License-Identifier: GPL-2.0-only */
/* A task that spins on an isolated CPU, and the kernel's count of what disturbs it. */
#ifndef SELFTESTS_LIB_SPINNER_H
#define SELFTESTS_LIB_SPINNER_H

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

/* These two need the fixture. */
#define NEED_ISOLATED_CPU()							\
	SKIP_UNLESS(home.cpu && read_number(SYSFS "isolated_cpus") == home.cpu,	\
		    "the last CPU is not the isolated one")

#define START_SPINNER(policy)		\
	({				\
		NEED_ISOLATED_CPU();	\
		start_spinner(policy);	\
	})

enum action {
	NO_ACTION,
	FREE_PAGES,
	STEP_ASIDE,
	ANSWER,
	LOCK_MEMORY,
	/* Leaves pages in the LRU batches, and buffer heads if PAGETUNE_DISK names a folder. */
	WRITE_FILES,
	FAULT_LOCKED_PAGE,
	KEEP_FAULTING,
};

extern pid_t spinner;

/* On the last CPU. It is a real-time task only if that CPU is nohz_full. */
void start_spinner(int policy);
/* Returns once it is done, or for KEEP_FAULTING has begun. */
void have_spinner(enum action action);

/* The CPU's own timer is kept apart: to start it, another CPU would have to send an interrupt. */
struct disturbances {
	long interrupts;
	long ticks;
	long switches;
};

struct disturbances count_disturbances(void);
/* Its interrupts and switches. */
long disturbances(void);
long switches_of(pid_t task);
/* Whether it has been left alone for a moment. If not, it lets waiting work run. */
bool calm_down(void);

#endif
