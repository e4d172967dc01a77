// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "stalls/history.h"

#define MINUTE_NS	(60 * NSEC_PER_SEC)
#define OPEN_ROWS	256
#define CGROUP_ROWS	16
#define PROCESS_ROWS	11
/* A shortage this long still finds its minutes allocated. */
#define MINUTES_AHEAD	60

struct closed_minute {
	struct pt_minute minute;
	struct pt_sufferer longest;
	struct pt_sufferer cgroups[CGROUP_ROWS];
	struct pt_sufferer processes[PROCESS_ROWS];
};

static_assert(sizeof(struct closed_minute) <= SZ_4K);

static struct history {
	struct pt_minute minute;
	struct pt_sufferer longest;
	struct pt_sufferer cgroups[OPEN_ROWS];
	struct pt_sufferer processes[OPEN_ROWS];
	struct closed_minute *closed[PAGETUNE_HISTORY_MINUTES];
} *history;

/* Covers all of the history. It is taken in probes, and so is raw. */
static DEFINE_RAW_SPINLOCK(minutes_lock);

/* An open or a closed minute. */
struct view {
	struct pt_minute *minute;
	struct pt_sufferer *longest, *cgroups, *processes;
	int nr_cgroups, nr_processes;
};

#define VIEW_OF(it) ((struct view){ &(it)->minute, &(it)->longest, (it)->cgroups, (it)->processes, \
				    ARRAY_SIZE((it)->cgroups), ARRAY_SIZE((it)->processes) })

static struct closed_minute **slot_of(u64 number)
{
	return &history->closed[number % PAGETUNE_HISTORY_MINUTES];
}

static bool find_minute(u64 number, struct view *view)
{
	struct closed_minute *closed = *slot_of(number);

	if (number == history->minute.number)
		*view = VIEW_OF(history);
	else if (number && closed && closed->minute.number == number)
		*view = VIEW_OF(closed);
	else
		return false;
	return true;
}

/*
 * Rows fill from the first. In a full table the one that has lost the least makes room: in the
 * open minute always, since the newcomer may go on stalling.
 */
static void add_to_rows(struct pt_sufferer *rows, int count, const struct pt_sufferer *more)
{
	struct pt_sufferer *row, *least = rows;

	for (row = rows; row < rows + count && row->tally.count; row++) {
		if (row->cgroup == more->cgroup && row->pid == more->pid &&
		    row->tally.kind == more->tally.kind) {
			pt_tally_add(&row->tally, &more->tally);
			return;
		}
		if (row->tally.nanoseconds < least->tally.nanoseconds)
			least = row;
	}
	if (row < rows + count)
		*row = *more;
	else if (count == OPEN_ROWS || more->tally.nanoseconds > least->tally.nanoseconds)
		*least = *more;
}

static void add_stalls(struct view view, const struct pt_stalls *stalls)
{
	const struct pt_tally *tally = &stalls->of_cgroup.tally;
	struct pt_sufferer process = { *tally, stalls->of_cgroup.cgroup, stalls->pid };

	memcpy(process.name, stalls->comm, sizeof(stalls->comm));
	pt_tally_add(&view.minute->kinds[tally->kind - 1], tally);
	add_to_rows(view.cgroups, view.nr_cgroups, &stalls->of_cgroup);
	add_to_rows(view.processes, view.nr_processes, &process);
	if (tally->longest > view.longest->tally.longest) {
		*view.longest = process;
		view.longest->tally.nanoseconds = tally->longest;
		view.longest->tally.count = 1;
		view.minute->longest_ended = stalls->longest_ended;
	}
}

/* Takes them out of @rows, whose used ones come first. */
static void keep_worst(struct pt_sufferer *kept, int count, struct pt_sufferer *rows)
{
	for (; count--; kept++) {
		struct pt_sufferer *row, *worst = rows;

		for (row = rows; row < rows + OPEN_ROWS && row->tally.count; row++)
			if (row->tally.nanoseconds > worst->tally.nanoseconds)
				worst = row;
		*kept = worst->tally.nanoseconds ? *worst : (struct pt_sufferer){};
		worst->tally.nanoseconds = 0;
	}
}

static void clear_rows(struct pt_sufferer *rows)
{
	struct pt_sufferer *row;

	for (row = rows; row < rows + OPEN_ROWS && row->tally.count; row++)
		row->tally = (struct pt_tally){};
}

/* After a suspend there is a gap. Otherwise one minute starts where the last ended. */
static void open_minute(u64 now)
{
	struct pt_minute *minute = &history->minute;
	u64 start = minute->number && now - minute->end < MINUTE_NS ? minute->end : now;
	u64 left = MINUTE_NS - ktime_get_real_fast_ns() % MINUTE_NS;
	int zone;

	*minute = (struct pt_minute){
		.number = minute->number + 1,
		.start = start,
		.end = now + left + (left < NSEC_PER_SEC / 10 ? MINUTE_NS : 0),
		.log_clock = max_t(s64, local_clock() - (now - start), 0),
		.huge_blocks = U32_MAX,
	};
	for (zone = 0; zone < PAGETUNE_HISTORY_ZONES; zone++)
		minute->distances[zone] = S32_MAX;
	history->longest = (struct pt_sufferer){};
	clear_rows(history->cgroups);
	clear_rows(history->processes);
}

