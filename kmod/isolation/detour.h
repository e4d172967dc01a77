/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a shielded CPU cannot do with interrupts off. Its task comes back into the kernel
 * for that, and there empties the batches and lets waiting work run.
 */
#ifndef PT_ISOLATION_DETOUR_H
#define PT_ISOLATION_DETOUR_H

#include <linux/types.h>

/* Around all else but the count. Nothing may call the rest once the second has begun. */
int pt_detours_create(void);
void pt_detours_destroy(void);

/* Makes @cpu pass through the kernel. Preemption must be off. */
void pt_detour_interrupt(int cpu);
/* For the current task, which has left the kernel's exit loop. Interrupts must be off. */
void pt_detour_take(void);

/* Work that somebody waits for is being queued on @cpu, or starts on this one. */
void pt_detour_ask_way(int cpu);
void pt_detour_note_worker(void);
/* Whether the current task is to give way. Interrupts must be off. */
bool pt_detour_way_owed(void);

u64 pt_times_gave_way(int cpu);

#endif
