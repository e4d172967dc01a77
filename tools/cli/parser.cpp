// SPDX-License-Identifier: GPL-2.0-only
// The only file that includes CLI11, which is slow to compile. Values stay text here,
// because it reads "010" as octal and "-1" as a huge number.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "report/table.hpp"
#include "system/cpus.hpp"

namespace pagetune {
namespace {

struct CommandGroup {
    const char* job;
    std::vector<Command> commands;
};

std::vector<CommandGroup> all_groups() {
    return {
        {"Look at a machine",
         {show_command(), doctor_command(), explain_command(), who_command(), top_command(),
          stat_command(), snapshot_command(), diff_command()}},
        {"Steer the per-CPU lists of free pages",
         {set_command(), reset_command(), recalc_command(), drain_command(), bypass_command(),
          guard_command()}},
        {"Keep isolated CPUs quiet", {noise_command(), shield_command()}},
        {"Find better settings", {trial_command(), bench_command(), numa_stat_command()}},
        {"Get huge pages, and clear them faster",
         {pool_command(), frag_command(), compact_command(), pack_command(), hugeclear_command()}},
        {"Run it on many machines", {profile_command(), metrics_command()}},
        {"Ask the module about itself", {features_command(), hooks_command(), monitor_command()}},
    };
}

std::string overview() {
    std::string text =
        "See and steer Linux's page allocator.\n"
        "Usage: pagetune [COMMAND] [OPTIONS]\n";
    for (const auto& group : all_groups()) {
        text += fmt::format("\n{}:\n", group.job);
        for (const auto& command : group.commands)
            text += fmt::format("  {:<10} {}\n", command.name, command.summary);
    }
    return text +
           "\nWith no command it runs show; pagetune doctor is a good start.\n"
           "pagetune COMMAND --help gives an example and the options, and pagetune\n"
           "--version the version.\n";
}

Command find_command(const std::string& name) {
    Words names;
    for (auto& group : all_groups())
        for (auto& command : group.commands) {
            names.emplace_back(command.name);
            if (name != command.name)
                continue;
            command.options.push_back({"--json", nullptr, "Print JSON"});
            return command;
        }
    throw Error(Exit::usage, "no such command: " + quote(name) + suggestion(name, names),
                "Run pagetune --help.");
}

Error unexpected(const Command& command, const std::string& word) {
    Words names;
    for (const auto& option : command.options)
        names.emplace_back(option.name);
    return {Exit::usage,
            "did not expect " + quote(word) + suggestion(word.substr(0, word.find('=')), names),
            fmt::format("Run pagetune {} --help.", command.name)};
}

void describe(CLI::App& app, const Command& command, Arguments& arguments) {
    app.footer(wrap(command.details) +
               (command.runs_program ? "A COMMAND to run goes last, after --.\n" : "") +
               "\nExample:\n  " + command.example);
    app.get_formatter()->column_width(24);
    for (const auto& option : command.options) {
        if (option.value == nullptr) {
            app.add_flag(option.name)->description(option.help)->disable_flag_override();
            continue;
        }
        const auto names =
            option.alias != nullptr ? fmt::format("{},{}", option.name, option.alias) : option.name;
        auto* added = app.add_option(names)->description(option.help)->type_name(option.value);
        if (option.repeats)
            added->take_all();
    }
    if (command.words != nullptr)
        app.add_option("WORDS", arguments.words, command.words)->type_name("");
}

// Returns nothing when it has printed the help.
std::optional<Arguments> parse(const Command& command, std::vector<std::string> words) {
    Arguments arguments;
    if (const auto dashes = std::ranges::find(words, "--");
        command.runs_program && dashes != words.end()) {
        arguments.program.assign(dashes + 1, words.end());
        words.erase(dashes, words.end());
    }

    CLI::App app(command.summary, fmt::format("pagetune {}", command.name));
    describe(app, command, arguments);
    const auto remedy = fmt::format("Run pagetune {} --help.", command.name);
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        print(app.help());
        return std::nullopt;
    } catch (const CLI::ExtrasError& error) {
        const auto extras = app.remaining();
        throw extras.empty() ? Error(Exit::usage, error.what(), remedy)
                             : unexpected(command, extras.front());
    } catch (const CLI::ParseError& error) {
        throw Error(Exit::usage, error.what(), remedy);
    }
    if (arguments.words.size() > command.max_words)
        throw unexpected(command, arguments.words[command.max_words]);
    for (const auto& option : command.options) {
        const auto& values = app.get_option(option.name)->results();
        if (values.size() > 1 && option.value != nullptr && !option.repeats)
            throw Error(Exit::usage, fmt::format("{} is given twice", option.name), remedy);
        if (!values.empty())
            arguments.options[option.name] = values;
    }
    return arguments;
}

}  // namespace

Exit run_command_line(std::vector<std::string> words) {
    if (words.size() == 2 && words[0] == "help")
        words = {words[1], "--help"};
    const std::string first = words.empty() ? "" : words[0];
    if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
        print(first == "--version" ? "pagetune " PAGETUNE_RELEASE "\n" : overview());
        return Exit::done;
    }

    // Only flags that mean the same to every command may come before its name.
    const auto name = std::ranges::find_if(
        words, [](const std::string& word) { return word != "--json" && word != "--dry-run"; });
    const bool is_named = name != words.end() && !name->starts_with('-');
    const auto command = find_command(is_named ? *name : "show");
    if (is_named)
        words.erase(name);

    move_to_housekeeping();
    const auto arguments = parse(command, std::move(words));
    return arguments ? command.run(*arguments) : Exit::done;
}

}  // namespace pagetune
