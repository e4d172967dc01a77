// SPDX-License-Identifier: GPL-2.0-only
#include "module.h"
#include "requests.h"
#include "system.h"

static void put_selection(struct message *message, struct rule rule)
{
	if (rule.nodes)
		put_text(message, PAGETUNE_A_RULE_NODES, rule.nodes);
	if (rule.zones)
		put_text(message, PAGETUNE_A_RULE_ZONES, rule.zones);
	if (rule.cpus)
		put_text(message, PAGETUNE_A_RULE_CPUS, rule.cpus);
	if (rule.local)
		put_flag(message, PAGETUNE_A_RULE_LOCAL);
}

struct message *put_rule(struct message *message, struct rule rule)
{
	struct nlattr *nest = begin_nest(message, PAGETUNE_A_RULE);

	put_selection(message, rule);
	if (rule.batch)
		put_u32(message, PAGETUNE_A_RULE_BATCH, rule.batch);
	if (rule.high)
		put_u32(message, PAGETUNE_A_RULE_HIGH, rule.high);
	if (!rule.batch && !rule.high) {
		put_flag(message, PAGETUNE_A_RULE_AUTO_BATCH);
		put_flag(message, PAGETUNE_A_RULE_AUTO_HIGH);
	}
	return end_nest(message, nest);
}

struct message *put_target(struct message *message, struct rule target)
{
	struct nlattr *nest = begin_nest(message, PAGETUNE_A_TARGET);

	put_selection(message, target);
	return end_nest(message, nest);
}

struct message *put_plan(struct message *message, bool gigantic, int method, int extent)
{
	struct nlattr *nest = begin_nest(message, PAGETUNE_A_PLAN);

	if (gigantic)
		put_flag(message, PAGETUNE_A_PLAN_GIGANTIC);
	put_u32(message, PAGETUNE_A_PLAN_METHOD, method);
	return end_nest(put_u32(message, PAGETUNE_A_PLAN_EXTENT, extent), nest);
}

struct message *bypassing(const char *cpus)
{
	return put_text(request(PAGETUNE_CMD_SETTINGS_SET), PAGETUNE_A_BYPASS_CPUS, cpus);
}

struct message *draining(int cpu)
{
	return put_target(request(PAGETUNE_CMD_DRAIN), (struct rule){ .cpus = format("%d", cpu) });
}

struct message *forced(struct message *message)
{
	return put_flag(message, PAGETUNE_A_FORCE);
}

struct message *forced_if_isolated(struct message *message)
{
	return has_isolated_cpus() ? forced(message) : message;
}

struct message *temporarily(struct message *message)
{
	return put_flag(message, PAGETUNE_A_TEMPORARY);
}

struct message *numa_switch(int enabled)
{
	return put_u32(request(PAGETUNE_CMD_NUMA_STAT_SET), PAGETUNE_A_ENABLED, enabled);
}

struct message *guarding(int enabled)
{
	return put_u32(request(PAGETUNE_CMD_GUARD_SET), PAGETUNE_A_ENABLED, enabled);
}

struct message *shielding(const char *cpus, bool give_way)
{
	return put_u32(put_text(request(PAGETUNE_CMD_SHIELD_SET), PAGETUNE_A_CPUS, cpus),
		       PAGETUNE_A_GIVE_WAY, give_way);
}

struct message *measuring(void)
{
	return forced_if_isolated(request(PAGETUNE_CMD_STAT_START));
}

struct message *watching(int cpu)
{
	return put_text(request(PAGETUNE_CMD_NOISE_START), PAGETUNE_A_CPUS, format("%d", cpu));
}

struct message *keeping(const char *hook)
{
	return put_text(put_flag(request(PAGETUNE_CMD_HOOK_SET), PAGETUNE_A_KEEP), PAGETUNE_A_NAME,
			hook);
}

