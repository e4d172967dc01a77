// SPDX-License-Identifier: GPL-2.0-only
/* Bad input, privilege and events, through both front ends. */
#include <fcntl.h>
#include <sched.h>

#include "lib/fixture.h"

#define EXPECT_REFUSAL(code, words, status)					\
	do {									\
		EXPECT_EQ(-(code), status);					\
		EXPECT_NE(NULL, strstr(nl->error, words)) TH_LOG("got: %s", nl->error); \
	} while (0)

static struct message *raw_value(int type, uint32_t value)
{
	struct message *message = request(PAGETUNE_CMD_SETTINGS_SET);
	struct nlattr *nest = begin_nest(message, PAGETUNE_A_RULE);

	return end_nest(put_u32(message, type, value), nest);
}

CASE(bad_values_are_refused)
{
	const char *before = describe_limits(nl);

	EXPECT_REFUSAL(ERANGE, "1 to 256", call(nl, raw_value(PAGETUNE_A_RULE_BATCH, 0)));
	EXPECT_REFUSAL(ERANGE, "at least 4", call(nl, raw_value(PAGETUNE_A_RULE_HIGH, 0)));
	EXPECT_REFUSAL(ERANGE, "1 to 256", call(nl, setting(.batch = 257)));
	EXPECT_REFUSAL(ERANGE, "1 to 256", call(nl, setting(.batch = -1)));
	EXPECT_REFUSAL(ERANGE, "4 times", call(nl, setting(.batch = 63, .high = 63)));
	EXPECT_REFUSAL(ERANGE, "4 times", call(nl, setting(.batch = 63, .high = 251)));
	EXPECT_REFUSAL(ERANGE, "eighth", call(nl, setting(.high = -1)));
	EXPECT_REFUSAL(ERANGE, "eighth",
		       call(nl, setting(ZONE_OF(home), .high = home.managed / 8 + 1)));
	EXPECT_REFUSAL(ERANGE, "30 days",
		       call(nl, put_u32(setting(.batch = 5), PAGETUNE_A_DURATION_MS, 0)));
	EXPECT_REFUSAL(EINVAL, "0 or 1", call(nl, numa_switch(2)));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(bad_selections_are_refused)
{
	const char *before = describe_limits(nl);

	EXPECT_REFUSAL(ENODEV, "no such node", call(nl, setting(.nodes = "1023", .batch = 5)));
	EXPECT_REFUSAL(ENODEV, "no such zone", call(nl, setting(.zones = "Norma", .batch = 5)));
	EXPECT_REFUSAL(ENODEV, "no such CPU", call(nl, setting(.cpus = "0,8190", .batch = 5)));
	EXPECT_REFUSAL(ENODEV, "no such CPU", call(nl, bypassing("4294967296")));
	EXPECT_REFUSAL(ENODEV, "matches no", call(nl, setting(.cpus = "", .batch = 5)));
	EXPECT_REFUSAL(EINVAL, "like 0-3,8", call(nl, setting(.cpus = "0x", .batch = 5)));
	EXPECT_REFUSAL(EINVAL, "like 0-3,8", call(nl, bypassing("-1")));
	EXPECT_REFUSAL(ENODEV, "no such CPU", call(nl, draining(8190)));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(a_request_is_applied_whole_or_not_at_all)
{
	const char *before = describe_limits(nl);
	struct message *message = put_text(setting(.batch = 5), PAGETUNE_A_BYPASS_ON, "0");

	EXPECT_EQ(-ERANGE, call(nl, put_rule(message, (struct rule){ .high = 19 })));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(half_a_zone_needs_allow_large)
{
	struct rule large = { .zones = home.zone, .high = home.managed / 8 };

	SKIP_UNLESS(sysconf(_SC_NPROCESSORS_ONLN) > 4, "needs five CPUs");
	large.nodes = strdup(format("%d", home.node));
	EXPECT_REFUSAL(E2BIG, "half of a zone",
		       call(nl, forced(put_rule(request(PAGETUNE_CMD_SETTINGS_SET), large))));
	ASSERT_DONE(call(nl, put_flag(put_rule(request(PAGETUNE_CMD_SETTINGS_SET), large),
				      PAGETUNE_A_ALLOW_LARGE)));
	EXPECT_EQ(large.high, reread(home).high);
}

CASE(malformed_messages_are_refused)
{
	const char *before = describe_limits(nl);
	struct message *message;

	EXPECT_EQ(-EOPNOTSUPP, call(nl, request(200)));
	EXPECT_EQ(-EOPNOTSUPP, dump(nl, request(PAGETUNE_CMD_RECALC)));
	EXPECT_REFUSAL(EINVAL, "changes nothing", call(nl, request(PAGETUNE_CMD_SETTINGS_SET)));
	EXPECT_REFUSAL(EINVAL, "ttribute", call(nl, put_flag(setting(.batch = 5), 999)));
	EXPECT_REFUSAL(EINVAL, "ttribute",
		       call(nl, put_u32(setting(.batch = 5), PAGETUNE_A_ENABLED, 1)));
	EXPECT_EQ(-EINVAL, call(nl, put_bytes(setting(.batch = 5), PAGETUNE_A_DURATION_MS, "", 1)));
	EXPECT_EQ(-EINVAL, call(nl, put_bytes(setting(.batch = 5), PAGETUNE_A_BYPASS_ON, "0", 1)));
	EXPECT_REFUSAL(EINVAL, "NUL",
		       call(nl, put_bytes(setting(.batch = 5), PAGETUNE_A_BYPASS_ON, "0\0x", 4)));
	message = setting(.batch = 5);
	message->header.nlmsg_len -= 2;
	EXPECT_EQ(-EINVAL, call(nl, message));
	message = setting(.batch = 5);
	for (int i = 0; i < PAGETUNE_MAX_RULES; i++)
		put_rule(message, (struct rule){ .batch = 5 });
	EXPECT_REFUSAL(EINVAL, "at most 1024", call(nl, message));
	EXPECT_TRUE(limits_are(nl, before));
}

CASE(bad_sysfs_writes_are_refused)
{
	static const char * const numbers[] = { "0", "-1", "4294967296", "16 x", "0x10", "" };
	static const char * const lists[] = { "8190", "0-", "1-0", "0 0", "none", "0,,0" };
	const char *before = describe_limits(nl);

	for (int i = 0; i < COUNT_OF(numbers); i++) {
		EXPECT_GT(0, write_text(zone_file(home, "batch"), numbers[i]));
		EXPECT_GT(0, write_text(zone_file(home, "high"), numbers[i]));
		EXPECT_EQ(-EINVAL, write_text(SYSFS "recalc", numbers[i]));
	}
	for (int i = 0; i < COUNT_OF(lists); i++) {
		EXPECT_GT(0, write_text(SYSFS "drain", lists[i]));
		EXPECT_GT(0, write_text(SYSFS "bypass_cpus", lists[i]));
		EXPECT_GT(0, write_text(SYSFS "isolated_cpus", lists[i]));
	}
	EXPECT_EQ(-EINVAL, write_text(SYSFS "isolated_cpus", "all"));
	EXPECT_TRUE(limits_are(nl, before));
}

static bool open_to_all(int command)
{
	return command == PAGETUNE_CMD_FEATURE_GET || command == PAGETUNE_CMD_STATE_GET ||
	       command == PAGETUNE_CMD_ZONE_GET || command == PAGETUNE_CMD_PAGESET_GET ||
	       command == PAGETUNE_CMD_NUMA_STAT_GET || command == PAGETUNE_CMD_HUGECLEAR_GET ||
	       command == PAGETUNE_CMD_GUARD_GET || command == PAGETUNE_CMD_AUDIT_GET ||
	       command == PAGETUNE_CMD_PACK_GET || command == PAGETUNE_CMD_HISTORY_GET;
}

/* Returns how many operations treated the caller wrongly. */
static int try_everything(long in_user_namespace)
{
	/* Opened while privileged, so that the file's mode does not answer first. */
	int file = open(SYSFS "bypass_cpus", O_WRONLY);
	struct client *client;
	int wrong = 0;

	if (in_user_namespace ? unshare(CLONE_NEWUSER | CLONE_NEWNET) : setuid(65534))
		die("cannot drop privilege");
	client = connect_client();
	for (int command = 1; command <= PAGETUNE_CMD_MAX; command++) {
		int err = (is_dump(command) ? dump : call)(client, request(command));

		if (open_to_all(command))
			wrong += err && err != -EOPNOTSUPP && err != -ENODATA;
		else if (command != PAGETUNE_CMD_EVENT)
			wrong += err != -EPERM;
	}
	call(client, setting(.batch = 5));
	wrong += !strstr(client->error, "CAP_SYS_ADMIN");
	return wrong + (write(file, "0", 1) != -1 || errno != EPERM);
}

CASE(users_may_only_look)
{
	const char *before = describe_limits(nl);

	EXPECT_EQ(0, finish(spawn(try_everything, false)));
	EXPECT_EQ(0, finish(spawn(try_everything, true)));
	EXPECT_TRUE(limits_are(nl, before));
}

#define EXPECT_EVENT(event, type, source)					\
	do {									\
		struct attrs __event = (event);					\
										\
		EXPECT_EQ(PAGETUNE_EVENT_TYPE_##type,				\
			  get_number(__event, PAGETUNE_A_EVENT_TYPE));		\
		EXPECT_EQ(PAGETUNE_SOURCE_##source,				\
			  get_number(__event, PAGETUNE_A_EVENT_SOURCE));	\
	} while (0)

CASE(both_front_ends_announce_changes)
{
	struct client *monitor = connect_client();

	subscribe(monitor);
	ASSERT_DONE(call(nl, setting(.batch = 9)));
	EXPECT_EVENT(next_event(monitor, 0), SET, NETLINK);
	EXPECT_EQ(9, get_number(monitor->replies[0], PAGETUNE_A_EVENT_BATCH));
	write_text(zone_file(home, "high"), "90");
	EXPECT_EVENT(next_event(monitor, 0), SET, SYSFS);
	EXPECT_STREQ(home.zone, get_text(monitor->replies[0], PAGETUNE_A_EVENT_ZONES));
	call(nl, setting());
	EXPECT_EVENT(next_event(monitor, 0), RESET, NETLINK);
	write_text(SYSFS "recalc", "1");
	EXPECT_EVENT(next_event(monitor, 0), RECALC, SYSFS);
	call(nl, draining(0));
	EXPECT_EVENT(next_event(monitor, 0), DRAIN, NETLINK);
	write_text(SYSFS "bypass_cpus", "0");
	EXPECT_EVENT(next_event(monitor, 0), BYPASS, SYSFS);
	write_text(SYSFS "isolated_cpus", "");
	EXPECT_EVENT(next_event(monitor, 0), ISOLATED, SYSFS);

	call(nl, setting(.batch = 999));
	call(nl, put_flag(setting(.batch = 9), PAGETUNE_A_DRY_RUN));
	EXPECT_EQ(NULL, next_event(monitor, 0).data);
}

/* Passes over events of other types. */
static bool announces(struct client *monitor, int type)
{
	struct attrs event;

	do
		event = next_event(monitor, 20000);
	while (event.data && get_number(event, PAGETUNE_A_EVENT_TYPE) != type);
	return event.data;
}

CASE(switches_and_the_modules_own_changes_are_announced)
{
	struct client *monitor = connect_client();

	subscribe(monitor);
	ASSERT_DONE(call(nl, put_u32(setting(.batch = 9), PAGETUNE_A_DURATION_MS, 1)));
	EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_EXPIRED));
	ASSERT_DONE(call(nl, temporarily(setting(.batch = 9))));
	change_file(fraction_knob(), "100");
	EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_RESTORED));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RELEASE)));
	EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_RELEASED));

	change_file(VM "numa_stat", "1");
	ASSERT_DONE(call(nl, forced(numa_switch(0))));
	EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_NUMA_STAT));
	ASSERT_DONE(call(nl, forced(keeping("stat"))));
	EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_HOOK));
	if (has_feature("hugeclear")) {
		ASSERT_DONE(call(nl, forced(clearing(PAGETUNE_CLEAR_MODE_AUTO))));
		EXPECT_TRUE(announces(monitor, PAGETUNE_EVENT_TYPE_HUGECLEAR));
	}
}

TEST_HARNESS_MAIN
