// SPDX-License-Identifier: GPL-2.0-only
/* Prints the nanoseconds of a census and of a search, and the pages that the search read. */
#include "lib/requests.h"
#include "lib/system.h"

static struct client *client;

static double time_steps(bool search)
{
	struct message *first = put_flag(request(PAGETUNE_CMD_CENSUS_STEP), PAGETUNE_A_REPLACE);
	double start = seconds();
	int err = call(client, search ? put_flag(first, PAGETUNE_A_SEARCH) : first);

	while (!err && find(client->replies[0], PAGETUNE_A_MORE).data)
		err = call(client, request(PAGETUNE_CMD_CENSUS_STEP));
	if (err)
		die("the census failed: %s", client->error);
	return (seconds() - start) * 1e9;
}

int main(void)
{
	double best = 1e18;

	client = connect_client();
	/* The first may wake kswapd. */
	for (int run = 0; run < 3; run++) {
		double time = time_steps(false);

		best = time < best ? time : best;
	}
	printf("{\n\"census\": %.0f,\n", best);
	printf("\"search\": %.0f,\n", time_steps(true));
	printf("\"pages\": %lu\n}\n",
	       get_number(client->replies[0], PAGETUNE_A_BYTES) / getpagesize());
	return 0;
}
