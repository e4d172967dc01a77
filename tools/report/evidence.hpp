// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/evidence.hpp"

namespace pagetune {

// What was found and left out, and how samples changed. Nothing for one plain file.
std::string evidence_note(const Evidence& evidence);

std::string unread_note(const std::vector<std::string>& left_out,
                        const std::vector<std::string>& passed_over);

}  // namespace pagetune
