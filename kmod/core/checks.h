/* SPDX-License-Identifier: GPL-2.0-only */
/* The features that are only precautions: where one is off, the module knows less. */
#ifndef PT_CORE_CHECKS_H
#define PT_CORE_CHECKS_H

int pt_checks_init(void);

#endif
