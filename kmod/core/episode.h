/* SPDX-License-Identifier: GPL-2.0-only */
/* How long the OOM killer may be put off. It has no kernel headers, so that tests can build it. */
#ifndef PT_CORE_EPISODE_H
#define PT_CORE_EPISODE_H

#define PT_EPISODE_MS		10000
#define PT_MAX_RESCUES		32
/* The notifier is not told the nodes or the order, so a rescue may be of no use to its task. */
#define PT_MAX_DOUBTFUL_RESCUES	4

/* What a retry of the allocation can expect, from the least to the most. */
enum pt_retry {
	PT_RETRY_USELESS,
	PT_RETRY_DOUBTFUL,
	PT_RETRY_LIKELY,
	/* The watermarks were lowered. Each may gain few pages, so time alone limits them. */
	PT_RETRY_UNBOOSTED,
	/* What came back was memory that the module itself had taken. */
	PT_RETRY_OWED,
};

/*
 * It runs from a first rescue until the OOM killer pauses for PT_EPISODE_MS, or the caller clears
 * @rescues. A refusal does not end it: out_of_memory() does not kill for every caller.
 */
struct pt_episode {
	unsigned long long first_ms;
	unsigned long long last_ms;
	unsigned int rescues;
	/* Those among them of PT_RETRY_DOUBTFUL, and of PT_RETRY_UNBOOSTED. */
	unsigned int doubtful;
	unsigned int unboosted;
};

/* Counts one call. Returns false if the kill is to come. */
static inline bool pt_episode_admits(struct pt_episode *episode, unsigned long long now_ms,
				     enum pt_retry retry)
{
	if (!episode->rescues || now_ms - episode->last_ms >= PT_EPISODE_MS) {
		episode->first_ms = now_ms;
		episode->rescues = 0;
		episode->doubtful = 0;
		episode->unboosted = 0;
	}
	episode->last_ms = now_ms;
	if (retry == PT_RETRY_USELESS ||
	    (retry != PT_RETRY_UNBOOSTED &&
	     episode->rescues - episode->unboosted == PT_MAX_RESCUES) ||
	    (retry == PT_RETRY_DOUBTFUL && episode->doubtful == PT_MAX_DOUBTFUL_RESCUES) ||
	    (retry != PT_RETRY_OWED && now_ms - episode->first_ms > PT_EPISODE_MS))
		return false;
	episode->rescues++;
	episode->doubtful += retry == PT_RETRY_DOUBTFUL;
	episode->unboosted += retry == PT_RETRY_UNBOOSTED;
	return true;
}

#endif
