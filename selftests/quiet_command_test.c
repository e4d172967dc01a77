// SPDX-License-Identifier: GPL-2.0-only
/* The command itself keeps off an isolated CPU. The last CPU must be isolated. */
#include <sched.h>

#include "lib/quiet_operation.h"

static const char *command_line;

static int run_command(void)
{
	return system(command_line);
}

CASE(the_command_is_quiet)
{
	static const char * const lines[] = {
		"show", "set --batch 10", "reset", "recalc", "drain --cpus isolated",
		"bypass on --cpus isolated", "numa-stat", "doctor || [ $? = 3 ]", "metrics",
		"top --count 1", "frag", "stat --interval 1ms", "who",
	};

	NEED("remote-drain");
	NEED_COMMAND();
	START_SPINNER(SCHED_FIFO);
	for (int i = 0; i < COUNT_OF(lines); i++) {
		command_line = strdup(format("exec >/dev/null; pagetune %s", lines[i]));
		EXPECT_QUIET(NULL, run_command) TH_LOG("%s", command_line);
	}
	stop(spinner);
}

static int run_top(long unused)
{
	return execl("/bin/sh", "sh", "-c", "exec pagetune top >/dev/null", NULL);
}

static bool may_run_on(pid_t task, int cpu)
{
	cpu_set_t allowed;

	if (sched_getaffinity(task, sizeof(allowed), &allowed))
		die("cannot read an affinity");
	return CPU_ISSET(cpu, &allowed);
}

CASE(top_leaves_an_isolated_cpu)
{
	pid_t top;

	NEED_COMMAND();
	NEED_ISOLATED_CPU();
	pin_to(home.cpu);
	top = spawn(run_top, 0);
	EXPECT_TRUE(eventually(30, !may_run_on(top, home.cpu)));
	stop(top);
}

TEST_HARNESS_MAIN
