// SPDX-License-Identifier: GPL-2.0-only
#include "client/shield.hpp"

#include <pagetune_names.h>

#include <algorithm>
#include <thread>

namespace pagetune {
namespace {

CpuAudit to_audit(const Attributes& record) {
    static constexpr std::array kinds = {PAGETUNE_NOISE_KIND_NAMES};
    CpuAudit audit{.cpu = record.u32(PAGETUNE_A_AUDIT_CPU),
                   .sent_by_mm = record.u64(PAGETUNE_A_AUDIT_SENT_BY_MM),
                   .gave_way = record.u64(PAGETUNE_A_AUDIT_GAVE_WAY),
                   .gave_up = record.u64(PAGETUNE_A_AUDIT_GAVE_UP)};
    if (const auto folios = record.find_u32(PAGETUNE_A_AUDIT_BATCHED_FOLIOS))
        audit.pending = {*folios, record.has(PAGETUNE_A_AUDIT_MLOCK_BATCH),
                         record.has(PAGETUNE_A_AUDIT_BUFFER_HEADS),
                         record.has(PAGETUNE_A_AUDIT_COUNTERS),
                         record.has(PAGETUNE_A_AUDIT_DRAIN_QUEUED)};
    std::uint32_t kind = 0;
    for (const auto count : record.u64s(PAGETUNE_A_AUDIT_SENT))
        audit.sent[enum_name(++kind, kinds)] = count;
    return audit;
}

std::vector<CpuAudit> audit_once(Module& module, const std::optional<IdList>& cpus) {
    Request request(PAGETUNE_CMD_AUDIT_GET);
    put_list(request, PAGETUNE_A_CPUS, cpus);
    std::vector<CpuAudit> audits;
    for (const auto& reply : module.dump(request))
        audits.push_back(to_audit(Attributes(reply.bytes(PAGETUNE_A_AUDIT))));
    return audits;
}

IdList with_drain_queued(const std::vector<CpuAudit>& audits) {
    IdList cpus;
    for (const auto& audit : audits)
        if (audit.pending && audit.pending->drain_stuck)
            cpus.insert(audit.cpu);
    return cpus;
}

}  // namespace

Shield read_shield(Module& module) {
    const auto state = module.call(Request(PAGETUNE_CMD_STATE_GET));
    return {parse_id_list(state.text(PAGETUNE_A_STATE_SHIELD_CPUS)).value_or(IdList()),
            state.has(PAGETUNE_A_STATE_GIVE_WAY)};
}

void set_shield(Module& module, const Shield& shield, const RequestFlags& flags) {
    module.call(request_with(PAGETUNE_CMD_SHIELD_SET, flags)
                    .text(PAGETUNE_A_CPUS, format_id_list(shield.cpus))
                    .u32(PAGETUNE_A_GIVE_WAY, shield.give_way ? 1 : 0));
}

std::vector<CpuAudit> read_audits(Module& module, const std::optional<IdList>& cpus) {
    auto audits = audit_once(module, cpus);
    auto stuck = with_drain_queued(audits);
    for (int look = 0; look < 10 && !stuck.empty(); look++) {
        std::this_thread::sleep_for(Milliseconds(20));
        stuck = with_drain_queued(audit_once(module, stuck));
    }
    for (auto& audit : audits)
        if (audit.pending)
            audit.pending->drain_stuck = stuck.contains(audit.cpu);
    return audits;
}

}  // namespace pagetune
