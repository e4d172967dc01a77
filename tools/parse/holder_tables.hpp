// SPDX-License-Identifier: GPL-2.0-only
// The files that divide memory among holders, one on each line.
#pragma once

#include "model/memory_facts.hpp"
#include "parse/lines.hpp"

namespace pagetune {

// Each gives what tells a line from the others of its file, or nothing if it is not of that file.
std::optional<std::string_view> slabinfo_key(std::string_view line);
std::optional<std::string_view> slabtop_key(std::string_view line);
std::optional<std::string_view> vmallocinfo_key(std::string_view line);
std::optional<std::string_view> allocinfo_key(std::string_view line);

// These pass over other lines.
void parse_slabinfo(std::string_view text, MemoryFacts& facts);
void parse_slabtop(std::string_view text, MemoryFacts& facts);
void parse_vmallocinfo(std::string_view text, MemoryFacts& facts);
void parse_allocinfo(std::string_view text, MemoryFacts& facts);
void parse_sockstat(std::string_view text, MemoryFacts& facts);
void parse_sysvipc_shm(std::string_view text, MemoryFacts& facts);

// The number that is the `nth` word after `key`, which starts a line.
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key, int nth = 1);

}  // namespace pagetune
