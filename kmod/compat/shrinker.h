/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's one shrinker, which is called for each node. */
#ifndef PT_COMPAT_SHRINKER_H
#define PT_COMPAT_SHRINKER_H

#include <linux/mm.h>
#include <linux/shrinker.h>

#include "probes.h"

/* Without one, registering does nothing. */
#define PT_HAS_SHRINKER (__is_defined(PT_HAVE_SHRINKER_ALLOC) || \
			 __is_defined(PT_HAVE_NAMED_SHRINKER) || \
			 __is_defined(PT_HAVE_UNNAMED_SHRINKER))

typedef unsigned long pt_shrink_fn(struct shrinker *shrinker, struct shrink_control *control);

/* Reclaim calls @scan whenever @count gives 2 or more. Unregistering waits for both. */
int pt_shrinker_register(pt_shrink_fn *count, pt_shrink_fn *scan);
void pt_shrinker_unregister(void);

#endif
