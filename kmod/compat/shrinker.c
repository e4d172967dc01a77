// SPDX-License-Identifier: GPL-2.0-only
#include "compat/shrinker.h"

static __maybe_unused void fill_in(struct shrinker *shrinker, pt_shrink_fn *count,
				   pt_shrink_fn *scan)
{
	shrinker->count_objects = count;
	shrinker->scan_objects = scan;
	/* What costs no I/O to get back is asked for at any priority. */
	shrinker->seeks = 0;
	shrinker->batch = 1;
}

#ifdef PT_HAVE_SHRINKER_ALLOC
static struct shrinker *ours;

int pt_shrinker_register(pt_shrink_fn *count, pt_shrink_fn *scan)
{
	ours = shrinker_alloc(SHRINKER_NUMA_AWARE, KBUILD_MODNAME);
	if (!ours)
		return -ENOMEM;
	fill_in(ours, count, scan);
	shrinker_register(ours);
	return 0;
}

void pt_shrinker_unregister(void)
{
	shrinker_free(ours);
}
#elif PT_HAS_SHRINKER
static struct shrinker ours = { .flags = SHRINKER_NUMA_AWARE };

int pt_shrinker_register(pt_shrink_fn *count, pt_shrink_fn *scan)
{
	fill_in(&ours, count, scan);
#ifdef PT_HAVE_NAMED_SHRINKER
	return register_shrinker(&ours, KBUILD_MODNAME);
#else
	return register_shrinker(&ours);
#endif
}

void pt_shrinker_unregister(void)
{
	unregister_shrinker(&ours);
}
#else

int pt_shrinker_register(pt_shrink_fn *count, pt_shrink_fn *scan)
{
	return 0;
}

void pt_shrinker_unregister(void)
{
}

#endif
