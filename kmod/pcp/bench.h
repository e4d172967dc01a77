/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocator microbenchmark. */
#ifndef PT_PCP_BENCH_H
#define PT_PCP_BENCH_H

#include "core/request.h"

/* On each of @cpus at once, @rounds times: allocate @outstanding blocks, then free them. */
struct pt_bench {
	const char *cpus;
	u32 order;
	u32 outstanding;
	u32 rounds;
};

/* Sums over the CPUs. Each of @pages was allocated and freed. */
struct pt_bench_result {
	u64 pages;
	u64 nanoseconds;
	u64 trips;
};

int pt_bench_run(struct pt_request *req, const struct pt_bench *bench,
		 struct pt_bench_result *result);

#endif
