// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/calibrate.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "client/clearing.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t mib = 1 << 20;

// Well above the last-level cache, or it would measure that.
std::uint64_t default_buffer_size(const Context& context) {
    const auto cache = static_cast<std::uint64_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
    const auto machine = read_machine(context, Detail::pagesets);
    return std::bit_floor(std::min(std::clamp(8 * cache, 256 * mib, 1024 * mib),
                                   free_pages(machine) * machine.page_size / 4));
}

}  // namespace

Calibration calibrate(const Context& context, std::optional<std::uint64_t> buffer_size) {
    const auto& [module, flags, host, run] = context;
    const auto before = read_hugeclear(module);
    const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        buffer_size ? *buffer_size : default_buffer_size(context), UINT32_MAX));
    // Being refused afterwards would waste the noise.
    set_auto_plans(module, std::nullopt, as_dry_run(flags));

    Progress progress;
    progress.show("Measuring");
    const auto timings = time_plans(module, plans_to_time(before.has_clzero), size, flags);
    if (!flags.dry_run)
        set_auto_plans(module, best_plans(timings), flags);
    return {size, before.plans, timings};
}

}  // namespace pagetune
