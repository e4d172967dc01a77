// SPDX-License-Identifier: GPL-2.0-only
// What the module found in a walk through every page.
#pragma once

#include "model/call_stack.hpp"
#include "model/memory_facts.hpp"

namespace pagetune {

// As in the netlink spec.
struct Owner {
    pagetune_owner_kind kind{};
    std::uint64_t pages = 0;
    std::string name;
    std::string module;
    std::uint32_t cgroup_id = 0;
    std::string cgroup;  // its path; empty for the root
    std::uint32_t searched = 0;
    std::uint32_t holder = 0;
    std::uint32_t points_at = 0;
    bool is_leaked = false;
};

struct TracedSite {
    std::vector<std::string> functions;
    std::string module;
    std::string process;
    std::uint64_t samples = 0;
    std::uint64_t nameless = 0;
};

struct Pin {
    std::uint64_t pfn = 0;  // of the block
    std::uint32_t owner = 0;
    std::uint32_t pages = 0;
};

struct SearchEffort {
    std::uint32_t passes = 0;
    std::uint32_t period = 1;  // one page in so many was searched for
    std::uint64_t bytes = 0;
};

struct Census {
    std::map<std::uint32_t, Owner> owners;  // by id
    std::vector<Pin> pins;                  // in the order of memory
    std::optional<SearchEffort> search;
    std::vector<TracedSite> sites;
    std::uint64_t traced_ns = 0;  // 0 without the trace hook
};

// What one function has allocated for one process, and is still in use.
struct Allocator {
    Frame frame;
    std::string process;  // empty in an interrupt
    std::uint64_t samples = 0;
    std::uint64_t nameless = 0;
};

// By the names of the netlink spec.
Counters pages_by_kind(const Census& census);

// Where an area of vmalloc belongs, by its caller. Its size is left to fill in.
Holder vmalloc_holder(const Frame& caller);

// Every page but the reserved ones. After a search, its results stand for the nameless pages.
std::vector<Holder> holders_in(const Census& census, const MemoryFacts& facts,
                               std::uint64_t page_kib);

// The largest first.
std::vector<Allocator> allocators_in(const Census& census);

// Whose the nameless pages are that it took. The size is left to fill in.
Holder holder_for(const Allocator& allocator);

// In samples. The truth lies within it 19 times in 20.
double margin_of(std::uint64_t samples);

}  // namespace pagetune
