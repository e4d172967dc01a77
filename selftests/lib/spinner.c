// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "memory.h"
#include "spinner.h"
#include "system.h"

pid_t spinner;
static enum action *next_action;

static void write_file_in(const char *folder)
{
	static char text[20000];
	int fd = open(format("%s/spinner", folder), O_WRONLY | O_CREAT | O_TRUNC, 0600);

	if (write(fd, text, sizeof(text)) != sizeof(text))
		die("cannot write in %s", folder);
	close(fd);
}

static void do_action(enum action action)
{
	char *page;

	if (action == FREE_PAGES) {
		churn(PAGES(2048));
	} else if (action == STEP_ASIDE) {
		sleep_ms(10);
	} else if (action == LOCK_MEMORY && mlockall(MCL_CURRENT)) {
		die("cannot lock memory");
	} else if (action == WRITE_FILES) {
		write_file_in(getenv("PAGETUNE_DISK") ?: "/tmp");
	} else if (action == FAULT_LOCKED_PAGE) {
		page = map_memory(PAGES(1), MADV_NOHUGEPAGE);
		if (mlock2(page, PAGES(1), MLOCK_ONFAULT))
			die("cannot lock a page");
		touch(page, PAGES(1));
	}
}

/* Unmapping empties the batch, so most of the time is spent before that. */
static void fault_and_linger(void)
{
	char *page = map_memory(PAGES(1), MADV_NOHUGEPAGE);

	for (int i = 0; i < 20000; i++)
		__atomic_store_n(page, 1, __ATOMIC_RELAXED);
	munmap(page, PAGES(1));
}

static _Noreturn int spin(long policy)
{
	struct sched_param priority = { .sched_priority = policy == SCHED_FIFO };
	bool faulting = false;

	prctl(PR_SET_NAME, "spinner");
	pin_to(last_cpu());
	if (sched_setscheduler(0, policy, &priority))
		die("cannot set the scheduling policy");
	/* From now on a barrier of that kind interrupts this CPU. */
	syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0);

	for (;;) {
		enum action action = __atomic_load_n(next_action, __ATOMIC_ACQUIRE);

		if (faulting)
			fault_and_linger();
		if (action == NO_ACTION)
			continue;
		faulting |= action == KEEP_FAULTING;
		do_action(action);
		__atomic_store_n(next_action, NO_ACTION, __ATOMIC_RELEASE);
	}
}

void have_spinner(enum action action)
{
	__atomic_store_n(next_action, action, __ATOMIC_RELEASE);
	if (!eventually(60, __atomic_load_n(next_action, __ATOMIC_ACQUIRE) == NO_ACTION))
		die("the spinner is stuck");
}

/* Each may run on any CPU of its node, isolated or not, and kcompactd wakes twice a second. */
static void keep_daemons_away(void)
{
	FILE *pids = popen("grep -hs -e '(kcompactd' -e '(kswapd' /proc/[0-9]*/stat; true", "r");
	cpu_set_t allowed;
	pid_t daemon;

	while (pids && fscanf(pids, "%d%*[^\n]", &daemon) == 1) {
		if (sched_getaffinity(daemon, sizeof(allowed), &allowed))
			die("cannot read an affinity");
		CPU_CLR(last_cpu(), &allowed);
		sched_setaffinity(daemon, sizeof(allowed), &allowed);
	}
	if (!pids || pclose(pids))
		die("cannot find the kernel's daemons");
}

static bool is_nohz_full(void)
{
	const char *list = "/sys/devices/system/cpu/nohz_full";

	return exists(list) && read_number(list) == last_cpu();
}

void start_spinner(int policy)
{
	/* Any other CPU runs RCU's softirq, so starving its ksoftirqd would stall grace periods. */
	if (!is_nohz_full())
		policy = SCHED_OTHER;
	keep_daemons_away();
	/* Throttling would switch it out every second, and so spoil many a long window. */
	if (policy == SCHED_FIFO)
		change_file("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	next_action = shared_memory(sizeof(*next_action));
	spinner = spawn(spin, policy);
	have_spinner(FREE_PAGES);
}

/* The last column of numbers is the last CPU's. */
static long interrupts_on_line(char *line)
{
	char *rest = strchr(line, ':');
	long count = 0;

	if (!rest++)
		return 0;
	for (int column = sysconf(_SC_NPROCESSORS_ONLN); column > 0; column--)
		count = strtol(rest, &rest, 10);
	return count;
}

long switches_of(pid_t task)
{
	const char *status = format("/proc/%d/status", task);

	return read_field(status, "voluntary_ctxt_switches:") +
	       read_field(status, "nonvoluntary_ctxt_switches:");
}

struct disturbances count_disturbances(void)
{
	struct disturbances count = { .switches = switches_of(spinner) };
	char *table = (char *)read_text("/proc/interrupts");

	while (table) {
		char *line = strsep(&table, "\n");

		*(strstr(line, "timer") ? &count.ticks : &count.interrupts) +=
			interrupts_on_line(line);
	}
	return count;
}

long disturbances(void)
{
	struct disturbances count = count_disturbances();

	return count.interrupts + count.switches;
}

/*
 * Softirqs that overrun wake ksoftirqd, and the kernel has work of its own for this CPU.
 * While they wait behind the spinner, which can be for ever, they keep disturbing it.
 */
bool calm_down(void)
{
	long before = disturbances();

	sleep_ms(10);
	if (disturbances() == before)
		return true;
	have_spinner(STEP_ASIDE);
	return false;
}
