// SPDX-License-Identifier: GPL-2.0-only
#include "system/logs.hpp"

#include <fmt/core.h>
#include <sys/klog.h>

#include <algorithm>

namespace pagetune {
namespace {

constexpr std::size_t most_remembered = 100000;
constexpr int read_whole_log = 3;
constexpr int size_of_log = 10;

// The time is left out, since each log writes it in its own way.
std::size_t fingerprint(const MemoryReport& report) {
    return std::hash<std::string>()(fmt::format(
        "{} {} {} {} {} {} {}", name_of(report.kind), report.task, report.asked.order.value_or(0),
        report.victim ? report.victim->pid : 0, report.cma.wanted.value_or(0),
        find_counter(report.dump.pages, "free").value_or(0), sum_of_zones(report.dump, "free")));
}

}  // namespace

LogReader BundleLogs::next_file(const std::string& name) {
    file_++;
    return {name, [this](const MemoryReport& report) {
                const auto key = fingerprint(report);
                if (seen_.size() < most_remembered || seen_.contains(key)) {
                    auto& seen = seen_[key];
                    seen = {file_, (seen.file == file_ ? seen.in_file : 0) + 1, seen.passed_on};
                    if (seen.in_file <= seen.passed_on)
                        return;
                    seen.passed_on++;
                }
                sink_(report);
            }};
}

void read_logs(const Path& input, const ReportSink& sink, LogsRead& read) {
    BundleLogs logs(sink);
    std::error_code ignored;
    bool is_bundle = is_directory(input, ignored);
    const auto lines_before = read.lines;
    const auto wants = [&](Role role) {
        is_bundle = true;
        return role == Role::log || role == Role::loose;
    };
    const auto damage = visit_bundle(input, wants, [&](Member& member, Role) {
        auto piece = member.next();
        if (piece.starts_with("LPKSHHRH") && !member.in_archive)
            throw Error(Exit::usage, member.name + " is a binary journal",
                        "Pipe it through journalctl -k --file FILE.");
        if (piece.starts_with("LPKSHHRH")) {
            read.left_out.push_back(member.name + ", a binary journal");
            return;
        }
        auto reader = logs.next_file(member.name);
        for (; !piece.empty(); piece = member.next())
            reader.read(piece);
        reader.finish();
        read.lines += reader.lines();
    });
    if (read.lines == lines_before && (is_bundle || !damage.empty()))
        throw Error(Exit::usage,
                    damage.empty() ? input_name(input) + " has no log" : "cannot read " + damage[0],
                    "Give the output of dmesg or journalctl -k.");
    std::ranges::copy(damage, std::back_inserter(read.left_out));
}

std::optional<std::uint64_t> read_live_log(const ReportSink& sink) {
    // Each line gains a prefix on its way out of the buffer.
    std::string text(
        2 * static_cast<std::size_t>(std::max(klogctl(size_of_log, nullptr, 0), 1 << 19)), 0);
    const int length = klogctl(read_whole_log, text.data(), static_cast<int>(text.size()));
    if (length < 0)
        return std::nullopt;
    LogReader reader("dmesg", sink);
    reader.read({text.data(), static_cast<std::size_t>(length)});
    reader.finish();
    return reader.lines();
}

}  // namespace pagetune
