// SPDX-License-Identifier: GPL-2.0-only
#include "client/census.hpp"

#include <cstring>

#include "base/text.hpp"

namespace pagetune {
namespace {

void add_pins(const Attributes& step, Census& census) {
    const auto first_pfn = step.u64(PAGETUNE_A_PFN);
    const auto order = step.u32(PAGETUNE_A_ORDER);
    std::array<std::uint16_t, 3> record{};
    for (auto bytes = step.bytes(PAGETUNE_A_PIN_RECORDS); bytes.size() >= sizeof(record);
         bytes = bytes.subspan(sizeof(record))) {
        std::memcpy(record.data(), bytes.data(), sizeof(record));
        const auto [block, owner, pages] = record;
        census.pins.push_back({first_pfn + (std::uint64_t{block} << order), owner, pages});
    }
}

Owner to_owner(const Attributes& owner) {
    return {.kind = static_cast<pagetune_owner_kind>(owner.u32(PAGETUNE_A_OWNER_KIND)),
            .pages = owner.u64(PAGETUNE_A_OWNER_PAGES),
            .name = printable(owner.text(PAGETUNE_A_OWNER_NAME)),
            .module = printable(owner.text(PAGETUNE_A_OWNER_MODULE)),
            .cgroup_id = owner.u32(PAGETUNE_A_OWNER_CGROUP),
            .searched = owner.u32(PAGETUNE_A_OWNER_SEARCHED),
            .holder = owner.u32(PAGETUNE_A_OWNER_HOLDER),
            .points_at = owner.u32(PAGETUNE_A_OWNER_POINTS_AT),
            .is_leaked = owner.has(PAGETUNE_A_OWNER_LEAKED)};
}

TracedSite to_site(const Attributes& site) {
    return {site.texts(PAGETUNE_A_SITE_FUNCTION), printable(site.text(PAGETUNE_A_SITE_MODULE)),
            printable(site.text(PAGETUNE_A_SITE_PROCESS)), site.u32(PAGETUNE_A_SITE_SAMPLES),
            site.u32(PAGETUNE_A_SITE_NAMELESS)};
}

}  // namespace

Census take_census(Module& module, const CensusOptions& options) {
    Census census;
    auto step = module.call(Request(PAGETUNE_CMD_CENSUS_STEP)
                                .needs(PAGETUNE_LEASE_CENSUS)
                                .flag(PAGETUNE_A_REPLACE)
                                .flag(PAGETUNE_A_PINS, options.pins)
                                .flag(PAGETUNE_A_SEARCH, options.search));
    for (add_pins(step, census); step.has(PAGETUNE_A_MORE); add_pins(step, census)) {
        if (options.on_progress)
            options.on_progress(step.u32(PAGETUNE_A_PASS), step.u32(PAGETUNE_A_PERCENT));
        step = module.call(Request(PAGETUNE_CMD_CENSUS_STEP));
    }
    census.traced_ns = step.u64(PAGETUNE_A_NANOSECONDS);
    if (options.search)
        census.search = {step.u32(PAGETUNE_A_PASS), step.u32(PAGETUNE_A_PERIOD),
                         step.u64(PAGETUNE_A_BYTES)};
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_CENSUS_GET))) {
        for (const auto& owner : reply.nests(PAGETUNE_A_OWNER))
            census.owners[owner.u32(PAGETUNE_A_OWNER_ID)] = to_owner(owner);
        for (const auto& site : reply.nests(PAGETUNE_A_SITE))
            census.sites.push_back(to_site(site));
    }
    return census;
}

void start_tracing(Module& module, const RequestFlags& flags) {
    module.call(request_with(PAGETUNE_CMD_TRACE_START, flags).needs(PAGETUNE_LEASE_TRACE));
}

}  // namespace pagetune
