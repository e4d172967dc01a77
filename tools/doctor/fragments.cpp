// SPDX-License-Identifier: GPL-2.0-only
// Free memory that is in pieces, and how the kernel's compaction fares.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "doctor/diagnosis.hpp"
#include "model/blocks.hpp"

namespace pagetune {
namespace {

// Drivers and kmalloc ask for these, and often cannot wait for compaction.
constexpr unsigned largest_everyday_order = 6;
constexpr std::uint64_t few_blocks = 8;

// The lowest order of which the zone has next to nothing, though it has room for many.
std::optional<unsigned> first_scarce_order(const FreeArea& area, unsigned huge) {
    const auto pages = pages_from_order(area, 0);
    for (unsigned order = 1; order < huge && pages >> order >= 8 * few_blocks; order++)
        if (pages_from_order(area, order) >> order < few_blocks)
            return order;
    if (pages >> huge >= 32 && ratio(pages_from_order(area, huge), pages) < 0.05)
        return huge;
    return std::nullopt;
}

// An allocation that misses its order compacts, has kcompactd woken, or falls back.
bool nobody_missed_a_block(const Counters& vmstat) {
    return find_counter(vmstat, "compact_stall") == 0U &&
           find_counter(vmstat, "compact_daemon_wake") == 0U &&
           find_counter(vmstat, "thp_fault_fallback").value_or(0) == 0;
}

void check_area(const Snapshot& snapshot, const FreeArea& area, std::vector<Finding>& findings) {
    const auto huge = huge_order(snapshot.page_size, area);
    const auto pages = pages_from_order(area, 0);
    const auto scarce = first_scarce_order(area, huge);
    // Hardly anything uses the first 16 MiB of a PC.
    if (!scarce || (area.zone == "DMA" && pages <= 4096))
        return;
    const auto left = pages_from_order(area, *scarce);
    // Larger blocks are not missed until somebody asks for huge pages.
    const bool hurts =
        *scarce <= largest_everyday_order || find_counter(snapshot.vmstat, "compact_fail") >= 100U;
    findings.push_back(
        {"fragmentation",
         hurts ? Severity::warning : Severity::info,
         fmt::format("{} is free, but {} of it in {}.", format_bytes(pages * snapshot.page_size),
                     left == 0 ? "none" : "only " + format_bytes(left * snapshot.page_size),
                     *scarce == huge
                         ? "huge blocks"
                         : fmt::format("blocks of {} (order {}) or more",
                                       format_bytes(snapshot.page_size << *scarce), *scarce)),
         fmt::format("pagetune compact --node {} --zone {} --blocks {}", area.node,
                     shell_word(area.zone), std::max<std::uint64_t>((pages >> huge) / 4, 1)),
         {{"free_pages", pages},
          {"free_huge_blocks", pages_from_order(area, huge) >> huge},
          {"scarce_order", *scarce}},
         area.node,
         area.zone});
}

// A counter that is missing is unknown, and not zero.
void check_compaction(const Counters& vmstat, std::vector<Finding>& findings) {
    const auto stalls = find_counter(vmstat, "compact_stall");
    const auto successes = find_counter(vmstat, "compact_success");
    const auto to_move = find_counter(vmstat, "compact_migrate_scanned");
    const auto for_room = find_counter(vmstat, "compact_free_scanned");
    const auto moved = find_counter(vmstat, "pgmigrate_success");
    Finding finding{"compaction-inefficient", Severity::info, "", "pagetune frag"};
    std::vector<std::string> facts;
    bool wasteful = false;
    if (stalls && successes) {
        facts.push_back(
            fmt::format("{} of {} stalls for compaction succeeded", *successes, *stalls));
        finding.evidence = {{"stalls", *stalls}, {"successes", *successes}};
        if (*stalls >= 100 && ratio(*successes, *stalls) < 0.25)
            finding.severity = Severity::warning;
    }
    if (to_move && for_room && moved) {
        const auto scanned = *to_move + *for_room;
        facts.push_back(fmt::format("compaction scanned {:.0f} pages for each that moved",
                                    ratio(scanned, std::max<std::uint64_t>(*moved, 1))));
        finding.evidence.insert({{"scanned_pages", scanned}, {"moved_pages", *moved}});
        wasteful = scanned >= 10'000'000 && scanned / 500 >= *moved;
    }
    finding.message = fmt::format("Since boot {}.", fmt::join(facts, ", and "));
    if (wasteful || finding.severity == Severity::warning)
        findings.push_back(std::move(finding));
}

}  // namespace

void check_fragments(const Snapshot& snapshot, std::vector<Finding>& findings) {
    if (!nobody_missed_a_block(snapshot.vmstat))
        for (const auto& area : snapshot.free_areas)
            check_area(snapshot, area, findings);
    check_compaction(snapshot.vmstat, findings);
}

}  // namespace pagetune
