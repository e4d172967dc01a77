// SPDX-License-Identifier: GPL-2.0-only
#include "parse/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "parse/pasted.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_sections = 200000;

std::string_view take_line(std::string_view& text) {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    return line;
}

// "/proc/vmstat:", "12:" and, around a match, "12-".
std::string_view without_grep_marks(std::string_view line) {
    const auto mark = text_before_any(line, ":- ");
    const auto end = mark.size();
    if (end + 1 >= line.size() || line[end] == ' ')
        return line;
    const bool is_file = mark.ends_with("info") || mark.ends_with("vmstat");
    return (is_file && !trim(line.substr(end + 1)).empty()) ||
                   (to_number(mark) && !is_digit(line[end + 1]))
               ? line.substr(end + 1)
               : line;
}

// Whether a line may begin with a mark, or have a zone's heading past its start.
bool needs_cleaning(std::string_view text) {
    for (auto rest = text; !rest.empty();) {
        const auto line = take_line(rest);
        if (!line.starts_with("    ") &&
            (without_grep_marks(without_quote_marks(line)).size() != line.size()))
            return true;
    }
    for (auto at = text.find('N', 1); at != std::string_view::npos; at = text.find('N', at + 1))
        if (text[at - 1] != '\n' && text.substr(at).starts_with("Node "))
            return true;
    return false;
}

// Of a heading that has something before it on its line.
std::size_t find_glued_heading(std::string_view line) {
    for (auto at = line.find("Node ", 1); at != std::string_view::npos;
         at = line.find("Node ", at + 1)) {
        auto rest = line.substr(at + 4);
        if (take_word(rest).ends_with(',') && take_word(rest) == "zone" &&
            !trim(line.substr(0, at)).empty())
            return at;
    }
    return line.size();
}

std::optional<double> time_in(std::string_view line) {
    line = trim(line);
    // watch has the date at the end of its title.
    if (line.starts_with("Every ") && line.size() > 24)
        line = line.substr(line.size() - 24);
    if (const auto seconds = to_number(line); seconds >= 1'000'000'000U)
        return static_cast<double>(*seconds);
    if (line.size() > 64 || !contains(line, ":"))
        return std::nullopt;
    const std::string text(line.substr(std::min(line.find_first_not_of("=-#* "), line.size())));
    for (const auto* form :
         {"%a %b %d %I:%M:%S %p", "%a %d %b %Y %I:%M:%S %p", "%a %b %d %T", "%a %d %b %Y %T",
          "%a %d %b %T", "%a, %d %b %Y %T", "%Y-%m-%d %T", "%Y-%m-%dT%T", "%T"})
        if (std::tm parts{}; strptime(text.c_str(), form, &parts) != nullptr) {
            parts.tm_year = std::max(parts.tm_year, 70);
            return static_cast<double>(timegm(&parts));
        }
    return std::nullopt;
}

std::optional<double> sleep_in(std::string_view line) {
    auto rest = text_after(line, "sleep ").value_or("");
    const auto seconds = take_digits(rest);
    return seconds && !rest.starts_with('.')
               ? std::optional(static_cast<double>(*seconds) * (rest.starts_with('m')   ? 60
                                                                : rest.starts_with('h') ? 3600
                                                                                        : 1))
               : std::nullopt;
}

bool is_label(std::string_view line) {
    return line.size() < 512 &&
           (contains(line, "$ ") || contains(line, "# ") || line.starts_with("==>") ||
            line.starts_with("------ ") || trim(line).starts_with('/'));
}

struct Finder {
    // What a format is gathering.
    struct Open {
        std::size_t section = 0;
        std::set<std::string_view> keys;
        std::string_view first_key;
        bool has_ended = false;
    };

    const std::string& file;
    std::vector<Section> sections;
    std::map<const TextFormat*, Open> open;
    const TextFormat* current = nullptr;
    std::size_t section = 0;  // the current one
    int strange_lines = 0;
    LineContext context;
    std::optional<double> date;
    std::optional<double> sleep;
    bool is_new_run = true;
};

// A key that comes again starts the next sample.
Section& section_for(Finder& finder, const TextFormat& format, std::string_view key) {
    const auto [place, is_first] = finder.open.try_emplace(&format);
    auto& open = place->second;
    // Some kernels print one counter twice, and two slab caches can have one name.
    const bool repeats = !key.empty() && !open.keys.insert(key).second &&
                         (finder.is_new_run || !format.repeats_keys || key == open.first_key);
    if (is_first || repeats || open.has_ended) {
        if (finder.sections.size() == max_sections)
            throw Error(Exit::usage,
                        fmt::format("{} has over {} samples", finder.file, max_sections),
                        "Give a part of it.");
        const auto before = is_first ? std::nullopt : finder.sections[open.section].seconds;
        const auto slept = finder.sleep && !is_first
                               ? std::optional(before.value_or(0) + *finder.sleep)
                               : std::nullopt;
        if (slept && !finder.date && !before)
            finder.sections[open.section].seconds = 0;
        open = {finder.sections.size(), {key}, key};
        finder.sections.push_back(
            {.format = &format, .file = finder.file, .seconds = finder.date ? finder.date : slept});
    }
    if (open.first_key.empty())
        open.first_key = key;
    finder.sections[open.section].keys = open.keys.size() - open.keys.count("");
    finder.section = open.section;
    return finder.sections[open.section];
}

void extend(Section& section, std::string_view line, std::size_t number) {
    auto& runs = section.runs;
    if (!runs.empty() && runs.back().text.end() == line.begin())
        runs.back().text = {runs.back().text.begin(), line.end()};
    else
        runs.push_back({number, line});
}

// A few lines of prose, or a sign that something was left out, do not end a file.
void pass_over(Finder& finder, std::string_view line) {
    const auto date = time_in(line);
    finder.date = date ? date : finder.date;
    if (is_label(line)) {
        finder.context.label = line;
        finder.sleep = sleep_in(line) ? sleep_in(line) : finder.sleep;
    }
    // The rows of these tables differ between samples, so their keys cannot tell two apart.
    for (auto& [format, open] : finder.open)
        open.has_ended |= (date || is_label(line)) && format->names_holders && format->repeats_keys;
    if (date || is_label(line) || ++finder.strange_lines > 5)
        finder.current = nullptr;
}

// Returns the section that the line belongs to, if any.
Section* place_line(Finder& finder, std::string_view line) {
    if (finder.current != nullptr) {
        finder.context.continues = true;
        if (const auto key = finder.current->claim(line, finder.context)) {
            finder.is_new_run = std::exchange(finder.strange_lines, 0) > 0;
            return key->empty() ? &finder.sections[finder.section]
                                : &section_for(finder, *finder.current, *key);
        }
    }
    for (const auto& format : text_formats()) {
        LineContext context{finder.context.label};
        if (const auto key = format.claim(line, context)) {
            finder.current = &format;
            finder.context = context;
            finder.is_new_run = true;
            finder.strange_lines = 0;
            return &section_for(finder, format, *key);
        }
    }
    pass_over(finder, line);
    return nullptr;
}

// Lines that are not the section's own are left blank, so that the others keep their numbers.
std::string_view text_of(const Section& section, std::string& storage) {
    if (section.runs.size() == 1)
        return section.runs[0].text;
    auto next = section.runs[0].first_line;
    for (const auto& run : section.runs) {
        storage.append(run.first_line - next, '\n').append(run.text);
        next = run.first_line + std::ranges::count(run.text, '\n');
    }
    return storage;
}

}  // namespace

