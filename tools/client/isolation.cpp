// SPDX-License-Identifier: GPL-2.0-only
#include "client/isolation.hpp"

#include <linux/pagetune.h>

namespace pagetune {

RequestFlags report_partitions(Module& module, const IdList& cpus, RequestFlags flags) {
    const auto state = module.call(Request(PAGETUNE_CMD_STATE_GET));
    if (parse_id_list(state.text(PAGETUNE_A_STATE_PARTITION_CPUS)) == cpus)
        return flags;
    if (flags.dry_run)
        flags.partitions = cpus;
    else
        module.call(Request(PAGETUNE_CMD_ISOLATED_SET)
                        .text(PAGETUNE_A_PARTITION_CPUS, format_id_list(cpus)));
    return flags;
}

}  // namespace pagetune
