/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded requests and sysfs writes, for the fuzzer and the stress run. */
#ifndef SELFTESTS_LIB_RANDOM_REQUESTS_H
#define SELFTESTS_LIB_RANDOM_REQUESTS_H

#include "netlink.h"

/* From the environment, or @otherwise. */
long option(const char *name, long otherwise);

void seed_random(uint64_t seed);
uint32_t below(uint32_t limit);

/* A well-formed request with borderline values. */
struct message *random_request(void);

/* Damages the attributes, or their framing. */
void mangle(struct message *message);

/* Returns 0 or a negative error, and the file's name in @path. */
int random_sysfs_write(const char **path);

#endif
