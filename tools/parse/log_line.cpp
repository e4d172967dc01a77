// SPDX-License-Identifier: GPL-2.0-only
#include "parse/log_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "parse/pasted.hpp"

namespace pagetune {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t longest_prefix = 160;

// One field of a journal entry. The entry itself may be spread over lines, or cut short.
std::optional<std::string> journal_field(std::string_view line, std::string_view quoted_name) {
    auto value = trim(text_after(line, quoted_name).value_or(""));
    if (!value.starts_with(':'))
        return std::nullopt;
    value = trim(value.substr(1));
    std::size_t end = 1;
    while (end < value.size() && value[end] != (value[0] == '[' ? ']' : '"'))
        end += value[end] == '\\' ? 2 : 1;
    const auto json = nlohmann::json::parse(value.substr(0, end + 1), nullptr, false);
    if (json.is_string())
        return json.get<std::string>();
    // Text that is not printable comes as numbers.
    std::string bytes;
    if (json.is_array())
        for (const auto& byte : json)
            bytes += byte.is_number_unsigned() ? byte.get<char>() : ' ';
    return bytes.empty() ? std::nullopt : std::optional(bytes);
}

std::string journal_time(std::string_view line) {
    const auto microseconds =
        to_number(journal_field(line, "\"__REALTIME_TIMESTAMP\"").value_or(""));
    const auto seconds = static_cast<std::time_t>(microseconds.value_or(0) / 1000000);
    std::tm parts{};
    std::string text(32, 0);
    if (!microseconds || gmtime_r(&seconds, &parts) == nullptr)
        return "";
    text.resize(std::strftime(text.data(), text.size(), "%F %T UTC", &parts));
    return text;
}

// /dev/kmsg and netconsole: "4,52110,7719004311,-,caller=T6034;".
bool take_kmsg_prefix(std::string_view& line, LogMessage& message) {
    const auto end = line.substr(0, longest_prefix).find(';');
    if (end == nowhere || !is_digit(line[0]) || contains(line.substr(0, end), " "))
        return false;
    const auto fields = split(line.substr(0, end), ',');
    // A release may come first.
    const std::size_t stamp = to_number(fields[0]) ? 2 : 3;
    const auto microseconds = fields.size() > stamp + 1 ? to_number(fields[stamp]) : std::nullopt;
    if (!microseconds)
        return false;
    message.time = fmt::format("{}.{:06}", *microseconds / 1000000, *microseconds % 1000000);
    for (const auto field : fields)
        if (field.starts_with("caller="))
            message.caller = field.substr(field.find('=') + 1);
    line.remove_prefix(end + 1);
    return true;
}

// Android makes a tag of whatever precedes a message's first colon, so the tag is kept.
std::optional<std::string> logcat_text(std::string_view rest) {
    auto level = take_word(rest);
    for (int ids = 0; ids < 3 && (to_number(level) || level == "root"); ids++)
        level = take_word(rest);
    if (level.empty() || !contains("VDIWEF", level.substr(0, 1)) ||
        (level.size() > 1 && level[1] != '/'))
        return std::nullopt;
    const auto whole =
        std::string(level.substr(std::min<std::size_t>(2, level.size()))).append(rest);
    const auto colon = whole.find(':');
    if (colon == nowhere)
        return std::nullopt;
    auto tag = trim(std::string_view(whole).substr(0, colon));
    if (level.size() > 1 && tag.ends_with(')'))
        tag = trim(tag.substr(0, tag.rfind('(')));
    return tag.empty() || lower_case(tag) == "kernel" ? whole.substr(colon + 1)
                                                      : std::string(tag) + whole.substr(colon);
}

bool take_date(std::string_view& line, LogMessage& message) {
    for (std::size_t at = 0; at < 32 && at < line.size() && line[at] != '['; at++)
        if (starts_like(line.substr(at), "99:99:99")) {
            const auto end = std::min(line.find(' ', at), line.size());
            message.time = line.substr(0, end);
            line.remove_prefix(end);
            return true;
        }
    return false;
}

// "host kernel:" or "host program[12]:".
bool take_origin(std::string_view& line, LogMessage& message) {
    auto rest = line.substr(0, longest_prefix);
    std::string_view host;
    for (int words = 0; words < 6; words++) {
        const auto word = take_word(rest);
        const auto program = text_before_any(word, "[:");
        const bool has_pid = starts_like(word.substr(program.size()), "[9") && word.ends_with("]:");
        if ((program == "kernel" && word.ends_with(':')) ||
            (has_pid && !program.empty() && words < 3 && !message.time.empty())) {
            message.origin = fmt::format("{} {}", host, program);
            line.remove_prefix(word.end() - line.begin());
            return true;
        }
        host = word;
    }
    return false;
}

// Of "[ 4471.900011]" at the start, or 0.
std::size_t length_of_stamp(std::string_view text) {
    const auto end = text.substr(0, 24).find(']');
    return end != nowhere && end > 8 && starts_like(text.substr(end - 8), "9.999999]") &&
                   is_all_numbers(text.substr(1, end - 8))
               ? end + 1
               : 0;
}

std::size_t find_stamp(std::string_view text, std::size_t from) {
    auto at = text.find('[', from);
    while (at != nowhere && length_of_stamp(text.substr(at)) == 0)
        at = text.find('[', at + 1);
    return std::min(at, text.size());
}

// Priorities, times and callers: "<4>", "[Tue Oct 11 09:26:30 2022]", "[ T12]", "-(1)[86:task]".
void take_brackets(std::string_view& text, LogMessage& message) {
    for (;;) {
        const auto rest = trim(text);
        const auto open = rest.substr(0, 5).find_first_of("[<");
        const auto end =
            open == nowhere ? nowhere : rest.substr(0, 64).find(rest[open] == '[' ? ']' : '>');
        if (end == nowhere || end < open || (open > 0 && !message.has_prefix))
            return;
        // A task may call itself "[kworker/0:1]".
        const auto after = trim(rest.substr(end + 1));
        if (length_of_stamp(rest) == 0 &&
            (after.starts_with("invoked oom-killer") || after.starts_with(": page allocation")))
            return;
        // A row of the table of tasks starts with "[  pid]", and a frame's module may be wrapped.
        const auto inside = trim(rest.substr(open + 1, end - open - 1));
        if (rest[open] == '[' && (to_number(inside) ? starts_like(after, "9")
                                                    : after.empty() && !message.has_prefix &&
                                                          length_of_stamp(rest) == 0))
            return;
        if ((starts_like(inside, "T9") || starts_like(inside, "C9")) && to_number(inside.substr(1)))
            message.caller = inside;
        else if (message.time.empty() && rest[open] == '[' && inside.find_first_of(".:") != nowhere)
            message.time = inside;
        message.has_prefix = true;
        text.remove_prefix(rest.begin() + end + 1 - text.begin());
    }
}

}  // namespace

