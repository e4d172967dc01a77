// SPDX-License-Identifier: GPL-2.0-only
/* Naming what disturbs the last CPU, which must be nohz_full, and keeping it away. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

#include "lib/fixture.h"
#include "lib/fragment.h"
#include "lib/quiet.h"
#include "lib/tracing.h"
#include "lib/triggers.h"
#include "lib/vcpu.h"

#define ATTEMPTS 12

#define NEED_GUEST()									\
	({										\
		NEED("shield");								\
		NEED_ISOLATED_CPU();							\
		SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE") && exists(RAM_DISK),		\
			    "needs a disposable guest with a RAM disk");		\
	})

static int raise_shield(bool give_way)
{
	return call(nl, forced(shielding(format("%d", home.cpu), give_way)));
}

static uint64_t audited(int type)
{
	struct attrs audit;

	if (dump(nl, request(PAGETUNE_CMD_AUDIT_GET)) || nl->nr_replies != 1)
		die("cannot audit: %s", nl->error);
	audit = find(nl->replies[0], PAGETUNE_A_AUDIT);
	return find(audit, type).length ? get_number(audit, type) : !!find(audit, type).data;
}

static const struct trigger *in_question;

static void do_nothing(void)
{
}

static bool disturbs(bool control)
{
	const struct trigger idle = { "nothing", NULL, do_nothing, in_question->prepare };
	struct pull result = pull(control ? &idle : in_question, 1);

	if (result.hung)
		die("%s hangs", in_question->name);
	return result.cost.interrupts || result.cost.switches;
}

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

CASE(the_shield_keeps_lru_drains_away)
{
	NEED_GUEST();
	start_victim(SCHED_OTHER);
	in_question = trigger_named("fadvise");
	for (int i = 0; i < 3; i++)
		EXPECT_TRUE(disturbs(false));
	stop(spinner);

	ASSERT_DONE(raise_shield(false));
	start_victim(SCHED_FIFO);
	for (in_question = triggers; in_question->name; in_question++) {
		EXPECT_TRUE(!drains_lru(in_question) || is_quiet(disturbs))
			TH_LOG("%s", in_question->name);
	}
	stop(spinner);
}

CASE(the_shield_empties_every_batch_and_the_counters)
{
	NEED_GUEST();
	NEED("audit");
	start_victim(SCHED_FIFO);
	have_spinner(WRITE_FILES);
	ASSERT_LT(0, audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS));
	/* This must reach a task that never enters the kernel. */
	ASSERT_DONE(raise_shield(false));
	EXPECT_TRUE(eventually(10, !audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS)));

	arm(trigger_named("fadvise"), 1);
	have_spinner(FAULT_LOCKED_PAGE);
	have_spinner(ANSWER);
	EXPECT_FALSE(audited(PAGETUNE_A_AUDIT_MLOCK_BATCH));
	EXPECT_FALSE(audited(PAGETUNE_A_AUDIT_BUFFER_HEADS));
	EXPECT_TRUE(eventually(10, !audited(PAGETUNE_A_AUDIT_COUNTERS)));
	EXPECT_FALSE(fire().hung);
	disarm();
	stop(spinner);
}

CASE(giving_way_ends_the_hangs)
{
	struct pull storm;

	NEED_GUEST();
	ASSERT_DONE(raise_shield(false));
	start_victim(SCHED_FIFO);
	EXPECT_TRUE(pull(trigger_named("stat_refresh"), 1).hung);
	EXPECT_EQ(0, audited(PAGETUNE_A_AUDIT_GAVE_WAY));

	ASSERT_EQ(0, write_text(SYSFS "give_way", "on"));
	EXPECT_FALSE(pull(trigger_named("stat_refresh"), 1).hung);
	EXPECT_FALSE(pull(trigger_named("overcommit_memory"), 1).hung);
	EXPECT_LE(2, audited(PAGETUNE_A_AUDIT_GAVE_WAY));

	have_spinner(KEEP_FAULTING);
	storm = pull(trigger_named("fadvise"), 2000);
	TH_LOG("%ld drains cost %ld switches", storm.times, storm.cost.switches);
	EXPECT_EQ(2000, storm.times);
	stop(spinner);
}

static long *wakeups;

