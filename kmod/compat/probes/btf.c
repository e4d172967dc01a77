// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <linux/btf.h>

#include "probe.h"

static_assert(IS_ENABLED(CONFIG_DEBUG_INFO_BTF) && IS_ENABLED(CONFIG_BPF_SYSCALL));
static_assert(__same_type(bpf_get_btf_vmlinux, struct btf *(void)));
static_assert(__same_type(btf_type_by_id, const struct btf_type *(const struct btf *, u32)));
static_assert(__same_type(btf_name_by_offset, const char *(const struct btf *, u32)));
