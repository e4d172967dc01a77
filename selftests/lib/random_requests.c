// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>

#include "memory.h"
#include "module.h"
#include "random_requests.h"
#include "requests.h"
#include "system.h"

#define PICK(array) ((array)[below(COUNT_OF(array))])

static unsigned short state[3];

long option(const char *name, long otherwise)
{
	return getenv(name) ? atol(getenv(name)) : otherwise;
}

void seed_random(uint64_t seed)
{
	/* Neighbouring seeds must not give related streams. */
	for (int round = 0; round < 3; round++)
		seed = (seed ^ seed >> 29) * 0x9e3779b97f4a7c15 + 1;
	seed >>= 16;
	memcpy(state, &seed, sizeof(state));
}

uint32_t below(uint32_t limit)
{
	return nrand48(state) % limit;
}

static uint32_t random_number(void)
{
	static const uint32_t edges[] = {
		0, 1, 2, 3, 4, 7, 8, 63, 252, 255, 256, 257, 1023, 1024, 65536, INT32_MAX,
		1U << 30, 1U << 31, UINT32_MAX,
	};

	return below(2) ? PICK(edges) : below(2) ? below(300) : below(40000);
}

static const char *random_list(void)
{
	static const char * const good[] = { "all", "0", "1", "0-1", "1-3", "0,2", "3", "" };
	static const char * const odd[] = {
		"0-", "-1", "3-1", "0,,1", ",", " 0", "0-3:1/2", "N", "ALL", "4294967296", "8191",
		"0-4294967295", "99999999999999999999", "0\n1", "%s%n", "\xff\xfe", "00", "0-0-0",
	};

	if (!below(50))
		return format("%0*d", 4090 + below(4110), 1);
	return below(6) ? PICK(good) : PICK(odd);
}

static const char *random_zones(void)
{
	static const char * const zones[] = {
		"DMA32", "dma32", "Normal", "DMA", "Movable", "DMA32,Normal", "all", "Device", "",
		"DMA,", ",", "DMA3", "Normal,all",
	};

	return PICK(zones);
}

static struct rule random_rule(void)
{
	return (struct rule){
		.nodes = below(4) ? NULL : random_list(),
		.zones = below(3) ? NULL : random_zones(),
		.cpus = below(2) ? NULL : random_list(),
		.local = !below(8),
		.batch = below(2) ? random_number() : 0,
		.high = below(2) ? random_number() : 0,
	};
}

static void maybe_flag(struct message *message, int type, int one_in)
{
	if (!below(one_in))
		put_flag(message, type);
}

static void put_settings(struct message *message)
{
	for (int rules = below(3); rules > 0; rules--)
		put_rule(message, random_rule());
	if (!below(3))
		put_text(message, PAGETUNE_A_BYPASS_CPUS + below(3), random_list());
	if (!below(10))
		put_u32(message, PAGETUNE_A_DURATION_MS, random_number());
	maybe_flag(message, PAGETUNE_A_REPLACE, 6);
	maybe_flag(message, PAGETUNE_A_TEMPORARY, 30);
	maybe_flag(message, PAGETUNE_A_ALLOW_LARGE, 10);
	maybe_flag(message, PAGETUNE_A_FORCE, 2);
}

static void put_plans(struct message *message)
{
	for (int plans = below(8) ? 2 : below(20), i = 0; i < plans; i++) {
		struct nlattr *nest = begin_nest(message, PAGETUNE_A_PLAN);

		if (i % 2)
			put_flag(message, PAGETUNE_A_PLAN_GIGANTIC);
		put_u32(message, PAGETUNE_A_PLAN_METHOD, below(6));
		put_u32(message, PAGETUNE_A_PLAN_EXTENT, random_number() << (below(4) ? 12 : 0));
		end_nest(message, nest);
	}
}

static uint64_t random_pfn(void)
{
	return below(8) ? below(1200) * BLOCK_PAGES : (uint64_t)random_number() << below(50);
}

static uint32_t random_order(void)
{
	return !below(3) ? random_number() : below(2) ? 9 : 18;
}

