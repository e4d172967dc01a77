/* SPDX-License-Identifier: GPL-2.0-only */
/* One pass of a search: for each wanted object, the likeliest of the pointers to it. */
#ifndef PT_OWNERS_SCAN_H
#define PT_OWNERS_SCAN_H

#include "owners/wanted.h"

/* @scanned counts units of PT_SCAN_BYTES, over all passes. */
struct pt_scan {
	struct pt_wanted_set *set;
	u8 pass;
	u64 scanned;
	struct pt_pointers found;
	struct pt_wanted *hits[PT_SCAN_WORDS];
};

/* Only one search can run at a time. These need the zones lock, and pt_reading_begin(). */
void pt_scan_start(struct pt_scan *scan, struct pt_wanted_set *set, u8 pass);
void pt_scan_piece(struct pt_scan *scan, const struct pt_piece *piece, struct pt_owner *owner);
void pt_scan_static(struct pt_scan *scan, const struct pt_static_data *data);

/* Whether its name says nothing of who uses an object, so that the search must go on. */
bool pt_is_generic(const struct pt_owner *owner);

#endif
