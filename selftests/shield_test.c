// SPDX-License-Identifier: GPL-2.0-only
/* Keeping memory management away from an isolated CPU. */
#include <sys/mman.h>

#include "lib/command.h"
#include "lib/quiet.h"
#include "lib/shield.h"
#include "lib/vcpu.h"

#define NODES "/sys/devices/system/node/"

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

static long in_all_nodes(const char *counter)
{
	long sum = 0;

	for (int node = 0; exists(format(NODES "node%d", node)); node++)
		sum += read_field(format(NODES "node%d/vmstat", node), format("%s ", counter));
	return sum;
}

/* One counter is a zone's, and the other a node's. */
CASE(the_shield_folds_each_count_once)
{
	static const char * const counters[] = { "nr_mlock", "nr_unevictable" };

	NEED_GUEST();
	start_victim(SCHED_OTHER);
	ASSERT_DONE(raise_shield(false));
	have_spinner(FAULT_LOCKED_PAGE);
	for (int i = 0; i < COUNT_OF(counters); i++) {
		long before;

		ASSERT_EQ(0, refresh_counters(0));
		before = vmstat(counters[i]);
		for (int page = 0; page < 3; page++)
			have_spinner(FAULT_LOCKED_PAGE);
		EXPECT_TRUE(eventually(10, vmstat(counters[i]) == before + 3));
		ASSERT_EQ(0, refresh_counters(0));
		EXPECT_EQ(before + 3, vmstat(counters[i]));
		EXPECT_EQ(before + 3, in_all_nodes(counters[i]));
	}
	stop(spinner);
}

static int unload(long unused)
{
	return unload_module();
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

static _Noreturn int fault_locked_pages(long priority)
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
		tasks[i] = spawn(fault_locked_pages, 1 + 9 * i);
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
