/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own tracing, as a second opinion. undo_changes() takes it down. */
#ifndef SELFTESTS_LIB_TRACING_H
#define SELFTESTS_LIB_TRACING_H

/* Starts recording an event, such as "compaction/mm_compaction_begin". */
void trace_event(const char *event);

/* Stops recording, and returns the text. Aborts if any was lost. */
char *end_trace(void);

/* Starts counting calls of a kernel function. */
void count_calls_of(const char *function);
long calls_counted(void);

#endif