static void close_if_due(void)
{
	struct closed_minute *closed = *slot_of(history->minute.number);
	u64 now = ktime_get_boot_fast_ns();

	if (now < history->minute.end)
		return;
	if (closed) {
		closed->minute = history->minute;
		closed->longest = history->longest;
		keep_worst(closed->cgroups, CGROUP_ROWS, history->cgroups);
		keep_worst(closed->processes, PROCESS_ROWS, history->processes);
	}
	open_minute(now);
}

struct pt_open_minute pt_history_add(u64 number, const struct pt_stalls *stalls, int count)
{
	struct pt_open_minute open;
	unsigned long flags;
	struct view view;

	raw_spin_lock_irqsave(&minutes_lock, flags);
	if (find_minute(number, &view))
		while (count--)
			add_stalls(view, stalls++);
	close_if_due();
	open = (struct pt_open_minute){ history->minute.number, history->minute.end };
	raw_spin_unlock_irqrestore(&minutes_lock, flags);
	return open;
}

void pt_history_sample(const struct pt_minute *sample)
{
	struct pt_minute *minute = &history->minute;
	int zone;

	raw_spin_lock_irq(&minutes_lock);
	close_if_due();
	minute->lock_waits += sample->lock_waits;
	minute->lock_wait_ns += sample->lock_wait_ns;
	minute->changes |= sample->changes;
	minute->kills += sample->kills;
	minute->untimed += sample->untimed;
	minute->huge_blocks = min(minute->huge_blocks, sample->huge_blocks);
	for (zone = 0; zone < PAGETUNE_HISTORY_ZONES; zone++)
		minute->distances[zone] = min(minute->distances[zone], sample->distances[zone]);
	raw_spin_unlock_irq(&minutes_lock);
}

bool pt_history_minute(u64 number, struct pt_minute *minute, u64 *open)
{
	struct view view;
	bool found;

	raw_spin_lock_irq(&minutes_lock);
	found = find_minute(number, &view);
	if (found)
		*minute = *view.minute;
	*open = history->minute.number;
	raw_spin_unlock_irq(&minutes_lock);
	return found;
}

static struct pt_sufferer *row_of(struct view view, int row, enum pagetune_sufferer_role *role)
{
	*role = !row ? PAGETUNE_SUFFERER_ROLE_LONGEST :
		row <= view.nr_cgroups ? PAGETUNE_SUFFERER_ROLE_CGROUP :
					 PAGETUNE_SUFFERER_ROLE_PROCESS;
	if (row <= view.nr_cgroups)
		return row ? &view.cgroups[row - 1] : view.longest;
	row -= 1 + view.nr_cgroups;
	return row < view.nr_processes ? &view.processes[row] : NULL;
}

bool pt_history_row(u64 number, int row, struct pt_sufferer *sufferer,
		    enum pagetune_sufferer_role *role, u64 *open)
{
	struct pt_sufferer *found;
	struct view view;

	raw_spin_lock_irq(&minutes_lock);
	found = find_minute(number, &view) ? row_of(view, row, role) : NULL;
	if (found)
		*sufferer = *found;
	*open = history->minute.number;
	raw_spin_unlock_irq(&minutes_lock);
	return found;
}

/* Only this sets a slot, so it may test one without the lock. */
static bool allocate_ahead(int minutes, gfp_t gfp)
{
	u64 number = READ_ONCE(history->minute.number);

	for (; minutes--; number++) {
		struct closed_minute *closed;

		if (*slot_of(number))
			continue;
		closed = kzalloc(sizeof(*closed), gfp | __GFP_NOWARN);
		if (!closed)
			return false;
		raw_spin_lock_irq(&minutes_lock);
		*slot_of(number) = closed;
		raw_spin_unlock_irq(&minutes_lock);
	}
	return true;
}

void pt_history_grow(void)
{
	allocate_ahead(MINUTES_AHEAD, GFP_NOWAIT | __GFP_NOMEMALLOC);
}

int pt_history_create(void)
{
	history = kvzalloc(sizeof(*history), GFP_KERNEL);
	if (!history)
		return -ENOMEM;
	preempt_disable();
	open_minute(ktime_get_boot_fast_ns());
	preempt_enable();
	return allocate_ahead(2, GFP_KERNEL) ? 0 : -ENOMEM;
}

void pt_history_destroy(void)
{
	int slot;

	for (slot = 0; history && slot < PAGETUNE_HISTORY_MINUTES; slot++)
		kfree(history->closed[slot]);
	kvfree(history);
	history = NULL;
}
