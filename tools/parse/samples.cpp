// SPDX-License-Identifier: GPL-2.0-only
#include "parse/samples.hpp"

#include <fmt/core.h>

#include <bit>

#include "model/system_account.hpp"

namespace pagetune {
namespace {

std::string place_of(const Section& section) {
    const auto line = section.runs[0].first_line;
    return line == 1 ? section.file : fmt::format("{}:{}", section.file, line);
}

// MemTotal is the zones' managed pages, in KiB.
void find_page_size(Reading& reading) {
    auto& snapshot = reading.snapshot;
    std::uint64_t pages = 0;
    for (const auto* zone : all_zones(snapshot))
        pages += zone->managed_pages;
    const auto total_kib = find_counter(reading.facts.meminfo, "MemTotal").value_or(0);
    const auto per_page = pages == 0 ? 0 : (total_kib + pages / 2) / pages;
    // An excerpt may lack zones, which would make the pages seem larger.
    if (per_page == 4 || (std::has_single_bit(per_page) && per_page > 4 && per_page <= 256 &&
                          snapshot.partial_zones.empty())) {
        snapshot.page_size = per_page * 1024;
        snapshot.page_size_assumed = false;
    } else if (const auto least = reading.facts.least_page_size; least > 4096 && least <= 262144) {
        snapshot.page_size = std::bit_ceil(least);
    }
}

// Returns the index of the sample that it took. Ctrl-C or a size limit may have cut the last.
std::size_t add_last(const std::vector<Section>& sections, Reading& reading, Evidence& evidence) {
    const auto last = sections.size() - 1;
    try {
        if (last == 0 || sections[last].keys >= sections[last - 1].keys) {
            add_section(sections[last], reading);
            return last;
        }
    } catch (const Error&) {
        if (last == 0)
            throw;
    }
    add_section(sections[last - 1], reading);
    evidence.left_out.push_back(fmt::format("the {} in {}, which is not as whole as the one before",
                                            sections[last].format->name, place_of(sections[last])));
    return last - 1;
}

}  // namespace

Samples group_sections(std::vector<Section> sections) {
    Samples samples;
    for (auto& section : sections)
        samples[section.format].push_back(std::move(section));
    return samples;
}

Evidence read_samples(const Samples& samples, bool takes_excerpts) {
    Evidence evidence;
    Reading first{.takes_excerpts = takes_excerpts};
    Reading last = first;
    Reading all = first;
    Series series;
    std::optional<Error> failure;
    bool has_evidence = false;
    for (const auto& [format, sections] : samples) {
        try {
            const auto index = add_last(sections, all, evidence);
            const auto count = format->stands_alone || format->names_holders ? index + 1 : 1;
            has_evidence |= format->stands_alone;
            evidence.found.push_back(
                fmt::format("{} in {}{}", format->name, place_of(sections[index]),
                            count > 1 ? fmt::format(" (the last of {} samples)", count) : ""));
            if (count == 1)
                continue;
            add_section(sections[0], first);
            add_section(sections[index], last);
            series.samples = std::max(series.samples, count);
            if (sections[0].seconds && sections[index].seconds > sections[0].seconds)
                series.seconds =
                    sections[index].seconds.value_or(0) - sections[0].seconds.value_or(0);
        } catch (const Error& error) {
            if (format->name == "zoneinfo" && !takes_excerpts)
                throw;
            evidence.left_out.push_back(fmt::format("{} ({})", format->name, error.what()));
            failure = failure ? failure : error;
        }
    }
    if (failure && !has_evidence)
        throw Error(*failure);
    evidence.left_out.insert(evidence.left_out.end(), all.caveats.begin(), all.caveats.end());
    find_page_size(all);
    for (auto* sample : {&first, &last}) {
        sample->snapshot.page_size = all.snapshot.page_size;
        sample->snapshot.memory = account_for(sample->snapshot, sample->facts);
    }
    evidence.snapshot = std::move(all.snapshot);
    evidence.facts = std::move(all.facts);
    if (series.samples > 1) {
        series.first = std::move(first.snapshot);
        series.last = std::move(last.snapshot);
        if (spans_boots(series))
            series.seconds.reset();
        evidence.series = std::move(series);
    }
    return evidence;
}

}  // namespace pagetune
