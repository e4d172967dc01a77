// SPDX-License-Identifier: GPL-2.0-only
#include "report/clearing.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Json plan_json(const ClearPlan& plan) {
    return {{"method", plan.method}, {"extent", plan.extent}};
}

Json plans_json(const AutoPlans& plans) {
    return {{"huge", plan_json(plans.huge)}, {"gigantic", plan_json(plans.gigantic)}};
}

std::string describe(const ClearPlan& plan) {
    return plan.method == "stock" ? plan.method
                                  : fmt::format("{} by {}", plan.method, format_bytes(plan.extent));
}

// Nothing is known of the result, so "after" repeats "before".
std::string untimed_report(const Calibration& calibration, Format format) {
    const auto& [buffer_size, before, timings] = calibration;
    if (format == Format::json)
        return change_document(plans_json(before), plans_json(before), true,
                               {{"buffer_size", buffer_size}, {"timings", Json::array()}});
    return wrap(fmt::format("Would time {} ways of clearing on {}, and give the fastest to the "
                            "mode auto. Now 2 MiB pages get {}, and 1 GiB pages {}.",
                            timings.size(), format_bytes(buffer_size), describe(before.huge),
                            describe(before.gigantic))) +
           dry_run_note(true);
}

}  // namespace

Json hugeclear_json(const Hugeclear& state) {
    return {{"mode", state.mode},
            {"cleared", state.cleared},
            {"skipped", state.skipped},
            {"left_to_kernel", state.left_to_kernel},
            {"spared_bytes", state.spared_bytes},
            {"calibrated", state.calibrated},
            {"plans", plans_json(state.plans)}};
}

std::string hugeclear_counts(const Hugeclear& state) {
    return fmt::format("Huge pages, in mode {}: {} cleared, {} skipped, {} left to the kernel.\n",
                       state.mode, state.cleared, state.skipped, state.left_to_kernel) +
           (state.spared_bytes == 0 ? ""
                                    : fmt::format("Faults found {} zeroed by pool zero.\n",
                                                  format_bytes(state.spared_bytes)));
}

std::string hugeclear_report(const Hugeclear& state, Format format) {
    if (format == Format::json)
        return json_document(hugeclear_json(state));
    return hugeclear_counts(state) +
           wrap(fmt::format("In mode auto, 2 MiB pages get {} and 1 GiB pages {} ({}).",
                            describe(state.plans.huge), describe(state.plans.gigantic),
                            state.calibrated ? "calibrated" : "not calibrated"));
}

std::string clear_mode_report(const std::string& before, const std::string& after, bool dry_run,
                              Format format) {
    if (format == Format::json)
        return change_document({{"mode", before}}, {{"mode", after}}, dry_run);
    return change_line("hugeclear", before, after) + dry_run_note(dry_run);
}

std::string calibration_report(const Calibration& calibration, bool dry_run, Format format) {
    if (dry_run)
        return untimed_report(calibration, format);
    const auto& [buffer_size, before, timings] = calibration;
    const auto best = best_plans(timings);
    Json list = Json::array();
    std::vector<Row> rows = {{"PAGE", "METHOD", "CLEAR", "VS STOCK", "CLEAR + USE", "VS STOCK"}};
    ClearTiming stock;
    for (const auto& timing : timings) {
        if (timing.plan.method == "stock")
            stock = timing;
        const double pages = ratio(buffer_size, timing.gigantic ? 1 << 30 : 2 << 20);
        const auto total = timing.clear_ns + timing.use_ns;
        auto& json = list.emplace_back(plan_json(timing.plan));
        json.update({{"page", timing.gigantic ? "gigantic" : "huge"},
                     {"clear_ns", ratio(timing.clear_ns, pages)},
                     {"use_ns", ratio(timing.use_ns, pages)}});
        rows.push_back({timing.gigantic ? "1 GiB" : "2 MiB", describe(timing.plan),
                        format_nanoseconds(ratio(timing.clear_ns, pages)),
                        fmt::format("{:.2f}x", ratio(stock.clear_ns, timing.clear_ns)),
                        format_nanoseconds(ratio(total, pages)),
                        fmt::format("{:.2f}x", ratio(stock.clear_ns + stock.use_ns, total))});
    }
    if (format == Format::json)
        return change_document(plans_json(before), plans_json(best), dry_run,
                               {{"buffer_size", buffer_size}, {"timings", list}});
    return format_table("llrrrr", rows) +
           fmt::format("Times are for one page, measured on {}.\n\n", format_bytes(buffer_size)) +
           change_line("auto, 2 MiB", describe(before.huge), describe(best.huge)) +
           change_line("auto, 1 GiB", describe(before.gigantic), describe(best.gigantic));
}

}  // namespace pagetune