void clean_paste(std::string& text) {
    remove_terminal_codes(text);
    // Old Macs end lines with CR alone, and an editor may add one LF at the end.
    if (!contains(trim(text), "\n"))
        std::ranges::replace(text, '\r', '\n');
    if (!needs_cleaning(text))
        return;
    std::string clean;
    clean.reserve(text.size());
    std::size_t margin = 0;
    for (std::string_view rest = text; !rest.empty();) {
        auto line = without_grep_marks(without_quote_marks(take_line(rest)));
        // A whole paste may be indented, as Markdown has it.
        const auto indent = std::min(line.find_first_not_of(" \t"), line.size());
        margin = line.substr(indent).starts_with("Node ") ? indent : margin;
        line.remove_prefix(std::min(margin, indent));
        for (auto at = find_glued_heading(line); at < line.size(); at = find_glued_heading(line)) {
            clean.append(line.substr(0, at)) += '\n';
            line.remove_prefix(at);
        }
        clean += line;
    }
    text = std::move(clean);
}

std::vector<Section> find_sections(const std::string& file, std::string_view text) {
    Finder finder{file};
    finder.context.label = file.ends_with("pressure/memory") ? "pressure/memory" : "";
    Section* section = nullptr;
    for (std::size_t number = 1; !text.empty(); number++) {
        const auto line = take_line(text);
        // grep puts dashes between its matches.
        if (const auto words = trim(line); !words.empty() && words != "--")
            section = place_line(finder, line);
        if (section != nullptr)
            extend(*section, line, number);
    }
    std::erase_if(finder.sections, [](const Section& each) {
        std::string storage;
        return each.format->confirm != nullptr && !each.format->confirm(text_of(each, storage));
    });
    return std::move(finder.sections);
}

void add_section(const Section& section, Reading& reading) {
    std::string storage;
    section.format->add({section.file, section.runs[0].first_line}, text_of(section, storage),
                        reading);
}

}  // namespace pagetune
