// SPDX-License-Identifier: GPL-2.0-only
#include "parse/memory_dump.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.hpp"
#include "parse/lines.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_dumped_zones = 4096;
constexpr std::size_t max_dumped_orders = 20;

constexpr std::array<std::string_view, 8> zone_names = {"DMA",     "DMA32",   "Normal",  "HighMem",
                                                        "Movable", "NoSplit", "NoMerge", "Device"};

// Sorted.
constexpr auto figure_names = std::to_array<std::string_view>({"Balloon",
                                                               "active_anon",
                                                               "active_file",
                                                               "boost",
                                                               "dirty",
                                                               "free",
                                                               "free_cma",
                                                               "free_highatomic",
                                                               "free_pcp",
                                                               "gpu_active",
                                                               "gpu_reclaim",
                                                               "high",
                                                               "inactive_anon",
                                                               "inactive_file",
                                                               "isolated_anon",
                                                               "isolated_file",
                                                               "kernel_stack",
                                                               "local_pcp",
                                                               "low",
                                                               "managed",
                                                               "mapped",
                                                               "min",
                                                               "mlocked",
                                                               "pagetables",
                                                               "present",
                                                               "reserved_highatomic",
                                                               "sec_pagetables",
                                                               "shmem",
                                                               "slab_reclaimable",
                                                               "slab_unreclaimable",
                                                               "unevictable",
                                                               "writeback",
                                                               "zspages"});

bool is_zone_name(std::string_view word) {
    return std::ranges::find(zone_names, word) != zone_names.end();
}

bool is_figure_name(std::string_view word) {
    return std::ranges::binary_search(figure_names, word);
}

std::optional<std::uint64_t> to_pages(std::string_view word) {
    const auto number = to_number(word);
    return number <= max_pages ? number : std::nullopt;
}

std::optional<std::uint64_t> to_kib(std::string_view word) {
    return word.ends_with("kB") || word.ends_with("KB") ? to_pages(word.substr(0, word.size() - 2))
                                                        : std::nullopt;
}

// "294*4kB": a count, and a size.
std::optional<std::pair<std::uint64_t, std::uint64_t>> to_blocks(std::string_view word) {
    const auto count = take_digits(word);
    const auto size = word.starts_with('*') ? to_kib(word.substr(1)) : std::nullopt;
    if (!count || !size || *size == 0 || *count > max_pages / *size)
        return std::nullopt;
    return std::pair(*count, *size);
}

bool is_types(std::string_view word) {
    return word.size() > 2 && word.front() == '(' && word.back() == ')' &&
           word.find_first_not_of("UMEHCIR", 1) == word.size() - 1;
}

}  // namespace

bool is_dump_word(std::string_view word) {
    const auto name = word.substr(0, word.find(':'));
    const auto value = word.substr(std::min(name.size() + 1, word.size()));
    return word == "Node" || word == "lowmem_reserve[]:" || (is_zone_name(name) && value.empty()) ||
           (is_figure_name(name) && (to_pages(value) || to_kib(value))) || to_blocks(word) ||
           is_types(word) || to_kib(word);
}

bool DumpReader::read(std::string_view text) {
    if (place_ == Place::reserve && !is_all_numbers(text))
        place_ = Place::elsewhere;
    if (auto rest = text; place_ == Place::reserve && !dump_.zones[zone_].reserve.empty())
        seams_[zone_] = {dump_.zones[zone_].reserve.size(), std::string(take_word(rest))};
    bool used = false;
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
        // Logs that were passed through JSON or Markdown.
        word.remove_prefix(word.size() > 1 && (word[0] == '"' || word[0] == '`') ? 1 : 0);
        word = word.substr(0, 1 + text_before_any(word.substr(1), "\"`").size());
        used |= read_word(word);
        last_word_ = word;
    }
    return used;
}

bool DumpReader::enter_zone(std::string_view name, Place place) {
    const auto found = std::ranges::find_if(dump_.zones, [&](const DumpedZone& zone) {
        return zone.node == node_ && zone.name == name;
    });
    zone_ = found - dump_.zones.begin();
    if (!is_zone_name(name) || zone_ >= max_dumped_zones) {
        place_ = Place::elsewhere;
        return false;
    }
    if (found == dump_.zones.end())
        dump_.zones.push_back({node_, std::string(name)});
    place_ = place;
    return true;
}

bool DumpReader::read_word(std::string_view word) {
    if (const auto name = std::exchange(open_name_, ""); !name.empty() && is_digit(word[0]))
        return read_figure(name, word);
    if (const auto number = to_pages(word)) {
        last_number_ = number;
        if (last_word_ == "Node" && *number <= max_id) {
            node_ = static_cast<Id>(*number);
            place_ = Place::node_line;
        } else if (place_ == Place::reserve && dump_.zones[zone_].reserve.size() < 8) {
            dump_.zones[zone_].reserve.push_back(*number);
        }
        return false;
    }
    if (place_ == Place::reserve)
        place_ = Place::elsewhere;
    if (place_ == Place::free_list && read_list_word(word))
        return true;
    if (word == "per-cpu:")
        return enter_zone(last_word_, Place::cpu_lines);
    if (word == "lowmem_reserve[]:") {
        const bool fresh = zone_ < dump_.zones.size() && dump_.zones[zone_].reserve.empty();
        place_ = fresh ? Place::reserve : Place::elsewhere;
        return true;
    }

    const auto colon = word.find(':');
    if (colon == std::string_view::npos)
        return read_trailer(word);
    const auto name = word.substr(0, colon);
    if (is_zone_name(name)) {
        blocks_.clear();
        is_list_whole_ = true;
        return enter_zone(name, Place::free_list);
    }
    if (name == "free" && (is_zone_name(last_word_) || to_kib(word.substr(colon + 1))))
        enter_zone(last_word_, Place::zone_line);
    if (colon + 1 < word.size())
        return read_figure(name, word.substr(colon + 1));
    open_name_ = name;
    return false;
}

