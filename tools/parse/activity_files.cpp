// SPDX-License-Identifier: GPL-2.0-only
#include "parse/activity_files.hpp"

#include <sched.h>

#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t kernel_thread_flag = 0x200000;

// Counted from the state, which follows the name.
enum StatField {
    state_field = 0,
    parent_field = 1,
    flags_field = 6,
    cpu_field = 36,
    policy_field = 38
};

std::string with_single_blanks(std::string_view text) {
    std::string words;
    for (auto word = take_word(text); !word.empty(); word = take_word(text))
        words.append(words.empty() ? "" : " ").append(word);
    return words;
}

}  // namespace

std::vector<Interrupts> parse_interrupts(std::string_view text) {
    std::vector<Id> cpus;
    std::vector<Interrupts> table;
    for (auto line : split(text, '\n')) {
        auto word = take_word(line);
        for (; word.starts_with("CPU") && table.empty(); word = take_word(line))
            cpus.push_back(to_number(word.substr(3)).value_or(0));
        if (!word.ends_with(':'))
            continue;
        Interrupts row{std::string(word.substr(0, word.size() - 1))};
        for (const Id cpu : cpus)
            if (const auto count = to_number(take_word(line)))
                row.counts[cpu] = *count;
        row.description = with_single_blanks(line);
        if (row.counts.size() == cpus.size() && !row.description.empty())
            table.push_back(row);
    }
    return table;
}

// The line reads "pid (name) state parent ...", and the name may hold anything.
std::optional<TaskStat> parse_task_stat(std::string_view text) {
    const auto open = text.find('(');
    const auto close = text.rfind(')');
    if (close == std::string::npos || open > close)
        return std::nullopt;
    const auto fields = split(trim(text.substr(close + 1)), ' ');
    if (fields.size() <= policy_field || fields[state_field].empty())
        return std::nullopt;

    const auto number = [&](StatField field) { return to_number(fields[field]).value_or(0); };
    const std::string name(text.substr(open + 1, close - open - 1));
    const auto pid = static_cast<std::uint32_t>(to_number(take_word(text)).value_or(0));
    const auto policy = number(policy_field);
    return TaskStat{{pid, name, pid, fields[state_field][0], static_cast<Id>(number(cpu_field)),
                     (number(flags_field) & kernel_thread_flag) != 0,
                     policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE},
                    number(parent_field)};
}

}  // namespace pagetune
