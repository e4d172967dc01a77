// SPDX-License-Identifier: GPL-2.0-only
#include "report/clearing.hpp"

#include <fmt/format.h>

#include "model/units.hpp"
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

Json hook_json(const Hook& hook) {
    return {{"name", hook.name}, {"attached", hook.attached}, {"kept", hook.kept}};
}

std::string state_of(const Hook& hook) {
    return hook.kept ? "kept attached" : hook.attached ? "attached while in use" : "detached";
}

}  // namespace

Json hugeclear_json(const Hugeclear& state) {
    return {{"mode", state.mode},
            {"cleared", state.cleared},
            {"skipped", state.skipped},
            {"left_to_kernel", state.left_to_kernel},
            {"calibrated", state.calibrated},
            {"plans", plans_json(state.plans)}};
}

std::string hugeclear_counts(const Hugeclear& state) {
    return fmt::format("Huge pages, in mode {}: {} cleared, {} skipped, {} left to the kernel.\n",
                       state.mode, state.cleared, state.skipped, state.left_to_kernel);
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

std::string calibration_report(const std::vector<ClearTiming>& timings, std::uint64_t buffer_size,
                               const AutoPlans& before, bool dry_run, Format format) {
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
           change_line("auto, 1 GiB", describe(before.gigantic), describe(best.gigantic)) +
           dry_run_note(dry_run);
}

std::string hooks_report(const std::vector<Hook>& hooks, Format format) {
    Json list = Json::array();
    std::vector<Row> rows = {{"HOOK", "STATE"}};
    for (const auto& hook : hooks) {
        list.push_back(hook_json(hook));
        rows.push_back({hook.name, state_of(hook)});
    }
    return format == Format::json ? json_document({{"hooks", list}}) : format_table("ll", rows);
}

std::string hook_change_report(const Hook& before, const Hook& after, bool dry_run, Format format) {
    if (format == Format::json)
        return change_document(hook_json(before), hook_json(after), dry_run);
    return change_line(before.name, state_of(before), state_of(after)) + dry_run_note(dry_run);
}

}  // namespace pagetune
