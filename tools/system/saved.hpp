// SPDX-License-Identifier: GPL-2.0-only
// Other machines, from whatever was saved or sent.
#pragma once

#include "model/evidence.hpp"
#include "parse/kernel_log.hpp"
#include "system/machine.hpp"

namespace pagetune {

struct Wanted {
    Detail detail = Detail::everything;
    Zones zones = Zones::required;
    std::optional<std::uint64_t> page_size;
    ReportSink reports;    // logs are read only with this
    bool pools = false;    // they alone are enough
    bool holders = false;  // the caller says what is missing
};

// A snapshot, a text with /proc files, a folder or an archive. "-" is standard input.
Evidence read_evidence(const Path& input, const Wanted& wanted);

}  // namespace pagetune
