/* SPDX-License-Identifier: GPL-2.0-only */
/* A real-time task lets work that somebody waits for run on its CPU. */
#ifndef PT_ISOLATION_WAY_H
#define PT_ISOLATION_WAY_H

#include <linux/types.h>

/* These four may be called at any time. */
void pt_way_switch(bool on);
bool pt_gives_way(void);
u64 pt_times_gave_way(int cpu);
u64 pt_times_gave_up(int cpu);

/* Around all that follows. */
int pt_way_create(void);
void pt_way_destroy(void);

/* Such work is being queued on @cpu. It may be called under the pool's lock. */
void pt_way_ask(int cpu);
/* Whether any may have yet to start there. */
bool pt_way_is_asked(int cpu);
/* Sees to it that this turns false once the CPU's workers have run. Not under the pool's lock. */
void pt_way_follow(int cpu);
/* The current worker starts on such work, or on other work. */
void pt_way_note_work(bool awaited);

/* Whether the current task, which runs on @cpu, is to sleep for such work. */
bool pt_way_is_owed(int cpu);
/* Sleeps until that is false, or for 20 ms at most. The task may migrate meanwhile. */
void pt_give_way(void);

#endif