std::vector<LogMessage> messages_in(std::string_view line) {
    LogMessage outer;
    std::string text(without_quote_marks(line));
    if (auto entry = journal_field(text, "\"MESSAGE\"")) {
        outer.time = journal_time(text);
        outer.origin = fmt::format("{} {}", journal_field(text, "\"_HOSTNAME\"").value_or(""),
                                   journal_field(text, "\"SYSLOG_IDENTIFIER\"").value_or(""));
        outer.has_prefix = true;
        text = std::move(*entry);
    }
    remove_terminal_codes(text);
    if (text.find('\0') != nowhere)
        std::erase(text, '\0');
    // Line breaks inside a message, as loggers escape them.
    for (const auto* blank : {"\\x0a", "\\n", "#012"})
        replace_all(text, blank, " ");

    std::string_view rest = text;
    std::optional<std::string> logcat;
    if (trim(rest).starts_with("MESSAGE=")) {
        rest.remove_prefix(rest.find('=') + 1);
        outer.has_prefix = true;
    } else if (take_kmsg_prefix(rest, outer)) {
        outer.has_prefix = true;
    } else if (!outer.has_prefix) {
        const bool dated = take_date(rest, outer);
        logcat = dated || rest.find('/') == 1 ? logcat_text(rest) : std::nullopt;
        if (logcat)
            rest = *logcat;
        outer.has_prefix = logcat || take_origin(rest, outer) || dated;
    }

    std::vector<LogMessage> messages;
    while (!rest.empty()) {
        auto piece = rest.substr(0, find_stamp(rest, 1));
        rest.remove_prefix(piece.size());
        auto message = outer;
        take_brackets(piece, message);
        message.text = piece;
        if (!trim(piece).empty())
            messages.push_back(std::move(message));
    }
    return messages;
}

}  // namespace pagetune
