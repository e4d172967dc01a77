// SPDX-License-Identifier: GPL-2.0-only
#include <linux/task_work.h>

#include "compat/btf.h"
#include "compat/symbols.h"
#include "compat/task_work.h"
#include "probes.h"

#ifdef PT_HAVE_WQ_PERCPU
#define PER_CPU_QUEUE	WQ_PERCPU
#elif defined(PT_HAVE_WQ_BOUND_BY_DEFAULT)
#define PER_CPU_QUEUE	0
#endif

#if defined(IRQ_WORK_INIT_HARD) && defined(CONFIG_IRQ_WORK) && defined(PER_CPU_QUEUE)
typedef bool match_fn(struct callback_head *head, void *data);
typedef struct callback_head *(cancel_fn)(struct task_struct *task, match_fn match, void *data);

DEFINE_STATIC_CALL_NULL(pt_add_task_work, task_work_add);
DEFINE_STATIC_CALL_NULL(pt_cancel_task_work, cancel_fn);
DEFINE_STATIC_CALL_NULL(pt_queue_irq_work, irq_work_queue_on);
DEFINE_STATIC_CALL_NULL(pt_current_is_rescuer, current_is_workqueue_rescuer);

const char *pt_task_work_init(void)
{
	if (pt_bind(pt_add_task_work, "task_work_add") &&
	    pt_bind(pt_cancel_task_work, "task_work_cancel_match") &&
	    pt_bind(pt_queue_irq_work, "irq_work_queue_on") &&
	    pt_bind(pt_current_is_rescuer, "current_is_workqueue_rescuer"))
		return NULL;
	return pt_why_no_symbol("the functions of task work were not found");
}

bool pt_task_work_add(struct callback_head *head)
{
	return !static_call(pt_add_task_work)(current, head, TWA_RESUME);
}

static bool is_same(struct callback_head *head, void *wanted)
{
	return head == wanted;
}

bool pt_task_work_cancel(struct task_struct *task, struct callback_head *head)
{
	return static_call(pt_cancel_task_work)(task, is_same, head);
}

void pt_kick_init(struct irq_work *kick, void (*function)(struct irq_work *kick))
{
	*kick = IRQ_WORK_INIT_HARD(function);
}

void pt_kick(struct irq_work *kick, int cpu)
{
	if (cpu_online(cpu))
		static_call(pt_queue_irq_work)(kick, cpu);
}

struct workqueue_struct *pt_alloc_percpu_queue(const char *name)
{
	return alloc_workqueue("%s", PER_CPU_QUEUE | WQ_MEM_RECLAIM, 0, name);
}

bool pt_is_rescuer(void)
{
	return static_call(pt_current_is_rescuer)();
}
#else
const char *pt_task_work_init(void)
{
	return "this kernel has no irq work or workqueues that we know";
}

bool pt_task_work_add(struct callback_head *head)
{
	return false;
}

bool pt_task_work_cancel(struct task_struct *task, struct callback_head *head)
{
	return false;
}

void pt_kick_init(struct irq_work *kick, void (*function)(struct irq_work *kick))
{
}

void pt_kick(struct irq_work *kick, int cpu)
{
}

struct workqueue_struct *pt_alloc_percpu_queue(const char *name)
{
	return NULL;
}

bool pt_is_rescuer(void)
{
	return false;
}
#endif

/* Older kernels leave the rescuer bound to its last CPU, where kthread_stop() may starve. */
void pt_destroy_percpu_queue(struct workqueue_struct *queue)
{
	int rescuer = pt_btf_offset(pt_btf_struct("workqueue_struct"), "rescuer", "worker*");
	int task = pt_btf_offset(pt_btf_struct("worker"), "task", "task_struct*");

	if (rescuer >= 0 && task >= 0) {
		void *worker = *(void **)((void *)queue + rescuer);

		set_cpus_allowed_ptr(*(struct task_struct **)(worker + task),
				     cpumask_of(raw_smp_processor_id()));
	}
	destroy_workqueue(queue);
}
