// SPDX-License-Identifier: GPL-2.0-only
#include "parse/kernel_log.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/keywords.hpp"
#include "base/text.hpp"
#include "parse/kernel_holders.hpp"

namespace pagetune {
namespace {

constexpr std::size_t block_size = 1024;
// Each line that matters has a keyword, or follows one within this many bytes.
constexpr std::size_t attention_span = 512;
// The stack, the tables and the statistics have no keywords. Each of their lines renews this.
constexpr std::size_t attention_in_report = 4096;
constexpr std::size_t longest_line = 1 << 20;
constexpr std::size_t max_open = 8;
constexpr std::size_t max_origins = 1024;
// In lines. A list of tasks comes before the kill.
constexpr std::uint64_t reach_of_dump = 400;
constexpr std::uint64_t reach_of_kill = 200000;
constexpr std::uint64_t reach_of_next_kill = 20;

const Keywords& report_keywords() {
    static const Keywords keywords({"mode:0x",
                                    "oom-kill",
                                    "gfp_mask",
                                    "allocation failure",
                                    "vmalloc error",
                                    "Mem-Info",
                                    "Mem-info",
                                    "Show Memory",
                                    "req-size",
                                    "free of",
                                    "of memory",
                                    "total-vm",
                                    "active_anon",
                                    ", btch:",
                                    "kB min:",
                                    "kB boost:",
                                    "lowmem_res",
                                    "hugepages_",
                                    "memory: usage",
                                    "*512kB ",
                                    "*16kB (",
                                    "*4096kB",
                                    "pages RAM",
                                    "Total swap",
                                    "pagecache",
                                    "Memory cgroup",
                                    "memory+swap",
                                    "kmem: usage",
                                    "limit of",
                                    "mem_cgroup_out",
                                    "mems_allowed",
                                    "memory.oom.group",
                                    "free_pcp:",
                                    "slab_unrec",
                                    "free_cma:",
                                    "stalls for",
                                    "Kill process",
                                    "kB low:",
                                    "alloc failure",
                                    "stall for",
                                    "for size",
                                    "oom_score_adj",
                                    "Unreclaimable slab",
                                    "no killable",
                                    "not syncing",
                                    "oom_reaper",
                                    "anon-rss",
                                    "zspages:",
                                    "Free swap",
                                    "hv_balloon",
                                    "vmw_balloon",
                                    "ZFS: Loaded",
                                    "zram: Added",
                                    "Hypervisor detected",
                                    "Modules linked"});
    return keywords;
}

// rfind() takes a byte at a time.
std::size_t find_last_newline(std::string_view text) {
    const auto* found = static_cast<const char*>(memrchr(text.data(), '\n', text.size()));
    return found != nullptr ? found - text.data() : std::string_view::npos;
}

// In rows of a fixed length, which the compiler turns into vector instructions.
std::uint64_t count_lines(std::string_view text) {
    constexpr std::size_t row = 16;
    std::uint64_t count = 0;
    while (text.size() >= row) {
        std::array<std::uint8_t, row> columns{};
        const auto rows = std::min<std::size_t>(text.size() / row, UINT8_MAX);
        for (const auto* at = text.data(); at < text.data() + rows * row; at += row)
            for (std::size_t column = 0; column < row; column++)
                columns[column] += at[column] == '\n' ? 1 : 0;
        count += std::accumulate(columns.begin(), columns.end(), 0U);
        text.remove_prefix(rows * row);
    }
    return count + std::ranges::count(text, '\n');
}

bool is_whole_word(std::string_view word) {
    return is_dump_word(word) || is_heading_word(word);
}

std::string_view last_word_of(std::string_view text) {
    return text.substr(text.rfind(' ') + 1);
}

// Terminals wrap at any character.
bool splits_a_word(std::string_view before, std::string_view after) {
    const auto head = last_word_of(before);
    const auto tail = after.substr(0, after.find(' '));
    const bool counts_pages = contains(after.substr(tail.size(), 24), " pages");
    return !head.empty() && !tail.empty() && !counts_pages && head.size() + tail.size() < 256 &&
           is_whole_word(std::string(head).append(tail)) &&
           (is_digit(tail[0]) || !is_whole_word(head) || !is_whole_word(tail));
}

// The two lines of a kill are long, and hold names of which no list of words knows.
bool splits_a_kill(std::string_view before, std::string_view after) {
    constexpr std::size_t longest_kill = 4096;
    return before.size() < longest_kill && !contains(after, ": ") &&
           ((contains(before, "oom-kill:constraint=") && !contains(before, ",uid=")) ||
            (contains(before, "Killed process") && !contains(before, ")")));
}

bool agree(std::string_view one, std::string_view other) {
    return one.empty() || other.empty() || one == other;
}

// The kernel limits the rate of its reports, but not of its kills.
bool in_same_second(std::string_view one, std::string_view other) {
    return !one.empty() && one.substr(0, one.rfind('.')) == other.substr(0, other.rfind('.'));
}

// Lines with which an excerpt may start.
std::optional<ReportKind> kind_of_excerpt(std::string_view text) {
    for (const auto* part : {"result of limit of", "memory: usage ", "Memory cgroup stats for"})
        if (contains(text, part))
            return ReportKind::cgroup_oom;
    for (const auto* part : {"gfp_mask=0x", "Unreclaimable slab info", "uid tgid total_vm"})
        if (contains(text, part))
            return ReportKind::oom_kill;
    for (const auto* part : {"isolated_anon:", "slab_unreclaimable:", "isolated(anon):", "kB min:",
                             "hugepages_total=", "total pagecache"})
        if (contains(text, part))
            return ReportKind::memory_dump;
    return std::nullopt;
}

}  // namespace

LogReader::LogReader(std::string file, ReportSink sink)
    : file_(std::move(file)), sink_(std::move(sink)) {}

void LogReader::read(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto block = bytes.substr(0, block_size);
        // A serial console's lines may end with CR alone.
        auto end = find_last_newline(block);
        end = end == std::string_view::npos ? block.rfind('\r', block.size() - 2) : end;
        const auto taken = block.substr(0, end == std::string_view::npos ? end : end + 1);
        bytes.remove_prefix(taken.size());
        if (end != std::string_view::npos && unfinished_line_.empty()) {
            read_lines(taken);
            continue;
        }
        unfinished_line_ += taken;
        if (end != std::string_view::npos || unfinished_line_.size() >= longest_line)
            read_lines(std::exchange(unfinished_line_, ""));
    }
}

