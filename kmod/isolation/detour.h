/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a shielded CPU cannot do with interrupts off. Its task comes back into the kernel
 * for that, and there empties the batches and lets waiting work run.
 */
#ifndef PT_ISOLATION_DETOUR_H
#define PT_ISOLATION_DETOUR_H

/*
 * Before the next two. What the first call makes stays until unloading: freeing it waits for
 * tasks and workers that a real-time task may have preempted.
 */
int pt_detours_create(void);

/* Makes @cpu pass through the kernel. Preemption must be off. */
void pt_detour_interrupt(int cpu);
/* For the current task, which has left the kernel's exit loop. Interrupts must be off. */
void pt_detour_take(void);

/* For unloading, once nothing calls those two. */
void pt_detours_exit(void);

#endif
