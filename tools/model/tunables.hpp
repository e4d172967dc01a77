// SPDX-License-Identifier: GPL-2.0-only
// The kernel's own settings that a profile may hold: those that doctor, explain and stat advise.
#pragma once

#include <span>

#include "base/text.hpp"
#include "model/snapshot.hpp"

namespace pagetune {

struct Tunable {
    std::string_view table;  // in a profile: "sysctl" or "thp"
    std::string_view key;
    std::uint64_t least = 0;
    std::uint64_t most = 0;
    Words choices;  // in place of a number
    bool is_list = false;
    bool interrupts = false;  // every CPU
};

// In the order in which they must be written: THP sets min_free_kbytes.
std::span<const Tunable> tunables();

// "vm.min_free_kbytes", "thp.enabled"
std::string name_of(const Tunable& tunable);
std::string file_of(const Tunable& tunable, const std::string& proc, const std::string& sys);

// The chosen word, or the numbers with one blank between them.
std::string tunable_value(std::string_view file_text);

}  // namespace pagetune
