// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>
#include <linux/hugetlb.h>
#include <linux/moduleparam.h>
#include <linux/random.h>

#include "compat/marks.h"
#include "compat/patching.h"
#include "compat/symbols.h"

#ifdef PT_CAN_MARK

#ifdef PT_HAVE_POOL_FOLIO_FREE
#define FREEING "free_huge_folio"
#else
#define FREEING "free_huge_page"
#endif

/* Of the head's private word. The kernel changes its bits atomically, some without the lock. */
#define KERNELS_BITS	GENMASK(15, 0)
#define STEPS_BITS	GENMASK(31, 16)
#define EPOCH_BITS	GENMASK(63, 32)

/* Only a test's build can be told to leave out a guard, to show that each is needed. */
#ifdef PT_REMOVABLE_GUARDS
static char *without_guard = "";
module_param(without_guard, charp, 0444);
#define GUARD(name)	strcmp(without_guard, name)
#else
#define GUARD(name)	(sizeof(name) > 0)
#endif

typedef int is_dead_fn(void);

DEFINE_STATIC_CALL_NULL(pt_ftrace_is_dead, is_dead_fn);

static u32 epoch_now, last_epoch;
static bool attached;
static DEFINE_PER_CPU(u64, frees);

/* After a fault of its own, ftrace may have stopped calling the eraser. That is for good. */
u32 pt_epoch(void)
{
	/* Pairs with the release in pt_epoch_begin(). */
	u32 epoch = smp_load_acquire(&epoch_now);

	return epoch && !static_call(pt_ftrace_is_dead)() ? epoch : 0;
}

u64 pt_pool_frees(void)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(frees, cpu));
	return sum;
}

/* The first piece of a page that was split can keep the mark of the whole. */
size_t pt_marked_bytes(struct page *head, size_t size, u32 epoch)
{
	unsigned long word = READ_ONCE(head->private);

	if (!epoch || FIELD_GET(EPOCH_BITS, word) != epoch)
		return 0;
	return min_t(size_t, FIELD_GET(STEPS_BITS, word) * PT_MARK_STEP, size);
}

void pt_mark_set(struct page *head, size_t bytes, u32 epoch)
{
	unsigned long mark = FIELD_PREP(STEPS_BITS, bytes / PT_MARK_STEP) |
			     FIELD_PREP(EPOCH_BITS, epoch);
	unsigned long word = READ_ONCE(head->private);

	while ((word & ~KERNELS_BITS) != mark &&
	       !try_cmpxchg(&head->private, &word, (word & KERNELS_BITS) | mark))
		;
}

size_t pt_mark_take(struct page *head, size_t size)
{
	size_t bytes = pt_marked_bytes(head, size, pt_epoch());

	if (bytes)
		pt_mark_set(head, 0, 0);
	return bytes;
}

/* In any context. It calls nothing that can be traced, so it needs no guard that drops a call. */
static void erase(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		  struct ftrace_regs *regs)
{
	if (GUARD("eraser"))
		pt_mark_set((struct page *)ftrace_get_regs(regs)->di, 0, 0);
	this_cpu_inc(frees);
}

static struct ftrace_ops eraser = {
	.func = erase,
	.flags = FTRACE_OPS_FL_SAVE_REGS,
};

const char *pt_marks_init(void)
{
	if (IS_ENABLED(CONFIG_LTO))
		return "link-time optimisation may free a page past the hook (CONFIG_LTO)";
	if (!pt_bind(pt_ftrace_is_dead, "ftrace_is_dead") || !pt_function(FREEING))
		return pt_why_no_symbol(FREEING " or ftrace_is_dead was not found");

	/* Without this, kernel.ftrace_enabled could turn it off and on again. */
	if (GUARD("permanent"))
		eraser.flags |= FTRACE_OPS_FL_PERMANENT;
	/* Marks outlive the module, and the next load must not take them for its own. */
	last_epoch = GUARD("epoch") ? get_random_u32() : 1;
	return NULL;
}

int pt_epoch_begin(void)
{
	int err = attached ? 0 : pt_patch_attach(&eraser, FREEING);

	if (err)
		return err;
	attached = true;
	if (!epoch_now) {
		if (GUARD("epoch"))
			last_epoch = last_epoch + 1 ?: 1;
		/* No mark may be made before the eraser is in place. */
		smp_store_release(&epoch_now, last_epoch);
	}
	return pt_epoch() ? 0 : -ENODEV;
}

void pt_epoch_end(void)
{
	/* Whoever is handed a page that the eraser missed must see this. */
	smp_store_mb(epoch_now, 0);
}

bool pt_eraser_attached(void)
{
	return attached;
}

void pt_eraser_detach(void)
{
	pt_epoch_end();
	if (attached)
		pt_patch_detach(&eraser);
	attached = false;
}

#else

const char *pt_marks_init(void)
{
	return "this kernel frees hugetlb pages in no way that we have checked";
}

int pt_epoch_begin(void)
{
	return -EOPNOTSUPP;
}

void pt_epoch_end(void)
{
}

bool pt_eraser_attached(void)
{
	return false;
}

void pt_eraser_detach(void)
{
}

u32 pt_epoch(void)
{
	return 0;
}

u64 pt_pool_frees(void)
{
	return 0;
}

size_t pt_marked_bytes(struct page *head, size_t size, u32 epoch)
{
	return 0;
}

void pt_mark_set(struct page *head, size_t bytes, u32 epoch)
{
}

size_t pt_mark_take(struct page *head, size_t size)
{
	return 0;
}

#endif