/* The slow operations are mostly dry runs, or the fuzzer would do little else. */
static void put_slow_operation(struct message *message)
{
	static const char * const hooks[] = {
		"stat", "hugeclear", "noise", "shield", "trace", "pack", "", "stats",
	};

	switch (message->genl.cmd) {
	case PAGETUNE_CMD_HOOK_SET:
	case PAGETUNE_CMD_HOOK_PREVIEW:
		put_text(message, PAGETUNE_A_NAME, PICK(hooks));
		maybe_flag(message, PAGETUNE_A_KEEP, 2);
		maybe_flag(message, PAGETUNE_A_KEEP_ZEROING, 3);
		maybe_flag(message, PAGETUNE_A_TEMPORARY, 3);
		break;
	case PAGETUNE_CMD_BENCH:
		put_text(message, PAGETUNE_A_CPUS, random_list());
		put_u32(message, PAGETUNE_A_ORDER, below(8) ? below(3) : random_number());
		put_u32(message, PAGETUNE_A_OUTSTANDING, below(4) ? below(9) : ~below(1 << 30));
		put_u32(message, PAGETUNE_A_ROUNDS, below(4) ? below(3) : ~below(1 << 30));
		break;
	case PAGETUNE_CMD_HUGECLEAR_SET:
		put_u32(message, PAGETUNE_A_MODE, below(6));
		if (below(2))
			put_plans(message);
		maybe_flag(message, PAGETUNE_A_TEMPORARY, 3);
		break;
	case PAGETUNE_CMD_HUGECLEAR_TIME:
		put_u32(message, PAGETUNE_A_BUFFER_SIZE, below(2) ? 2 * MIB : random_number() | 1);
		put_plans(message);
		break;
	case PAGETUNE_CMD_SHIELD_SET:
		if (below(4))
			put_text(message, PAGETUNE_A_CPUS, below(2) ? "1" : random_list());
		if (below(2))
			put_u32(message, PAGETUNE_A_GIVE_WAY, below(8) ? 1 : random_number());
		break;
	case PAGETUNE_CMD_NOISE_START:
		put_text(message, PAGETUNE_A_CPUS, random_list());
		break;
	case PAGETUNE_CMD_POOL_ZERO:
		put_u32(message, PAGETUNE_A_NODE, below(4) ? below(3) : random_number());
		put_u32(message, PAGETUNE_A_ORDER, random_order());
		maybe_flag(message, PAGETUNE_A_KEEP, 2);
		break;
	case PAGETUNE_CMD_PACK_SET:
		put_u32(message, PAGETUNE_A_ENABLED, below(10) ? below(2) : random_number());
		maybe_flag(message, PAGETUNE_A_TEMPORARY, 3);
		break;
	case PAGETUNE_CMD_POOL_ZERO_SET:
		put_u32(message, PAGETUNE_A_ENABLED, below(10) ? below(2) : random_number());
		break;
	case PAGETUNE_CMD_POOL_GROW:
		put_u64(message, PAGETUNE_A_PFN, below(2) ? below(3) << 18 : random_pfn());
		put_u32(message, PAGETUNE_A_ORDER, random_order());
		put_u64(message, PAGETUNE_A_PAGES, random_number());
		break;
	case PAGETUNE_CMD_EVACUATE:
		put_u64(message, PAGETUNE_A_PFN, random_pfn());
		for (int left = below(3); left > 0; left--)
			put_u64(message, PAGETUNE_A_UPCOMING, random_pfn());
		break;
	}
	maybe_flag(message, PAGETUNE_A_FORCE, 2);
	if (below(8))
		put_flag(message, PAGETUNE_A_DRY_RUN);
	if (!below(8))
		put_text(message, PAGETUNE_A_ASSUME_PARTITIONS, random_list());
}

struct message *random_request(void)
{
	static const char * const leases[] = {
		"settings", "numa-stat", "hugeclear", "hooks", "stat", "compact", "guard",
		"noise", "census", "trace", "pack", "",
	};
	int command = below(2) ? PAGETUNE_CMD_SETTINGS_SET : 1 + below(PAGETUNE_CMD_MAX);
	struct message *message = request(command);

