/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_SELECTION_H
#define PT_CORE_SELECTION_H

#include <linux/cpumask.h>
#include <linux/mmzone.h>

#include "core/request.h"

/* A choice of pagesets as the caller wrote it. NULL means all. */
struct pt_selector {
	const char *nodes;
	const char *zones;
	const char *cpus;
	bool local;
};

struct pt_selection {
	nodemask_t nodes;
	unsigned long zone_types;
	bool zones_named;
	bool local;
	struct cpumask cpus;
};

/* Accepts "all", an empty list, and possible CPUs written like "0-3,8". */
int pt_parse_cpus(struct pt_request *req, const char *text, struct cpumask *cpus);

/* Returns a selection for kfree(), or an error pointer. */
struct pt_selection *pt_select(struct pt_request *req, const struct pt_selector *selector);

/* These take a zone's index, so that they work for zones that are gone. */
bool pt_selects_zone(const struct pt_selection *selection, int index);
bool pt_selects_pageset(const struct pt_selection *selection, int index, int cpu);

int pt_refuse_empty_selection(struct pt_request *req);

#endif
