// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "report/fragmentation.hpp"
#include "system/compaction.hpp"
#include "system/process.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t most_blocks = 1 << 30;

std::uint64_t reserve(const CompactionResult& result, const CompactionGoal& goal, unsigned order) {
    std::uint64_t reserved = 0;
    for (const auto& [node, gain] : result.gain_by_node)
        if (gain > 0 && reserved < goal.blocks)
            reserved += reserve_huge_pages(node, order,
                                           std::min<std::uint64_t>(gain, goal.blocks - reserved));
    return reserved;
}

Exit run(const Arguments& arguments) {
    const auto consent = consent_of(arguments);
    const auto size = text_option(arguments, "--size");
    CompactionGoal goal{number_option(arguments, "--blocks", 1, most_blocks).value_or(0),
                        number_option(arguments, "--max-pages", 0, UINT64_MAX).value_or(UINT64_MAX),
                        duration_option(arguments, "--timeout")};
    const auto bytes = size ? parse_bytes("--size", *size) : 0;
    if (given(arguments, "--blocks") == size.has_value() || (size && bytes == 0))
        throw Error(Exit::usage, "compact needs either --blocks or a --size above zero",
                    "Write it like pagetune compact --blocks 50.");

    auto module = connect_to_change(consent.dry_run);
    const auto machine = read_live(module, Detail::pagesets);
    const auto selection = selection_of(arguments, machine);
    select(machine, selection);
    const auto map = read_blocks(module, selection);
    const auto order = map.front().order;
    if (size)
        goal.blocks = std::min((bytes - 1) / (machine.page_size << order) + 1, most_blocks);
    check_evacuation(module, map, consent);
    if (given(arguments, "--reserve"))
        check_reserve(map);

    if (consent.dry_run) {
        const auto plan = plan_compaction(find_candidates(map), goal.blocks, goal.most_pages);
        print(plan_report(map, plan, goal, format_of(arguments)));
        return Exit::done;
    }
    catch_interrupts();
    auto result = compact(module, map, goal, consent);
    if (given(arguments, "--reserve"))
        result.reserved = interrupted() ? 0 : reserve(result, goal, order);
    print(compact_report(result, goal, format_of(arguments)));
    const bool enough = result.reserved ? *result.reserved >= goal.blocks
                                        : std::cmp_greater_equal(
                                              result.free_after - result.free_before, goal.blocks);
    return enough ? Exit::done : Exit::failed;
}

}  // namespace

Command compact_command() {
    return {"compact", "Gain free huge blocks, moving as few pages as possible",
            "Noisy. It empties the cheapest blocks, each at most once, and exits with 1 if it "
            "fell short. Clean page cache in them may be dropped. It skips blocks seen to hold "
            "mlocked, pinned or unmovable pages, but cannot see a page that is locked meanwhile.",
            Options{{"--blocks", "N", "Gain this many blocks"},
                    {"--size", "SIZE", "Gain this much, such as 1G"},
                    {"--max-pages", "N", "Plan to move no more pages than this"},
                    {"--timeout", "DURATION", "Start no block after this long"},
                    {"--reserve", nullptr, "Then add the gain to its node's nr_hugepages"}} +
                zone_options() + dry_run_option() + force_option(),
            run};
}

}  // namespace pagetune
