// SPDX-License-Identifier: GPL-2.0-only
// Kernel logs: in files, in archives, and this machine's own.
#pragma once

#include "parse/kernel_log.hpp"
#include "system/files.hpp"

namespace pagetune {

// A bundle has the same report in dmesg, the journal and syslog. The result passes it on once. It
// takes the reports of one file after those of another.
ReportSink without_repeats(ReportSink sink);

struct LogsRead {
    std::uint64_t lines = 0;
    // As in Contents.
    std::vector<std::string> left_out;
    std::vector<std::string> passed_over;
};

// A log, or a folder or archive with logs.
void read_logs(const Path& input, const ReportSink& sink, LogsRead& read);

// The kernel's own buffer. Returns its lines, or nothing if this user may not read it.
std::optional<std::uint64_t> read_live_log(const ReportSink& sink);

}  // namespace pagetune
