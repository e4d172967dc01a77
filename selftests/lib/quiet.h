/* SPDX-License-Identifier: GPL-2.0-only */
/* The one standard for calling something quiet, on a CPU that has a background of its own. */
#ifndef SELFTESTS_LIB_QUIET_H
#define SELFTESTS_LIB_QUIET_H

#include <stdbool.h>

/* @disturbs watches one window, in which a @control leaves out the thing in question. */
bool is_quiet(bool (*disturbs)(bool control));

#endif
