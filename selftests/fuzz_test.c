// SPDX-License-Identifier: GPL-2.0-only
/*
 * Malformed and borderline input is accepted within the rules, or refused with
 * nothing changed. PAGETUNE_SEED and PAGETUNE_ROUNDS choose the run.
 */
#include "lib/fixture.h"
#include "lib/random_requests.h"

struct state {
	uint64_t digest;
	bool expiring;
};

static void check_rules(struct attrs record)
{
	uint64_t batch = get_number(record, PAGETUNE_A_PAGESET_BATCH);
	uint64_t high = get_number(record, PAGETUNE_A_PAGESET_HIGH);
	struct pageset pageset = { .node = get_number(record, PAGETUNE_A_PAGESET_NODE) };
	static long managed[64];

	if (!managed[pageset.node % 64])
		for_each_pageset(each)
			if (each->node == pageset.node && each->managed > managed[each->node % 64])
				managed[each->node % 64] = each->managed;
	if (find(record, PAGETUNE_A_PAGESET_BYPASS).data) {
		if (batch != 1 || high)
			die("bypass with batch %lu and high %lu", batch, high);
	} else if (find(record, PAGETUNE_A_PAGESET_OVERRIDE_BATCH).data ||
		   find(record, PAGETUNE_A_PAGESET_OVERRIDE_HIGH).data) {
		if (batch < 1 || batch > 256 || high < 4 * batch ||
		    get_number(record, PAGETUNE_A_PAGESET_OVERRIDE_HIGH) >
		    managed[pageset.node % 64] / 8)
			die("an override with batch %lu and high %lu", batch, high);
	}
}

static struct state check_state(struct client *client)
{
	static const int settings[] = {
		PAGETUNE_A_PAGESET_BATCH, PAGETUNE_A_PAGESET_OVERRIDE_BATCH,
		PAGETUNE_A_PAGESET_OVERRIDE_HIGH, PAGETUNE_A_PAGESET_HIGH_MAX,
	};
	struct state state = {};

	if (dump(client, request(PAGETUNE_CMD_PAGESET_GET)))
		die("cannot dump the pagesets: %s", client->error);
	for (int i = 0; i < client->nr_replies; i++) {
		struct attrs record = find(client->replies[i], PAGETUNE_A_PAGESET);

		check_rules(record);
		for (int j = 0; j < COUNT_OF(settings); j++)
			state.digest = state.digest * 1000003 + get_number(record, settings[j]);
		state.expiring |= !!find(record, PAGETUNE_A_PAGESET_EXPIRES_MS).data;
	}
	return state;
}

static bool is_refusal(int err)
{
	return err == -EINVAL || err == -ERANGE || err == -ENODEV || err == -EOPNOTSUPP ||
	       err == -EBUSY || err == -E2BIG || err == -ECANCELED || err == -ESTALE ||
	       err == -ENODATA;
}

static int send_something(const char **what)
{
	struct message *message;
	bool dumps;

	if (!below(4))
		return random_sysfs_write(what);
	message = random_request();
	dumps = is_dump(message->genl.cmd);
	if (below(2))
		mangle(message);
	*what = format("command %d", message->genl.cmd);
	return dumps ? dump(nl, message) : call(nl, message);
}

TEST_F_TIMEOUT(pagetune, random_input_is_accepted_within_the_rules_or_refused, 7200)
{
	long seed = option("PAGETUNE_SEED", 1), rounds = option("PAGETUNE_ROUNDS", 1500);
	struct state state;
	const char *before;
	long accepted = 0;

	/* The limits from boot are a little stale, and the run will recalculate them. */
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RECALC)));
	before = describe_limits(nl);
	state = check_state(nl);

	if (has_feature("numa-stat"))
		change_file(VM "numa_stat", "1");
	seed_random(seed);
	for (long round = 0; round < rounds; round++) {
		struct state previous = state;
		const char *what = "";
		int err = send_something(&what);

		ASSERT_TRUE(!err || is_refusal(err))
			TH_LOG("seed %ld, round %ld: %s gave %d", seed, round, what, err);
		state = check_state(nl);
		ASSERT_TRUE(!err || previous.expiring || state.digest == previous.digest)
			TH_LOG("seed %ld, round %ld: %s failed halfway", seed, round, what);
		accepted += !err;
	}
	TH_LOG("seed %ld: %ld accepted, %ld refused", seed, accepted, rounds - accepted);
	EXPECT_LT(rounds / 20, accepted);
	EXPECT_LT(rounds / 20, rounds - accepted);
	reload_module("");
	EXPECT_TRUE(limits_are(nl, before));
}

TEST_HARNESS_MAIN
