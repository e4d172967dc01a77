// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mmzone.h>

static_assert(sizeof_field(struct zone, per_cpu_pageset) == sizeof(void *));
