// SPDX-License-Identifier: GPL-2.0-only
#include "client/history.hpp"

#include <cstring>

#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t ns_in_ms = 1'000'000;

// A minute's ends are the clock's within microseconds.
std::uint64_t to_whole_second(std::uint64_t nanoseconds) {
    return (nanoseconds / ns_in_ms + 500) / 1000 * 1000;
}

Stalls to_stalls(const Attributes& stalls) {
    static constexpr std::array kinds = {PAGETUNE_STALL_KIND_NAMES};
    return {.kind = enum_name(stalls.u32(PAGETUNE_A_STALLS_KIND), kinds),
            .count = stalls.u32(PAGETUNE_A_STALLS_COUNT),
            .total_ns = stalls.u64(PAGETUNE_A_STALLS_TOTAL_NS),
            .longest_ns = stalls.u64(PAGETUNE_A_STALLS_LONGEST_NS),
            .order = stalls.u32(PAGETUNE_A_STALLS_ORDER)};
}

History to_head(const Attributes& head) {
    History history{.now_ms = head.u64(PAGETUNE_A_HISTORY_END_NS) / ns_in_ms,
                    .lock_waits = head.u64(PAGETUNE_A_HISTORY_LOCK_WAITS),
                    .lock_wait_ns = head.u64(PAGETUNE_A_HISTORY_LOCK_WAIT_NS)};
    for (const auto& kind : head.nests(PAGETUNE_A_HISTORY_STALLS)) {
        const auto stalls = to_stalls(kind);
        const auto bytes = kind.bytes(PAGETUNE_A_STALLS_HISTOGRAM);
        Histogram histogram(PAGETUNE_HISTOGRAM_BUCKETS);
        std::memcpy(histogram.data(), bytes.data(),
                    std::min(bytes.size(), histogram.size() * sizeof(histogram[0])));
        history.totals[stalls.kind] = {stalls.total_ns, histogram};
    }
    return history;
}

Minute to_minute(const Attributes& reply) {
    static constexpr std::array events = {PAGETUNE_EVENT_TYPE_NAMES};
    const auto start_ns = reply.u64(PAGETUNE_A_HISTORY_START_NS);
    Minute minute{.number = reply.u64(PAGETUNE_A_HISTORY_MINUTE),
                  .start_ms = to_whole_second(start_ns),
                  .end_ms = to_whole_second(reply.u64(PAGETUNE_A_HISTORY_END_NS)),
                  .huge_blocks = reply.find_u32(PAGETUNE_A_HISTORY_HUGE_BLOCKS),
                  .lock_waits = reply.u64(PAGETUNE_A_HISTORY_LOCK_WAITS),
                  .lock_wait_ns = reply.u64(PAGETUNE_A_HISTORY_LOCK_WAIT_NS),
                  .kills = reply.u32(PAGETUNE_A_HISTORY_KILLS),
                  .untimed = reply.u64(PAGETUNE_A_HISTORY_UNTIMED)};
    minute.log_clock_ms =
        less_by(reply.u64(PAGETUNE_A_HISTORY_LOG_CLOCK_NS) / ns_in_ms + minute.start_ms,
                start_ns / ns_in_ms);
    for (const auto& kind : reply.nests(PAGETUNE_A_HISTORY_STALLS))
        minute.kinds.push_back(to_stalls(kind));
    for (const auto& zone : reply.nests(PAGETUNE_A_HISTORY_DISTANCE))
        minute.distances[std::to_string(zone.u32(PAGETUNE_A_DISTANCE_NODE)) + ' ' +
                         zone.text(PAGETUNE_A_DISTANCE_ZONE)] =
            static_cast<std::int32_t>(zone.u32(PAGETUNE_A_DISTANCE_PAGES));
    const auto changes = reply.u64(PAGETUNE_A_HISTORY_CHANGES);
    for (std::uint32_t type = 1; type <= events.size(); type++)
        if ((changes >> type & 1) != 0)
            minute.changes.push_back(enum_name(type, events));
    return minute;
}

// Only a cgroup's own row has its path. The longest stall comes before those, and so waits.
void add_sufferers(const std::vector<Attributes>& rows, Minute& minute) {
    std::map<std::uint64_t, std::string> paths = {{0, ""}};
    for (const auto& row : rows)
        if (row.u32(PAGETUNE_A_STALLS_ROLE) == PAGETUNE_SUFFERER_ROLE_CGROUP) {
            const auto path = printable(row.text(PAGETUNE_A_STALLS_NAME));
            paths[row.u64(PAGETUNE_A_STALLS_CGROUP)] =
                path.empty() || path[0] == '/' ? path : ".../" + path;
        }
    for (const auto& row : rows) {
        const auto role = row.u32(PAGETUNE_A_STALLS_ROLE);
        auto stalls = to_stalls(row);
        stalls.cgroup = paths.try_emplace(row.u64(PAGETUNE_A_STALLS_CGROUP), "...").first->second;
        if (role == PAGETUNE_SUFFERER_ROLE_CGROUP) {
            minute.cgroups.push_back(stalls);
            continue;
        }
        stalls.pid = row.u32(PAGETUNE_A_STALLS_PID);
        stalls.name = printable(row.text(PAGETUNE_A_STALLS_NAME));
        stalls.ended_ms = row.u64(PAGETUNE_A_STALLS_END_NS) / ns_in_ms;
        if (role == PAGETUNE_SUFFERER_ROLE_PROCESS)
            minute.processes.push_back(stalls);
        else
            minute.longest = stalls;
    }
}

History dump_history(Module& module, bool with_names, std::uint64_t first_minute) {
    History history;
    std::map<std::size_t, std::vector<Attributes>> rows;
    for (const auto& message :
         module.dump(Request(with_names ? PAGETUNE_CMD_SUFFERER_GET : PAGETUNE_CMD_HISTORY_GET)
                         .u64(PAGETUNE_A_MINUTE, first_minute))) {
        const Attributes reply(message.bytes(PAGETUNE_A_HISTORY));
        if (reply.has(PAGETUNE_A_HISTORY_SUFFERER))
            rows[history.minutes.size() - 1].emplace_back(reply.bytes(PAGETUNE_A_HISTORY_SUFFERER));
        else if (reply.has(PAGETUNE_A_HISTORY_MINUTE))
            history.minutes.push_back(to_minute(reply));
        else
            history = to_head(reply);
    }
    for (const auto& [index, own] : rows)
        add_sufferers(own, history.minutes.at(index));
    history.has_names = with_names;
    return history;
}

}  // namespace

std::optional<History> read_history(Module& module, std::uint64_t first_minute) {
    for (const bool with_names : {true, false})
        try {
            return dump_history(module, with_names, first_minute);
        } catch (const Error& error) {
            if (error.code == ENODATA || error.code == EOPNOTSUPP)
                break;
            if (error.code != EPERM)
                throw;
        }
    return std::nullopt;
}

}  // namespace pagetune
