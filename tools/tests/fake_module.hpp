// SPDX-License-Identifier: GPL-2.0-only
// A module and a host for the jobs to work on. It answers real requests, as simply as it can.
#pragma once

#include "jobs/context.hpp"
#include "model/blocks.hpp"
#include "tests/examples.hpp"

namespace pagetune {

Attributes attributes_of(const Request& message);

struct FakeSettings {
    Override all_cpus;
    std::set<std::string> kept_hooks;
    std::uint32_t clear_mode = PAGETUNE_CLEAR_MODE_OFF;
    bool operator==(const FakeSettings&) const = default;
};

struct FakeModule : Module {
    FakeModule();
    Attributes call(const Request& request) override;
    std::vector<Attributes> dump(const Request& request) override;

    Context context(const RequestFlags& flags = {});
    Access access();
    [[nodiscard]] FakeSettings in_force() const { return temporary.value_or(lasting); }

    Scratch root;
    bool loaded = true;
    std::uint64_t spared_bytes = 0;
    // The pieces of a MiB that are left to zero.
    unsigned dirty_pieces = 0;
    bool zeroing = false;
    Id online_cpus = 2;
    std::uint32_t generation = 1;
    FakeSettings lasting;
    std::optional<FakeSettings> temporary;
    // The pageblocks from page frame 0. Those that are `busy` cannot be emptied.
    std::vector<Block> blocks;
    std::set<std::uint64_t> busy;
    std::vector<std::uint64_t> evacuated;
    // Every request that was to change something. `on_change` sees it first, and may throw.
    std::vector<int> changes;
    std::function<void(int command)> on_change;
};

}  // namespace pagetune