bool DumpReader::read_figure(std::string_view name, std::string_view value) {
    if (name == "usd" && place_ == Place::cpu_lines) {
        dump_.zones[zone_].listed_pages +=
            std::min<std::uint64_t>(to_pages(value).value_or(0), INT32_MAX);
        return true;
    }
    if (name == "Active_anon")
        name = "active_anon";
    if (!is_figure_name(name))
        return false;
    const auto kib = to_kib(value);
    const auto pages = to_pages(value);
    if (kib && place_ == Place::zone_line)
        dump_.zones[zone_].kib.emplace(name, *kib);
    else if (kib && place_ == Place::node_line)
        dump_.nodes_kib[node_].emplace(name, *kib);
    else if (pages && place_ != Place::zone_line)
        dump_.pages.emplace(name, *pages);
    else
        return false;
    return true;
}

// A list counts only if its sizes double, and it adds up to its own total.
bool DumpReader::read_list_word(std::string_view word) {
    if (const auto blocks = to_blocks(word)) {
        const auto [count, size] = *blocks;
        if (blocks_.empty())
            smallest_block_kib_ = size;
        auto& zone = dump_.zones[zone_];
        if (size > zone.largest_shown_block_kib) {
            zone.largest_shown_block_kib = size;
            zone.largest_free_block_kib = count > 0 ? size : zone.largest_free_block_kib;
            zone.shown_free_kib += count * size;
        }
        if (size != smallest_block_kib_ << blocks_.size() || blocks_.size() == max_dumped_orders ||
            !std::has_single_bit(size) || smallest_block_kib_ > 256)
            is_list_whole_ = false;
        else
            blocks_.push_back({count});
        dump_.past_zones = true;
    } else if (is_types(word) && !blocks_.empty()) {
        blocks_.back().types = word.substr(1, word.size() - 2);
    } else if (const auto total = to_kib(word); total && !blocks_.empty()) {
        std::uint64_t sum = 0;
        for (std::size_t order = 0; order < blocks_.size(); order++)
            sum += blocks_[order].count * smallest_block_kib_ << order;
        if (is_list_whole_ && sum == *total && dump_.zones[zone_].blocks.empty()) {
            dump_.zones[zone_].blocks = blocks_;
            dump_.page_kib = smallest_block_kib_;
        }
        place_ = Place::elsewhere;
    } else {
        return false;
    }
    return true;
}

bool DumpReader::read_trailer(std::string_view word) {
    if (word.starts_with("hugepages_") && contains(word, "=")) {
        const auto value = word.substr(word.find('=') + 1);
        const auto size = to_kib(value);
        if (!size) {
            pool_[std::string(word.substr(0, word.find('=')))] = to_pages(value).value_or(0);
        } else if (*size != 0 && pool_["hugepages_total"] <= max_pages / *size) {
            const auto pages = pool_["hugepages_total"];
            if (pages != 0 && dump_.pools.size() < max_dumped_zones)
                dump_.pools.push_back(
                    {node_, *size, pages, std::min(pool_["hugepages_free"], pages)});
            pool_.clear();
        }
    } else if (last_number_ && last_word_ == "pages" && (word == "RAM" || word == "reserved")) {
        dump_.pages.emplace(lower_case(word), *last_number_);
    } else if (last_number_ && last_word_ == "cma" && word == "reserved") {
        dump_.pages.emplace("cma_reserved", *last_number_);
    } else if (last_number_ && last_word_ == "total" && word == "pagecache") {
        dump_.pages.emplace("pagecache", *last_number_);
    } else if (last_number_ && last_word_ == "swap" && word == "cache") {
        dump_.pages.emplace("swap_cache", *last_number_);
    } else if (word == "swap" && (last_word_ == "Total" || last_word_ == "Free")) {
        awaited_swap_ = last_word_ == "Total" ? &MemoryDump::swap_kib : &MemoryDump::free_swap_kib;
    } else if (awaited_swap_ != nullptr && to_kib(word)) {
        auto& figure = dump_.*std::exchange(awaited_swap_, nullptr);
        figure = figure ? figure : to_kib(word);
    } else {
        return false;
    }
    dump_.past_zones = true;
    return true;
}

// All zones have equally many numbers, unless a line break has cut one in two.
void DumpReader::mend_reserves() {
    auto usual = SIZE_MAX;
    for (const auto& zone : dump_.zones)
        usual = zone.reserve.empty() ? usual : std::min(usual, zone.reserve.size());
    for (const auto& [zone, seam] : seams_) {
        auto& reserve = dump_.zones[zone].reserve;
        const auto& [index, digits] = seam;
        if (reserve.size() != usual + 1 || index >= reserve.size())
            continue;
        reserve[index - 1] = to_pages(std::to_string(reserve[index - 1]) + digits).value_or(0);
        reserve.erase(reserve.begin() + static_cast<std::ptrdiff_t>(index));
    }
}

bool DumpReader::is_empty() const {
    return dump_.pages.empty() && dump_.zones.empty();
}

MemoryDump DumpReader::finish() {
    mend_reserves();
    std::erase_if(dump_.zones, [](const DumpedZone& zone) {
        return zone.kib.empty() && zone.largest_shown_block_kib == 0;
    });
    return std::move(dump_);
}

}  // namespace pagetune
