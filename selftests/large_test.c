// SPDX-License-Identifier: GPL-2.0-only
/* Dumps that span many messages. */
#include "lib/fixture.h"

static int count_pagesets(long batch)
{
	int count = 0;

	for_each_pageset(each)
		count += !batch || each->batch == batch;
	return count;
}

CASE(a_long_dump_is_whole_or_says_that_it_is_not)
{
	struct client *other = connect_client();
	int pagesets = count_pagesets(0), overridden = 0;

	SKIP_UNLESS(pagesets >= 500, "needs 500 pagesets");
	ASSERT_DONE(call(nl, setting(.batch = 9, .high = 90)));
	ASSERT_DONE(dump(nl, request(PAGETUNE_CMD_PAGESET_GET)));
	EXPECT_EQ(pagesets, nl->nr_replies);
	EXPECT_LT(2, nl->datagrams);
	EXPECT_FALSE(nl->interrupted);
	for (int i = 0; i < nl->nr_replies; i++)
		overridden += get_number(find(nl->replies[i], PAGETUNE_A_PAGESET),
					 PAGETUNE_A_PAGESET_BATCH) == 9;
	EXPECT_LE(500, overridden);
	EXPECT_EQ(count_pagesets(9), overridden);

	send_message(nl, request(PAGETUNE_CMD_PAGESET_GET), NLM_F_DUMP);
	/* The dump in progress holds the module. */
	EXPECT_EQ(-EWOULDBLOCK, unload_module());
	ASSERT_EQ(0, call(other, bypassing("all")));
	ASSERT_DONE(read_answer(nl));
	EXPECT_TRUE(nl->interrupted);
	EXPECT_EQ(pagesets, count_pagesets(1));
	EXPECT_EQ(0, pages_cached_on(home.cpu));
}

TEST_HARNESS_MAIN
