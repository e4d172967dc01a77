/* SPDX-License-Identifier: GPL-2.0-only */
/* Empties overridden lists in a shortage, since the reconciler may be waiting for memory too. */
#ifndef PT_PCP_RELIEF_H
#define PT_PCP_RELIEF_H

#include "core/pressure.h"

unsigned long pt_overridden_excess(struct zone *zone);
unsigned long pt_overridden_release(struct zone *zone, enum pt_urgency urgency);

#endif
