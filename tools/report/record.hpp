// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What a command prints, as text and as JSON. A record is described once for both.
#include "report/json.hpp"

namespace pagetune {

enum class Format { text, json };

// NOLINTNEXTLINE(bugprone-exception-escape): the library's empty document cannot throw
struct Report {
    Json json;
    std::string text;
};

std::string render(const Report& report, Format format);

struct Field {
    const char* key;      // in JSON; null to leave it out there
    const char* heading;  // in a table; likewise
    Json value;
    std::optional<std::string> cell;  // if it is not the value as it stands
};

Field time_field(const char* key, const char* heading, std::uint64_t nanoseconds);

using Record = std::vector<Field>;
// All have the same fields.
using Records = std::vector<Record>;

Json json_of(const Record& record);
Json json_of(const Records& records);
// Empty if there are none. A column with numbers is aligned to the right.
std::string table_of(const Records& records);

// One value before and after a change, as JSON has it and as a line of text does.
struct ValueChange {
    const char* key;
    std::string title;
    Json before;
    Json after;
    std::string (*words)(const Json& value) = nullptr;  // by default on, off, or the text
};

Report change_report(const std::vector<ValueChange>& changes, bool dry_run,
                     const std::string& note = "");

}  // namespace pagetune
