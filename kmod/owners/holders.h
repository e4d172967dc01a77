/* SPDX-License-Identifier: GPL-2.0-only */
/* From the pointers that a pass found, to who holds the pages. Needs what a scan needs. */
#ifndef PT_OWNERS_HOLDERS_H
#define PT_OWNERS_HOLDERS_H

#include "owners/wanted.h"

/*
 * After the object's pass: names its holder, or makes its referrer wanted in the next pass.
 * Returns how many links of a list it followed, or a negative error.
 */
long pt_follow_referrer(struct pt_wanted_set *set, struct pt_wanted *wanted);

/* The pages whose holder only @pass, or a later one, can tell. */
u64 pt_pages_still_wanted(struct pt_wanted_set *set, u8 pass);

/* After the last pass: adds each object's pages to an owner of the kind HELD. */
void pt_add_up_holders(struct pt_wanted_set *set);

#endif
