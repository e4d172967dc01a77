/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a compaction's pages back when memory runs short, or when its owner stalls. */
#ifndef PT_COMPACT_RECALL_H
#define PT_COMPACT_RECALL_H

#include <linux/types.h>

int pt_recall_init(void);
void pt_recall_exit(void);

/* The owner calls the first around each step, and the second once it holds nothing. */
void pt_recall_note_progress(void);
void pt_recall_rest(void);

/* Whether pages were taken back since this was last called. */
bool pt_recall_happened(void);

#endif
