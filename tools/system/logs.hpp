// SPDX-License-Identifier: GPL-2.0-only
// Kernel logs: in files, in archives, and this machine's own.
#pragma once

#include "parse/kernel_log.hpp"
#include "system/bundle.hpp"

namespace pagetune {

// A bundle has the same report in dmesg, the journal and syslog. This passes it on once.
class BundleLogs {
public:
    explicit BundleLogs(ReportSink sink) : sink_(std::move(sink)) {}

    // A reader for its next file. Those before it are finished.
    LogReader next_file(const std::string& name);

private:
    struct Seen {
        std::uint64_t file = 0;
        std::uint64_t in_file = 0;
        std::uint64_t passed_on = 0;
    };

    ReportSink sink_;
    std::uint64_t file_ = 0;
    std::map<std::size_t, Seen> seen_;
};

struct LogsRead {
    std::uint64_t lines = 0;
    std::vector<std::string> left_out;
};

// A log, or a folder or archive with logs.
void read_logs(const Path& input, const ReportSink& sink, LogsRead& read);

// The kernel's own buffer. Returns its lines, or nothing if this user may not read it.
std::optional<std::uint64_t> read_live_log(const ReportSink& sink);

}  // namespace pagetune
