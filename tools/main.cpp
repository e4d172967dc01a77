// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/core.h>

#include <cstdio>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "system/output.hpp"

namespace {

int fail(pagetune::Exit status, std::string_view cause, std::string_view remedy) {
    std::fputs(
        fmt::format("pagetune: {}\n{}\n", pagetune::printable(cause), pagetune::printable(remedy))
            .c_str(),
        stderr);
    return static_cast<int>(status);
}

}  // namespace

int main(int argc, char** argv) {
    try {
        pagetune::guard_standard_descriptors();
        return static_cast<int>(pagetune::run_command_line({argv + 1, argv + argc}));
    } catch (const pagetune::Error& error) {
        return fail(error.status, error.what(), error.remedy);
    } catch (const std::exception& error) {
        return fail(pagetune::Exit::failed, error.what(), "If it happens again, please report it.");
    }
}
