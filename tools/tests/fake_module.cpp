// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fake_module.hpp"

#include <fmt/format.h>
#include <netlink/genl/genl.h>

namespace pagetune {
namespace {

constexpr unsigned block_order = 9;

Override after_rules(const Attributes& request, Override values) {
    if (request.has(PAGETUNE_A_REPLACE))
        values = {};
    for (const auto& rule : request.nests(PAGETUNE_A_RULE))
        values = {rule.find_u32(PAGETUNE_A_RULE_BATCH).value_or(values.batch),
                  rule.find_u32(PAGETUNE_A_RULE_HIGH).value_or(values.high)};
    return values;
}

Attributes state_of(const FakeModule& fake) {
    Request reply(0);
    reply.u32(PAGETUNE_A_STATE_GENERATION, fake.generation);
    for (const std::string name : hook_names)
        reply.nest(PAGETUNE_A_STATE_HOOK, [&] {
            const bool kept = fake.in_force().kept_hooks.contains(name);
            reply.text(PAGETUNE_A_HOOK_NAME, name)
                .flag(PAGETUNE_A_HOOK_ATTACHED, kept)
                .flag(PAGETUNE_A_HOOK_KEPT, kept);
        });
    return attributes_of(reply);
}

Attributes clearing_of(const FakeModule& fake) {
    Request reply(0);
    reply.u32(PAGETUNE_A_MODE, fake.in_force().clear_mode)
        .u64(PAGETUNE_A_SPARED_BYTES, fake.spared_bytes);
    for (int plan = 0; plan < 2; plan++)
        reply.nest(PAGETUNE_A_PLAN,
                   [&] { reply.u32(PAGETUNE_A_PLAN_METHOD, PAGETUNE_CLEAR_METHOD_STOS); });
    return attributes_of(reply);
}

std::vector<Attributes> pagesets_of(const FakeModule& fake, Override values) {
    std::vector<Attributes> replies;
    for (Id cpu = 0; cpu < fake.online_cpus; cpu++) {
        Request reply(0);
        reply.nest(PAGETUNE_A_PAGESET, [&] {
            reply.text(PAGETUNE_A_PAGESET_ZONE, "Normal")
                .u32(PAGETUNE_A_PAGESET_CPU, cpu)
                .u32(PAGETUNE_A_PAGESET_BATCH, values.batch != 0 ? values.batch : 63)
                .u32(PAGETUNE_A_PAGESET_HIGH, values.high != 0 ? values.high : 378)
                .u32(PAGETUNE_A_PAGESET_OVERRIDE_BATCH, values.batch)
                .u32(PAGETUNE_A_PAGESET_OVERRIDE_HIGH, values.high)
                .u32(PAGETUNE_A_PAGESET_LASTING_BATCH, values.batch)
                .u32(PAGETUNE_A_PAGESET_LASTING_HIGH, values.high);
        });
        replies.push_back(attributes_of(reply));
    }
    return replies;
}

Attributes blocks_of(const FakeModule& fake) {
    Request reply(0);
    reply.nest(PAGETUNE_A_BLOCKS, [&] {
        reply.text(PAGETUNE_A_BLOCKS_ZONE, "Normal").u32(PAGETUNE_A_BLOCKS_ORDER, block_order);
        std::vector<std::uint32_t> records;
        std::vector<std::uint32_t> cache;
        for (const auto& block : fake.blocks) {
            records.insert(records.end(),
                           {static_cast<std::uint32_t>(block.kind), block.free, block.movable});
            cache.push_back(block.cache);
        }
        for (const auto& [type, words] :
             {std::pair{PAGETUNE_A_BLOCKS_RECORDS, records}, {PAGETUNE_A_BLOCKS_CACHE, cache}})
            nla_put(reply.message(), type, static_cast<int>(words.size() * sizeof(words[0])),
                    words.data());
    });
    return attributes_of(reply);
}

Attributes evacuate(FakeModule& fake, std::uint64_t pfn) {
    fake.evacuated.push_back(pfn >> block_order);
    const bool busy = fake.busy.contains(pfn >> block_order);
    return attributes_of(
        Request(0).u32(PAGETUNE_A_OUTCOME, busy ? PAGETUNE_OUTCOME_BUSY : PAGETUNE_OUTCOME_WON));
}

void check_loaded(const FakeModule& fake) {
    if (!fake.loaded)
        throw Error(Exit::unavailable, "the module is not loaded", "", ENOENT);
}

Attributes zero_piece(FakeModule& fake) {
    const unsigned pieces = std::min(fake.dirty_pieces, 1U);
    fake.dirty_pieces -= pieces;
    return attributes_of(Request(0)
                             .u64(PAGETUNE_A_BYTES, pieces << 20)
                             .flag(PAGETUNE_A_MORE, fake.dirty_pieces > 0));
}

// A page takes as many microseconds as the batch in force.
Attributes bench(const FakeModule& fake, const Attributes& request) {
    const std::uint64_t pages =
        std::uint64_t{request.u32(PAGETUNE_A_ROUNDS)} * request.u32(PAGETUNE_A_OUTSTANDING);
    const auto batch = fake.in_force().all_cpus.batch;
    return attributes_of(
        Request(0)
            .u64(PAGETUNE_A_PAGES, pages)
            .u64(PAGETUNE_A_NANOSECONDS, pages * 1000 * (batch != 0 ? batch : 63)));
}

void release(FakeModule& fake) {
    const auto won = std::ranges::count_if(
        fake.evacuated, [&](std::uint64_t block) { return !fake.busy.contains(block); });
    fake.temporary.reset();
    fake.root.write("proc/buddyinfo",
                    fmt::format("Node 0, zone Normal 0 0 0 0 0 0 0 0 0 {} 0\n", won));
}

void change_settings(FakeModule& fake, int command, const Attributes& request) {
    auto settings = fake.in_force();
    if (command == PAGETUNE_CMD_SETTINGS_SET)
        settings.all_cpus = after_rules(request, fake.lasting.all_cpus);
    else if (command == PAGETUNE_CMD_HUGECLEAR_SET)
        settings.clear_mode = request.find_u32(PAGETUNE_A_MODE).value_or(settings.clear_mode);
    else if (command == PAGETUNE_CMD_HOOK_SET && request.has(PAGETUNE_A_KEEP))
        settings.kept_hooks.insert(request.text(PAGETUNE_A_NAME));
    else if (command == PAGETUNE_CMD_HOOK_SET)
        settings.kept_hooks.erase(request.text(PAGETUNE_A_NAME));
    else
        return;
    if (request.has(PAGETUNE_A_TEMPORARY))
        fake.temporary = settings;
    else
        fake.lasting = settings;
}

}  // namespace

Attributes attributes_of(const Request& message) {
    const auto* header = genlmsg_hdr(nlmsg_hdr(message.message()));
    return Attributes({reinterpret_cast<const std::uint8_t*>(genlmsg_attrdata(header, 0)),
                       static_cast<std::size_t>(genlmsg_attrlen(header, 0))});
}

FakeModule::FakeModule() {
    root.write("proc/vmstat", "pgmigrate_success 0\n");
    root.write("sys/devices/system/cpu/possible", "0-1\n");
    root.write("proc/zoneinfo", as_zoneinfo(example_machine(1, 2)));
    release(*this);
}

Context FakeModule::context(const RequestFlags& flags) {
    return {*this, flags, {root.path + "/proc", root.path + "/sys", root.path + "/state"}};
}

Access FakeModule::access() {
    return {context().host, [this] {
                check_loaded(*this);
                return std::shared_ptr<Module>(this, [](Module*) {});
            }};
}

Attributes FakeModule::call(const Request& request) {
    check_loaded(*this);
    const int command = request.command();
    const auto attributes = attributes_of(request);
    if (command == PAGETUNE_CMD_STATE_GET)
        return state_of(*this);
    if (command == PAGETUNE_CMD_HUGECLEAR_GET)
        return clearing_of(*this);
    if (command == PAGETUNE_CMD_POOL_ZERO && !zeroing)
        throw Error(Exit::failed, "zeroing is off", "", ESTALE);
    if (attributes.has(PAGETUNE_A_DRY_RUN))
        return Attributes({});
    if (on_change)
        on_change(command);
    changes.push_back(command);
    if (command == PAGETUNE_CMD_EVACUATE)
        return evacuate(*this, attributes.u64(PAGETUNE_A_PFN));
    if (command == PAGETUNE_CMD_POOL_ZERO)
        return zero_piece(*this);
    if (command == PAGETUNE_CMD_BENCH)
        return bench(*this, attributes);
    if (command == PAGETUNE_CMD_POOL_ZERO_SET)
        zeroing = attributes.u32(PAGETUNE_A_ENABLED) != 0;
    if (command == PAGETUNE_CMD_RELEASE)
        release(*this);
    change_settings(*this, command, attributes);
    return Attributes({});
}

std::vector<Attributes> FakeModule::dump(const Request& request) {
    check_loaded(*this);
    const auto feature = [](const char* name) {
        return attributes_of(
            Request(0).text(PAGETUNE_A_FEATURE_NAME, name).flag(PAGETUNE_A_FEATURE_AVAILABLE));
    };
    switch (request.command()) {
    case PAGETUNE_CMD_FEATURE_GET:
        return {feature("pagesets"), feature("hugeclear")};
    case PAGETUNE_CMD_ZONE_GET:
        return {attributes_of(Request(0)
                                  .text(PAGETUNE_A_ZONE_NAME, "Normal")
                                  .u64(PAGETUNE_A_ZONE_MANAGED_PAGES, 1 << 20)
                                  .u64(PAGETUNE_A_ZONE_FREE_PAGES, 1 << 19)
                                  .u32(PAGETUNE_A_ZONE_KERNEL_BATCH, 63)
                                  .u32(PAGETUNE_A_ZONE_KERNEL_HIGH, 378))};
    case PAGETUNE_CMD_PAGESET_GET:
        return pagesets_of(*this, in_force().all_cpus);
    case PAGETUNE_CMD_SETTINGS_PREVIEW:
        return pagesets_of(*this, after_rules(attributes_of(request), lasting.all_cpus));
    case PAGETUNE_CMD_BLOCK_GET:
        return {blocks_of(*this)};
    default:
        return {};
    }
}

}  // namespace pagetune
