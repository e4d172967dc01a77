/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a shielded CPU cannot do with interrupts off. Its task comes back into the kernel
 * for that, and there empties the batches and lets waiting work run.
 */
#ifndef PT_ISOLATION_DETOUR_H
#define PT_ISOLATION_DETOUR_H

/* Around the next two, which nothing may call once the second has begun. */
int pt_detours_create(void);
void pt_detours_destroy(void);

/* Makes @cpu pass through the kernel. Preemption must be off. */
void pt_detour_interrupt(int cpu);
/* For the current task, which has left the kernel's exit loop. Interrupts must be off. */
void pt_detour_take(void);

/* For unloading, after the last pt_detours_destroy(). */
void pt_detours_exit(void);

#endif
