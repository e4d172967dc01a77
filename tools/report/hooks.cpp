// SPDX-License-Identifier: GPL-2.0-only
#include "report/hooks.hpp"

#include "report/json.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Json hook_json(const Hook& hook) {
    return {{"name", hook.name}, {"attached", hook.attached}, {"kept", hook.kept}};
}

std::string state_of(const Hook& hook) {
    return hook.kept ? "kept attached" : hook.attached ? "attached while in use" : "detached";
}

}  // namespace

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
