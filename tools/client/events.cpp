// SPDX-License-Identifier: GPL-2.0-only
#include "client/events.hpp"

#include <linux/pagetune.h>
#include <pagetune_names.h>

#include <array>

namespace pagetune {

Event to_event(const Attributes& message) {
    static constexpr std::array types = {PAGETUNE_EVENT_TYPE_NAMES};
    static constexpr std::array sources = {PAGETUNE_SOURCE_NAMES};
    Event event{.type = enum_name(message.u32(PAGETUNE_A_EVENT_TYPE), types),
                .source = enum_name(message.u32(PAGETUNE_A_EVENT_SOURCE), sources),
                .nodes = message.find_text(PAGETUNE_A_EVENT_NODES),
                .zones = message.find_text(PAGETUNE_A_EVENT_ZONES),
                .cpus = message.find_text(PAGETUNE_A_EVENT_CPUS),
                .local = message.has(PAGETUNE_A_EVENT_LOCAL),
                .values = {message.u32(PAGETUNE_A_EVENT_BATCH), message.u32(PAGETUNE_A_EVENT_HIGH)},
                .auto_batch = message.has(PAGETUNE_A_EVENT_AUTO_BATCH),
                .auto_high = message.has(PAGETUNE_A_EVENT_AUTO_HIGH),
                .temporary = message.has(PAGETUNE_A_EVENT_TEMPORARY),
                .duration_ms = message.u32(PAGETUNE_A_EVENT_DURATION_MS)};
    if (message.has(PAGETUNE_A_EVENT_VALUE))
        event.value = message.u64(PAGETUNE_A_EVENT_VALUE);
    event.name = message.find_text(PAGETUNE_A_EVENT_NAME);
    return event;
}

}  // namespace pagetune
