// SPDX-License-Identifier: GPL-2.0-only
#include "report/doctor.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/pagesets.hpp"
#include "report/table.hpp"

namespace pagetune {

std::string doctor_report(const Snapshot& snapshot, const std::vector<Finding>& findings,
                          Format format) {
    Json list = Json::array();
    std::string text;
    for (const auto& finding : findings) {
        list.push_back({{"id", finding.id},
                        {"severity", name_of(finding.severity)},
                        {"node", or_null(finding.node)},
                        {"zone", or_null(finding.zone)},
                        {"message", finding.message},
                        {"remedy", finding.remedy},
                        {"evidence", finding.evidence}});
        const auto where = finding.zone ? fmt::format(" (node {}, zone {})",
                                                      finding.node.value_or(0), *finding.zone)
                                        : "";
        text += fmt::format("{}: {}{}\n{}  Remedy: {}\n", name_of(finding.severity), finding.id,
                            printable(where), wrap(finding.message, 2), printable(finding.remedy));
    }
    if (format == Format::json)
        return json_document({{"findings", list},
                              {"unchecked", unchecked(snapshot)},
                              {"page_size", snapshot.page_size},
                              {"page_size_assumed", snapshot.page_size_assumed}});
    const auto gaps = unchecked(snapshot);
    if (findings.empty())
        text =
            gaps.empty() ? "Nothing is wrong.\n" : "Nothing is wrong in what could be checked.\n";
    for (const auto& gap : gaps)
        text += wrap(fmt::format("Not checked: {}.", gap));
    return text + page_size_note(snapshot);
}

}  // namespace pagetune