	switch (command) {
	case PAGETUNE_CMD_SETTINGS_SET:
	case PAGETUNE_CMD_SETTINGS_PREVIEW:
		put_settings(message);
		break;
	case PAGETUNE_CMD_DRAIN:
		put_target(message, random_rule());
		maybe_flag(message, PAGETUNE_A_FORCE, 2);
		break;
	case PAGETUNE_CMD_BLOCK_GET:
		put_target(message, random_rule());
		if (below(2))
			put_u32(message, PAGETUNE_A_PERIOD, random_number());
		break;
	case PAGETUNE_CMD_HISTORY_GET:
	case PAGETUNE_CMD_SUFFERER_GET:
		put_u64(message, PAGETUNE_A_MINUTE, (uint64_t)random_number() << below(50));
		break;
	case PAGETUNE_CMD_HOOK_SET:
	case PAGETUNE_CMD_HOOK_PREVIEW:
	case PAGETUNE_CMD_STAT_START:
	case PAGETUNE_CMD_BENCH:
	case PAGETUNE_CMD_HUGECLEAR_SET:
	case PAGETUNE_CMD_HUGECLEAR_TIME:
	case PAGETUNE_CMD_EVACUATE:
	case PAGETUNE_CMD_SHIELD_SET:
	case PAGETUNE_CMD_NOISE_START:
	case PAGETUNE_CMD_TRACE_START:
	case PAGETUNE_CMD_POOL_ZERO:
	case PAGETUNE_CMD_POOL_ZERO_SET:
	case PAGETUNE_CMD_POOL_GROW:
	case PAGETUNE_CMD_PACK_SET:
		put_slow_operation(message);
		break;
	case PAGETUNE_CMD_RANGE_GET:
		put_target(message, random_rule());
		put_u32(message, PAGETUNE_A_ORDER, random_order());
		maybe_flag(message, PAGETUNE_A_SETTLE, 4);
		maybe_flag(message, PAGETUNE_A_FORCE, 2);
		return message;
	case PAGETUNE_CMD_CENSUS_STEP:
		/* Seldom, so that a census gets to its end. */
		if (!below(16)) {
			put_flag(message, PAGETUNE_A_REPLACE);
			maybe_flag(message, PAGETUNE_A_PINS, 2);
			maybe_flag(message, PAGETUNE_A_SEARCH, 4);
		}
		maybe_flag(message, PAGETUNE_A_SEARCH, 20);
		break;
	case PAGETUNE_CMD_AUDIT_GET:
		put_text(message, PAGETUNE_A_CPUS, random_list());
		break;
	case PAGETUNE_CMD_NUMA_STAT_SET:
		put_u32(message, PAGETUNE_A_ENABLED, below(10) ? random_number() : 0);
		maybe_flag(message, PAGETUNE_A_TEMPORARY, 3);
		break;
	case PAGETUNE_CMD_GUARD_SET:
		put_u32(message, PAGETUNE_A_ENABLED, below(10) ? below(2) : random_number());
		maybe_flag(message, PAGETUNE_A_TEMPORARY, 3);
		break;
	case PAGETUNE_CMD_LEASE_REVOKE:
		put_text(message, PAGETUNE_A_NAME, PICK(leases));
		break;
	case PAGETUNE_CMD_ISOLATED_SET:
		put_text(message, PAGETUNE_A_ISOLATED_CPUS + below(2),
			 below(2) ? "" : random_list());
		break;
	}
	maybe_flag(message, PAGETUNE_A_DRY_RUN, 10);
	return message;
}

void mangle(struct message *message)
{
	uint32_t length = message->header.nlmsg_len - NLMSG_LENGTH(GENL_HDRLEN);
	char noise[24];

	for (int i = 0; i < sizeof(noise); i++)
		noise[i] = below(2) ? below(256) : below(12);
	switch (below(length ? 5 : 2)) {
	case 0:
		put_bytes(message, below(PAGETUNE_A_MAX + 3) | (below(4) ? 0 : NLA_F_NESTED), noise,
			  below(sizeof(noise)));
		break;
	case 1:
		message->genl.cmd = below(PAGETUNE_CMD_MAX + 3);
		break;
	case 2:
		message->header.nlmsg_len -= 1 + below(length + GENL_HDRLEN);
		break;
	case 3:
		message->payload[below(length)] ^= 1 << below(8);
		break;
	default:
		message->payload[below(length)] = noise[0];
	}
}

static const char *random_word(void)
{
	static const char * const words[] = {
		"auto", "mixed", "1", "0", "-0", "+5", "1e3", "\n", "on", "off", "extent",
		"nontemporal",
	};

	return below(3) ? format("%u", random_number()) : below(2) ? random_list() : PICK(words);
}

int random_sysfs_write(const char **path)
{
	static glob_t files;
	const char *word;
	int fd, err;

	if (!files.gl_pathc) {
		glob(SYSFS "node*/*/[bh]*", 0, NULL, &files);
		glob(SYSFS "{recalc,drain,*_cpus,numa_stat,hugeclear,guard,give_way,pack}",
		     GLOB_APPEND | GLOB_BRACE, NULL, &files);
	}
	if (!files.gl_pathc)
		return -ENOENT;
	*path = files.gl_pathv[below(files.gl_pathc)];
	word = strstr(*path, "cpus") && below(4) ? random_list() : random_word();
	fd = open(*path, O_WRONLY | O_CLOEXEC);
	/* Now and then the terminating NUL goes too. */
	err = fd < 0 || write(fd, word, strlen(word) + !below(20)) < 0 ? -errno : 0;
	close(fd);
	return err;
}