static _Noreturn int wake_often(long priority)
{
	struct sched_param parameter = { .sched_priority = priority };

	if (sched_setscheduler(0, SCHED_FIFO, &parameter))
		die("cannot become a real-time task");
	for (pin_to(home.cpu); ; sleep_ms(1))
		__atomic_add_fetch(wakeups, 1, __ATOMIC_RELAXED);
}

CASE(giving_way_leaves_nothing_stuck_behind_the_spinner)
{
	pid_t above;
	long before;

	NEED_GUEST();
	wakeups = shared_memory(sizeof(*wakeups));
	ASSERT_DONE(raise_shield(true));
	above = spawn(wake_often, 50);
	ASSERT_TRUE(eventually(30, __atomic_load_n(wakeups, __ATOMIC_RELAXED)));
	start_victim(SCHED_FIFO);
	EXPECT_FALSE(pull(trigger_named("stat_refresh"), 100).hung);
	before = __atomic_load_n(wakeups, __ATOMIC_RELAXED);
	EXPECT_TRUE(eventually(10, __atomic_load_n(wakeups, __ATOMIC_RELAXED) > before + 1));
	stop(above);

	/* The sender is woken before its worker has gone idle. */
	for (int i = 0; i < 10; i++) {
		ASSERT_DONE(raise_shield(true));
		ASSERT_EQ(0, write_text(VM "stat_refresh", "1"));
		ASSERT_DONE(call(nl, forced(shielding("", false))));
	}
	EXPECT_FALSE(has_settings(nl));
	stop(spinner);
}

static int unload(long unused)
{
	return unload_module();
}

static bool has_ended(pid_t child)
{
	return waitpid(child, NULL, WNOHANG) == child;
}

/* The starved worker would hold up a wait for RCU Tasks. */
CASE(unloading_does_not_wait_for_a_spinner)
{
	pid_t unloader;

	NEED_GUEST();
	ASSERT_DONE(raise_shield(false));
	start_victim(SCHED_FIFO);
	have_spinner(WRITE_FILES);
	arm(trigger_named("stat_refresh"), 1);
	ASSERT_TRUE(fire().hung);
	unloader = spawn(unload, 0);
	EXPECT_TRUE(eventually(30, has_ended(unloader)));
	EXPECT_FALSE(exists("/sys/module/pagetune"));
	disarm();
	stop(spinner);
	reload_module("");
}

/* It stays in the kernel for seconds at a time, where it cannot give way. */
static _Noreturn int starve_workers(long unused)
{
	int from = open("/dev/urandom", O_RDONLY), to = open("/dev/null", O_WRONLY);
	struct sched_param parameter = { .sched_priority = 1 };

	pin_to(home.cpu);
	if (sched_setscheduler(0, SCHED_FIFO, &parameter))
		die("cannot become a real-time task");
	while (sendfile(to, from, NULL, INT32_MAX) > 0)
		;
	die("cannot copy inside the kernel");
}

static int refresh_counters(long unused)
{
	return -write_text(VM "stat_refresh", "1");
}

CASE(giving_way_has_a_deadline)
{
	pid_t above, starver, waiter;
	long before;

	NEED_GUEST();
	change_file("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	wakeups = shared_memory(sizeof(*wakeups));
	ASSERT_DONE(raise_shield(true));
	above = spawn(wake_often, 50);
	starver = spawn(starve_workers, 0);
	ASSERT_TRUE(eventually(30, read_field(format("/proc/%d/status", starver),
					      "nonvoluntary_ctxt_switches:") > 10));
	waiter = spawn(refresh_counters, 0);

	EXPECT_TRUE(eventually(10, audited(PAGETUNE_A_AUDIT_GAVE_UP) > 1));
	before = __atomic_load_n(wakeups, __ATOMIC_RELAXED);
	EXPECT_TRUE(eventually(10, __atomic_load_n(wakeups, __ATOMIC_RELAXED) > before + 20));
	stop(starver);
	EXPECT_TRUE(eventually(30, has_ended(waiter)));
	stop(above);
}

static int compact_memory(long unused)
{
	return -write_text(VM "compact_memory", "1");
}

CASE(the_shield_covers_a_kvm_guest)
{
	pid_t vcpu, waiter;

	NEED_GUEST();
	NEED("audit");
	SKIP_UNLESS(has_kvm(), "needs KVM on x86-64");
	ASSERT_DONE(raise_shield(false));
	vcpu = start_vcpu();
	for (int i = 0; i < 4; i++) {
		have_vcpu_fault();
		EXPECT_TRUE(eventually(2, !audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS)));
	}
	waiter = spawn(compact_memory, 0);
	EXPECT_TRUE(eventually(30, has_ended(waiter)));

	ASSERT_DONE(raise_shield(true));
	waiter = spawn(refresh_counters, 0);
	EXPECT_TRUE(eventually(30, has_ended(waiter)));
	stop(vcpu);
}

