// SPDX-License-Identifier: GPL-2.0-only
/*
 * What memory management costs a task on the last CPU. Only for a disposable guest.
 *
 * disturb other|fifo
 *	For each trigger, prints the interrupts, ticks and switches of the middle one
 *	of three pulls, or that it hangs.
 * disturb storm DRAINS
 *	Asks for that many drains beside a real-time task that keeps faulting.
 * disturb spin
 *	Starts a real-time task that only spins, says so, and waits to be killed.
 */
#include "lib/system.h"
#include "lib/triggers.h"

static int by_cost(const void *first, const void *second)
{
	const struct disturbances *a = first, *b = second;

	return a->interrupts + a->switches - b->interrupts - b->switches ?: a->ticks - b->ticks;
}

static void report(const struct trigger *trigger)
{
	struct disturbances costs[3];

	for (int i = 0; i < COUNT_OF(costs); i++) {
		struct pull result = pull(trigger, 1);

		if (result.hung) {
			printf("%s hangs\n", trigger->name);
			return;
		}
		costs[i] = result.cost;
	}
	qsort(costs, COUNT_OF(costs), sizeof(*costs), by_cost);
	printf("%s %ld+%ld/%ld\n", trigger->name, costs[1].interrupts, costs[1].ticks,
	       costs[1].switches);
}

int main(int argc, char **argv)
{
	struct pull storm;

	if (argc < 2 || !getenv("PAGETUNE_DISPOSABLE"))
		die("usage, with PAGETUNE_DISPOSABLE set: disturb other|fifo|spin|storm DRAINS");
	setlinebuf(stdout);
	pin_to(0);
	start_victim(strcmp(argv[1], "other") ? SCHED_FIFO : SCHED_OTHER);
	if (!strcmp(argv[1], "spin")) {
		puts("spinning");
		pause();
	} else if (argc > 2) {
		have_spinner(KEEP_FAULTING);
		storm = pull(trigger_named("fadvise"), atol(argv[2]));
		printf("%s after %ld drains and %ld switches\n", storm.hung ? "hangs" : "done",
		       storm.times, storm.cost.switches);
	} else {
		for (const struct trigger *each = triggers; each->name; each++)
			report(each);
	}
	stop(spinner);
	undo_changes();
	return 0;
}
