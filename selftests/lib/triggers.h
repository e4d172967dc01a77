/* SPDX-License-Identifier: GPL-2.0-only */
/* Ways to make memory management visit the spinner's CPU. Only for a disposable guest. */
#ifndef SELFTESTS_LIB_TRIGGERS_H
#define SELFTESTS_LIB_TRIGGERS_H

#include "spinner.h"

#define RAM_DISK "/dev/ram0"

/* @sends is part of the name of the function that the kernel has the CPU run, if any does. */
struct trigger {
	const char *name;
	const char *sends;
	void (*pull)(void);
	void (*prepare)(void);
};

/* The last has no name. */
extern const struct trigger triggers[];

const struct trigger *trigger_named(const char *name);
bool drains_lru(const struct trigger *trigger);

/* Turns off what would disturb the CPU unasked, and starts a spinner with locked memory. */
void start_victim(int policy);

/* Starts a process that will pull it @times times, and has the spinner fill its batches. */
pid_t arm(const struct trigger *trigger, long times);

struct pull {
	struct disturbances cost;
	bool hung;
	long times;
};

/* Returns once the process is done, or has slept for seconds without a switch. */
struct pull fire(void);
/* Has the spinner step aside until the process is done, and ends that. */
void disarm(void);

/* All three. */
struct pull pull(const struct trigger *trigger, long times);

#endif
