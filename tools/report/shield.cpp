// SPDX-License-Identifier: GPL-2.0-only
#include "report/shield.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Json shield_json(const Shield& shield) {
    return {{"cpus", shield.cpus}, {"give_way", shield.give_way}};
}

std::string shielded_text(const Shield& shield) {
    return shield.cpus.empty() ? "off" : "CPUs " + format_id_list(shield.cpus);
}

std::string left_out_note(const Snapshot& machine) {
    const auto ticking = machine.topology.isolated - machine.topology.nohz_full;
    return ticking.empty()
               ? ""
               : wrap(fmt::format("Isolated CPUs {} cannot be shielded: only a nohz_full "
                                  "CPU tells of its returns to user space.",
                                  abbreviate_id_list(ticking)));
}

}  // namespace

Json pending_json(const std::optional<Pending>& pending) {
    if (!pending)
        return {};
    return {{"batched_folios", pending->batched_folios},
            {"mlock_batch", pending->mlock_batch},
            {"buffer_heads", pending->buffer_heads},
            {"counters", pending->counters},
            {"drain_stuck", pending->drain_stuck}};
}

std::string pending_text(const std::optional<Pending>& pending) {
    if (!pending)
        return "not known";
    std::vector<std::string> parts;
    if (pending->batched_folios > 0)
        parts.push_back(plural(pending->batched_folios, "batched folio"));
    for (const auto& [has, words] : {std::pair{pending->mlock_batch, "an mlock batch"},
                                     {pending->buffer_heads, "buffer heads"},
                                     {pending->counters, "vmstat counters"},
                                     {pending->drain_stuck, "a drain that is stuck"}})
        if (has)
            parts.emplace_back(words);
    return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, ", "));
}

std::string shield_report(const Snapshot& machine, Format format) {
    const auto shield = machine.shield.value_or(Shield());
    auto json = shield_json(shield);
    json["isolated"] = Json::array();
    std::vector<Row> rows = {{"CPU", "SHIELDED", "GAVE WAY", "GAVE UP", "PENDING"}};
    for (const auto& audit : machine.audits) {
        json["isolated"].push_back({{"cpu", audit.cpu},
                                    {"gave_way", audit.gave_way},
                                    {"gave_up", audit.gave_up},
                                    {"pending", pending_json(audit.pending)}});
        rows.push_back({fmt::to_string(audit.cpu), shield.cpus.contains(audit.cpu) ? "yes" : "no",
                        fmt::to_string(audit.gave_way), fmt::to_string(audit.gave_up),
                        pending_text(audit.pending)});
    }
    if (format == Format::json)
        return json_document(json);
    return fmt::format("The shield is {}{}.\n{}{}", shield.cpus.empty() ? "" : "on for ",
                       shielded_text(shield) + (shield.give_way ? ", and gives way" : ""),
                       rows.size() > 1 ? format_table("rlrrl", rows) : "", left_out_note(machine));
}

std::string shield_change_report(const Snapshot& before, const Shield& after, bool dry_run,
                                 Format format) {
    const auto was = before.shield.value_or(Shield());
    if (format == Format::json)
        return change_document(shield_json(was), shield_json(after), dry_run);
    return change_line("shield", shielded_text(was), shielded_text(after)) +
           change_line("give way", was.give_way ? "on" : "off", after.give_way ? "on" : "off") +
           (after.cpus.empty() ? "" : left_out_note(before)) + dry_run_note(dry_run);
}

}  // namespace pagetune
