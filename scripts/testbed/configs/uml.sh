#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# User-mode Linux cannot have NUMA. This builds, unchanged and unused by the kernel, the one
# function through which pagetune drains on every NUMA kernel, so that it can be timed.
set -eu
line=$(grep -n '^void drain_zone_pages(' mm/page_alloc.c | cut -d : -f 1)
sed -i "$((line - 10)),${line}s/^#ifdef CONFIG_NUMA$/#if 1/" mm/page_alloc.c
grep -q '^#if 1$' mm/page_alloc.c
