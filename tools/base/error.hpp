// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace pagetune {

enum class Exit { done = 0, failed = 1, usage = 2, findings = 3, unavailable = 4 };

// main() prints the cause on one line and the remedy on the next.
struct Error : std::runtime_error {
    Error(Exit status, const std::string& cause, std::string remedy, int code = 0)
        : std::runtime_error(cause), status(status), remedy(std::move(remedy)), code(code) {}

    Exit status;
    std::string remedy;
    int code;  // errno, where the kernel refused
};

}  // namespace pagetune