struct message *clearing(int mode)
{
	return put_u32(request(PAGETUNE_CMD_HUGECLEAR_SET), PAGETUNE_A_MODE, mode);
}

bool is_dump(int command)
{
	return command == PAGETUNE_CMD_FEATURE_GET || command == PAGETUNE_CMD_ZONE_GET ||
	       command == PAGETUNE_CMD_PAGESET_GET || command == PAGETUNE_CMD_SETTINGS_PREVIEW ||
	       command == PAGETUNE_CMD_STAT_GET || command == PAGETUNE_CMD_BLOCK_GET ||
	       command == PAGETUNE_CMD_AUDIT_GET || command == PAGETUNE_CMD_NOISE_GET ||
	       command == PAGETUNE_CMD_POOL_GET || command == PAGETUNE_CMD_RANGE_GET ||
	       command == PAGETUNE_CMD_CENSUS_GET || command == PAGETUNE_CMD_HISTORY_GET ||
	       command == PAGETUNE_CMD_SUFFERER_GET;
}

int take_census(struct client *client, bool search)
{
	struct message *first = put_flag(request(PAGETUNE_CMD_CENSUS_STEP), PAGETUNE_A_REPLACE);
	int err = call(client, put_flag(first, search ? PAGETUNE_A_SEARCH : PAGETUNE_A_PINS));

	while (!err && find(client->replies[0], PAGETUNE_A_MORE).data)
		err = call(client, request(PAGETUNE_CMD_CENSUS_STEP));
	return err ?: dump(client, request(PAGETUNE_CMD_CENSUS_GET));
}

struct attrs zone_record(struct client *client, int node, const char *zone)
{
	if (dump(client, request(PAGETUNE_CMD_ZONE_GET)))
		die("cannot dump the zones: %s", client->error);
	for (int i = 0; i < client->nr_replies; i++)
		if (get_number(client->replies[i], PAGETUNE_A_ZONE_NODE) == node &&
		    !strcmp(get_text(client->replies[i], PAGETUNE_A_ZONE_NAME), zone))
			return client->replies[i];
	die("the module does not list zone %s of node %d", zone, node);
}

struct attrs pageset_record(struct client *client, int node, const char *zone, int cpu)
{
	if (dump(client, request(PAGETUNE_CMD_PAGESET_GET)))
		die("cannot dump the pagesets: %s", client->error);
	for (int i = 0; i < client->nr_replies; i++) {
		struct attrs record = find(client->replies[i], PAGETUNE_A_PAGESET);

		if (get_number(record, PAGETUNE_A_PAGESET_NODE) == node &&
		    get_number(record, PAGETUNE_A_PAGESET_CPU) == cpu &&
		    !strcmp(get_text(record, PAGETUNE_A_PAGESET_ZONE), zone))
			return record;
	}
	die("the module does not list CPU %d in zone %s of node %d", cpu, zone, node);
}

bool has_settings(struct client *client)
{
	bool found = !call(client, request(PAGETUNE_CMD_GUARD_GET)) &&
		     find(client->replies[0], PAGETUNE_A_GUARD_ENABLED).data;

	call(client, request(PAGETUNE_CMD_STATE_GET));
	for (int hook = 0; hook < PAGETUNE_HOOK_PACK; hook++)
		found |= !!find(find_nth(client->replies[0], PAGETUNE_A_STATE_HOOK, hook),
				PAGETUNE_A_HOOK_ATTACHED).data;

	dump(client, request(PAGETUNE_CMD_PAGESET_GET));
	for (int i = 0; i < client->nr_replies; i++) {
		struct attrs record = find(client->replies[i], PAGETUNE_A_PAGESET);

		found |= find(record, PAGETUNE_A_PAGESET_OVERRIDE_BATCH).data ||
			 find(record, PAGETUNE_A_PAGESET_OVERRIDE_HIGH).data ||
			 find(record, PAGETUNE_A_PAGESET_BYPASS).data;
	}
	return found;
}
