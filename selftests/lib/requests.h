/* SPDX-License-Identifier: GPL-2.0-only */
/* The common requests. */
#ifndef SELFTESTS_LIB_REQUESTS_H
#define SELFTESTS_LIB_REQUESTS_H

#include "netlink.h"

/* Zero and NULL are left out. A rule without values resets both. */
struct rule {
	const char *nodes;
	const char *zones;
	const char *cpus;
	bool local;
	uint32_t batch;
	uint32_t high;
};

struct message *put_rule(struct message *message, struct rule rule);
struct message *put_target(struct message *message, struct rule target);
struct message *put_plan(struct message *message, bool gigantic, int method, int extent);

#define setting(...) put_rule(request(PAGETUNE_CMD_SETTINGS_SET), (struct rule){ __VA_ARGS__ })

struct message *bypassing(const char *cpus);
struct message *draining(int cpu);
struct message *forced(struct message *message);
/* Elsewhere it stays unforced, which shows that it needs no force there. */
struct message *forced_if_isolated(struct message *message);
struct message *temporarily(struct message *message);
struct message *numa_switch(int enabled);
struct message *guarding(int enabled);
struct message *shielding(const char *cpus, bool give_way);
struct message *measuring(void);
struct message *watching(int cpu);
struct message *keeping(const char *hook);
struct message *clearing(int mode);

bool is_dump(int command);

/* All steps, with a search or else with pins. The replies are then its owners and sites. */
int take_census(struct client *client, bool search);

/* The module's records for one zone and one pageset. */
struct attrs zone_record(struct client *client, int node, const char *zone);
struct attrs pageset_record(struct client *client, int node, const char *zone, int cpu);

/* Whether any pageset has an override or bypass, a hook is attached, or the guard is on. */
bool has_settings(struct client *client);

#endif