CASE(the_shield_follows_kvm_as_a_module)
{
	pid_t vcpu;

	NEED_GUEST();
	NEED("audit");
	SKIP_UNLESS(has_kvm() && exists("/sys/module/kvm/initstate") && exists("/drivers"),
		    "needs KVM's modules");
	ASSERT_DONE(raise_shield(false));
	ASSERT_EQ(0, system("rmmod kvm_amd kvm_intel 2>/dev/null; rmmod kvm"));
	ASSERT_EQ(0, system("for driver in /drivers/*.ko; do insmod $driver; done 2>/dev/null;"
			    "test -e /dev/kvm"));
	vcpu = start_vcpu();
	have_vcpu_fault();
	EXPECT_TRUE(eventually(2, !audited(PAGETUNE_A_AUDIT_BATCHED_FOLIOS)));
	stop(vcpu);
}

static const char *said;

static int run_pagetune(const char *words)
{
	int status = system(format("pagetune %s >/tmp/said 2>&1", words));
	char *text = strdup(read_text("/tmp/said"));

	/* Prose is wrapped. */
	for (char *at = text; (at = strchr(at, '\n'));)
		*at = ' ';
	said = text;
	return WEXITSTATUS(status);
}

#define EXPECT_SAID(...) EXPECT_NE(NULL, strstr(said, format(__VA_ARGS__))) TH_LOG("%s", said)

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

CASE(the_command_keeps_giving_way_until_told_not_to)
{
	NEED_GUEST();
	NEED_COMMAND();
	ASSERT_DONE(raise_shield(true));
	EXPECT_EQ(0, run_pagetune("shield on"));
	EXPECT_EQ(1, read_number(SYSFS "give_way"));
	EXPECT_EQ(2, run_pagetune("shield on --give-way --no-give-way"));
	EXPECT_EQ(0, run_pagetune("shield on --no-give-way"));
	EXPECT_EQ(0, run_pagetune("shield on"));
	EXPECT_EQ(0, read_number(SYSFS "give_way"));
	EXPECT_EQ(home.cpu, read_number(SYSFS "shield_cpus"));
}

CASE(the_command_is_an_acceptance_test)
{
	const char *move = "noise -- sh -c 'echo 1 >/proc/sys/vm/compact_memory'";
	int attempt = 0;

	NEED_GUEST();
	NEED_COMMAND();
	start_victim(SCHED_OTHER);
	EXPECT_EQ(1, run_pagetune("noise --for 1ms"));
	EXPECT_SAID("Not checked: what was sent");

	ASSERT_DONE(call(nl, forced(keeping("noise"))));
	have_spinner(WRITE_FILES);
	EXPECT_EQ(3, run_pagetune(move));
	EXPECT_SAID("lru_add_drain_per_cpu  sh (");
	EXPECT_SAID("Remedy: pagetune shield on");
	TH_LOG("\n%s", read_text("/tmp/said"));

	ASSERT_DONE(raise_shield(false));
	do
		have_spinner(WRITE_FILES);
	while (run_pagetune(move) && ++attempt < ATTEMPTS);
	EXPECT_SAID("(shielded): nothing from memory management");
	stop(spinner);
}

