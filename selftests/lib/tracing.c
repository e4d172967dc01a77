// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>

#include "system.h"
#include "tracing.h"

static bool started;

void trace_event(const char *event)
{
	if (!started) {
		change_file(TRACING "tracing_on", "1");
		undo_with(TRACING "buffer_size_kb", "1408");
		write_text(TRACING "buffer_size_kb", "4096");
		fclose(fopen(TRACING "trace", "we"));
	}
	started = true;
	change_file(format(TRACING "events/%s/enable", event), "1");
}

char *end_trace(void)
{
	glob_t stats;

	write_text(TRACING "tracing_on", "0");
	started = false;
	if (glob(TRACING "per_cpu/cpu*/stats", 0, NULL, &stats))
		die("the trace has no statistics");
	for (size_t i = 0; i < stats.gl_pathc; i++)
		if (!strstr(read_text(stats.gl_pathv[i]), "\noverrun: 0\n"))
			die("the trace overflowed");
	globfree(&stats);
	return strdup(read_text(TRACING "trace"));
}

void count_calls_of(const char *function)
{
	if (write_text(TRACING "kprobe_events", format("p:pagetune/counted %s", function)))
		die("cannot probe %s", function);
	undo_with(TRACING "kprobe_events", "-:pagetune/counted");
	change_file(TRACING "events/pagetune/counted/enable", "1");
}

long calls_counted(void)
{
	return atol(strstr(read_text(TRACING "kprobe_profile"), " counted ") + strlen(" counted "));
}
