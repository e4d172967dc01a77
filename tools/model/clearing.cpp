// SPDX-License-Identifier: GPL-2.0-only
#include "model/clearing.hpp"

namespace pagetune {
namespace {

ClearPlan best_plan(const std::vector<ClearTiming>& timings, bool gigantic) {
    const auto total = [](const ClearTiming& timing) { return timing.clear_ns + timing.use_ns; };
    const ClearTiming* best = nullptr;
    for (const auto& timing : timings)
        if (timing.gigantic == gigantic &&
            (best == nullptr || total(timing) * 100 < total(*best) * 95))
            best = &timing;
    return best == nullptr ? ClearPlan{"stock"} : best->plan;
}

}  // namespace

std::vector<ClearTiming> plans_to_time(bool has_clzero) {
    std::vector<ClearTiming> timings;
    for (const bool gigantic : {false, true}) {
        for (const auto* method : clear_methods)
            if (has_clzero || method != std::string("clzero"))
                timings.push_back({{method}, gigantic});
        timings.push_back({{"stos", 2 << 20}, gigantic});
    }
    timings.push_back({{"stos", 32 << 20}, true});
    return timings;
}

AutoPlans best_plans(const std::vector<ClearTiming>& timings) {
    return {best_plan(timings, false), best_plan(timings, true)};
}

}  // namespace pagetune
