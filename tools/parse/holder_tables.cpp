// SPDX-License-Identifier: GPL-2.0-only
#include "parse/holder_tables.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/census.hpp"

namespace pagetune {
namespace {

Words words_in(std::string_view line) {
    Words words;
    for (auto word = take_word(line); !word.empty(); word = take_word(line))
        words.push_back(word);
    return words;
}

std::optional<std::uint64_t> count_in(std::string_view word) {
    const auto count = to_number(word);
    return count <= max_pages ? count : std::nullopt;
}

std::string name_in(std::string_view word) {
    return printable(word.substr(0, 64));
}

// "[name]", if that is what stands at `index`.
std::string module_at(const Words& words, std::size_t index) {
    return index < words.size() && words[index].starts_with('[') && words[index].ends_with(']')
               ? name_in(words[index].substr(1, words[index].size() - 2))
               : "";
}

// "40000K" or, from slabtop --human, "39.1Mi". The decimal mark is the locale's.
std::optional<std::uint64_t> kib_in(std::string_view word) {
    const auto whole = take_digits(word);
    std::uint64_t hundredths = 0;
    if (word.starts_with('.') || word.starts_with(',')) {
        word.remove_prefix(1);
        for (std::uint64_t place = 10; !word.empty() && is_digit(word[0]); place /= 10) {
            hundredths += place * (word[0] - '0');
            word.remove_prefix(1);
        }
    }
    const auto power = std::string_view("KMGT").find(word.substr(0, 1));
    if (!whole || word.empty() || power > 3 || (word.size() > 1 && word.substr(1) != "i") ||
        *whole > max_pages >> (10 * power))
        return std::nullopt;
    return ((*whole * 100 + hundredths) << (10 * power)) / 100;
}

// A mail program may have wrapped the line, and so cut off the count of slabs.
std::optional<Holder> slabinfo_row(std::string_view line) {
    const auto words = contains(line, ":") ? words_in(line) : Words();
    if (words.size() < 7 || words[6] != ":" || (words.size() > 7 && words[7] != "tunables") ||
        !std::all_of(&words[1], &words[6], [](auto word) { return count_in(word).has_value(); }))
        return std::nullopt;
    const auto per_slab = std::max<std::uint64_t>(count_in(words[4]).value_or(0), 1);
    const auto filled = (count_in(words[2]).value_or(0) + per_slab - 1) / per_slab;
    const auto slabs = words.size() == 16 ? count_in(words[14]).value_or(filled) : filled;
    const auto pages = slabs * std::min<std::uint64_t>(count_in(words[5]).value_or(0), 1 << 16);
    return Holder{HolderKind::slab, name_in(words[0]), std::min(pages, max_pages)};
}

// Of a row of slabinfo: its objects' size, times those in a slab, by the pages of a slab.
std::uint64_t bytes_in_a_page(std::string_view line) {
    const auto words = words_in(line);
    const auto column = [&](std::size_t index) {
        return std::clamp<std::uint64_t>(count_in(words[index]).value_or(0), 1, 1 << 24);
    };
    return column(3) * column(4) / column(5);
}

std::optional<Holder> slabtop_row(std::string_view line) {
    const auto words = contains(line, "%") ? words_in(line) : Words();
    const auto kib = words.size() == 8 ? kib_in(words[6]) : std::nullopt;
    if (!kib || !count_in(words[0]) || !words[2].ends_with('%') || !count_in(words[5]))
        return std::nullopt;
    return Holder{HolderKind::slab, name_in(words[7]), *kib};
}

}  // namespace

std::optional<std::string_view> slabinfo_key(std::string_view line) {
    if (trim(line).starts_with("slabinfo - version"))
        return "slabinfo";
    // Its heading would pass for a prompt.
    if (contains(line, "<active_objs>"))
        return "";
    return slabinfo_row(line) ? std::optional(take_word(line)) : std::nullopt;
}

std::optional<std::string_view> slabtop_key(std::string_view line) {
    if (contains(line, "Active / Total "))
        return trim(line.substr(0, line.find('(')));
    return slabtop_row(line) ? std::optional(words_in(line).back()) : std::nullopt;
}

// The addresses may be hashed, and tell lines apart unless they are zero or left out.
std::optional<std::string_view> vmallocinfo_key(std::string_view line) {
    const auto range = take_word(line);
    if (!range.starts_with("0x") || !contains(range, "-0x"))
        return std::nullopt;
    return range.find_first_not_of("0x-") == std::string_view::npos || contains(range, "ptrval")
               ? ""
               : range;
}

std::optional<std::string_view> allocinfo_key(std::string_view line) {
    return contains(line, " func:") && to_number(take_word(line)) && to_number(take_word(line))
               ? std::optional(trim(line))
               : std::nullopt;
}

void parse_slabinfo(std::string_view text, MemoryFacts& facts) {
    for (const auto line : split(text, '\n'))
        if (const auto cache = slabinfo_row(line)) {
            facts.parts_in_pages.push_back(*cache);
            facts.least_page_size = std::max(facts.least_page_size, bytes_in_a_page(line));
        }
}

void parse_slabtop(std::string_view text, MemoryFacts& facts) {
    if (std::ranges::count(facts.parts_in_pages, HolderKind::slab, &Holder::kind) > 0)
        return;
    for (const auto line : split(text, '\n')) {
        if (const auto cache = slabtop_row(line))
            facts.parts.push_back(*cache);
        auto sizes = text_after(text_after(line, "Total Size").value_or(""), " / ").value_or("");
        facts.slab_kib = kib_in(take_word(sizes)).value_or(facts.slab_kib);
    }
}

void parse_vmallocinfo(std::string_view text, MemoryFacts& facts) {
    std::map<std::pair<std::string, std::string>, std::uint64_t> by_caller;
    for (const auto line : split(text, '\n')) {
        auto count = text_after(line, "pages=").value_or("");
        const auto pages = count_in(take_word(count));
        const auto words = pages && vmallocinfo_key(line) ? words_in(line) : Words();
        if (!pages || words.size() < 3)
            continue;
        // A caller that has been unloaded is a bare address.
        const auto function = words[2].substr(0, words[2].find('+'));
        by_caller[{is_digit(words[2][0]) || contains(function, "=") ? "" : name_in(function),
                   module_at(words, 3)}] += *pages;
    }
    for (const auto& [caller, pages] : by_caller)
        if (auto holder = vmalloc_holder({caller.first, caller.second});
            holder.kind != HolderKind::kernel)
            facts.parts_in_pages.emplace_back(std::move(holder)).kib = std::min(pages, max_pages);
}

void parse_allocinfo(std::string_view text, MemoryFacts& facts) {
    for (const auto line : split(text, '\n')) {
        const auto words = allocinfo_key(line) ? words_in(line) : Words();
        const auto kib = words.size() < 4 ? 0 : to_number(words[0]).value_or(0) / 1024;
        auto function = text_after(line, " func:").value_or("");
        if (kib >= 1024 && kib <= max_pages)
            facts.sites.push_back({{name_in(take_word(function)), module_at(words, 3)},
                                   name_in(words[2].substr(0, words[2].find(':'))),
                                   kib});
    }
    std::ranges::stable_sort(facts.sites, std::greater(), &AllocationSite::kib);
}

void parse_sockstat(std::string_view text, MemoryFacts& facts) {
    for (const auto line : split(text, '\n')) {
        auto pages = text_after(line, " mem ").value_or("");
        if (line.starts_with("TCP:") || line.starts_with("UDP:"))
            facts.socket_pages += count_in(take_word(pages)).value_or(0);
    }
}

void parse_sysvipc_shm(std::string_view text, MemoryFacts& facts) {
    constexpr std::size_t id = 1;
    constexpr std::size_t rss = 14;
    for (const auto line : split(text, '\n'))
        if (const auto words = words_in(line); words.size() > rss && to_number(words[id]))
            facts.parts.push_back({HolderKind::shared, system_v_segment + name_in(words[id]),
                                   std::min(to_number(words[rss]).value_or(0) / 1024, max_pages)});
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key, int nth) {
    for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
        auto rest = text.substr(at + key.size());
        if ((at > 0 && text[at - 1] != '\n') || rest.empty() || !is_blank(rest[0]))
            continue;
        while (--nth > 0)
            take_word(rest);
        return to_number(take_word(rest));
    }
    return std::nullopt;
}

}  // namespace pagetune
