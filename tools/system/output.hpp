// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Writing: to standard output, to users' files, and to the kernel's.
#include "system/files.hpp"

namespace pagetune {

// Fills closed standard descriptors with ones that cannot be written, so that no socket or file
// takes their place.
void guard_standard_descriptors();

// Writes to standard output at once, and fails if it cannot.
void print(std::string_view text);

// To standard error, beside a report that must stay as it is.
void remark(std::string_view text);

// For sysfs and sysctl files.
void write_value(const Path& path, std::string_view text);

// Readers see the old content or the new, never a part, unless that would cost the file its
// owner or its other names. /dev/stdout and its like are written where they stand.
void replace_file(const Path& path, std::string_view text);

// For work that takes long: fails now where replace_file() would fail then.
void check_replaceable(const Path& path);

}  // namespace pagetune
