// SPDX-License-Identifier: GPL-2.0-only
// The only file that includes CLI11, which is slow to compile. Values stay text here,
// because it reads "010" as octal and "-1" as a huge number.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "model/text.hpp"
#include "report/table.hpp"
#include "system/cpus.hpp"

namespace pagetune {
namespace {

std::vector<Command> all_commands() {
    std::vector commands = {
        show_command(),    features_command(),  set_command(),    reset_command(),
        recalc_command(),  drain_command(),     bypass_command(), numa_stat_command(),
        monitor_command(), hooks_command(),     doctor_command(), stat_command(),
        top_command(),     snapshot_command(),  diff_command(),   bench_command(),
        trial_command(),   hugeclear_command(), frag_command(),   compact_command(),
        profile_command(), metrics_command(),
    };
    for (auto& command : commands)
        command.options.push_back({"--json", nullptr, "Print JSON"});
    return commands;
}

std::string overview(const std::vector<Command>& commands) {
    std::string text =
        "See and steer Linux's page allocator.\n"
        "Usage: pagetune [COMMAND] [OPTIONS]\n\nCommands:\n";
    for (const auto& command : commands)
        text += fmt::format("  {:<10} {}\n", command.name, command.summary);
    return text +
           "\nWith no command it runs show. pagetune COMMAND --help gives the options,\n"
           "and pagetune --version the version.\n";
}

void describe(CLI::App& app, const Command& command, Arguments& arguments) {
    app.footer(wrap(command.details) +
               (command.runs_program ? "A COMMAND to run goes last, after --.\n" : ""));
    app.get_formatter()->column_width(24);
    for (const auto& option : command.options) {
        if (option.value == nullptr) {
            app.add_flag(option.name)->description(option.help)->disable_flag_override();
            continue;
        }
        auto* added =
            app.add_option(option.name)->description(option.help)->type_name(option.value);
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
    } catch (const CLI::ParseError& error) {
        throw Error(Exit::usage, error.what(), remedy);
    }
    if (arguments.words.size() > command.most_words)
        throw Error(Exit::usage, "did not expect " + quote(arguments.words[command.most_words]),
                    remedy);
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
    const auto commands = all_commands();
    if (words.size() == 2 && words[0] == "help")
        words = {words[1], "--help"};
    const std::string first = words.empty() ? "" : words[0];
    if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
        print(first == "--version" ? "pagetune " PAGETUNE_VERSION "\n" : overview(commands));
        return Exit::done;
    }

    // Only flags that mean the same to every command may come before its name.
    const auto name = std::ranges::find_if(
        words, [](const std::string& word) { return word != "--json" && word != "--dry-run"; });
    auto command = commands.begin();
    if (name != words.end() && !name->starts_with('-')) {
        command = std::ranges::find_if(commands, [&](const Command& c) { return *name == c.name; });
        if (command == commands.end())
            throw Error(Exit::usage, "no such command: " + quote(*name), "Run pagetune --help.");
        words.erase(name);
    }

    move_to_housekeeping();
    const auto arguments = parse(*command, std::move(words));
    return arguments ? command->run(*arguments) : Exit::done;
}

}  // namespace pagetune
