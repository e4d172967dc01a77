// SPDX-License-Identifier: GPL-2.0-only
#include "client/noise.hpp"

#include <pagetune_names.h>

namespace pagetune {

void start_watching(Module& module, const IdList& cpus, const RequestFlags& flags) {
    module.call(
        request_with(PAGETUNE_CMD_NOISE_START, flags).text(PAGETUNE_A_CPUS, format_id_list(cpus)));
}

Ledger read_ledger(Module& module) {
    static constexpr std::array kinds = {PAGETUNE_NOISE_KIND_NAMES};
    Ledger ledger;
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_NOISE_GET))) {
        const Attributes record(reply.bytes(PAGETUNE_A_NOISE));
        const auto kind = record.find_u32(PAGETUNE_A_NOISE_KIND);
        const Sent sent{record.u32(PAGETUNE_A_NOISE_CPU),
                        kind ? enum_name(*kind, kinds) : "",
                        record.text(PAGETUNE_A_NOISE_FUNCTION),
                        record.has(PAGETUNE_A_NOISE_BY_MM),
                        {record.u32(PAGETUNE_A_NOISE_PID), record.text(PAGETUNE_A_NOISE_NAME)},
                        record.u64(PAGETUNE_A_NOISE_COUNT),
                        record.u32(PAGETUNE_A_NOISE_WAITING_MS)};
        (sent.count != 0 ? ledger.sent : ledger.waiting).push_back(sent);
    }
    return ledger;
}

}  // namespace pagetune
