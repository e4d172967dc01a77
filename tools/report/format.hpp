// SPDX-License-Identifier: GPL-2.0-only
#pragma once

namespace pagetune {

// Every report comes in both.
enum class Format { text, json };

}  // namespace pagetune
