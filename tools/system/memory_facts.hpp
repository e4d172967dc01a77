// SPDX-License-Identifier: GPL-2.0-only
// Reads what /proc and /sys say about who holds memory.
#pragma once

#include "model/memory_facts.hpp"
#include "system/machine.hpp"

namespace pagetune {

// The small files, of a running or a saved machine: sockets, ZFS, zram, the loaded modules.
void add_small_facts(const Host& host, MemoryFacts& facts);

// Of a running machine: those, meminfo and the slab caches. That is enough for every kind's total.
MemoryFacts read_memory_facts(const Host& host);

// Of a running machine: the processes, tmpfs, and the aliases of slab caches.
void add_names(const Host& host, MemoryFacts& facts);

// The callers of vmalloc, which a census names better.
void add_vmalloc_callers(const Host& host, MemoryFacts& facts);

}  // namespace pagetune
