// SPDX-License-Identifier: GPL-2.0-only
// The report of who, and what other reports say of holders.
#pragma once

#include "model/census.hpp"
#include "report/record.hpp"

namespace pagetune {

Json holders_json(const Account& account);

// "thumbnailer (12 processes) in thumbs.service". Empty for the rest of a kind.
std::string describe_holder(const Holder& holder);

// "Of 7.8 GiB, ..."
std::string headline_of(const Account& account);

Report who_report(const Snapshot& machine, const std::optional<Census>& census);

// Those that changed by more than noise, the one that grew most first.
Records holder_changes(const Account& before, const Account& after);

}  // namespace pagetune