// Nearly all of a log is far from any report, and is only counted.
void LogReader::read_lines(std::string_view lines) {
    if (report_keywords().occur_in(lines)) {
        if (const auto last = std::exchange(last_skipped_line_, ""); !last.empty()) {
            line_ -= count_lines(last);
            read_closely(last);
        }
        attention_ = std::max(attention_, attention_span + lines.size());
    }
    if (attention_ > 0 || order_.is_holding()) {
        attention_ -= std::min(attention_, lines.size());
        read_closely(lines);
        return;
    }
    line_ += count_lines(lines);
    last_skipped_line_ = lines.substr(find_last_newline(lines.substr(0, lines.size() - 1)) + 1);
}

void LogReader::read_closely(std::string_view lines) {
    while (!lines.empty()) {
        const auto whole = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(whole.size() + 1, lines.size()));
        line_++;
        for (const auto line : split(whole, '\r'))
            for (auto& message : messages_in(line))
                order_.add({std::move(message), line_, line_},
                           [this](PlacedMessage placed) { hold(std::move(placed)); });
    }
}

void LogReader::hold(PlacedMessage placed) {
    auto& message = placed.message;
    if (held_ && !message.has_prefix && held_->text.size() < longest_line &&
        (splits_a_word(held_->text, message.text) || splits_a_kill(held_->text, message.text))) {
        held_->text.append(held_->text.ends_with(" process") ? " " : "").append(message.text);
        return;
    }
    release();
    held_ = std::move(message);
    held_line_ = placed.line;
    position_ = placed.position;
}

void LogReader::release() {
    constexpr std::size_t overlap = 80;
    if (!held_)
        return;
    passage_.erase(0, passage_.size() - std::min(passage_.size(), overlap));
    passage_ += ' ';
    const auto start = passage_.size();
    passage_ += trim(held_->text);
    passage_.erase(
        std::unique(passage_.begin() + static_cast<std::ptrdiff_t>(start), passage_.end(),
                    [](char one, char next) { return one == ' ' && next == ' '; }),
        passage_.end());
    route({passage_, start}, *held_);
    held_.reset();
}

LogReader::OpenReport* LogReader::find_open(const LogMessage& message, std::uint64_t reach,
                                            const std::function<bool(const OpenReport&)>& fits) {
    const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const OpenReport& each) {
        return position_ - each.last_line <= reach && agree(each.origin, message.origin) &&
               agree(each.caller, message.caller) && fits(each);
    });
    return found == open_.rend() ? nullptr : &*found;
}

// A dump whose first lines are missing may be an OOM kill's.
LogReader::OpenReport* LogReader::find_killer(const LogMessage& message) {
    return find_open(message, reach_of_kill, [](const OpenReport& each) {
        const auto& report = each.reader.report;
        return is_oom(report.kind) ||
               (report.kind == ReportKind::memory_dump && report.task.empty());
    });
}

LogReader::OpenReport& LogReader::open(MemoryReport report, const LogMessage& message) {
    if (open_.size() == max_open)
        close_oldest();
    report.file = file_;
    report.line = held_line_;
    report.time = trim(message.time).substr(0, 64);
    current_ = &open_.emplace_back(
        OpenReport{ReportReader(std::move(report)), message.origin, message.caller});
    note_part();
    return *current_;
}

