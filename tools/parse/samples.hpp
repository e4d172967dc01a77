// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/evidence.hpp"
#include "parse/sections.hpp"

namespace pagetune {

// The samples of each format, the earliest first.
using Samples = std::map<const TextFormat*, std::vector<Section>>;

Samples group_sections(std::vector<Section> sections);

// Without `takes_excerpts`, zoneinfo must be whole. A format that cannot be read is an error only
// if nothing else can, or if it is a zoneinfo that must be whole.
Evidence read_samples(const Samples& samples, bool takes_excerpts);

}  // namespace pagetune
