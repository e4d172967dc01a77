// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace pagetune {

struct Option {
    const char* name;
    const char* value;  // its name in the help; null for a flag
    const char* help;
    bool repeats = false;
    const char* alias = nullptr;
};

using Options = std::vector<Option>;

struct Arguments {
    std::map<std::string, std::vector<std::string>, std::less<>> options;
    std::vector<std::string> words;
    std::vector<std::string> program;  // what follows "--"
};

// A command is data, so that the parser, the help and the completion agree.
struct Command {
    const char* name;
    const char* summary;
    const char* example;
    const char* details;  // says whether it interrupts isolated CPUs
    Options options;
    Exit (*run)(const Arguments& arguments);
    const char* words = nullptr;  // the usage of its positional words, if it has any
    std::size_t max_words = 0;
    bool runs_program = false;
};

// One file in this folder defines each.
Command show_command();
Command features_command();
Command set_command();
Command reset_command();
Command recalc_command();
Command drain_command();
Command bypass_command();
Command guard_command();
Command noise_command();
Command shield_command();
Command numa_stat_command();
Command monitor_command();
Command hooks_command();
Command doctor_command();
Command explain_command();
Command who_command();
Command stat_command();
Command top_command();
Command snapshot_command();
Command diff_command();
Command bench_command();
Command trial_command();
Command hugeclear_command();
Command frag_command();
Command compact_command();
Command pack_command();
Command pool_command();
Command profile_command();
Command metrics_command();

// Parses the command line, and runs what it names.
Exit run_command_line(std::vector<std::string> words);

}  // namespace pagetune
