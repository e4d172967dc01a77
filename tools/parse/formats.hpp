// SPDX-License-Identifier: GPL-2.0-only
// The kinds of text that --from knows. A new one is one entry in this table.
#pragma once

#include <span>

#include "model/memory_facts.hpp"
#include "model/snapshot.hpp"
#include "parse/lines.hpp"

namespace pagetune {

// A format claims a line by its shape. These are what else it may go by.
struct LineContext {
    std::string_view label;  // the last prompt or title that named a file
    bool continues = false;  // the lines before it are of this format
    // For the format's own use while it continues.
    int phase = 0;
};

// What the sections of one sample add up to.
struct Reading {
    Snapshot snapshot{.page_size_assumed = true};
    bool takes_excerpts = true;
    std::vector<std::string> caveats;
    MemoryFacts facts;
};

struct TextFormat {
    std::string_view name;  // also of its file in /proc, if it has one
    // Nothing if the line is not its own. Else a key that one sample has only once, or "".
    std::optional<std::string_view> (*claim)(std::string_view line, LineContext& context);
    void (*add)(const Place& place, std::string_view text, Reading& reading);
    // Whether what was claimed is really of this format.
    bool (*confirm)(std::string_view text) = nullptr;
    bool stands_alone = true;    // it is evidence without any of the others
    bool names_holders = false;  // it is enough for an account of memory
    bool repeats_keys = false;   // one sample may have a key twice, though not its first
};

// In the order in which they are added.
std::span<const TextFormat> text_formats();

// The sysctls that a snapshot holds, under /proc/sys.
inline constexpr std::array<std::string_view, 8> sysctl_paths = {"kernel/numa_balancing",
                                                                 "vm/compact_unevictable_allowed",
                                                                 "vm/defrag_mode",
                                                                 "vm/min_free_kbytes",
                                                                 "vm/numa_stat",
                                                                 "vm/percpu_pagelist_fraction",
                                                                 "vm/percpu_pagelist_high_fraction",
                                                                 "vm/watermark_scale_factor"};

}  // namespace pagetune
