/* SPDX-License-Identifier: GPL-2.0-only */
/* Steers the kernel's new pages into blocks that are pinned already. */
#ifndef PT_PACK_H
#define PT_PACK_H

#include "core/switch.h"

extern struct pt_switch pt_pack_switch;

int pt_pack_init(void);
void pt_pack_exit(void);

#endif