CASE(compact_needs_no_force_beside_a_cpu_that_gives_way)
{
	const char *compact = "compact --blocks 4 --node 0";

	NEED_GUEST();
	NEED_COMMAND();
	NEED("compact");
	/* The spinner inherits these pages, so their blocks must be spared. */
	fragment(8 * HUGE_PAGE, 1);
	start_spinner(SCHED_FIFO);
	fragment(32 * HUGE_PAGE, 2);
	ASSERT_DONE(raise_shield(false));
	EXPECT_EQ(1, run_pagetune(compact));
	EXPECT_SAID("not shielded and giving way");

	ASSERT_DONE(raise_shield(true));
	ASSERT_DONE(call(nl, forced(watching(home.cpu))));
	have_spinner(WRITE_FILES);
	EXPECT_EQ(0, run_pagetune(compact)) TH_LOG("%s", said);
	ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_NOISE_GET)));
	for (int i = 0; i < nl->nr_replies; i++) {
		struct attrs noise = find(nl->replies[i], PAGETUNE_A_NOISE);

		if (find(noise, PAGETUNE_A_NOISE_BY_MM).data)
			EXPECT_STRNE("pagetune", get_text(noise, PAGETUNE_A_NOISE_NAME))
				TH_LOG("%s", get_text(noise, PAGETUNE_A_NOISE_FUNCTION));
	}
	stop(spinner);
}

static _Noreturn int take_detours(long priority)
{
	struct sched_param parameter = { .sched_priority = priority };

	if (sched_setscheduler(0, SCHED_FIFO, &parameter) || mlockall(MCL_FUTURE | MCL_ONFAULT))
		die("cannot become a real-time task");
	for (;; sleep_ms(priority)) {
		cpu_set_t last = {};

		/* It fails while the CPU is offline. */
		CPU_SET(home.cpu, &last);
		if (!sched_setaffinity(0, sizeof(last), &last))
			churn(PAGES(16));
	}
}

/* Each task preempts those below it, often between being given work and running it. */
CASE(unloading_and_hotplug_with_task_work_outstanding)
{
	pid_t tasks[3];

	NEED_GUEST();
	undo_with(cpu_switch(home.cpu), "1");
	for (int i = 0; i < COUNT_OF(tasks); i++)
		tasks[i] = spawn(take_detours, 1 + 9 * i);
	for (int round = 0; round < 3; round++) {
		ASSERT_DONE(raise_shield(true));
		ASSERT_EQ(0, write_text(VM "stat_refresh", "1"));
		ASSERT_EQ(0, write_text(cpu_switch(home.cpu), "0"));
		ASSERT_EQ(0, write_text(cpu_switch(home.cpu), "1"));
		sleep_ms(200);
		reload_module("");
	}
	for (int i = 0; i < COUNT_OF(tasks); i++) {
		EXPECT_EQ(0, waitpid(tasks[i], NULL, WNOHANG));
		stop(tasks[i]);
	}
}

CASE(only_a_nohz_full_cpu_can_be_shielded)
{
	NEED_GUEST();
	EXPECT_EQ(-EOPNOTSUPP, call(nl, forced(shielding(format("0,%d", home.cpu), false))));
	EXPECT_NE(NULL, strstr(nl->error, "nohz_full"));
	EXPECT_EQ(-EINVAL, write_text(SYSFS "give_way", "2"));
	EXPECT_EQ(-ECANCELED, write_text(SYSFS "shield_cpus", format("%d", home.cpu)));
	EXPECT_FALSE(has_settings(nl));

	ASSERT_DONE(call(nl, forced(keeping("shield"))));
	EXPECT_EQ(0, write_text(SYSFS "shield_cpus", format("%d", home.cpu)));
	EXPECT_EQ(home.cpu, read_number(SYSFS "shield_cpus"));
}

CASE(a_profile_raises_the_shield_and_reverts)
{
	FILE *profile = fopen("/tmp/shield.toml", "we");

	NEED_GUEST();
	NEED_COMMAND();
	fputs("version = 1\nshield = 'nohz_full'\ngive_way = true\nattach = ['noise']\n", profile);
	fclose(profile);
	EXPECT_EQ(3, run_pagetune("profile check /tmp/shield.toml"));
	EXPECT_EQ(1, run_pagetune("profile apply /tmp/shield.toml"));
	EXPECT_EQ(0, run_pagetune("profile apply --force /tmp/shield.toml"));
	EXPECT_EQ(home.cpu, read_number(SYSFS "shield_cpus"));
	EXPECT_EQ(1, read_number(SYSFS "give_way"));
	EXPECT_EQ(0, run_pagetune("profile check /tmp/shield.toml"));
	EXPECT_EQ(0, run_pagetune("profile revert --force"));
	EXPECT_FALSE(has_settings(nl));
}

TEST_HARNESS_MAIN
