// SPDX-License-Identifier: GPL-2.0-only
#include "report/record.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

std::string plain_cell(const Json& value) {
    if (value.is_boolean())
        return on_off(value.get<bool>());
    return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

std::string render(const Report& report, Format format) {
    return format == Format::json ? json_document(report.json) : report.text;
}

Json json_of(const Record& record) {
    Json object = Json::object();
    for (const auto& field : record)
        if (field.key != nullptr)
            object[field.key] = field.value;
    return object;
}

Json json_of(const Records& records) {
    Json list = Json::array();
    for (const auto& record : records)
        list.push_back(json_of(record));
    return list;
}

std::string table_of(const Records& records) {
    std::vector<Row> rows(1);
    std::string align;
    for (const auto& record : records) {
        Row row;
        for (const auto& field : record) {
            if (field.heading == nullptr)
                continue;
            if (rows[0].size() == row.size()) {
                rows[0].emplace_back(field.heading);
                align += 'l';
            }
            if (field.value.is_number() || field.value.is_object())
                align[row.size()] = 'r';
            row.push_back(field.cell ? *field.cell : plain_cell(field.value));
        }
        rows.push_back(std::move(row));
    }
    return records.empty() ? "" : format_table(align, rows);
}

Report change_report(const std::vector<ValueChange>& changes, bool dry_run,
                     const std::string& note) {
    Json before;
    Json after;
    std::string text;
    for (const auto& change : changes) {
        const auto words = change.words != nullptr ? change.words : plain_cell;
        before[change.key] = change.before;
        after[change.key] = change.after;
        text += change_line(change.title, words(change.before), words(change.after));
    }
    return {change_json(before, after, dry_run), text + note + dry_run_note(dry_run)};
}

Field time_field(const char* key, const char* heading, std::uint64_t nanoseconds) {
    return {key, heading, nanoseconds, format_nanoseconds(static_cast<double>(nanoseconds))};
}

}  // namespace pagetune
