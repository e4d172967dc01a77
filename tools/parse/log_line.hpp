// SPDX-License-Identifier: GPL-2.0-only
// Takes off what loggers put around the kernel's messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pagetune {

struct LogMessage {
    std::string text;
    std::string time;
    std::string origin;  // syslog's host and program, where the line names them
    std::string caller;  // the kernel's own mark of a task or CPU
    bool has_prefix = false;
};

// A line has several where its line breaks were lost, and none if it is blank.
std::vector<LogMessage> messages_in(std::string_view line);

}  // namespace pagetune