void LogReader::note_part() {
    current_->last_line = position_;
    attention_ = std::max(attention_, attention_in_report);
}

// vmalloc may print a line of its own just before the heading that names the task.
void LogReader::add_heading(MemoryReport heading, const LogMessage& message) {
    auto* earlier = current_ != nullptr ? &current_->reader.report : nullptr;
    if (earlier == nullptr || !earlier->vmalloc || !earlier->task.empty() ||
        heading.kind != ReportKind::allocation_failure || position_ - current_->last_line > 2 ||
        (heading.vmalloc && heading.vmalloc->problem.empty()))
        open(std::move(heading), message);
    else
        earlier->task = heading.task;
}

void LogReader::add_kill(const Kill& kill, const LogMessage& message) {
    current_ = find_killer(message);
    const auto belongs = [&](const OpenReport& each) {
        const auto& report = each.reader.report;
        if (!each.reader.has_killed())
            return !kill.only_chosen || report.victims.empty();
        return position_ - each.last_line < reach_of_next_kill && !kill.only_chosen &&
               (report.kills_group ||
                (!kill.in_cgroup && report.kind == ReportKind::oom_kill && !report.task.empty() &&
                 in_same_second(each.time_of_kill, message.time)));
    };
    if (current_ == nullptr || !belongs(*current_))
        open({}, message);
    auto& kind = current_->reader.report.kind;
    kind = kill.in_cgroup || kind == ReportKind::cgroup_oom ? ReportKind::cgroup_oom
                                                            : ReportKind::oom_kill;
    current_->reader.add_kill(kill);
    current_->time_of_kill = message.time.substr(0, 64);
    note_part();
}

// Sets current_, and returns false if the message is a part of no report.
bool LogReader::choose_report(const Passage& passage, const LogMessage& message) {
    const auto text = passage.text.substr(passage.start);
    if (auto heading = read_heading(passage)) {
        add_heading(std::move(*heading), message);
    } else if (const auto kill = read_kill(passage)) {
        add_kill(*kill, message);
    } else if (contains(text, "oom-kill:constraint=")) {
        current_ = find_killer(message);
        if (current_ == nullptr || !current_->reader.report.victims.empty())
            open({}, message);
        if (auto& kind = current_->reader.report.kind; !is_oom(kind))
            kind = ReportKind::oom_kill;
        note_part();
    } else if (contains(text, "Mem-Info") || contains(text, "Mem-info")) {
        current_ = find_open(message, reach_of_dump, [](const OpenReport& each) {
            const auto& report = each.reader.report;
            return !each.reader.has_dump && report.victims.empty() &&
                   report.kind != ReportKind::cma_failure;
        });
        (current_ != nullptr ? *current_ : open({}, message)).reader.has_dump = true;
        note_part();
    } else if (current_ == nullptr || position_ - current_->last_line > reach_of_dump ||
               !agree(current_->origin, message.origin) ||
               !agree(current_->caller, message.caller)) {
        if (auto* other = find_open(message, reach_of_dump, [](const OpenReport&) { return true; }))
            current_ = other;
        else if (const auto kind = kind_of_excerpt(text))
            open({.kind = *kind}, message);
        else
            return false;
    }
    return true;
}

void LogReader::route(const Passage& passage, const LogMessage& message) {
    const auto text = passage.text.substr(passage.start);
    // First, since a task may have any name, and a table many rows.
    auto* killer = starts_task_row(text) ? find_killer(message) : nullptr;
    if (killer != nullptr && killer->reader.read_task_table(text)) {
        current_ = killer;
        note_part();
        return;
    }
    if (!contains(text, "kB") && !contains(text, "+0x") &&
        (clues_.size() < max_origins || clues_.contains(message.origin)))
        read_clues(text,
                   contains(passage.text, "Hardware name") || contains(text, "Hypervisor detected"),
                   clues_[message.origin]);
    if (!choose_report(passage, message))
        return;
    auto& reader = current_->reader;
    if ((killer == nullptr && reader.read_task_table(text)) || reader.read(passage))
        note_part();
}

void LogReader::close_oldest() {
    auto& oldest = open_.front();
    const auto clues = clues_.find(oldest.origin);
    if (const auto report = oldest.reader.finish(clues != clues_.end() ? clues->second : Clues()))
        sink_(*report);
    if (current_ == &oldest)
        current_ = nullptr;
    open_.pop_front();
}

void LogReader::finish() {
    // The last number of a dump that is cut short may lack digits.
    auto last = std::exchange(unfinished_line_, "");
    const auto start = last.rfind(' ') + 1;
    if (is_dump_word(last.substr(start)) && is_digit(last.back()))
        last.resize(start);
    if (!last.empty())
        read_lines(last + '\n');
    order_.finish([this](PlacedMessage placed) { hold(std::move(placed)); });
    release();
    while (!open_.empty())
        close_oldest();
}

}  // namespace pagetune
