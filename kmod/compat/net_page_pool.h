/* SPDX-License-Identifier: GPL-2.0-only */
/* The header of struct page_pool, for its probe and its user. */
#ifndef PT_COMPAT_NET_PAGE_POOL_H
#define PT_COMPAT_NET_PAGE_POOL_H

#include <linux/mm.h>
#include <linux/poison.h>
#ifdef __CHECKER__
/* sparse lacks __has_include. */
#include <net/page_pool/types.h>
#elif __has_include("net/page_pool/types.h")
#include <net/page_pool/types.h>
#else
#include <net/page_pool.h>
#endif

#endif
