/* SPDX-License-Identifier: GPL-2.0-only */
/* What the history samples: free memory, lock waits, kills, and the module's own changes. */
#ifndef PT_STALLS_LEVELS_H
#define PT_STALLS_LEVELS_H

#include "stalls/history.h"

/* Between these two it hears of changes. Callers of all but the two notes take turns. */
void pt_levels_start(void);
void pt_levels_stop(void);

/* A zone is lowest when an allocation stalls, which a periodic look would miss. Any context. */
void pt_levels_note_node(int nid);

/* A stall that found no room to be timed in. Any context. */
void pt_levels_note_untimed(void);

/* Passes on to the history what has happened since the last call. */
void pt_levels_sample(void);

/* The pt_zone_index() of the zone that has this place among a minute's distances, or -1. */
int pt_levels_zone(int place);

#endif
