// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "quiet.h"
#include "system.h"

#define WINDOWS		64
#define SPOILED_WEIGHT	8
#define GOAL		20

/*
 * Quiet once the clean windows outweigh the spoiled ones by GOAL. Otherwise the kernel's own
 * background may be to blame, so it must not disturb clearly more windows than the control: by
 * over two, and by over three standard deviations.
 */
bool is_quiet(bool (*disturbs)(bool control))
{
	int ours = 0, controls = 0, score = 0, excess;

	for (int window = 0; window < WINDOWS && score > -2 * SPOILED_WEIGHT; window++) {
		score += disturbs(false) ? -SPOILED_WEIGHT : 1;
		if (score >= GOAL)
			return true;
	}
	for (int window = 0; window < WINDOWS; window++) {
		controls += disturbs(true);
		ours += disturbs(false);
	}
	printf("# disturbed in %d of %d windows, and the control in %d\n", ours, WINDOWS, controls);
	if (controls > WINDOWS / 4)
		die("this CPU is too busy to tell quiet from noisy");
	excess = ours - controls;
	return excess <= 2 || excess * excess <= 9 * (ours + controls);
}
