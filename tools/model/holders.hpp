// SPDX-License-Identifier: GPL-2.0-only
// One account of memory: who holds how much of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pagetune {

enum class HolderKind {
    processes,
    shared,
    cache,
    slab,
    vmalloc,
    page_tables,
    stacks,
    huge_pages,
    network,
    pipes,
    zram,
    balloon,
    gpu,
    zfs,
    driver,
    kernel,
    per_cpu_lists,
    free,
    unaccounted,
};

inline constexpr std::array holder_kind_names = {
    "processes",  "shared",  "cache",         "slab", "vmalloc",    "page-tables", "stacks",
    "huge-pages", "network", "pipes",         "zram", "balloon",    "gpu",         "zfs",
    "driver",     "kernel",  "per-cpu-lists", "free", "unaccounted"};

// Names that are not a process's, a slab cache's or a module's.
constexpr auto unused_huge_pages = "unused";
constexpr auto unevictable_cache = "unevictable";
constexpr auto probably_leaked = "probably leaked";
constexpr auto socket_buffers = "socket buffers";
constexpr auto per_cpu_data = "per-CPU data";
constexpr auto added_memmap = "memmap of added memory";
constexpr auto poisoned_pages = "poisoned pages";
constexpr auto system_v_segment = "System V segment ";

struct Holder {
    HolderKind kind{};
    std::string name;  // empty for the rest of its kind
    std::uint64_t kib = 0;
    std::uint64_t count = 0;  // of processes
    bool is_estimate = false;
    std::string function;  // that allocated it, by a kernel log
    std::string module;
    std::string cgroup;
    std::vector<std::string> aliases;  // the caches that a slab cache is merged with

    bool operator==(const Holder&) const = default;
};

struct Account {
    std::vector<Holder> holders;  // they do not overlap
    std::optional<std::uint64_t> total_kib;
    bool is_whole = false;  // they add up to the total
    std::uint64_t dirty_kib = 0;
    std::uint64_t unreclaimable_slab_kib = 0;

    bool operator==(const Account&) const = default;
};

// What is charged to it, and not to a cgroup below.
struct CgroupUse {
    std::string path;
    std::uint64_t kib = 0;

    bool operator==(const CgroupUse&) const = default;
};

// A whole machine's account, and what goes with that. Without holders, nothing is known.
struct Memory {
    Account account;
    std::optional<std::uint64_t> available_kib;
    std::vector<CgroupUse> cgroups;  // the largest, which overlap the holders
    std::optional<std::uint64_t> dying_cgroups;
    std::vector<std::string> modules;  // loaded, and known for memory that no counter shows
    std::vector<std::string> unseen;   // what the saved files do not show, and so is unaccounted
    std::vector<std::string> notes;    // what the account lacks

    bool operator==(const Memory&) const = default;
};

constexpr std::uint64_t less_by(std::uint64_t whole, std::uint64_t part) {
    return whole > part ? whole - part : 0;
}

const char* name_of(HolderKind kind);
bool is_kernels(HolderKind kind);

std::uint64_t kib_of(const Account& account, HolderKind kind);
std::uint64_t kib_of(const std::vector<Holder>& holders);

// Those that differ only in size become one. The largest come first.
std::vector<Holder> merged(std::vector<Holder> holders);

// Keeps their proportions, and rounds down.
void scale_to(std::vector<Holder>& holders, std::uint64_t kib);

// Gives a name to a part of the nameless holder of kind `from`, as far as that reaches.
void name_part(Account& account, HolderKind from, Holder part);

// Drops the empty holders, and puts the largest first.
void sort_holders(Account& account);

// Those to blame, the largest first. A kind in which no name stands out counts as one.
std::vector<Holder> culprits_in(const Account& account);

}  // namespace pagetune
