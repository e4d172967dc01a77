// SPDX-License-Identifier: GPL-2.0-only
/* Naming what disturbs an isolated CPU, and what is about to. */
#include "lib/command.h"
#include "lib/quiet.h"
#include "lib/shield.h"
#include "lib/tracing.h"

CASE(the_audit_foretells_a_drain)
{
	NEED_GUEST();
	NEED("audit");
	start_victim(SCHED_OTHER);
	arm(trigger_named("fadvise"), 1);
	EXPECT_LT(0, audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS));
	EXPECT_LT(0, fire().cost.switches);
	EXPECT_EQ(0, audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS));
	disarm();
	have_spinner(FAULT_LOCKED_PAGE);
	EXPECT_TRUE(audited(PAGETUNE_A_AUDIT_MLOCK_BATCH));
	stop(spinner);
}

static long recorded(pid_t sender, int kind, const char *function)
{
	bool wants_work = kind == PAGETUNE_NOISE_KIND_WORK;
	long count = 0;

	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs noise = find(nl->replies[i], PAGETUNE_A_NOISE);
		bool is_work = get_number(noise, PAGETUNE_A_NOISE_KIND) == PAGETUNE_NOISE_KIND_WORK;

		if (get_number(noise, PAGETUNE_A_NOISE_PID) == sender &&
		    !strcmp(get_text(noise, PAGETUNE_A_NOISE_NAME), "trigger") &&
		    find(noise, PAGETUNE_A_NOISE_BY_MM).data &&
		    is_work == wants_work &&
		    strstr(get_text(noise, PAGETUNE_A_NOISE_FUNCTION), function))
			count += get_number(noise, PAGETUNE_A_NOISE_COUNT);
	}
	return count;
}

static long traced(const char *trace, pid_t sender, const char *cpu_field, const char *function)
{
	char *copy = strdup(trace), *rest = copy, *line;
	long count = 0;

	while ((line = strsep(&rest, "\n")))
		count += strstr(line, format("trigger-%d ", sender)) &&
			 strstr(line, format("%s=%d ", cpu_field, home.cpu)) &&
			 strstr(line, function);
	free(copy);
	return count;
}

/* Which triggers reach an isolated CPU varies between kernels. These always do. */
static bool always_disturbs(const struct trigger *trigger)
{
	if (!strcmp(trigger->name, "MADV_COLLAPSE"))
		return exists(THP) && !system(format("grep -q %s /proc/kallsyms", trigger->sends));
	return strstr("compact_memory fadvise move_pages BLKFLSBUF stat_refresh overcommit_memory",
		      trigger->name);
}

CASE(noise_names_each_sender_as_tracefs_does)
{
	NEED_GUEST();
	start_victim(SCHED_OTHER);
	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	for (const struct trigger *each = triggers; each->sends; each++) {
		long works, calls;
		pid_t sender;
		char *trace;

		trace_event("workqueue/workqueue_queue_work");
		if (has_feature("ipi-senders"))
			trace_event("csd/csd_queue_cpu");
		sender = arm(each, 1);
		ASSERT_DONE(call(nl, watching(home.cpu)));
		fire();
		trace = end_trace();
		ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_NOISE_GET)));
		works = recorded(sender, PAGETUNE_NOISE_KIND_WORK, each->sends);
		calls = recorded(sender, PAGETUNE_NOISE_KIND_CALL, each->sends);

		TH_LOG("%s: %ld works and %ld calls of %s", each->name, works, calls, each->sends);
		EXPECT_EQ(traced(trace, sender, "req_cpu", each->sends), works);
		if (has_feature("ipi-senders"))
			EXPECT_EQ(traced(trace, sender, "csd_queue_cpu: cpu", each->sends), calls);
		if (always_disturbs(each))
			EXPECT_LT(0, works + calls);
		disarm();
	}
	EXPECT_LE(6, audited(PAGETUNE_A_AUDIT_SENT_BY_MM));
	stop(spinner);
}

static bool names_function(const char *start)
{
	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs noise = find(nl->replies[i], PAGETUNE_A_NOISE);

		if (!strncmp(get_text(noise, PAGETUNE_A_NOISE_FUNCTION), start, strlen(start)))
			return true;
	}
	return false;
}

CASE(an_unloaded_function_is_not_given_as_an_address)
{
	const char *greedy = getenv("PAGETUNE_GREEDY");

	NEED_GUEST();
	SKIP_UNLESS(greedy, "PAGETUNE_GREEDY does not name the module built from greedy/");
	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	ASSERT_DONE(call(nl, watching(home.cpu)));
	ASSERT_EQ(0, system(format("insmod %s work_cpu=%d", greedy, home.cpu)));
	EXPECT_EQ(0, dump(nl, request(PAGETUNE_CMD_NOISE_GET)));
	EXPECT_TRUE(names_function("empty_work [greedy]"));

	ASSERT_EQ(0, system("rmmod greedy"));
	ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_NOISE_GET)));
	EXPECT_LT(0, nl->nr_replies);
	EXPECT_FALSE(names_function("0x"));
}

CASE(the_command_shows_what_is_stuck_and_frees_it)
{
	pid_t sender;

	NEED_GUEST();
	NEED_COMMAND();
	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	start_victim(SCHED_FIFO);
	sender = arm(trigger_named("fadvise"), 1);
	ASSERT_TRUE(fire().hung);

	EXPECT_EQ(3, run_pagetune("noise --for 10ms"));
	EXPECT_SAID("STUCK: lru_add_drain_per_cpu from trigger (%d)", sender);
	EXPECT_SAID("the real-time task spinner (%d)", spinner);
	EXPECT_SAID("WAITING: trigger (%d)", sender);
	EXPECT_EQ(0, run_pagetune("metrics"));
	EXPECT_SAID("pagetune_noise_mm_total{cpu=\"%d\"} ", home.cpu);
	if (has_feature("audit")) {
		EXPECT_EQ(3, run_pagetune("doctor"));
		EXPECT_SAID("critical: stuck-drain");
	}

	EXPECT_EQ(0, run_pagetune("shield on --give-way --force"));
	EXPECT_TRUE(eventually(30, !strstr(read_text(format("/proc/%d/stat", sender)), ") D")));
	disarm();
	stop(spinner);
}

#define MOVE_PAGES "noise -- sh -c 'echo 1 >/proc/sys/vm/compact_memory'"

static bool command_sees_noise(bool control)
{
	have_spinner(WRITE_FILES);
	return run_pagetune(control ? "noise -- true" : MOVE_PAGES) ||
	       !strstr(said, "(shielded): nothing from memory management");
}

CASE(the_command_is_an_acceptance_test)
{
	NEED_GUEST();
	NEED_COMMAND();
	start_victim(SCHED_OTHER);
	EXPECT_EQ(1, run_pagetune("noise --for 1ms"));
	EXPECT_SAID("Not checked: what was sent");

	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	have_spinner(WRITE_FILES);
	EXPECT_EQ(3, run_pagetune(MOVE_PAGES));
	EXPECT_SAID("lru_add_drain_per_cpu  sh (");
	EXPECT_SAID("Remedy: pagetune shield on");
	TH_LOG("\n%s", read_text("/tmp/said"));

	ASSERT_DONE(raise_shield(false));
	EXPECT_TRUE(is_quiet(command_sees_noise)) TH_LOG("%s", said);
	stop(spinner);
}

TEST_HARNESS_MAIN
